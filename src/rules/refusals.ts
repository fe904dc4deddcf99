// Never silent: whatever does not count is logged, and explained where its author will look.
import type { Ignored, Reason } from "../api/events.ts";
import type { Via } from "../api/gate.ts";
import type { AnswerAct, SlackOrigin } from "./act.ts";
import { roundAfter } from "./gate.ts";
import { pageOf, usableRoutes } from "./kinds.ts";
import {
  byOpening,
  canReopen,
  closedAtOf,
  endingOf,
  idOf,
  isOpen,
  objectorsOf,
  type Round,
  type RoundId,
} from "./round.ts";
import type { Draft } from "./state.ts";
import { describeEnd, type Notice, type Refusal } from "./wording.ts";

const SHOWN_REFUSALS = 10;
/** How often one person is told in a round. Each time is a comment, and GitHub allows only so many. */
const MOST_TOLD = 5;
const LOGGED_IGNORED = 20;

/** Why an answer does not count. Where a reason has several causes, `detail` says which it was. */
export type Fault = Reason | { reason: Reason; detail: string };

export const UNKNOWN_GATE: Fault = { reason: "ambiguous", detail: "it names no gate here that takes such an answer" };

export function tooLate(round: Round): Fault {
  const ending = endingOf(round);
  const detail = ending
    ? `round ${round.round} had ended (${describeEnd(ending, String)})`
    : `it came after ${closedAtOf(round) === null ? `round ${round.round} had expired` : "the item was closed"}`;
  return { reason: "stale-round", detail };
}

/** Who tried to answer, and from where. */
export interface Origin {
  actor: string | null;
  via: Via;
  slack: SlackOrigin | null;
  /** A refused no is explained however often its writer has been told. */
  isNo?: boolean;
}

export function originOf(act: AnswerAct): Origin {
  const actor = act.person?.login ?? ("login" in act ? act.login : null);
  return { actor, via: act.via, slack: act.via === "slack" ? act.slack : null };
}

export function refuse(draft: Draft, rounds: RoundId[], origin: Origin, fault: Fault): void {
  // A no that reaches nothing is still shown the words that would, for the gate that was asked last.
  const about = origin.isNo && !rounds.length ? draft.state.rounds.all().slice(-1) : rounds;
  explain(draft, about, origin, logRefusal(draft, rounds, origin, fault));
}

/** A review names no gate. If one took it, another that is not its writer's to answer has nothing to tell them. */
export function refuseVerdict(draft: Draft, round: RoundId, origin: Origin, fault: Fault): void {
  (fault === "not-eligible" && draft.counted.size ? logRefusal : refuse)(draft, [round], origin, fault);
}

function logRefusal(draft: Draft, rounds: RoundId[], { actor, via }: Origin, fault: Fault): Refusal {
  const { name = null, round = null } = rounds.at(-1) ?? {};
  const refusal = { actor, via, ...(typeof fault === "string" ? { reason: fault } : fault) };
  draft.log({ type: "answer.refused", name, round, ...refusal });
  draft.refusals.push(refusal);
  return refusal;
}

/** An authorized person's answer that a keyword beside it turned into a command. */
export function refuseAsOutranked(draft: Draft, rounds: RoundId[], origin: Origin): void {
  const { actor, via } = origin;
  for (const round of rounds) draft.log({ type: "reply.ignored", ...idOf(round), actor, reason: "command" });
  if (rounds.length) explain(draft, rounds, origin, { actor, via, reason: "command" });
}

/** Leaves a trace for `tickmark why` of a reply that was not read. Bounded, and writes nothing to GitHub. */
export function ignore(draft: Draft, actor: string, reason: Ignored): void {
  draft.isIgnored = true;
  const mark = `${actor}:${reason}`;
  const open = draft.state.rounds.live().filter(isOpen);
  const round = open.sort(byOpening).at(-1);
  if (!round || round.log.ignored.includes(mark) || round.log.ignored.length >= LOGGED_IGNORED) return;
  draft.put({ ...round, log: { ...round.log, ignored: [...round.log.ignored, mark] } });
  draft.log({ type: "reply.ignored", ...idOf(round), actor, reason });
}

/** Somebody may have acted on the pass already, so whoever overturns it must not think that this stopped them. */
export function tellOfOverturning(draft: Draft, { name }: RoundId, { actor, via, slack }: Origin): void {
  draft.tell({ gates: [name], actor, via, notice: "overturned" }, slack);
}

export const wasTold = ({ log }: Round, actor: string | null, subject: string): boolean =>
  log.told.includes(`${actor}:${subject}`);

export function tellOnce(draft: Draft, round: Round, { actor, via, slack }: Origin, notice: Notice["notice"]): void {
  if (wasTold(round, actor, notice)) return;
  markTold(draft, round, actor, notice);
  draft.tell({ gates: [round.name], actor, via, notice }, slack);
}

function markTold(draft: Draft, round: Round, actor: string | null, subject: string): void {
  draft.put({ ...round, log: { ...round.log, told: [...round.log.told, `${actor}:${subject}`] } });
}

function explain(draft: Draft, ids: RoundId[], origin: Origin, logged: Refusal): void {
  const { actor, via, slack, isNo } = origin;
  const { reason } = logged;
  // Its person is waiting on the page, which tells them.
  if (via === "passkey") return;
  // Without a gate or an answer from GitHub, it may be any stranger's remark.
  if (!ids.length && reason === "lookup-failed" && !slack) return;

  const rounds = [...new Map(ids.map((id) => [id.name, draft.round(id)])).values()];
  const [first] = rounds;
  const refusal = {
    ...logged,
    ...(reason === "objection-stands" && first && { objectors: objectorsOf(draft.standing(first.name)) }),
    ...(reason === "wrong-route" && first && { instead: routesOf(draft, first) }),
  };
  if (via === "tick" && first) {
    restoreBox(draft, first, refusal);
    return;
  }

  const note = { ...refusal, gates: rounds.map(({ name }) => name) };
  // A message in Slack spends none of GitHub's quota, so only hints are limited there.
  if (!rounds.length || (isNo && reason !== "lookup-failed") || (slack && reason !== "not-decisive")) {
    draft.tell(note, slack);
    return;
  }
  // Hints are counted apart, so that chatter cannot silence the refusal of a real answer.
  const isAlike = (mark: string) => mark.endsWith(":not-decisive") === (reason === "not-decisive");
  const timesTold = ({ log }: Round) => log.told.filter((mark) => mark.startsWith(`${actor}:`) && isAlike(mark)).length;
  const untold = rounds.filter((round) => timesTold(round) < MOST_TOLD);
  for (const round of untold) markTold(draft, round, actor, reason);
  const isLast = untold.every((round) => timesTold(round) === MOST_TOLD - 1);
  if (untold.length) draft.tell({ ...note, ...(isLast && { isLast }) }, slack);
}

function routesOf(draft: Draft, refused: Round): Refusal["instead"] {
  const { settings, item } = draft.state;
  const round = draft.latest(refused);
  const { question } = isOpen(round) || !canReopen(round) ? round : roundAfter(draft, round);
  const page = pageOf(settings.publicUrl, item, round);
  const offered = { reply: true, slack: !!settings.slackApp, passkey: !!page };
  return { via: question.via ? usableRoutes(question, offered) : [], page };
}

/** The box is cleared so that the right person can tick it, and the comment says why. */
function restoreBox(draft: Draft, round: Round, refusal: Refusal): void {
  const others = round.log.refusals.filter(({ actor }) => actor !== refusal.actor);
  draft.put({ ...round, log: { ...round.log, refusals: [...others, refusal].slice(-SHOWN_REFUSALS) } }, ["comment"]);
}
