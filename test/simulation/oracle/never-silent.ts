// An authorized person's answer is counted, or refused where they can see it. One with nothing against it is counted.
import { MINUTE } from "../../../src/time.ts";
import { alterationsOf, isTicked, ledgerCommentOf, retiredAt, runAround, spoilingsOf } from "./edits.ts";
import { arrivalOf, breach, HOLD, knownAt, outlagged, wasTroubled, whyNeverKnown, whyUnknown } from "./excuses.ts";
import { describe, isTyped, isVerdict, NEVER, roundNamed, second, speaksTo } from "./facts.ts";
import { flawsOf, postedAt, questionsOf, wasPostedBefore } from "./false-pass.ts";
import { hasGrant, isHeeded, isListed, may, standingChanged, wasDisabled } from "./people.ts";

/** How often a person is told in one round. */
const MOST_TOLD = 5;
/** How long a yes waits for a lookup that fails. */
const LOOKUP_WAIT = 10 * MINUTE;
/** The entries of the log, by type and cause, that can be the outcome of each kind of act. */
const OUTCOMES = {
  yes: /refused|answer\.counted|lifted approved/,
  no: /refused|raised|overturned/,
  withdrawal: /refused|withdrawn (request|doubt)|lifted withdrawn/,
  doubt: /refused/,
  "near yes": /refused/,
};
const canComeOf = (act, { type, cause }) => OUTCOMES[act.is].test(`${type} ${cause}`);

export function* neverSilent(facts, count) {
  const attempts = facts.acts
    .filter((act) => isOwed(facts, act))
    .map((act) => ({ act, excuse: excuseFor(facts, act) }));
  /** The act that each entry of the log has been set against. */
  const claims = new Map();
  // An act that could be excused must not take the outcome of one that could not.
  for (const { act, excuse } of attempts.sort((a, b) => !!a.excuse - !!b.excuse)) {
    count("attempts", act.is);
    if (isCounted(facts, act)) continue;
    const isAnswered = hasGrant(facts, act) ? claim(facts, act, claims) : isToldInSlack(facts, act.who.login, act.at);
    if (!isAnswered) yield breach(`${describe(act)} was neither counted nor refused.`, excuse);
    const round = act.is === "yes" && facts.rounds.find((each) => mustCount(facts, act, each));
    if (round) yield breach(`${describe(act)} did not count in ${round.label}.`, excuse || whyLate(facts, act, round));
  }
  yield* areTold(facts);
}

const wasOpenFor = (act, round) =>
  wasPostedBefore(round, act) && act.at < Math.min(round.endedAt, round.expiresAt, round.deciding?.at ?? NEVER);

/** A no and a withdrawal always are. A yes is while its round is open, and a hint is to those whom an open approval waits for. */
function isOwed(facts, act) {
  if (!act.is || !may(facts, act.who, act.at) || (act.via === "slack" && !isListed(act))) return false;
  const rounds = facts.rounds.filter((round) => speaksTo(act, round) && round.openedAt < second(act.at));
  const open = rounds.filter((round) => wasOpenFor(act, round));
  if (act.is === "yes" && open.some(({ round }) => round === (act.round ?? round))) return true;
  if (act.is === "yes") return open.length > 0 && isTyped(act) && !isCheer(facts, act);
  if (act.is === "no" || act.is === "withdrawal") return (isVerdict(act) ? open : rounds).length > 0;
  const hints = facts.events.filter(({ actor, reason }) => actor === act.who.login && reason);
  // A stop that was written first ends the round first, however long it takes to judge.
  const wasStoppedFirst = ({ ending, endedAt }) =>
    ending?.cause === "stopped" &&
    facts.acts.some(
      (stop) =>
        stop.command === "stop" &&
        isHeeded(facts, stop) &&
        stop.at <= act.at &&
        !facts.events.some(({ type, at }) => type === "item.stopped" && stop.at <= at && at < endedAt),
    );
  const waits = ({ kind, request, endedAt }) =>
    kind === "approval" && may(facts, act.who, act.at, request) && endedAt > readableAt(facts, act) + HOLD;
  return hints.length < MOST_TOLD && open.some((round) => waits(round) && !wasStoppedFirst(round));
}

/** When the service could first judge it: for a Slack message, at a read that shows its record. */
function readableAt(facts, act) {
  const shownAt = act.ts && ledgerCommentOf(facts, act)?.original.visibleAt;
  const read = shownAt && facts.reads.find(({ confirmed, servedAt }) => confirmed && servedAt >= shownAt);
  // A plain reply's record has no envelope to find it by. It is judged once its writer has been looked up.
  const received = act.ts && facts.events.find(({ ts, kind }) => ts === act.ts && kind === "work-item.reply");
  return Math.max(knownAt(facts, act), read?.answeredAt ?? 0, received?.at ?? 0);
}

/** It repeats a yes of its writer's on which a pass rests, and can mean no other round, so it is counted already. */
function isCheer(facts, act) {
  const isOwnPass = ({ decision, standing, deciding, overturning, next }) =>
    decision?.passed &&
    deciding?.at <= act.at &&
    standing.some(({ actor }) => actor === act.who.login) &&
    act.at < Math.min(overturning?.at ?? NEVER, next?.openedAt ?? NEVER);
  const pass = facts.rounds.findLast((round) => speaksTo(act, round) && round.round === act.round && isOwnPass(round));
  const seq = facts.events.find(({ at }) => at > Math.max(act.at, pass?.endedAt))?.seq ?? NEVER;
  return !!pass && questionsOf(facts, act, seq, 0).every(isOwnPass);
}

function excuseFor(facts, act) {
  if (wasDisabled(facts, act.at, facts.end)) return "settings-changed";
  const unknown = standingChanged(facts, act.who, act.at, facts.end) ?? whyNeverKnown(facts, act);
  if (unknown) return unknown;
  const post = act.via === "tick" && facts.posts.find(({ comment }) => comment === act.comment);
  if (post && (retiredAt(act.comment) < NEVER || outlagged(post))) return "lag";
  const erasure = post && runAround(facts, act.comment, act.revision).onward.find((edit) => !isTicked(edit));
  const goneAt = Math.min(
    erasure?.at ?? NEVER,
    facts.deletedAt.get(act.comment) ?? NEVER,
    ...spoilingsOf(facts, act).map(({ at }) => at),
  );
  // An answer can wait for a while after the read that shows it.
  const wasWaiting = goneAt < knownAt(facts, act) + HOLD || wasTroubled(facts, act.at, goneAt);
  if (goneAt < NEVER && wasWaiting && (act.is !== "no" || facts.deletedAt.has(act.comment))) return "undone";
  const ended = facts.rounds.filter((round) => speaksTo(act, round) && wasOpenFor(act, round) && round.endedAt < NEVER);
  if (act.is === "no" || !ended.length) return undefined;
  const isTie = ({ endedAt, deciding }) => second(act.at) === second(deciding?.at ?? endedAt);
  return ended.some(isTie) ? "tie" : ended.map(({ endedAt }) => whyUnknown(facts, act, endedAt)).find(Boolean);
}

/** A tick that was erased and made again is one attempt. */
function isSameAttempt(facts, a, b) {
  const runOf = ({ comment, revision }) => runAround(facts, comment, revision).written;
  return a === b || (a.via === "tick" && b.via === "tick" && a.comment === b.comment && runOf(a) === runOf(b));
}

const isCounted = (facts, act) =>
  facts.rounds.some(({ standing }) =>
    standing.some(({ acts }) => acts.some((each) => isSameAttempt(facts, each, act))),
  );

/** Finds the act an entry of the log of its own, moving other acts to other entries if need be. */
function claim(facts, act, claims, tried = new Set()) {
  const taken = new Set(facts.rounds.flatMap(({ standing }) => standing.map(({ seq }) => seq)));
  // A refused run of edits may be put down to whoever spoilt it.
  const isTheirs = ({ actor, via = act.via }) => via === act.via && (via === "tick" || actor === act.who.login);
  const fits = (event) => canComeOf(act, event) && event.at >= act.at && isTheirs(event) && !taken.has(event.seq);
  return facts.events.filter(fits).some((event) => {
    if (tried.has(event)) return false;
    tried.add(event);
    const holder = claims.get(event);
    if (holder && isSameAttempt(facts, holder, act)) return true;
    return (!holder || claim(facts, holder, claims, tried)) && claims.set(event, act);
  });
}

/** A yes for this round alone, from someone who has said nothing else, while nobody objected or touched the comment. */
function mustCount(facts, act, round) {
  if (act.round !== round.round || act.gate !== round.name || !wasOpenFor(act, round) || !isHeeded(facts, act))
    return false;
  const isTouched = ({ comment }) =>
    comment.deleted ||
    comment.revisions.some(
      (edit) =>
        edit.deletedAt !== null || (facts.byPeople.has(edit) && edit !== act.revision && edit.at >= second(act.at)),
    );
  const isAgainst = (other) =>
    other.is === "no" || other.command === "stop" || (other.who === act.who && other.is && other !== act);
  const isDisturbed =
    round.posts.some(isTouched) ||
    alterationsOf(facts, round).length > 0 ||
    spoilingsOf(facts, act).length > 0 ||
    facts.acts.some(
      (other) => isAgainst(other) && other.at < Math.min(round.endedAt, knownAt(facts, act) + HOLD) + HOLD,
    );
  const at = Math.min(readableAt(facts, act), facts.end);
  const hasCounted = round.counts.some(({ actor }) => actor === act.who.login);
  return (
    !isDisturbed &&
    !hasCounted &&
    !wasGivenUp(facts, act) &&
    round.state !== "stale" &&
    [...flawsOf(facts, act, round, { at, seq: NEVER })].length === 0
  );
}

/** It was refused when it had waited ten minutes, and a lookup had just failed again. */
export function wasGivenUp(facts, act) {
  const [arrivedAt, , shownAt = arrivedAt] = arrivalOf(facts, act);
  const hasFailedBy = (at) =>
    facts.lookups.some(({ confirmed, sentAt }) => confirmed === false && sentAt <= at && at <= sentAt + 2 * HOLD);
  return facts.events.some(
    ({ reason, actor, via, at }) =>
      reason === "lookup-failed" &&
      actor === act.who.login &&
      via === act.via &&
      at >= shownAt + LOOKUP_WAIT &&
      hasFailedBy(at),
  );
}

/** Why a yes that was given in time met a round that had ended, or had not yet been posted. */
function whyLate(facts, act, round) {
  const closing = facts.itemChanges.find(({ type, at }) => type === "closed" && at >= round.viewedAt);
  const edges = [postedAt(round, act), round.expiresAt, closing?.at];
  if (edges.some((at) => second(at) === second(act.at))) return "tie";
  if (act.ts && outlagged({ comment: ledgerCommentOf(facts, act) ?? { original: {} }, call: { sentAt: act.at } }))
    return "lag";
  if (round.ending && round.endedAt < knownAt(facts, act) + HOLD) return "in-flight";
  return wasTroubled(facts, round.openedAt, round.endedAt) && round.ending && "outage";
}

export const isToldInSlack = ({ slackPosts }, login, since) =>
  slackPosts.some(({ call, message }) => call.servedAt >= since && !message.blocks && message.text.includes(login));

/** In a new comment, with a mention. */
const isToldOnGitHub = ({ posts }, login, since) =>
  posts.some(
    ({ call, role, comment }) =>
      !role?.match(/gate|record/i) && call.servedAt >= since && comment.original.body.includes(`@${login}`),
  );

/** Each refusal, each answer that stops counting unasked, and each stop or resume is said where its person looks. */
function* areTold(facts) {
  for (const { type, actor, via, at, seq, name, round: number, reason, cause } of facts.events) {
    const round = roundNamed(facts, name, number);
    const isTold = (since) => isToldOnGitHub(facts, actor, since) || isToldInSlack(facts, actor, since);
    if (type === "answer.withdrawn" && cause !== "request" && !isTold(at))
      yield breach(`The answer of ${actor} to ${name} was withdrawn in silence.`);
    if (type === "gate.overturned" && actor && !(round.next?.opening.seq < seq) && !isTold(at))
      yield breach(`${actor} overturned ${round.label}, and was not told.`);
    if (type.startsWith("item.") && !facts.posts.some(({ role, call }) => role === "notice" && call.servedAt >= at))
      yield breach(`No comment tells of ${type}.`);
    if (type !== "answer.refused" || !facts.acts.some((act) => act.who.login === actor && isHeeded(facts, act)))
      continue;
    // No comment is written for someone who may be a stranger, unless they tried to answer and there is a gate.
    const hasRemarked = facts.acts.some(
      (act) => act.who.login === actor && act.via === via && !act.is && !act.command && act.at <= at - LOOKUP_WAIT,
    );
    const isNoAnswer = !name && (hasRemarked || !facts.rounds.some(({ opening }) => opening.seq < seq));
    if (reason === "lookup-failed" && via !== "slack" && isNoAnswer) continue;
    const earlier = facts.events.filter((event) => event.reason && event.actor === actor && event.seq < seq);
    const warns = (edit) =>
      !facts.byPeople.has(edit) && edit.at >= at && new RegExp(`^⚠️.*${actor}`, "m").test(edit.body);
    const isShown =
      {
        passkey: () => facts.acts.some(({ who, result }) => who.login === actor && result?.reason === reason),
        slack: () => isToldInSlack(facts, actor, earlier.length < MOST_TOLD ? at : 0),
        tick: () => round.posts.some(({ comment }) => comment.revisions.some(warns)),
      }[via] ?? (() => isToldOnGitHub(facts, actor, earlier.length < MOST_TOLD ? at : 0));
    if (isShown()) continue;
    const isMadeGood = facts.rounds.some(({ counts }) =>
      counts.some((count) => count.actor === actor && count.at >= at),
    );
    const hasNoPlace = via === "tick" && round.posts.every(({ comment }) => comment.deleted);
    const isTaken = (event) => event.actor === actor && event.at === at && /counted|raised|overturned/.test(event.type);
    const isForAnother = via === "review" && reason === "not-eligible" && facts.events.some(isTaken);
    const excuse = ((via === "tick" && isMadeGood) || hasNoPlace || isForAnother) && "refusal-only-in-log";
    yield breach(`${actor}'s ${via} was refused as ${reason}, but nowhere that they can see.`, excuse);
  }
  for (const act of facts.acts.filter(({ via }) => via === "passkey")) {
    const logged = facts.events.filter(({ actor, at }) => actor === act.who.login && at >= act.at);
    const { state, reason } = act.result ?? {};
    const isTrue = logged.some((event) =>
      state === "counted" ? /counted|raised|overturned|lifted/.test(event.type) : event.reason === reason,
    );
    if (!isTrue || state === "pending")
      yield breach(
        `The page shows ${describe(act)} as ${state}, and the log does not.`,
        wasDisabled(facts, act.at, NEVER) && "settings-changed",
      );
  }
}
