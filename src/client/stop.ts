// A wait that a person can end with a command such as `tickmark stop`.
import type { Message, Messages } from "../api/events.ts";
import type { Gate } from "../api/gate.ts";
import type { Tickmark } from "./client.ts";
import { pinItem } from "./names.ts";
import { PAGE_SIZE } from "./pages.ts";
import { FIRST_CONTACT, paceFrom, persist } from "./persist.ts";
import { firstLook, HOLD_SECONDS, type WaitOptions, waitForGate } from "./wait.ts";

export interface StopOptions extends WaitOptions {
  /** The commands that end the wait, such as `["stop"]`. */
  stopOn: string[];
  /** Told why a pass is held back: the inbox may still lack a stop. */
  onBehind?(cause: string): void;
}

export interface Waited {
  gate: Gate;
  /** If there is one, the wait was stopped, whatever became of the round. */
  stop: Message | null;
}

/**
 * Like `waitForGate`, but also ends on a command that reached the inbox after the round opened.
 * The round may then still be open: `cancelRound` ends it.
 */
export async function waitUnlessStopped(
  client: Tickmark,
  item: string,
  name: string,
  options: StopOptions,
): Promise<Waited> {
  if (options.stopOn.length === 0) return { gate: await waitForGate(client, item, name, options), stop: null };
  let gate = await firstLook(client, item, name, options);
  const issue = pinItem(item, gate.comment);
  const inbox = new Inbox(issue, gate, options);
  if (gate.state === "open") {
    await race(
      client,
      async (racer) => {
        gate = await waitForGate(racer, issue, name, { ...options, round: gate });
      },
      async (racer) => {
        while (!inbox.stop) await inbox.read(racer, HOLD_SECONDS);
      },
    );
  }
  // The answer may have won the race against a stop that was written before it.
  let wait = 0;
  while (!inbox.stop) {
    const { messages, behind } = await inbox.read(client, wait);
    if (messages.length > 0) continue;
    if (!behind || !gate.decision?.passed) break;
    options.onBehind?.(behind);
    wait = Math.min(wait + 1, HOLD_SECONDS);
  }
  // A pass that was held back may have been overturned meanwhile.
  if (wait > 0 && !inbox.stop)
    gate = await firstLook(client, pinItem(item, gate.comment), name, { ...options, round: gate.round });
  return { gate, stop: inbox.stop };
}

/** Cancels this round and no later one. */
export function cancelRound(
  client: Tickmark,
  item: string,
  { name, round, comment }: Pick<Gate, "name" | "round"> & Partial<Pick<Gate, "comment">>,
): Promise<Gate> {
  const issue = pinItem(item, comment);
  return persist(() => client.cancel(issue, name, { round }), { signal: client.signal, within: FIRST_CONTACT });
}

/** The messages since a round opened, each read once. */
class Inbox {
  stop: Message | null = null;
  readonly #item: string;
  readonly #options: StopOptions;
  #after: number;

  constructor(item: string, { inboxSeq }: Gate, options: StopOptions) {
    this.#item = item;
    this.#options = options;
    // Not by time: GitHub's are whole seconds, which cannot tell a stop just before the round from one just after.
    this.#after = inboxSeq;
  }

  async read(client: Tickmark, wait: number): Promise<Messages> {
    const { signal } = client;
    const { stopOn, onRetry } = this.#options;
    const askedAt = Date.now();
    const query = { after: this.#after, limit: PAGE_SIZE, wait };
    const page = await persist(() => client.messages(this.#item, query), { onRetry, signal });
    for (const message of page.messages) {
      this.#after = message.seq;
      if (message.command && stopOn.includes(message.command)) this.stop ??= message;
    }
    if (wait > 0 && page.messages.length === 0) await paceFrom(askedAt, signal);
    return page;
  }
}

/** Runs each with a client of its own, until one of them ends. */
async function race(client: Tickmark, ...racers: ((client: Tickmark) => Promise<void>)[]): Promise<void> {
  const { signal } = client;
  const finish = new AbortController();
  const passOn = (): void => finish.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", passOn);
  const running = racers.map((racer) => racer(client.withSignal(finish.signal)));
  try {
    await Promise.race(running);
  } finally {
    finish.abort();
    signal?.removeEventListener("abort", passOn);
    await Promise.allSettled(running);
  }
}
