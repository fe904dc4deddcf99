// Whether an act came in time, and what the service could have known. "Maybe" and "surely" differ only by a tie.
import { MINUTE, SECOND } from "../../../src/time.ts";
import { isTyped, NEVER, second } from "./facts.ts";

/** How long answers wait behind a delivery that reads do not show. */
export const HOLD = 10 * SECOND;
/** How long reads are repeated for a change that a delivery announced. */
export const LAG_LIMIT = 2 * MINUTE;
/** How long a lookup, or the last read before an expiry or a closing, is tried. */
export const TRYING = 10 * MINUTE;

const isAfter = (act, post) => (act.comment ? act.comment.id > post.comment.id : act.at >= post.call.servedAt);

/** False only if the round was certainly not there to be answered. */
export function maybeInTime(facts, act, round) {
  const hasBegun =
    act.via === "slack" ? act.at >= round.openedAt : !isTyped(act) || round.posts.some((post) => isAfter(act, post));
  const knownClosing = round.closings.find(
    ({ at }) => at > round.openedAt && facts.heardAt.get(`closed ${at}`) < act.at && closingShowed(facts, at),
  );
  const endsAt = Math.min(round.endedAt, round.expiresAt, knownClosing?.at ?? NEVER);
  return hasBegun && second(act.at) <= second(endsAt);
}

/** True only if the round was certainly open and posted, with no deciding answer ahead of this one. */
export function surelyInTime(facts, act, round) {
  // A post that was deleted before the service learnt of it never was the round's comment.
  const own = round.posts.filter(({ call, comment }) => call.confirmed || comment.url === round.comment);
  const hasBegun = {
    tick: own.some(({ comment }) => comment === act.comment),
    reply: own.some((post) => isAfter(act, post)),
    slack: act.at > round.openedAt && (!isTyped(act) || wasShown(facts, act, round)),
  }[act.via];
  const deciding = round.decision && round.answers.at(-1).acts[0];
  const endsAt = Math.min(round.endedAt, round.expiresAt, round.closings[0]?.at ?? NEVER, deciding?.at ?? NEVER);
  return hasBegun && second(act.at) < second(endsAt);
}

/** A Slack message has no place among the comments, so a post in its own second is a tie. */
function wasShown({ slackPosts }, act, round) {
  const announcements = slackPosts.filter((post) => post.gate === round.name && post.round === round.round);
  return [...round.posts, ...announcements].some(
    ({ call }) => call.confirmed && second(call.servedAt) < second(act.at),
  );
}

/** Whether typed words came too soon after the round replaced an open one, counting from `from`. */
export function isSettling({ settings }, act, round, from) {
  const hasReplaced =
    round.previous?.state === "stale" && round.previous.endedAt === round.openedAt && settings.settleSeconds > 0;
  return isTyped(act) && hasReplaced && act.at < from + settings.settleSeconds * SECOND;
}

/** A delivery is never evidence, so a closing that was undone before any read is as if it had not been. */
export function closingShowed(facts, at) {
  const reopening = facts.itemChanges.find((change) => change.type === "reopened" && change.at >= at);
  return !reopening || surelyRead(facts, { at, visibleAt: at }, reopening.at);
}

/** Some read fell between the two times. */
export const maybeRead = ({ reads }, from, until) =>
  reads.some(({ servedAt }) => from <= servedAt && servedAt <= until);

/** A read showed the revision before `until`, and nothing went wrong around it. */
export function surelyRead(facts, { at, visibleAt }, until) {
  const read = facts.reads.find(({ servedAt }) => visibleAt < servedAt && servedAt < until);
  return !!read && !wasTroubled(facts, at - TRYING, read.servedAt + HOLD) && !facts.troubles.some(isLag);
}

const isLag = ({ kind }) => kind === "github lag";

export const wasTroubled = ({ troubles }, from, until) =>
  troubles.some((trouble) => trouble.from <= until && from <= trouble.until);

/** Reads did not show the revision by `time`, and no delivery told of it or the lag outlasted the wait for it. */
export function laggedPast({ heardAt }, revision, time, wait = HOLD) {
  const wasAnnounced = (heardAt.get(revision) ?? NEVER) < time;
  return revision.visibleAt > time && (!wasAnnounced || revision.visibleAt - revision.at >= wait);
}

/** The post showed in no read for as long as the service waits for one, so it was given up for deleted. */
export const outlagged = ({ comment, call }) => comment.original.visibleAt - call.sentAt >= LAG_LIMIT;

/** When the last read that the service could act on at `time` was served. */
export const lastReadBefore = ({ reads }, time) =>
  reads.findLast(({ servedAt, confirmed }) => confirmed && servedAt <= time)?.servedAt ?? 0;
