// How a round opens and ends, and how a pass is overturned.
import type { NewEvent } from "../api/events.ts";
import type { Requester } from "../api/gate.ts";
import { Problem } from "../api/problem.ts";
import { iso, SECOND } from "../time.ts";
import { faultOfPass, type PassFault } from "./holds.ts";
import { tighteningOf } from "./policy.ts";
import { faultOfReach, fingerprintOf, questionNow } from "./question.ts";
import { isEarlierRun, owns, type PushRun, pushRunOf } from "./requester.ts";
import {
  closedAtOf,
  deadlineOf,
  decisionOf,
  type End,
  type ItemView,
  idOf,
  isOpen,
  type Opening,
  objectionsOf,
  type Round,
  type RoundId,
  UNPOSTED,
} from "./round.ts";
import { type Draft, SHOW } from "./state.ts";
import { resumeKeyword } from "./wording.ts";

const MAX_OPEN_GATES = 20;

/** The read that precedes expiry starts this much late, to see an answer of the last moment. */
export const EXPIRY_GRACE = SECOND;

/** What a new round is to ask, and about what. */
export interface NextRound extends Pick<Round, "name" | "question" | "request" | "requestedBy" | "newerRun"> {
  item: ItemView;
  cause: Opening["cause"];
}

/** Opens the next round for a caller, unless the current one asks the same. */
export function ask(draft: Draft, next: NextRound, expected: number | undefined): void {
  const { rounds, now, item, settings } = draft.state;
  if (item.stop?.by && !next.question.followHead)
    throw new Problem(
      "stopped",
      `${item.stop.by.actor} stopped this item. A reply that starts with "${resumeKeyword(settings.keywords)}" lifts that.`,
    );

  const current = draft.current(next.name);
  if (reusesRound(current, next, expected, now)) return;
  if (current && !tightensPolicy(current, next)) requireOwner(current, next.requestedBy);
  if (!(current && isOpen(current)) && rounds.live().filter(isOpen).length >= MAX_OPEN_GATES)
    throw new Problem("too-many-gates", `An item can have ${MAX_OPEN_GATES} open gates. Cancel one first.`);

  // Whoever re-ran a job is ruled out only of a new round. They may have answered the one that its request finds.
  const { rerunBy, ...request } = next.request;
  const requestedBy = rerunBy ? { ...next.requestedBy, rerunBy: rerunBy.replace("@", "") } : next.requestedBy;
  const fault = rerunBy && faultOfReach(next.question, { item, requestedBy }, settings);
  if (fault) throw fault;
  openRound(draft, { ...next, request, requestedBy });
}

const personOf = ({ actor, actorId }: Requester): number | string | undefined => actorId ?? actor?.toLowerCase();

function reusesRound(current: Round | undefined, next: NextRound, expected: number | undefined, now: number): boolean {
  const number = (current?.round ?? 0) + 1;
  const conflict = (detail: string) => new Problem("round-conflict", `round: ${detail}`);
  if (expected !== undefined && expected !== number && expected !== current?.round)
    throw conflict(`the next round of ${next.name} is ${number}, not ${expected}.`);
  if (!current || expected === number) return false;

  const same = asksTheSame(current, next);
  const voided = voidedBy(current, now);
  if (expected === undefined) return same && !voided && ["open", "decided"].includes(current.life.state);
  if (voided) throw conflict(`the pass of round ${expected} of ${next.name} is ${voided}. Ask for round ${number}.`);
  if (!same) throw conflict(`round ${expected} of ${next.name} asks something else.`);
  return true;
}

function asksTheSame(current: Round, { question, requestedBy, item, newerRun = current.newerRun }: NextRound): boolean {
  const sameAsker = !question.excludeRequester || personOf(requestedBy) === personOf(current.requestedBy);
  const isUpToDate = current.current && !isOutdated(current, item) && newerRun === current.newerRun;
  return sameAsker && isUpToDate && fingerprintOf(current.question) === fingerprintOf(question);
}

/** Whether a request changes a round that a policy opened only by restricting it, or by bringing it to the head. */
function tightensPolicy(current: Round, next: NextRound): boolean {
  if (current.requestedBy.caller !== null || asksTheSame(current, next)) return false;
  const { question } = next;
  const tightened = { ...current.question, ...tighteningOf(question, current.question), digest: question.digest };
  return fingerprintOf(tightened) === fingerprintOf(question);
}

function requireOwner(round: Round, caller: Requester): void {
  if (!isOpen(round) || owns(caller, round)) return;
  const rule = round.requestedBy.caller
    ? "another caller's. Only that caller and API_TOKEN can cancel or replace it"
    : "a policy's. Only API_TOKEN can do more than tighten it";
  throw new Problem("not-yours", `Round ${round.round} of ${round.name} is open, and is ${rule}.`);
}

/** Ends the open rounds of earlier runs, but for one that was asked in the knowledge of this run. */
export function supersede(draft: Draft, newest: PushRun): void {
  for (const round of draft.state.rounds.live()) {
    const own = pushRunOf(round.name, round.question, round.requestedBy);
    if (own?.series === newest.series && isEarlierRun(round.newerRun ?? own.run, newest.run))
      endRound(draft, round, { state: "stale", cause: "superseded" });
  }
}

/** Why a round's pass is gone for good; null if it is not, or if it is no pass. */
export function voidedBy(round: Round, now: number): PassFault | null {
  const decision = decisionOf(round);
  return decision?.passed ? faultOfPass(decision, { at: now }) : null;
}

/** A round that follows the head is about one commit, one base branch, and one stretch of being open. */
export function isOutdated({ question, opening, itemClosed }: Round, item: ItemView): boolean {
  if (!question.followHead) return false;
  const reopened = itemClosed !== null && item.closedAt === null && item.updatedAt >= itemClosed.updatedAt;
  return reopened || item.head !== question.digest || item.base !== (opening.item.base ?? item.base);
}

export type Asker = Pick<Round, "name" | "request" | "requestedBy" | "newerRun">;

/** A gate that no caller asked for, as its policy opens it. */
export const byPolicy = (name: string): Asker => ({
  name,
  request: {},
  requestedBy: { caller: null, actor: null, actorId: null, run: null },
});

/** What a gate asks next with no caller, under today's settings. The first asker's run never saw a later head. */
export function nextRound(
  draft: Draft,
  { name, request, requestedBy: asker, newerRun }: Asker,
  item: ItemView,
  cause: Opening["cause"] = "second-thoughts",
): NextRound & { answerable: boolean } {
  const { repository, formerNames, author, isConfigured } = draft.state.item;
  const last = draft.current(name)?.question;
  const requestedBy = last?.followHead ? { ...asker, sha: undefined } : asker;
  const { question, answerable } = questionNow(
    { name, request, requestedBy, item: { repository, formerNames, author, head: item.head } },
    last,
    draft.state.settings,
  );
  return { name, question, request, requestedBy, newerRun, item, cause, answerable: answerable && isConfigured };
}

/** A round that today's settings do not allow is opened and cancelled, so that its commit does not stay green. */
export function askAgain(draft: Draft, asker: Asker, item: ItemView, cause: Opening["cause"] = "pull-request"): Round {
  const { answerable, ...next } = nextRound(draft, asker, item, cause);
  const round = openRound(draft, next);
  return answerable ? round : endRound(draft, round, { state: "cancelled", cause: "disabled" });
}

const sameCommit = ({ opening, question }: Round): ItemView => ({ ...opening.item, head: question.digest ?? null });

/** What reopening this round would ask. */
export const roundAfter = (draft: Draft, round: Round): NextRound => nextRound(draft, round, sameCommit(round));

/** Opens the next round on the same commit, and overturns whatever had passed for it. */
export function reopen(draft: Draft, round: Round, cause: Opening["cause"] = "second-thoughts"): Round {
  overturn(draft, round);
  return askAgain(draft, round, sameCommit(round), cause);
}

/** Undoes this round's pass, and its gate's others with the same digest. They stay in the history, and allow nothing. */
export function overturn(draft: Draft, id: Round, actor?: string): void {
  const { digest } = id.question;
  const alike = digest ? draft.state.rounds.all(id.name).filter(({ question }) => question.digest === digest) : [];
  for (const each of [...alike, id]) {
    const round = draft.round(each);
    const { life } = round;
    if (life.state !== "decided" || !life.decision.passed || life.decision.overturnedAt) continue;
    const decision = { ...life.decision, overturnedAt: iso(draft.now.at) };
    draft.put({ ...round, life: { ...life, decision } }, [...(round.current ? SHOW : []), "callback"]);
    draft.log({ type: "gate.overturned", ...idOf(round), actor });
  }
}

export const heedsReviews = ({ question }: Round) => question.followHead && question.reviews;

function openRound(draft: Draft, { item, cause, ...asked }: NextRound): Round {
  const { name, question, requestedBy } = asked;
  const previous = draft.current(name);
  if (previous) endRound(draft, previous, { state: "stale" });
  const { exemption, ...standing } = draft.standing(name);
  if (exemption) draft.putStanding(standing, [exemption.head]);

  const { now, inboxSeq } = draft;
  const replaced = previous && isOpen(previous) ? previous : null;
  const isSameCommit = previous?.question.digest === question.digest;
  const hasNewBase = previous !== undefined && item.base !== (previous.opening.item.base ?? item.base);
  const after = (seconds: number | undefined) => (seconds ? now.at + seconds * SECOND : null);
  const round: Round = {
    ...asked,
    round: (previous?.round ?? 0) + 1,
    keyword: draft.state.settings.keywords.execute ?? null,
    opening: {
      ...now,
      cause,
      item: { closedAt: item.closedAt, updatedAt: item.updatedAt, base: item.base },
      inboxSeq,
      baseChangedAt: hasNewBase ? now.at : isSameCommit ? previous?.opening.baseChangedAt : undefined,
      // People are notified once for each question. If the replaced round never appeared, that has yet to happen.
      notifies: !replaced || cause === "policy" || (replaced.opening.notifies && replaced.posting.shownAt === null),
    },
    expiresAt: after(question.expiresInSeconds),
    reminder: replaced?.reminder === "sent" ? "sent" : after(question.remindAfterSeconds),
    current: true,
    life: { state: "open", closedAt: null },
    itemClosed: item.closedAt === null ? null : { updatedAt: item.updatedAt },
    answers: [],
    log: { refusals: [], told: [], ignored: [] },
    // The runs that wait are owed the answer to the same request.
    ...(cause === "policy" && { parked: replaced?.parked }),
    posting: UNPOSTED,
  };
  draft.log({ type: "gate.opened", ...idOf(round), ...(cause === "request" && { by: requestedBy }) });
  const looksBack = heedsReviews(round) && !(previous && heedsReviews(previous));
  draft.put(round, [...SHOW, "listing", "opening-notice", "teams", ...(looksBack ? ["earlier-reviews" as const] : [])]);
  if (previous) draft.put({ ...draft.round(previous), current: false, objections: objectionsOf(standing) });
  return round;
}

/** Does nothing to a round that has ended already. */
export function endRound(draft: Draft, id: RoundId, end: End): Round {
  const round = draft.round(id);
  if (!isOpen(round)) return round;
  if (end.state === "cancelled" && end.cause === "request" && end.by) requireOwner(round, end.by);
  const life = { ...end, ...draft.now };
  draft.log(endEvent(idOf(round), end));
  return draft.put({ ...round, life }, [...SHOW, "listing", "ending-notice", "callback", "rerun", "deployment"]);
}

function endEvent(id: RoundId, end: End): NewEvent {
  if (end.state === "cancelled") return { type: "gate.cancelled", ...id, cause: end.cause, by: end.by };
  if (end.state === "stale") return { type: "gate.stale", ...id, cause: end.cause };
  if (end.state === "expired") return { type: "gate.expired", ...id };
  const { attestedBy: actor, outcome, passed } = end.decision;
  return { type: "gate.decided", ...id, actor, outcome, passed };
}

export function cancelAll(draft: Draft, cause: "disabled" | "gone"): void {
  for (const round of draft.state.rounds.live()) endRound(draft, round, { state: "cancelled", cause });
}

/** What a read of the whole thread knows of the time. */
export interface Time {
  /** When it began. */
  readAt: number;
  /** The gates on which an answer waits to be judged. */
  held: Set<string>;
  /** The time of the earliest answer that is stored or announced, and that the read did not show. */
  unreadSince: number;
}

/** Ends the rounds that are past their expiry or the item's closing, unless a timely answer is on its way. */
export function passTime(draft: Draft, { readAt, held, unreadSince }: Time): void {
  for (const round of draft.state.rounds.live()) {
    if (!isOpen(round) || held.has(round.name)) continue;
    const isOver = closedAtOf(round) !== null || readAt >= deadlineOf(round) + EXPIRY_GRACE;
    if (isOver && unreadSince >= deadlineOf(round)) endRound(draft, round, endAtDeadline(round));
    else if ((remindAt(round) ?? Infinity) <= readAt) {
      draft.put({ ...round, reminder: "sent" }, ["reminder"]);
      draft.log({ type: "gate.reminded", ...idOf(round) });
    }
  }
}

export function endAtDeadline(round: Round): End {
  const closedFirst = (closedAtOf(round) ?? Infinity) < (round.expiresAt ?? Infinity);
  return closedFirst ? { state: "cancelled", cause: "closed" } : { state: "expired" };
}

/** Nobody is reminded of a round that it is too late to answer. */
export function remindAt(round: Round): number | null {
  const { reminder } = round;
  return typeof reminder === "number" && reminder < deadlineOf(round) ? reminder : null;
}

/** When a round's pass will lapse, unless its commit's status has been taken back for that already. */
export function lapsesAt(round: Round): number | null {
  const { passed, validUntil } = decisionOf(round) ?? {};
  return passed && validUntil && !round.log.isLapseShown ? Date.parse(validUntil) : null;
}

export function showLapse(draft: Draft, id: RoundId): void {
  const round = draft.round(id);
  draft.put({ ...round, log: { ...round.log, isLapseShown: true } }, ["status"]);
}
