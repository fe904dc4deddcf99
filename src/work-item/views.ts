// Rounds as the API shows them.
import type { Answer, Decision, Decisions, Gate } from "../api/gate.ts";
import { canonical, type Grantee, isAccount } from "../gates/eligibility.ts";
import { commentOf, decisionOf, isOpen, type Round } from "../gates/round.ts";
import { iso } from "../time.ts";
import type { Context } from "./context.ts";
import { commentKey, RECORDS_QUEUE, statusKey } from "./effects/entries.ts";
import type { Tables } from "./store/store.ts";

export const MAX_REPOSTS = 3;

export function gateOf({ store, config }: Context, round: Round): Gate {
  const { name, question } = round;
  const answers = answersOf(store, round);
  return {
    name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    statement: question.statement ?? null,
    openedAt: iso(round.opening.at),
    expiresAt: round.expiresAt === null ? null : iso(round.expiresAt),
    state: round.life.state,
    comment: commentOf(round)?.url ?? null,
    blocked: blockOn(store, round),
    request: question,
    waitingFor: isOpen(round) ? waitingFor(round, config.authorizedUsers, store.item.get().author?.login) : [],
    answers,
    decision: wholeDecision(round, answers),
  };
}

export function decisionsOf({ store }: Context, askedAs: string): Decisions {
  const workItem = store.item.find() && canonical(store.workItem) === canonical(askedAs) ? store.workItem : askedAs;
  const decisions = (rounds: Round[]) => rounds.flatMap((round) => wholeDecision(round, answersOf(store, round)) ?? []);
  const decided = store.rounds.decided();
  const current = decisions(decided.filter(({ current }) => current));
  return {
    workItem,
    decisions: Object.fromEntries(current.map((decision) => [decision.gate, decision])),
    history: decisions(decided),
  };
}

function answersOf({ messages }: Tables<"messages">, { answers }: Round): Answer[] {
  return answers.map(({ message, ...answer }) => ({ ...answer, text: messages.textOf(message) }));
}

function wholeDecision(round: Round, answers: Answer[]): Decision | null {
  const decision = decisionOf(round);
  return decision && { ...decision, request: round.question, answers };
}

function blockOn({ item, outbox }: Tables<"item" | "outbox">, round: Round): string | null {
  const { followHead, digest } = round.question;
  const ownJobs = [commentKey(round), ...(followHead && digest ? [statusKey(round.name, digest)] : [])];
  const whileOpen = isOpen(round) ? [item.get(), outbox.firstIn(RECORDS_QUEUE)] : [];
  const refusal = [...whileOpen, ...ownJobs.map((key) => outbox.find(key))].find(
    (each) => each?.failure?.refused,
  )?.failure;
  if (refusal) return refusal.detail;
  const { deletions } = round.log;
  return isOpen(round) && deletions > MAX_REPOSTS
    ? `The comment was deleted ${deletions} times, and is not posted again.`
    : null;
}

function waitingFor({ question, answers }: Round, authorizedUsers: Grantee[], author = ""): string[] {
  const authorized = authorizedUsers.map(nameOf);
  const listsEveryone = authorizedUsers.every(isAccount);
  const approvers = question.approvers
    ?.map(canonical)
    .filter((name) => !listsEveryone || name.includes("/") || authorized.includes(name));
  const ruledOut = [...(question.exclude ?? []), ...(question.excludeAuthor ? [author] : [])];
  const done = [...ruledOut, ...answers.map(({ actor }) => actor)].map(canonical);
  return [...new Set(approvers ?? authorized)].filter((name) => !done.includes(name));
}

function nameOf(grantee: Grantee): string {
  if (isAccount(grantee)) return grantee.github;
  return "team" in grantee ? grantee.team : `anyone with ${grantee.permission} access`;
}
