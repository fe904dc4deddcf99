// Rounds as the API shows them.
import type { Answer, Decision, Gate, Rounds } from "../../../api/gate.ts";
import { Problem } from "../../../api/problem.ts";
import type { Attestation } from "../../../api/receipt.ts";
import { faultOfHolders, faultOfMembers } from "../../../common/config/check.ts";
import { publicRequest } from "../../../common/passkeys/statement.ts";
import { type Audience, firstMentionsOf, type People, waitingFor } from "../../../rules/eligibility.ts";
import { faultOfRound, type ItemHolds, marksOn, stopOf } from "../../../rules/holds.ts";
import { pageOf } from "../../../rules/kinds.ts";
import { whyUnpassable } from "../../../rules/question.ts";
import {
  baseOf,
  commentOf,
  decisionOf,
  isOpen,
  objectionsOf,
  type Round,
  type StoredDecision,
} from "../../../rules/round.ts";
import { answerText } from "../../../rules/text/reply.ts";
import { iso } from "../../../time.ts";
import { type Fitted, fitting } from "../../database.ts";
import { commentKey, deploymentEntry, RECORD_QUEUES, statusKey, teamsKey } from "../store/entries.ts";
import type { Page } from "../store/logs.ts";
import type { Store } from "../store/store.ts";
import type { Context } from "./context.ts";

export const MAX_REPOSTS = 3;
/** Another App may edit every comment, and the two must not take turns for ever. */
export const MAX_RESTORES = 10;

export function gateOf(context: Context, round: Round): Gate {
  const { store } = context;
  const { name, question } = round;
  const answers = answersOf(store, round);
  const decision = decisionOf(round);
  const isLast = round.current || (!round.objections && store.rounds.current(name)?.round === round.round);
  const objections = isLast ? objectionsOf(store.standings.get(name)) : (round.objections ?? []);
  return {
    name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    base: baseOf(round),
    statement: question.statement ?? null,
    openedAt: iso(round.opening.at),
    expiresAt: round.expiresAt === null ? null : iso(round.expiresAt),
    state: round.life.state,
    comment: commentOf(round)?.url ?? null,
    page: pageFor(context, round),
    blocked: blockOn(context, round),
    slackBlocked: slackBlockOn(store, round),
    request: question,
    requestedBy: round.requestedBy,
    newerRun: round.newerRun ?? null,
    inboxSeq: round.opening.inboxSeq,
    waitingFor: isOpen(round) ? waitingFor(round, audienceOf(context)) : [],
    answers,
    objections: objections.map(({ actor, actorId, at, comment }) => ({ actor, actorId, at, comment })),
    stopped: stopOf(round, store.item.get()),
    decision: decision && wholeDecision(round, decision, answers, store.item.get()),
  };
}

export const pageFor = ({ store, config }: Context, round: Round): string | null =>
  pageOf(config.publicUrl, store.item.get(), round);

export const audienceOf = ({ store, config }: Context): Audience => ({
  authorizedUsers: config.authorizedUsers,
  author: store.item.get().author?.login,
});

/** The people around a round, for its comment and its announcement. `mentions` are for its first post. */
export function peopleOf(context: Context, round: Round): People {
  const audience = audienceOf(context);
  const objections = round.current ? objectionsOf(context.store.standings.get(round.name)) : [];
  // Only the first round after their objection mentions them, so that a series of pushes is one notification.
  const objectedBefore = objections.flatMap(({ actor, round: met }) => (met === round.round - 1 ? actor : []));
  return {
    waitingFor: waitingFor(round, audience),
    objectors: objections.map(({ actor }) => actor),
    mentions: firstMentionsOf(round, audience, objectedBefore),
  };
}

export const endedAtOf = ({ life }: Round): string | null => (life.state === "open" ? null : iso(life.at));

export function roundsOf(context: Context, { after, limit }: Page): Rounds {
  const view = (round: Round) => ({ ...gateOf(context, round), seq: round.opening.seq, endedAt: endedAtOf(round) });
  const { entries, more } = fitting(context.store.rounds.openedAfter(after), view, limit);
  return { rounds: entries, more };
}

export interface DecisionsPage {
  after: number;
  limit?: number;
  /** Only those whose round is still its gate's current one, less the passes that no longer hold. */
  current?: boolean;
  /** Fills `standing` with the `seq` of each of those, on whichever page it is. */
  withStanding?: boolean;
}

export function decisionsOf(
  store: Store,
  { after, limit, current, withStanding }: DecisionsPage,
): Fitted<Decision> & { standing: number[] } {
  const item = store.item.find() ?? {};
  const view = ({ round, decision }: { round: Round; decision: StoredDecision }) =>
    wholeDecision(round, decision, answersOf(store, round), item);
  const stands = (round: Round) =>
    round.current && [null, "rejected"].includes(faultOfRound(round, item, { at: Date.now() }));
  const standing = withStanding ? Array.from(store.rounds.decidedAfter(0, stands), ({ decision }) => decision.seq) : [];
  return { ...fitting(store.rounds.decidedAfter(after, current ? stands : () => true), view, limit), standing };
}

export function attestationOf({ item, messages }: Store, round: Round): Attestation {
  const decision = decisionOf(round);
  if (!decision)
    throw new Problem(
      "no-decision",
      `Round ${round.round} of ${round.name} is ${round.life.state}, and has no decision.`,
    );
  const marks = marksOn(round, item.get());
  if (marks.contested)
    throw new Problem(
      "contested",
      `Something that may undo the pass of ${round.name} is not judged yet. Ask again soon.`,
    );
  const answers = round.answers.map(({ message, evidence: _, ...answer }) => ({
    ...answer,
    textSha256: messages.hashOf(message),
  }));
  return {
    ...decision,
    ...marks,
    ...(round.question.kind === "question" && { textSha256: answers.at(-1)?.textSha256 }),
    request: publicRequest(round.question),
    requestedBy: round.requestedBy,
    answers,
    repositoryId: item.get().repositoryId,
  };
}

function answersOf({ messages }: Store, { answers }: Round): Answer[] {
  return answers.map(({ message, evidence: _, ...answer }) => ({ ...answer, text: messages.textOf(message) }));
}

function wholeDecision(round: Round, decision: StoredDecision, answers: Answer[], item: ItemHolds): Decision {
  const { question, requestedBy } = round;
  const { text = null } = answers.at(-1) ?? {};
  return {
    ...decision,
    ...marksOn(round, item),
    ...(question.kind === "question" && { text: text && answerText(text) }),
    request: question,
    requestedBy,
    answers,
  };
}

/** Why an open round cannot pass until the settings change; null if it can. */
export function deadlockOn({ store, config }: Context, round: Round): string | null {
  if (!isOpen(round)) return null;
  const item = store.item.get();
  const lack =
    faultOfHolders(round.question, config) ?? faultOfMembers(round.question, config, Object.keys(item.threads));
  return whyUnpassable(round, item, config) ?? (lack && `This round cannot pass: ${lack}.`);
}

export function blockOn(context: Context, round: Round): string | null {
  const { item, outbox } = context.store;
  const { followHead, digest } = round.question;
  const deadlock = deadlockOn(context, round);
  if (deadlock) return deadlock;
  const { failure, lookupFailure, hidesEdits, queueNeeds } = item.get();
  const ownJobs = [
    commentKey(round),
    deploymentEntry(round).key,
    ...(followHead && digest ? [statusKey(round.name, digest)] : []),
  ];
  const records = Object.values(RECORD_QUEUES).map((queue) => outbox.firstIn(queue)?.failure);
  const whileOpen = isOpen(round) ? [failure, lookupFailure, outbox.find(teamsKey(round))?.failure, ...records] : [];
  const jobs = ownJobs.map((key) => outbox.find(key));
  const failures = [...whileOpen, ...jobs.map((job) => job?.failure)];
  const refusal = failures.find((each) => each && (each.refusedSince !== null || each.team));
  if (refusal) return refusal.detail;
  if (followHead && queueNeeds)
    return `The merge queue's commit gets no status: GitHub shows it only with the permission ${queueNeeds}.`;
  if (isOpen(round) && hidesEdits)
    return "GitHub withholds the edit history of comments, so a tick cannot count. Check the permissions Issues and Pull requests, and run doctor on this item.";
  const { deletions, restores = 0, alteration } = round.posting;
  if (isOpen(round) && restores >= MAX_RESTORES && alteration?.until === null)
    return `Something keeps changing the comment's words. They were put back ${restores} times, and are not again.`;
  return isOpen(round) && deletions > MAX_REPOSTS
    ? `The comment was deleted ${deletions} times, and is not posted again.`
    : null;
}

/** A channel's messages go out in order, so whatever Slack refuses there holds up the round's too. */
function slackBlockOn({ item, outbox }: Store, { question }: Round): string | null {
  const channels = [...(question.slackChannel ? [question.slackChannel] : []), ...Object.keys(item.get().threads)];
  const failures = channels.map((channel) => outbox.firstIn(channel)?.failure);
  return failures.find((failure) => failure?.error && failure.refusedSince !== null)?.error ?? null;
}
