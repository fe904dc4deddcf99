// Typed words belong to no round, so this works out which ones their writer can have meant.
import { SECOND } from "../time.ts";
import type { Answer } from "./answers.ts";
import type { Person } from "./eligibility.ts";
import { fingerprintOf } from "./question.ts";
import { baseOf, by, byOpening, decisionOf, isPostedBefore, postedAt, type Round, takesOverride } from "./round.ts";
import type { State } from "./state.ts";

export const isObjector = ({ standings }: State, person: Person, { name }: Round): boolean =>
  standings.get(name).objections.some(by(person));

/** The same for two rounds that are one question. */
export const questionKey = (round: Round): string => `${round.name} ${baseOf(round)} ${fingerprintOf(round.question)}`;

/** The latest round of each question that the writer may have had in mind. */
export function roundsMeant(state: State, { act: { position }, person, outcome }: Answer, fits: Round[]): Round[] {
  const latestOfEach = (rounds: Round[]) =>
    [...new Map(rounds.map((round) => [questionKey(round), round])).values()].sort(byOpening);
  const posted = fits.filter((round) => isPostedBefore(round, position));
  const questions = latestOfEach(posted);
  if (questions.length < 2) return questions;

  const all = state.rounds.all();
  const objections = [...new Set(all.map(({ name }) => name))].flatMap((name) =>
    state.standings
      .get(name)
      .objections.filter(by(person))
      .map((objection) => ({ ...objection, name })),
  );
  const ownAnswers = [...all.flatMap(({ answers }) => answers.filter(by(person))), ...objections];
  const times = [...ownAnswers.map(({ at }) => Date.parse(at)), ...posted.map((round) => postedAt(round, position))];
  const settling = state.settings.settleSeconds * SECOND;
  if (settling && times.some((at) => position.at < at + settling)) return questions;

  // Whoever has answered a round is done with it, and with whatever had ended before it was posted.
  const hasAnswered = (round: Round) =>
    (round.answers.some(by(person)) && !decisionOf(round)?.overturnedAt) ||
    objections.some(({ name, round: number }) => name === round.name && number === round.round);
  const answered = all.filter(hasAnswered);
  const lastSeq = Math.max(...answered.map(({ opening }) => opening.seq));
  const lastPostedAt = Math.max(...answered.map(({ posting }) => posting.shownAt ?? 0));
  const endedBefore = ({ life }: Round) => life.state !== "open" && (life.seq < lastSeq || life.at < lastPostedAt);
  // An objector can always mean the round that was current when they wrote, whatever has opened since.
  const isObjectedTo = (round: Round) =>
    isObjector(state, person, round) &&
    round.round === all.findLast((each) => each.name === round.name && isPostedBefore(each, position))?.round;
  // An overrider may well mean a round that their own yes has not sufficed for.
  const isOverridable = (round: Round) => outcome === "overridden" && takesOverride(round);
  const left = posted.filter(
    (round) => isObjectedTo(round) || isOverridable(round) || !(hasAnswered(round) || endedBefore(round)),
  );
  const endOf = ({ life }: Round) => (life.state === "open" ? Number.MAX_VALUE : life.seq);
  return left.length ? latestOfEach(left) : questions.toSorted((a, b) => endOf(a) - endOf(b)).slice(-1);
}
