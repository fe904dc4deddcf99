// Once faults stop, rounds stand as their causes say, the outside shows it, and the object rests.
import { isDeepStrictEqual } from "node:util";
import { SECOND } from "../../../src/time.ts";
import { boxesOf, isTicked } from "./edits.ts";
import { landedLate } from "./excuses.ts";
import { NEVER, second } from "./facts.ts";
import { closingShowed, outlagged } from "./timing.ts";

const MOST_REPOSTS = 3;
/** A round is hours old by the time it is watched, so it is read a few times an hour. */
const MOST_IDLE_READS = 6;

export function* lifeCycle(facts) {
  for (const round of facts.rounds) {
    if (!wasAsked(facts, round)) yield `Nobody asked for ${round.label} as it stands.`;
    if (!hasCause(facts, round)) yield `${round.label} is ${round.state} without cause.`;
  }
  for (const { method, gate, status, body } of facts.requests) {
    const isKept = facts.rounds.some(({ name, round }) => name === gate && round === body?.round);
    if (method === "PUT" && status < 300 && !isKept) yield `${gate} round ${body.round} was acknowledged and lost.`;
    if (status === undefined) yield `A ${method} was never answered.`;
  }
}

const overlaps = (request, time) => request.at <= time && time <= request.answeredAt;

function wasAsked({ requests, itemChanges }, { name, request, previous, openedAt, expiresAt, digest }) {
  const { expiresInSeconds } = request;
  if (expiresAt !== (expiresInSeconds ? openedAt + expiresInSeconds * SECOND : NEVER)) return false;
  const follows = request.followHead && isDeepStrictEqual({ ...previous?.request, digest }, request);
  if (follows && previous.digest !== digest && itemChanges.some(({ head }) => head === digest)) return true;
  const isRepeat = isDeepStrictEqual(previous?.request, request) && ["stale", "decided"].includes(previous.state);
  const asks = ({ asked: { round, ...asked } }) =>
    isDeepStrictEqual({ quorum: 1, excludeAuthor: false, followHead: false, ...asked, ...filledIn }, request) &&
    (round || !isRepeat);
  const filledIn = {
    ...(request.followHead && { digest }),
    ...(request.statement && { statement: request.statement }),
  };
  return requests.some((put) => put.gate === name && put.asked && overlaps(put, openedAt) && asks(put));
}

function hasCause(facts, round) {
  const { requests, issue, itemChanges, heardAt } = facts;
  const { name, state, request, answers, ending, endedAt, closings } = round;
  const push = itemChanges.findLast(({ type }) => type === "synchronize");
  const isBehind = request.followHead && !round.next && round.digest !== issue.head && issue.closedAt === null;
  const isComplete = answers.length >= request.quorum || answers.at(-1)?.outcome === "changes-requested";
  if (state === "decided") return isComplete && !(isBehind && heardAt.has(`synchronize ${push.at}`));
  if (isComplete) return false;
  const isPushAway = ({ type, head, at }) => type === "synchronize" && head !== round.digest && at <= endedAt;
  // A push with a closing behind it ends the round, and opens no other.
  const wasLeft = request.followHead && closings.length > 0 && itemChanges.some(isPushAway);
  if (state === "stale") return round.next?.openedAt === endedAt || wasLeft;
  if (state === "expired")
    return endedAt >= round.expiresAt || closings.some(({ at }) => second(at) === second(round.expiresAt));
  if (state === "cancelled") {
    if (ending.cause === "closed") return closings.some(({ at }) => at <= endedAt);
    return requests.some((each) => each.method === "DELETE" && each.gate === name && overlaps(each, endedAt));
  }
  const wasClosed = closings.some(
    ({ at }) =>
      second(at) > second(round.openedAt) &&
      (at === issue.closedAt || (heardAt.has(`closed ${at}`) && closingShowed(facts, at))),
  );
  return !round.next && round.expiresAt === NEVER && !wasClosed && !isBehind;
}

export function* outside(facts, count) {
  const isExcused = (kind, at) => landedLate(facts, kind, at) && count("excused", "abandoned write landed last");
  for (const round of facts.rounds) {
    const lastWrite = ({ revisions }) => revisions.findLast((revision) => !facts.byPeople.has(revision));
    const known = round.posts.filter((post) => !outlagged(post) || post.comment.url === round.comment);
    const comments = known.map(({ comment }) => comment);
    const live = comments.filter((comment) => !comment.deleted && boxesOf(lastWrite(comment)).length > 0);
    const isGivenUp = round.posts.filter((post) => post.comment.deleted || outlagged(post)).length > MOST_REPOSTS;
    const expected = round.state === "open" ? [round.comment] : [];
    const urls = live.map(({ url }) => url);
    if (
      !isDeepStrictEqual(urls, expected) &&
      !(isGivenUp && live.length === 0) &&
      !live.some((comment) => isExcused("rewrite", lastWrite(comment).at))
    ) {
      yield `${round.label} is ${round.state}, and has ${live.length} comments with a box.`;
    }
    if (round.kind !== "selection" && live.some(({ latest }) => isTicked(latest))) {
      yield `${round.label} is left with its box ticked.`;
    }
    if (round.request.slackChannel && !isToldInSlack(facts, round)) yield `Slack was not told of ${round.label}.`;
    if (facts.settings.callback && !isCalledBack(facts, round)) yield `The callback for ${round.label} is wrong.`;
    if (
      round.request.followHead &&
      !round.next &&
      !hasStatus(facts, round) &&
      !isExcused("status", lastStatusOf(facts, round)?.at)
    )
      yield `${round.label} has a wrong status.`;
  }
}

function isToldInSlack({ slackPosts }, { name, round, state }) {
  const isAnnounced = slackPosts.some((post) => post.gate === name && post.round === round);
  const isEndTold = slackPosts.some(({ message }) => message.text.startsWith(`${name}, round ${round}:`));
  return state === "open" ? isAnnounced : isEndTold || !isAnnounced;
}

function isCalledBack({ calls }, { name, round, state }) {
  const own = calls.filter(({ body }) => body?.data.gate.name === name && body.data.gate.round === round);
  if (state === "open") return own.length === 0;
  const ids = new Set(own.map(({ headers }) => headers["webhook-id"]));
  return own.some(({ failed }) => !failed) && ids.size === 1 && own.every(({ body }) => body.type === `gate.${state}`);
}

const lastStatusOf = ({ issue }, { name, digest }) =>
  issue.repository.statuses.findLast(({ sha, context }) => sha === digest && context === `tickmark/${name}`);

function hasStatus(facts, round) {
  const { state, decision } = round;
  const last = lastStatusOf(facts, round);
  if (state === "open") return last?.state === "pending";
  return decision ? last?.state === (decision.passed ? "success" : "failure") : last?.state !== "success";
}

export function* quiet({ quiet: { from, until, alarmAt }, rounds, calls, errors }) {
  yield* errors;
  const made = calls.filter(({ sentAt, kind }) => from <= sentAt && sentAt < until && kind !== "auth");
  const isWaiting = rounds.some(({ state }) => state === "open");
  if (isWaiting !== (alarmAt !== null)) yield isWaiting ? "A gate is open, with no alarm." : "An alarm is left set.";
  const [least, most] = isWaiting ? [1, MOST_IDLE_READS] : [0, 0];
  if (made.some(({ kind }) => kind !== "read") || made.length < least || made.length > most) {
    yield `In an idle hour the calls were: ${made.map(({ kind }) => kind).join(", ") || "none"}.`;
  }
}
