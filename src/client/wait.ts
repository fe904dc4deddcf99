import type { Gate } from "../api/gate.ts";
import type { Tickmark } from "./client.ts";
import { TickmarkError } from "./connection.ts";
import { isKeyed, pinItem } from "./names.ts";
import { FIRST_CONTACT, type Patience, paceFrom, persist } from "./persist.ts";

export interface WaitOptions extends Patience {
  /** A number, or the gate that `ask` returned. By default, the round that is current when the wait begins. */
  round?: number | Gate;
  /** Told of the gate each time that it is read and still open. */
  onOpen?(gate: Gate): void;
}

/** Short of the idle limits of common proxies. */
export const HOLD_SECONDS = 25;

/** Resolves when one round has ended, however it did. A later round's decision never stands in for it. */
export async function waitForGate(
  client: Tickmark,
  item: string,
  name: string,
  options: WaitOptions = {},
): Promise<Gate> {
  const { signal } = client;
  const { onOpen, onRetry } = options;
  let gate = await firstLook(client, item, name, options);
  const { round: pinned, openedAt } = gate;
  for (let looks = 1; gate.state === "open"; looks++) {
    onOpen?.(gate);
    // A held request ends only with the round, so the comment's address is fetched by short ones.
    const wait = gate.comment ? HOLD_SECONDS : Math.min(looks, HOLD_SECONDS);
    const issue = pinItem(item, gate.comment);
    const askedAt = Date.now();
    gate = await persist(() => client.gate(issue, name, { round: pinned, wait }), { onRetry, signal });
    if (isKeyed(issue) && gate.openedAt !== openedAt)
      throw new TickmarkError("not-found", `The issue of ${item} is gone, and the round with it. Ask again.`);
    if (gate.state === "open") await paceFrom(askedAt, signal);
  }
  return gate;
}

export async function firstLook(
  client: Tickmark,
  item: string,
  name: string,
  { round, onRetry }: WaitOptions,
): Promise<Gate> {
  if (typeof round === "object") return round;
  return persist(() => client.gate(item, name, { round }), { onRetry, signal: client.signal, within: FIRST_CONTACT });
}
