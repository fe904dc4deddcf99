// Joins what happened (`truth`) to what the service shows (`shown`). Nothing here judges.
import { isDeepStrictEqual } from "node:util";
import { DAY, SECOND } from "../../../src/time.ts";
import { GATES, GUARD } from "../script.ts";

export const NEVER = Number.POSITIVE_INFINITY;
/** GitHub's times are whole seconds. */
export const second = (ms) => Math.floor(ms / SECOND) * SECOND;

/** The changes to a pull request after which a gate that follows its head asks again. */
export const RESTARTS = ["synchronize", "edited", "reopened"];
const ENDINGS = ["gate.decided", "gate.stale", "gate.expired", "gate.cancelled"];
const SECOND_THOUGHTS = ["objection.raised", "objection.lifted", "answer.withdrawn", "gate.overturned"];

/** A read of anything but the thread finds an account, or a review's commit. */
const isLookup = ({ kind, readsThread }) =>
  ["auth", "team", "permission", "commits", "files"].includes(kind) || (kind === "read" && !readsThread);

export function factsOf(truth, shown) {
  const events = shown.events.map((event) => ({ ...event, at: Date.parse(event.at) }));
  const rounds = shown.gates.map((gate) => roundOf(gate, events, truth));
  const facts = { ...truth, ...shown, events, rounds, end: shown.quiet.until };
  facts.reads = truth.calls.filter(({ readsThread, servedAt }) => readsThread && servedAt <= facts.end);
  facts.lookups = [...truth.calls.filter(isLookup), ...truth.inquiries.filter(({ item }) => item === truth.item)].sort(
    (a, b) => a.sentAt - b.sentAt,
  );
  for (const round of rounds) {
    round.previous = roundNamed(facts, round.name, round.round - 1);
    round.next = roundNamed(facts, round.name, round.round + 1);
    // A check of the paths can take a round out of force with none to follow it.
    const retires = ({ name, found, seq }) =>
      name === round.name && found === "none" && seq > round.opening.seq && !(seq > round.next?.opening.seq);
    round.retiredAt = events.find(retires)?.at ?? NEVER;
    round.isCurrent = !round.next && round.retiredAt === NEVER;
    Object.assign(round, originOf(facts, round));
  }
  return facts;
}

function roundOf(gate, allEvents, { posts, slackPosts, acts }) {
  const events = allEvents.filter(({ name, round }) => name === gate.name && round === gate.round);
  const ofType = (type) => events.filter((event) => event.type === type);
  const isIts = (post) => post.gate === gate.name && post.round === gate.round;
  const ending = events.find(({ type }) => ENDINGS.includes(type));
  const counts = ofType("answer.counted").map((count) => ({
    ...count,
    withdrawal: ofType("answer.withdrawn").find(({ actor, seq }) => actor === count.actor && seq > count.seq),
    /** The log names no source, so any of that person's earlier acts may be it. */
    acts: acts.filter(({ who, via, at }) => who.login === count.actor && via === count.via && at <= count.at),
  }));
  // A decision keeps its answers, whatever is withdrawn afterwards.
  const standing = counts.filter(({ withdrawal }) => !withdrawal || withdrawal.seq > ending?.seq);
  for (const [index, count] of standing.entries()) {
    count.answer = gate.answers[index];
    count.acts = acts.filter((act) => count.answer && isSourceOf(count.answer, act));
  }
  return {
    ...gate,
    label: `${gate.name} round ${gate.round}`,
    events,
    opening: ofType("gate.opened")[0],
    ending,
    overturning: ofType("gate.overturned")[0],
    openedAt: Date.parse(gate.openedAt),
    endedAt: ending?.at ?? NEVER,
    expiresAt: gate.expiresAt ? Date.parse(gate.expiresAt) : NEVER,
    posts: posts.filter(isIts),
    announcements: slackPosts.filter(isIts),
    counts,
    standing,
    deciding: gate.decision ? standing.at(-1)?.acts[0] : undefined,
  };
}

/** Only ticks in one second can leave more than one act to choose from. */
function isSourceOf(answer, act) {
  if (act.via !== answer.via) return false;
  if (act.via === "slack") return act.ts === answer.slack?.ts;
  if (act.via === "passkey") return act.nonce === answer.passkey?.statement.nonce;
  if (act.comment.url !== answer.comment) return false;
  return act.via !== "tick" || (act.who.id === answer.actorId && second(act.at) === Date.parse(answer.at));
}

/** Who opened the round, and from when the item may have been looked at for it. */
function originOf({ requests, waits, settings, calls, reads, events }, round) {
  const { name, opening, openedAt, previous, digest, base } = round;
  const isFollowed = previous?.request.followHead && !isDropped(previous) && previous.retiredAt === NEVER;
  const isAutomatic = !opening.by && !!settings.autoOpen && name === GUARD && !isFollowed;
  const isRethought =
    !opening.by &&
    previous?.digest === digest &&
    previous.base === base &&
    events.some((event) => event.name === name && event.at === openedAt && SECOND_THOUGHTS.includes(event.type));
  const puts = opening.by?.deployment
    ? waits.filter((wait) => isAskedBy(wait, round)).map((wait) => ({ at: openedAt, asked: askedBy(wait, round) }))
    : requests.filter((put) => put.gate === name && put.asked && overlaps(put, openedAt));
  const isLook = ({ kind, item, servedAt, confirmed }) => kind === "read" && item && confirmed && servedAt <= openedAt;
  // The first look at a pull request that no caller has named is no read of its thread.
  const readAt = (reads.findLast(isLook) ?? calls.findLast(isLook))?.servedAt ?? 0;
  return {
    /** A no, or the end of one, opened it. */
    isRethought,
    /** The `autoOpen` policy opened it, with no round before it to follow. */
    isAutomatic,
    /** The requests that may have asked for it, or for the round that it follows from. */
    puts: opening.by ? puts : isAutomatic ? [{ asked: GATES[name] }] : (previous?.puts ?? []),
    viewedAt: opening.by ? Math.min(openedAt, ...puts.map(({ at }) => at)) : readAt,
  };
}

const isAskedBy = ({ gate, environment, attempt, at }, { name, opening, openedAt }) =>
  gate === name &&
  at <= openedAt &&
  environment === opening.by.deployment.environment &&
  attempt <= opening.by.deployment.attempt;

/** A job that waits on an environment asks afresh, for as long as GitHub lets it wait. */
const askedBy = ({ environment, run }, { round, request: { link } }) => ({
  ...{ kind: "approval", round, link, digest: String(run) },
  ...{ title: `Deploy to ${environment}`, expiresInSeconds: (30 * DAY) / SECOND },
});

export const roundNamed = ({ rounds }, name, number) =>
  rounds.find((round) => round.name === name && round.round === number);

/** A caller or the settings cancelled it, so it no longer follows the head. */
export const isDropped = ({ state, ending }) => state === "cancelled" && ending.cause !== "closed";

export const isSameQuestion = (a, b) =>
  a.name === b.name && a.base === b.base && isDeepStrictEqual(a.request, b.request);

/** Whose objections to a gate the log shows as standing, after the events that `isPast` allows. */
export function objectorsTo({ events }, name, isPast = () => true) {
  const own = events.filter((event) => event.name === name && event.type.startsWith("objection.") && isPast(event));
  const latest = new Map(own.map(({ actor, type }) => [actor, type]));
  return [...latest.keys()].filter((actor) => latest.get(actor) === "objection.raised");
}

/** Each state, as `{ head, base, draft, isOpen }`, that the item had between two times. */
export function statesOver({ created, itemChanges }, from, until = from) {
  const states = [created, ...itemChanges];
  return states.filter(({ at }, index) => at <= until && !(states[index + 1]?.at < from));
}

export const stateAt = (facts, at) => statesOver(facts, at).at(-1);

export const overlaps = (request, time) => request.at <= time && time <= request.answeredAt;

/** Whether a pass may be given by that route. */
export const allows = ({ request }, via) => request.via?.includes(via) ?? true;

export const isTyped = (act) => "text" in act;
export const isVerdict = (act) => act.via === "review" && !isTyped(act);

/** Whether an act's name and kind allow the gate, whatever round it gives. */
export function speaksTo(act, { name, kind, request }) {
  if (isVerdict(act)) return !!request.reviews;
  return (act.gate ?? name) === name && (act.kind ?? kind) === kind;
}

/** Whether the service can tell that one act came before another. Replies have ids, and Slack and the page exact times. */
export function precedes(a, b) {
  if (a.via === b.via && a.via === "reply") return a.comment.id < b.comment.id;
  return a.via === b.via && !a.comment ? a.at < b.at : second(a.at) < second(b.at);
}

export function describe(act) {
  const what = isTyped(act) ? JSON.stringify(act.text.slice(0, 40)) : `(${act.outcome ?? act.type})`;
  return `${act.who.login}'s ${act.via} ${what} at ${timeOf(act.at)}`;
}

export const timeOf = (ms) => new Date(ms).toISOString().slice(11, 23);
