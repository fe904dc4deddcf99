// Who may answer. Membership can change while an answer waits, so each question has two forms: ever, and always.
import { MINUTE } from "../../../src/time.ts";
import { channels, TEAM } from "../../support/cast.ts";

const CACHED_NO = 5 * MINUTE;

const is = (who, login) => who.login.toLowerCase() === login;

/** Each state of the team between two times, as "is dave in it". */
function teamStates({ teamChanges }, from, until) {
  const first = teamChanges.findLast(({ at }) => at < from)?.isMember ?? true;
  return [first, ...teamChanges.filter(({ at }) => from <= at && at <= until).map(({ isMember }) => isMember)];
}

function authorized(who, { settings }, daveIsMember) {
  if (is(who, "dave")) return settings.lookups && daveIsMember;
  return ["alice", "bob", "carol"].some((login) => is(who, login));
}

function eligible(who, facts, daveIsMember, { approvers, exclude = [], excludeAuthor }) {
  const names = (entry) => (entry === TEAM ? is(who, "dave") && daveIsMember : is(who, entry));
  const isRuledOut = exclude.some(names) || (excludeAuthor && who === facts.issue.author);
  return authorized(who, facts, daveIsMember) && !isRuledOut && (approvers?.some(names) ?? true);
}

/** `policy` narrows; without one the question is whether the person is authorized at all. */
export const everMay = (facts, who, from, until, policy = {}) =>
  teamStates(facts, from, until).some((state) => eligible(who, facts, state, policy));

export const alwaysMay = (facts, who, from, until, policy = {}) =>
  teamStates(facts, from - CACHED_NO, until).every((state) => eligible(who, facts, state, policy));

/** A member with a `slack` entry, writing as a person. */
export const isListed = (act) => !act.byApp && (is(act.who, "alice") || is(act.who, "bob"));

export const channelMayAnswer = ({ settings }) => settings.channel === channels.review;
