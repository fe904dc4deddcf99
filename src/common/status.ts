// What a round means to a caller, for waits, exit codes, step outputs, hooks and MCP alike.

import type { Gate } from "../api/gate.ts";
import type { Failing } from "../api/listing.ts";
import { faultOfPass, type PassFault } from "../rules/holds.ts";

export type Status = "passed" | "erased" | PassFault | Gate["state"];

/** Only "passed" allows anything. With `digest`, the pass must also vouch for that. */
export function statusOf({ state, decision, stopped }: Gate, digest?: string): Status {
  if (stopped) return "stopped";
  if (state !== "decided" || !decision) return state;
  // A script would take erased words for an empty answer.
  return faultOfPass(decision, { at: Date.now(), digest }) ?? (decision.text === null ? "erased" : "passed");
}

/** Whether a wait goes on. */
export const isPending = (gate: Gate): boolean => ["open", "contested"].includes(statusOf(gate));

export const describeFailing = ({ operation, since, detail }: Failing): string =>
  operation === "passing"
    ? detail
    : `Its ${operation === "teams" ? "lookup of teams" : operation} has been failing since ${since}: ${detail.replace(/\.?$/, ".")}`;
