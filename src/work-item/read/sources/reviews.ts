import type { Candidate } from "../../../gates/candidate.ts";
import type { Person } from "../../../gates/eligibility.ts";
import { kindOf } from "../../../gates/kinds/index.ts";
import { type Attempt, roundsOf } from "../../../gates/kinds/kind.ts";
import { isWorthJudgingLate, type Reading } from "../../../gates/reply.ts";
import { isOpen, type Round } from "../../../gates/round.ts";
import { isJustOver, roundsInView, type Written, wasCurrent } from "../../../gates/timeline.ts";
import type { Review } from "../../../github/thread.ts";
import { readProse } from "../../../text/prose.ts";
import { readLines, surroundingsAt } from "../../reading.ts";
import { ignore } from "../../refusals.ts";
import { type Activity, activityOf, type Read, reasonToIgnore, type Source } from "./source.ts";

const VERDICTS: Record<string, "approves" | "objects"> = { APPROVED: "approves", CHANGES_REQUESTED: "objects" };

export const reviewKey = ({ id }: { id: number }): string => `review ${id}`;

/** Submitted reviews: their bodies, and with `reviews: true` their verdicts. */
export const reviews: Source = async (read) => {
  const { store, thread } = read;
  const activities: Activity[] = [];
  for (const review of thread.reviews) {
    const { id, author, submittedAt } = review;
    if (!author || author.bot || submittedAt < store.item.get().reviews.trackedAt || store.replies.hasReview(id))
      continue;
    const activity = await activityIn(read, review, author);
    if (activity) activities.push(activity);
    else store.replies.addReview(id);
  }
  return activities;
};

async function activityIn(read: Read, review: Review, person: Person): Promise<Activity | null> {
  const { store, lookups } = read;
  const { id, nodeId, submittedAt: at, url: comment } = review;
  const written = { at, commentId: null, isReview: true };
  const text = review.editedByOther ? "" : review.body;
  const verdicts = verdictsOf(read, review, person, written, text.trim() !== "");
  if (!verdicts.length && !review.body.trim()) return null;

  const authorization = await lookups.authorization(person);
  const prose = (authorization === "eligible" || authorization === "lookup-failed") && readProse(review.body);
  const reading = prose && readBody(readLines(read, prose.lines, written), review);
  const ignored = prose && reading ? reasonToIgnore(read, review, prose, reading) : "unauthorized-actor";
  if (!reading || ignored) {
    ignore(store, person.login, ignored ?? "unauthorized-actor");
    return null;
  }

  // Where the body and the verdict speak to one gate, a "no" or a doubt in either wins, and otherwise the verdict.
  const doubts = (attempt: Attempt) => !("round" in attempt) || !passes(attempt.round, attempt.outcome);
  const doubted = reading.attempts
    .filter(doubts)
    .flatMap(roundsOf)
    .map(({ name }) => name);
  const standing = verdicts.filter(({ round, outcome }) => !doubted.includes(round.name) || !passes(round, outcome));
  const attempts = reading.attempts.filter(
    (attempt) => !roundsOf(attempt).some(({ name }) => standing.some(({ round }) => round.name === name)),
  );
  const activity = activityOf(read, {
    origin: { actor: person.login, via: "review", slack: null },
    person,
    authorization,
    text,
    editedAt: review.editedAt,
    reading: { ...reading, attempts },
    forInbox: text.trim() !== "",
    at,
    actedAt: at,
    written,
    comment,
    evidence: { type: "review", id, nodeId },
  });
  const answers = [...activity.candidates, ...standing];
  const needsCommit = answers.some(({ round }) => store.rounds.get(round).question.followHead);
  const found = needsCommit ? await lookups.reviewCommit(id) : { commit: null };
  const candidates = answers.map((candidate) => onItsCommit(read, candidate, found));
  return {
    ...activity,
    key: reviewKey(review),
    commentId: 0,
    candidates,
    lookupFailed: activity.lookupFailed || candidates.some(({ flaw }) => flaw === "lookup-failed"),
    gates: [...activity.gates, ...standing.map(({ round }) => round.name)],
    objects: activity.objects || VERDICTS[review.state] === "objects",
    markJudged: () => store.replies.addReview(id),
  };
}

const passes = ({ question }: Round, outcome: Candidate["outcome"]): boolean =>
  kindOf(question).passing.includes(outcome);

/** A review is about the code, so its body answers only a gate that it names. */
function readBody(reading: Reading, { editedAt, submittedAt, editedByOther, state }: Review): Reading {
  const attempts = reading.attempts.flatMap((attempt): Attempt[] => {
    const rounds = roundsOf(attempt);
    if (!attempt.named) return reading.hasKeyword ? [{ rounds, named: false, refused: "ambiguous" }] : [];
    // A draft is edited freely. Only what was changed after it was submitted is an edit.
    return editedByOther || (editedAt ?? 0) > submittedAt ? [{ rounds, named: true, refused: "edited" }] : [attempt];
  });
  if (state === "DISMISSED") return { ...reading, attempts: [], outranked: [] };
  return editedByOther
    ? { ...reading, command: null, attempts, withdrawals: [], outranked: [] }
    : { ...reading, attempts, outranked: [] };
}

function verdictsOf(
  read: Read,
  review: Review,
  person: Person,
  written: Written,
  hasBody: boolean,
): (Candidate & { round: Round })[] {
  const verdict = VERDICTS[review.state];
  if (!verdict) return [];
  const { id, nodeId, submittedAt: at, url: comment } = review;
  const { rounds } = surroundingsAt(read, at);
  const inView = roundsInView(rounds, written);
  const others = rounds.filter(
    (round) => wasCurrent(round, rounds, at) && !inView.some(({ name }) => name === round.name),
  );
  const verdicts = [...inView, ...others].flatMap((round) => {
    const outcome = round.question.reviews && kindOf(round.question).review?.(verdict, hasBody);
    if (!outcome) return [];
    const isLive = round.question.followHead || isOpen(round) || isJustOver(round, at);
    if (!inView.includes(round) && !(isLive && isWorthJudgingLate(round, passes(round, outcome), true, at))) return [];
    const evidence = { type: "verdict", id, nodeId } as const;
    const candidate = {
      round,
      person,
      outcome,
      at,
      actedAt: at,
      written,
      comment,
      evidence,
      slack: null,
      loose: false,
      flaw: null,
    };
    return [{ ...candidate, via: "review", names: "round" } as const];
  });
  // One for each gate, and the latest round's.
  return [...new Map(verdicts.map((each) => [each.round.name, each])).values()];
}

/** GitHub moves an old approval to a new head, so this test is needed as well as that of the time, and not instead of it. */
function onItsCommit({ store }: Read, candidate: Candidate, found: { commit: string | null } | "failed"): Candidate {
  const { followHead, digest } = store.rounds.get(candidate.round).question;
  if (!followHead) return candidate;
  // A request for changes is never lost for want of its commit.
  if (found === "failed")
    return passes(store.rounds.get(candidate.round), candidate.outcome)
      ? { ...candidate, flaw: "lookup-failed" }
      : candidate;
  return found.commit === digest ? candidate : { ...candidate, flaw: "stale-round" };
}
