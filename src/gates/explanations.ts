import type { Ignored, Reason } from "../api/events.ts";

/** Each follows "did not count: ", on GitHub, in Slack and in the terminal. */
export const EXPLANATIONS: Record<Reason | Ignored, string> = {
  "unauthorized-actor": "that account is not among the authorized users",
  "unknown-actor": "GitHub does not say whose account that is",
  "not-eligible": "this gate's policy rules that account out",
  "comment-altered": "the gate's comment had been changed from what was asked",
  "history-unreadable": "the comment's edit history does not show who ticked",
  edited: "the reply was edited or removed, and only a new, unedited reply can answer",
  "changed-after-signing": "someone else changed the checklist as it was signed, or afterwards",
  "stale-round": "it was meant for a round that had ended or was just being replaced",
  ambiguous: "it could mean more than one gate or command, so name just one",
  "not-decisive": "it does not clearly approve or ask for changes, so say just that on the first line",
  "already-answered": "that account has already answered this round",
  "lookup-failed": "for ten minutes GitHub could not say whether that account may answer",
  minimized: "the reply is hidden on GitHub",
  marked: "the reply carries an agent's marker",
  command: "it holds a keyword, which makes it a command",
};

export interface Refusal {
  actor: string | null;
  via: "tick" | "reply" | "slack";
  reason: Reason | Ignored;
}

export type CancelCause = "request" | "closed" | "gone" | "disabled";

/** How a round ended: an outcome and whose it was, or the reason why there is none. */
export type Ending = { outcome: keyof typeof OUTCOMES; by: string[] } | { without: keyof typeof NO_DECISION };

const OUTCOMES = {
  attested: "Attested",
  approved: "Approved",
  "approved-with-comments": "Approved with comments",
  "changes-requested": "Changes requested",
  selected: "Signed",
  answered: "Answered",
};

const NO_DECISION = {
  stale: "Replaced by a newer round",
  expired: "Expired without a decision",
  request: "Cancelled through the API",
  closed: "Cancelled because the item was closed",
  gone: "Cancelled because the item was transferred or deleted",
  disabled: "Cancelled because gates were turned off",
};

const ACTS: Record<string, string> = { tick: "A tick", reply: "A reply", slack: "A Slack message" };

interface Decided {
  outcome: keyof typeof OUTCOMES;
  passed: boolean;
  attestedBy: string;
  answers: { actor: string }[];
}

/** A pass is everybody's who answered; a request for changes is only its author's. */
export function endingOfDecision({ outcome, passed, attestedBy, answers }: Decided): Ending {
  return { outcome, by: passed && answers.length > 1 ? answers.map(({ actor }) => actor) : [attestedBy] };
}

/** Sets a login apart in the reader's own markup. */
type Style = (login: string) => string;

export function describeEnd(ending: Ending, style: Style): string {
  return "by" in ending
    ? `${OUTCOMES[ending.outcome]} by ${ending.by.map(style).join(", ")}`
    : NO_DECISION[ending.without];
}

/** The command line may meet a `via` from a newer service. */
export function describeAct(via: string, actor: string | null, style: Style = String): string {
  return `${ACTS[via] ?? "An answer"}${actor ? ` by ${style(actor)}` : ""}`;
}

export function describeRefusal({ actor, via, reason }: Refusal, style: Style): string {
  return `${describeAct(via, actor, style)} did not count: ${EXPLANATIONS[reason]}.`;
}
