import type { Gate } from "../api/gate.ts";
import type { Tickmark } from "./client.ts";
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
  const pinned = gate.round;
  for (let looks = 1; gate.state === "open"; looks++) {
    onOpen?.(gate);
    // A held request ends only with the round, so the comment's address is fetched by short ones.
    const wait = gate.comment ? HOLD_SECONDS : Math.min(looks, HOLD_SECONDS);
    const askedAt = Date.now();
    gate = await persist(() => client.gate(item, name, { round: pinned, wait }), { onRetry, signal });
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
