// The last steps of a sync, for one activity: ask GitHub who may answer, and then decide and commit with no await between.
import type { Candidate } from "../gates/candidate.ts";
import { completesQuorum, decide, isSecondThought, takeBack, withdraw } from "../gates/decide.ts";
import type { Eligibility } from "../gates/eligibility.ts";
import type { NextRound } from "../gates/lifecycle.ts";
import { type CountedAnswer, decisionOf, isOpen, type Round, reopensOnPush } from "../gates/round.ts";
import type { Activity, Read } from "./read/sources/source.ts";
import { explainOutranked, explainWithdrawal, refuse } from "./refusals.ts";
import { commit, followingRound, openRound } from "./state/commit.ts";
import { commentKey } from "./store/entries.ts";

export interface Authorized {
  candidate: Candidate;
  eligibility: Eligibility;
  /** Earlier answers toward the quorum that it would complete, whose authors may no longer answer. */
  lapsed: CountedAnswer[];
}

export async function authorize(read: Read, { candidates }: Activity): Promise<Authorized[]> {
  const authorized: Authorized[] = [];
  for (const candidate of candidates) {
    const round = roundFor(read, candidate);
    let eligibility = await read.lookups.eligibility(candidate.person, reconsidered(read, round) ?? round);
    const lapsed: CountedAnswer[] = [];
    for (const answer of eligibility === "eligible" && completesQuorum(round, candidate) ? round.answers : []) {
      const earlier = await read.lookups.eligibility({ login: answer.actor, id: answer.actorId, bot: false }, round);
      if (earlier === "lookup-failed") eligibility = earlier;
      else if (earlier !== "eligible") lapsed.push(answer);
    }
    authorized.push({ candidate, eligibility, lapsed });
  }
  return authorized;
}

/** Delivers an activity's words, and counts or refuses what it answers. Returns whether anything counted. */
export function judge(read: Read, activity: Activity, authorized: Authorized[]): boolean {
  const { store } = read;
  const { origin } = activity;
  const message = activity.message && store.messages.add(activity.message);
  for (const round of activity.outranked) explainOutranked(store, round, origin);
  for (const { rounds, reason } of activity.refusals) refuse(store, rounds, origin, reason);

  for (const { round: id, personId, at } of activity.withdrawals) {
    const round = store.rounds.get(id);
    const hasAnswered = round.answers.some(({ actorId }) => actorId === personId);
    if (isOpen(round)) commit(read, takeBack(round, personId, { via: origin.via, at }));
    else if (hasAnswered && decisionOf(round)) refuse(store, [round], origin, "stale-round");
  }

  let counted = false;
  for (const each of authorized) {
    const verdict = decideOn(read, each, message);
    if ("refused" in verdict) refuse(store, [each.candidate.round], origin, verdict.refused);
    else {
      commit(read, verdict);
      counted = true;
    }
  }
  activity.markJudged(counted);
  return counted;
}

function decideOn(
  read: Read,
  { candidate, eligibility, lapsed }: Authorized,
  message: number | null,
): ReturnType<typeof decide> {
  const { store, config, thread } = read;
  // The round is read anew: a request may have changed it while GitHub was being asked.
  let round = roundFor(read, candidate);
  for (const answer of isOpen(round) ? lapsed : []) {
    round = commit(read, withdraw(round, answer, "not-eligible"));
    explainWithdrawal(store, round, answer, "not-eligible");
  }
  const next = reconsidered(read, round);
  const reopens = next && isSecondThought(round, next.question, candidate, eligibility);
  if (reopens) round = openRound(read, next);
  return decide(round, reopens ? { ...candidate, written: null } : candidate, {
    eligibility,
    message,
    now: store.events.now(),
    seq: store.rounds.decisionCount() + 1,
    workItem: store.workItem,
    credential: config.github.credential.mode,
    settleSeconds: config.settleSeconds,
    newestCommentId: thread.page.at(-1)?.node.id ?? store.item.get().cursorId,
    commentIsBehind: store.outbox.find(commentKey(round)) !== undefined,
  });
}

/** The round that a candidate was for; or a later one, if only second thoughts about the same commit have come between. */
function roundFor({ store }: Read, { round: id, written }: Candidate): Round {
  const aimedAt = store.rounds.get(id);
  let round = aimedAt;
  while (written && !round.current) {
    round = store.rounds.get({ name: id.name, round: round.round + 1 });
    if (round.opening.cause !== "second-thoughts") return aimedAt;
  }
  return round;
}

/** The round that second thoughts about this one would open; null if there can be none. */
function reconsidered(read: Read, round: Round): NextRound | null {
  if (!decisionOf(round) || !reopensOnPush(round)) return null;
  const { answerable, ...next } = followingRound(
    read,
    round,
    { ...round.opening.item, head: round.question.digest ?? null },
    "second-thoughts",
  );
  return answerable ? next : null;
}
