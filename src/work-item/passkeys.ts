// What the approvers' page asks of a work item.
import type { Reason } from "../api/events.ts";
import type { Gate, PasskeyProof } from "../api/gate.ts";

/** Whose passkey it is, as its entry in the settings says. */
export interface KeyHolder {
  github: string;
  githubId: number;
}

export interface RoundView {
  workItem: string;
  /** The item's address on GitHub. */
  url: string;
  gate: Gate;
  /** The gate's newest round, which may be this one. */
  latestRound: number;
  /** What the person can still say to it. A decided round on a commit takes second thoughts. */
  takes: { yes: boolean; no: boolean };
}

/** An answer whose signature and nonce the Worker has verified. */
export interface SignedAnswer {
  holder: KeyHolder;
  /** Empty if there are none. */
  words: string;
  proof: PasskeyProof;
}

export type SignedResult = { state: "counted" | "pending" } | { state: "refused"; reason: Reason; explanation: string };
