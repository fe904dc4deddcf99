// Who may answer. Teams and settings can change while an answer waits, so each question has two forms: ever, and always.
import { MINUTE } from "../../../src/time.ts";
import { channels, TEAM } from "../../support/cast.ts";
import { SWITCHES } from "../script.ts";

const CACHED_NO = 5 * MINUTE;

const is = (who, login) => who.login.toLowerCase() === login;

/** Each state that something had between two times. */
function statesOf(changes, initial, from, until) {
  return [changes.findLast(({ at }) => at < from) ?? initial, ...changes.filter(({ at }) => from <= at && at <= until)];
}

/** How the operator's switches stood between two times. */
export const switchesOver = ({ deploys }, from, until) => statesOf(deploys, SWITCHES, from, until);

export const wasEverOff = (facts, setting, from, until) =>
  switchesOver(facts, from, until).some((switches) => !switches[setting]);

/** Dave's standing goes with the team, and Carol's with the settings. Nobody else's changes. */
function standings(facts, who, from, until) {
  if (is(who, "carol")) return switchesOver(facts, from, until).map(({ carol }) => carol);
  if (!is(who, "dave") || !facts.settings.lookups) return [is(who, "alice") || is(who, "bob")];
  return statesOf(facts.teamChanges, { isMember: true }, from, until).map(({ isMember }) => isMember);
}

function fitsPolicy({ issue }, who, { approvers, exclude = [], excludeAuthor }) {
  const names = (entry) => is(who, entry === TEAM ? "dave" : entry);
  return !exclude.some(names) && !(excludeAuthor && who === issue.author) && (approvers?.some(names) ?? true);
}

/** `policy` narrows; without one the question is whether the person is authorized at all. */
export const everMay = (facts, who, from, until, policy = {}) =>
  standings(facts, who, from, until).some(Boolean) && fitsPolicy(facts, who, policy);

export const alwaysMay = (facts, who, from, until, policy = {}) =>
  standings(facts, who, from, until).every(Boolean) && fitsPolicy(facts, who, policy);

/** A "no" may be remembered for remarks, never for answers. */
export const alwaysMayRemark = (facts, who, from, until) => alwaysMay(facts, who, from - CACHED_NO, until);

/** A member with a `slack` entry, writing as a person. */
export const isListed = (act) => !act.byApp && (is(act.who, "alice") || is(act.who, "bob"));

/** Only Slack asks for more than the person's standing. */
export const hasGrant = (facts, act) => act.via !== "slack" || (isListed(act) && channelMayAnswer(facts));

export const channelMayAnswer = ({ settings }) => settings.channel === channels.review;
