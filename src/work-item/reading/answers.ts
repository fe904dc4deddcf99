import type { Reason } from "../../api/events.ts";
import type { Answer, Decision } from "../../api/gate.ts";
import { judge } from "../../gates/decide.ts";
import type { Person } from "../../gates/eligibility.ts";
import type { Outcome } from "../../gates/reply.ts";
import { freezeSelection } from "../../gates/signature.ts";
import type { Written } from "../../gates/timeline.ts";
import type { Thread } from "../../github/thread.ts";
import { iso } from "../../time.ts";
import type { Context } from "../context.ts";
import { endRound, publish } from "../gates.ts";
import { type Origin, refuse } from "../refusals.ts";
import { commentKey } from "../store/outbox.ts";
import { idOf, type Round, type RoundId } from "../store/rounds.ts";
import type { Holds } from "./holds.ts";
import type { Lookups } from "./lookups.ts";

/** One read of the thread, being judged. */
export interface Pass extends Context {
  thread: Thread;
  lookups: Lookups;
  holds: Holds;
  /** The newest comment that it saw. */
  newestId: number;
  counted: boolean;
}

/** An eligible person's answer, in the one form that ticks, replies and Slack records all take. */
export interface Offer extends Origin {
  person: Person;
  outcome: Outcome;
  /** GitHub's time for it. */
  at: number;
  /** When the person acted, which for a Slack record is earlier. */
  actedAt: number;
  typed: Written | null;
  comment: string;
  text: string | null;
  choices?: Record<string, boolean>;
}

/** Counts or refuses an answer, and returns whether it counted. Call it in a transaction: the round is read anew. */
export function takeAnswer(pass: Pass, id: RoundId, offer: Offer): boolean {
  const { store, config } = pass;
  const { person, outcome, actedAt, typed, via, heard } = offer;
  const before = store.rounds.get(id);
  const verdict = judge(before, { actorId: person.id, outcome, at: actedAt, typed }, config.settleSeconds);
  const judged = "decides" in verdict ? { ...verdict, ...selectionOf(pass, before, offer) } : verdict;
  if ("refused" in judged) {
    refuse(pass, [id], offer, judged.refused);
    return false;
  }

  const slack = heard && { user: heard.user, channel: heard.channel, ts: heard.ts };
  const answer: Answer = {
    actor: person.login,
    actorId: person.id,
    at: iso(offer.at),
    via,
    comment: offer.comment,
    text: offer.text,
    slack,
    outcome,
  };
  // A decision clears the comment of old refusals, but not of ones that it has yet to show.
  const shown = judged.decides && !store.outbox.find(commentKey(id));
  const refusals = before.refusals.filter(({ actor }) => !shown && actor !== person.login);
  const round = store.rounds.put({ ...before, answers: [...before.answers, answer], refusals });
  store.addEvent({ type: "answer.counted", ...idOf(id), actor: person.login, via });
  pass.counted = true;
  if (judged.decides) {
    const decision = { ...decisionOf(pass, round, answer, judged.decides), selected: judged.selected };
    endRound(pass, id, { state: "decided", decision, decidedAfter: pass.newestId });
  } else publish(pass, round);
  return true;
}

function selectionOf(
  { store, thread }: Pass,
  round: Round,
  offer: Offer,
): { selected?: string[] } | { refused: Reason } {
  const ids = round.question.options?.map(({ id }) => id);
  if (!ids) return {};
  const checklist = thread.gates.find(({ id }) => id === round.comment?.id);
  // The checklist that the signer saw has been deleted since.
  if (!checklist || (round.deletions > 0 && !isAfterRepost(checklist, offer)))
    return { refused: "changed-after-signing" };
  const signature = { signerId: offer.person.id, at: offer.actedAt, choices: offer.choices ?? {} };
  return freezeSelection(checklist, store.writes.wordings(commentKey(round)), ids, signature);
}

function isAfterRepost({ id, createdAt }: Thread["gates"][number], { typed, actedAt }: Offer): boolean {
  return typed?.commentId ? typed.commentId > id : actedAt >= createdAt + 1000;
}

function decisionOf({ store, config }: Context, round: Round, answer: Answer, outcome: Outcome): Decision {
  const { question, answers } = round;
  const passed = outcome !== "changes-requested";
  return {
    workItem: store.workItem,
    gate: round.name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    openedAt: iso(round.openedAt),
    passed,
    attestedBy: answer.actor,
    attestedAt: answer.at,
    comment: answer.comment,
    via: answer.via,
    outcome,
    ...(question.kind === "approval" && { approvedBy: passed ? answers.map(({ actor }) => actor) : [] }),
    request: question,
    credential: config.github.credential.mode,
    answers,
  };
}
