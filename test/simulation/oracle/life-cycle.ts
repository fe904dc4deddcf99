// Rounds open and end exactly when they have cause, and so does the issue of a key.
import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "../../../src/time.ts";
import { GUARD, policiesOf } from "../script.ts";
import { breach, exemptionOf, lastReadBefore, wasTroubled, whyNeverKnown } from "./excuses.ts";
import { isDropped, NEVER, objectorsTo, overlaps, RESTARTS, roundNamed, second, statesOver } from "./facts.ts";
import { isTightenedAt, switchesOver, wasDisabled, wasOff } from "./people.ts";

/** The deliveries that must open an `autoOpen` gate: a change to the pull request, a comment or a review. */
const OCCASIONS = ["opened", "reopened", "ready_for_review", "synchronize", "created", "submitted"];
const IDLE = 10 * MINUTE;

export function* lifeCycle(facts) {
  for (const round of facts.rounds) {
    if (!wasAsked(facts, round)) yield breach(`Nobody asked for ${round.label} as it stands.`);
    if (!hasCause(facts, round)) yield breach(`${round.label} is ${round.state} without cause.`);
    if (!remindsOnTime(facts, round)) yield breach(`${round.label} reminded people at the wrong time, or not at all.`);
    const follows = round.request.followHead && round.isCurrent && !isDropped(round) && facts.issue.closedAt === null;
    const outdates = ({ type, head }) =>
      (round.state === "open" && type === "closed") ||
      (follows &&
        RESTARTS.includes(type) &&
        (type !== "synchronize" || (head === facts.issue.head && head !== round.digest)));
    for (const change of facts.itemChanges.filter((each) => each.at > round.openedAt && outdates(each))) {
      // No read shows a return to the round's own base, if none showed the way there.
      const bases = facts.itemChanges.filter(
        ({ type, at }) => type === "edited" && round.openedAt < at && at <= change.at,
      );
      // Nor does one show a reopening, if none showed the closing.
      const isUntold = change.type === "reopened" && !facts.heardAt.has(`reopened ${change.at}`);
      const closing = isUntold && facts.itemChanges.findLast(({ type, at }) => type === "closed" && at <= change.at);
      const unseen = closing || (change.type === "edited" && bases.length % 2 === 0 ? bases.at(-2) : change);
      const excuse = second(change.at) === second(round.openedAt) ? "tie" : whyUnheeded(facts, unseen);
      yield breach(`${round.label} outlasted the ${change.type} of its item.`, excuse);
    }
  }
  for (const { method, gate, status, body } of facts.requests) {
    if (status === undefined) yield breach(`A ${method} was never answered.`);
    if (method === "PUT" && status < 300 && !roundNamed(facts, gate, body.round))
      yield breach(`${gate} round ${body.round} was acknowledged and lost.`);
  }
}

export const whyUnheeded = (facts, change) =>
  wasDisabled(facts, change.at, facts.end) ? "settings-changed" : whyNeverKnown(facts, change);

/** A caller's request with the policy of that moment, opened by that caller, by `autoOpen`, by a change, a second thought or a tighter policy. */
function wasAsked(facts, round) {
  const { name, request, previous, opening, openedAt, expiresAt, digest, puts, isRethought, isAutomatic } = round;
  if (expiresAt !== openedAt + (request.expiresInSeconds ?? NEVER) * SECOND) return false;
  const isSince = ({ at }) => second(previous.viewedAt) <= at && at <= openedAt;
  const hasChanged =
    previous?.request.followHead && facts.itemChanges.some((each) => RESTARTS.includes(each.type) && isSince(each));
  // GitHub forgets the verdict of a dismissed review, so it may have been a no.
  const wasDismissed = previous && [...facts.dismissals.values()].some(({ at }) => at <= openedAt);
  const wasCalledOff = previous?.request.followHead && previous.ending?.cause === "request";
  const isTightened = previous?.state === "stale" && isTightenedAt(facts, previous, openedAt);
  const isDue = hasChanged || isRethought || wasDismissed || isTightened || (isAutomatic && !wasCalledOff);
  if (!opening.by && !isDue) return false;
  const isRepeat =
    opening.by &&
    !hasChanged &&
    !(previous?.overturning?.seq < opening.seq) &&
    isDeepStrictEqual(previous?.request, request) &&
    ["stale", "decided"].includes(previous.state);
  const defaults = { quorum: 1, excludeAuthor: false, followHead: false };
  const filledIn = {
    ...(request.followHead && { digest }),
    ...(request.statement && { statement: request.statement }),
  };
  const asks = ({ asked: { round, ...asked } }, switches) => {
    const { autoOpen, paths, ...fixed } = policiesOf(facts.settings, switches)[name] ?? {};
    // With no caller there to refuse, a policy that has grown tighter than the request wins.
    const tightened = !opening.by && fixed.quorum > asked.quorum && { quorum: fixed.quorum };
    const expected = { ...defaults, ...fixed, ...asked, ...tightened, ...filledIn };
    return isDeepStrictEqual(expected, request) && (round || !isRepeat);
  };
  return puts.some((put) => switchesOver(facts, openedAt, openedAt).some((switches) => asks(put, switches)));
}

function hasCause(facts, round) {
  const { name, state, request, answers, ending, openedAt, endedAt, expiresAt } = round;
  const isComplete = answers.length >= request.quorum || answers.at(-1)?.outcome === "changes-requested";
  if (state === "decided" || isComplete) return state === "decided" && isComplete;
  if (state === "open")
    return !round.next && expiresAt > facts.end && !wasDisabled(facts, facts.quiet.from, facts.quiet.from);
  if (state === "stale") return round.next?.openedAt === endedAt || round.retiredAt === endedAt;
  if (state === "expired") return second(endedAt) >= second(expiresAt);
  return {
    closed: () => facts.itemChanges.some(({ type, at }) => type === "closed" && at <= endedAt),
    disabled: () => wasDisabled(facts, openedAt, endedAt),
    stopped: () => facts.events.some(({ type, at }) => type === "item.stopped" && at === endedAt),
    request: () =>
      facts.requests.some((each) => each.method === "DELETE" && each.gate === name && overlaps(each, endedAt)),
  }[ending.cause]?.();
}

function remindsOnTime({ posts }, round) {
  const dueAt = round.openedAt + (round.request.remindAfterSeconds ?? NEVER) * SECOND;
  const reminderOf = ({ events }) => events.find(({ type }) => type === "gate.reminded");
  const reminder = reminderOf(round);
  const isPosted = ({ role, call }) => role === "reminder" && call.sentAt >= reminder.at;
  if (reminder) return reminder.at >= dueAt && (round.state !== "open" || posts.some(isPosted));
  // People who were reminded of the round that this one replaced are not reminded again.
  const wasReminded = ({ previous }) =>
    previous?.state === "stale" && (!!reminderOf(previous) || wasReminded(previous));
  return round.state !== "open" || dueAt === NEVER || wasReminded(round);
}

/** An `autoOpen` policy puts its gate on every pull request that is ready and changes one of its `paths`, and on no other. */
export function* autoOpen(facts) {
  if (!facts.settings.autoOpen) return;
  const isReady = ({ isOpen, draft }) => isOpen && !draft;
  const isObjectedTo = (isPast) => objectorsTo(facts, GUARD, isPast).length > 0;
  for (const { label, digest, previous, viewedAt, openedAt } of facts.rounds.filter(({ isAutomatic }) => isAutomatic)) {
    const views = statesOver(facts, viewedAt, openedAt);
    // An objection opens the gate even if the same read shows its withdrawal.
    const wasDemanded = isObjectedTo(
      ({ type, at }) => at < openedAt || (at === openedAt && type === "objection.raised"),
    );
    // A gate that has been asked follows a draft too, even if it was not needed in between.
    const isDue = (state) => (wasDemanded || previous?.retiredAt <= openedAt ? state.isOpen : isReady(state));
    if (!views.some((state) => isDue(state) && state.head === digest))
      yield breach(`${label} opened by itself on a pull request that was closed, a draft or at another commit.`);
    if (!facts.settings.paths || wasDemanded || views.some(({ isGuarded }) => isGuarded)) continue;
    // A comment also moves a pull request's `updatedAt`, and the gate opens when that happens during each of three lists.
    const lists = facts.lookups.filter(
      ({ kind, sentAt }) => kind === "files" && openedAt - MINUTE < sentAt && sentAt < openedAt,
    );
    const comments = facts.acts.filter(({ at }) => viewedAt - MINUTE < at && at <= openedAt);
    const hasMoved =
      statesOver(facts, openedAt - MINUTE, openedAt).length > 2 || (lists.length >= 3 && comments.length >= 3);
    const excuse = (wasTroubled(facts, openedAt - MINUTE, openedAt) && "outage") || (hasMoved && "in-flight");
    yield breach(`${label} opened, though no guarded file is changed.`, excuse);
  }
  for (const { commit, at, seq } of facts.events.filter(({ found }) => found === "none")) {
    const views = statesOver(facts, lastReadBefore(facts, at), at);
    if (!views.some(({ head, isGuarded }) => head === commit && !isGuarded) || isObjectedTo((event) => event.seq < seq))
      yield breach(`${GUARD} was not needed for ${commit.slice(0, 7)}, in spite of a guarded file or an objection.`);
  }

  // One that a caller cancelled rests until the next push.
  const [last, exemption] = [facts.rounds.findLast(({ name }) => name === GUARD), exemptionOf(facts, GUARD)];
  const follows = last?.isCurrent && last.request.followHead;
  if (exemption?.commit === facts.issue.head || (follows && (!isDropped(last) || last.digest === facts.issue.head)))
    return;
  const since = Math.max(last?.openedAt ?? 0, last?.ending?.at ?? 0, exemption?.at ?? 0);
  const isOccasion = ({ action, sentAt }) =>
    OCCASIONS.includes(action) &&
    since < sentAt &&
    sentAt < facts.end &&
    statesOver(facts, sentAt + 1, facts.end).every(
      (state) => isReady(state) && !(follows && state.head === last.digest),
    );
  const occasion = facts.heard.findLast(isOccasion);
  const excuse = occasion && wasDisabled(facts, occasion.sentAt, facts.end) && "settings-changed";
  if (occasion) yield breach(`The pull request is ready, the service was told, and ${GUARD} is not on it.`, excuse);
}

/** A key has one issue, which is open while a gate is. A renamed repository's affairs stay out of its successor. */
export function* names(facts) {
  const { issue, claims, rounds, itemChanges, renames, calls } = facts;
  for (const { successor } of renames) {
    const isStray = ({ kind, repositoryId }) => repositoryId === successor.id && !["read", "auth"].includes(kind);
    if (successor && calls.some(isStray)) yield breach("A call went to the repository that took the old name.");
  }
  if (!facts.settings.keys) return;
  if (issue.number > 1 || claims.some(({ workItem }) => workItem && !workItem.endsWith("#1")))
    yield breach("The key has a second issue.");
  for (const { call, at } of itemChanges.filter(({ type }) => type === "put away")) {
    const early = rounds.find(({ openedAt, endedAt }) => openedAt <= at && call.sentAt - IDLE < endedAt);
    const excuse = early?.openedAt >= call.sentAt - MINUTE / 2 && "in-flight";
    if (early) yield breach(`The issue was closed less than ten minutes after ${early.label} was open.`, excuse);
  }
  // What a person has done to it last is theirs to undo.
  const last = itemChanges.findLast(({ at }) => at < facts.end);
  const isWanted = rounds.some(({ state }) => state === "open");
  if (claims.some(({ workItem }) => workItem) && (!last || last.call) && isWanted !== (last?.isOpen ?? true))
    yield breach(
      `The issue is left ${isWanted ? "closed" : "open"}.`,
      wasOff(facts, "repository", 0, NEVER) && "settings-changed",
    );
}
