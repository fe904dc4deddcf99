// What the service cannot know. Each property is stated on true times, and a breach that has one of these causes is
// counted as an excuse. `ceilings.ts` says how often each may be needed.
import { MINUTE, SECOND } from "../../../src/time.ts";
import { GUARD } from "../script.ts";
import { NEVER, stateAt } from "./facts.ts";
import { wasOff } from "./people.ts";

/** How long answers wait behind a delivery that reads do not show. */
export const HOLD = 10 * SECOND;
/** How long reads are repeated for a change that a delivery announced. */
export const LAG_LIMIT = 2 * MINUTE;
/** Without faults, a delivery, the read that it causes and the calls that follow take no longer. */
export const TRANSIT = 5 * SECOND;

/** The call to another object that precedes a judgement, for the logins that mean its person. */
const OWN_CALLS = 3;

/** A breach of a property, which fails the history unless it has an excuse. */
export const breach = (detail, excuse) => ({ detail, excuse });

export const wasTroubled = ({ troubles }, from, until) =>
  troubles.some((trouble) => trouble.from <= until && from <= trouble.until);

/** When a person's act or a change to the item happened, showed in reads, ceased to, and was delivered. */
function newsOf({ heardAt, deletedAt, dismissals, itemChanges }, thing) {
  const { at, type, revision, comment, ts } = thing;
  const undoes = (later) => itemChanges.indexOf(later) > itemChanges.indexOf(thing) && later.type === UNDOING[type];
  const undoing = comment ? [deletedAt.get(comment), dismissals.get(comment)?.at] : [itemChanges.find(undoes)?.at];
  return {
    visibleAt: (revision ?? thing).visibleAt ?? at,
    goneAt: Math.min(thing.goneAt ?? NEVER, ...undoing.filter(Boolean)),
    toldAt: heardAt.get(revision ?? ts ?? `${type} ${at}`) ?? NEVER,
  };
}
const UNDOING = { closed: "reopened", reopened: "closed", edited: "edited", synchronize: "synchronize" };

/** When the service had stored what a read showed, after its lookups. Never, if it failed or a restart cut it short. */
function storedAt(facts, read) {
  if (!read.confirmed) return NEVER;
  let at = read.answeredAt;
  for (const { sentAt, answeredAt = NEVER } of facts.lookups)
    if (read.answeredAt <= sentAt && sentAt <= at) at = Math.max(at, Math.min(answeredAt, sentAt + HOLD));
  // A list of files is trusted only after another read, and nothing is stored before that.
  if (facts.lookups.some(({ kind, sentAt }) => kind === "files" && sentAt === read.answeredAt)) return NEVER;
  const isDuring = ({ from }) => read.sentAt <= from && from <= at + OWN_CALLS;
  const wasCutShort = facts.troubles.some((trouble) => trouble.kind === "restart" && isDuring(trouble));
  return wasCutShort || wasOff(facts, "repository", read.sentAt, at) ? NEVER : at;
}

/**
 * When the act or the change reached the service, when it was surely held, and when a read first showed it, which may have
 * been stored in the instant of a restart. Slack's messages and signatures need no read.
 */
export function arrivalOf(facts, thing) {
  const { visibleAt, goneAt, toldAt } = newsOf(facts, thing);
  if (thing.via === "passkey") return [thing.at, thing.at];
  if (thing.via === "slack") return [toldAt, toldAt];
  // A read in the instant of an act may have come before it. One in the instant at which its lag ends shows it.
  const showing = facts.reads.filter(
    ({ servedAt }) => thing.at < servedAt && visibleAt <= servedAt && servedAt < goneAt,
  );
  const read = showing.find((each) => storedAt(facts, each) < NEVER);
  const shownAt = showing.find(({ confirmed }) => confirmed)?.answeredAt;
  return read ? [read.answeredAt, storedAt(facts, read), shownAt] : [NEVER, NEVER, shownAt];
}

export const knownAt = (facts, thing) => arrivalOf(facts, thing)[1];

/**
 * Why the service did not know of it at that time; nothing if it did, or should have. With `fresh`, it had to read so
 * shortly before.
 */
export function whyUnknown(facts, thing, at, fresh = NEVER) {
  if (knownAt(facts, thing) <= at) return undefined;
  const { visibleAt, goneAt, toldAt } = newsOf(facts, thing);
  if (wasOff(facts, "repository", thing.at, at)) return "settings-changed";
  if (thing.via === "slack") return at - thing.at < TRANSIT ? "in-flight" : "slack-late";
  if (goneAt <= at) return "undone";
  if (at - visibleAt > fresh + TRANSIT) return undefined;
  const lag = visibleAt - thing.at;
  if (lag >= LAG_LIMIT || (lag && at - visibleAt < Math.max(lag, TRANSIT))) return "lag";
  if (at - thing.at < TRANSIT) return "in-flight";
  if (toldAt > at) return "delivery-lost";
  if (at - toldAt < TRANSIT) return "in-flight";
  return at < facts.end && wasTroubled(facts, thing.at - MINUTE, at) ? "outage" : undefined;
}

/** The same once faults have stopped, when an open round or a pull request's gate is read again unasked. */
export const whyNeverKnown = (facts, thing) => whyUnknown(facts, thing, facts.end, isReread(facts) ? 0 : NEVER);

/** When the last read that the service could act on at `time` was served. It may have done so and restarted in that instant. */
export const lastReadBefore = ({ reads }, time) =>
  reads.findLast(({ servedAt, answeredAt, confirmed, failed }) =>
    confirmed ? servedAt <= time : !failed && answeredAt === time,
  )?.servedAt ?? 0;

/** The log's last word on the gate is that its paths leave it out. */
export function exemptionOf({ events }, name, at = NEVER) {
  const isWord = (event) => event.name === name && ["paths.checked", "gate.opened"].includes(event.type);
  const last = events.findLast((event) => isWord(event) && event.at <= at);
  return last?.found === "none" ? last : undefined;
}

/** An open round is read to the end, and so is a decided gate of a pull request that was last seen open. */
export function isReread(facts) {
  const readAt = lastReadBefore(facts, facts.end);
  if (wasOff(facts, "repository", readAt, facts.end)) return false;
  const guards = ({ request, decision, isCurrent }) => request.followHead && decision && isCurrent;
  const { isOpen, draft } = stateAt(facts, readAt) ?? facts.created;
  const exemption = exemptionOf(facts, GUARD);
  const isGuarded =
    facts.rounds.some(guards) || (!!exemption && !draft && !wasOff(facts, "gates", exemption.at, readAt));
  return facts.rounds.some(({ state }) => state === "open") || (isOpen && isGuarded);
}

/** The post showed in no read for as long as the service waits for one, so it was given up for deleted. */
export const outlagged = ({ comment, call }) => comment.original.visibleAt - call.sentAt >= LAG_LIMIT;
