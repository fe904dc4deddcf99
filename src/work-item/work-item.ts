import { DurableObject } from "cloudflare:workers";
import type { Events, Messages } from "../api/events.ts";
import type { Decisions, Gate } from "../api/gate.ts";
import type { ItemName, SlackThread } from "../api/item.ts";
import type { Refinements } from "../api/refinements.ts";
import { configOf } from "../config/config.ts";
import type { Env } from "../env.ts";
import { isOpen, type Round } from "../gates/round.ts";
import type { Doorbell } from "../github/delivery.ts";
import type { FoundItem } from "../github/find.ts";
import { log } from "../log.ts";
import { Problem, type Result, resultOf } from "../problem.ts";
import { readRefinements } from "../refinements/read.ts";
import type { SlackMessage } from "../slack/inbound.ts";
import { MINUTE, SECOND } from "../time.ts";
import { Alarm } from "./alarm.ts";
import type { Context } from "./context.ts";
import { Driver } from "./driver.ts";
import { type InboxQuery, readInbox } from "./inbox.ts";
import { isWorthReading } from "./read-plan.ts";
import { type Asking, ask, cancelIfDisabled, endRound } from "./rounds.ts";
import { pacedAt } from "./schedule.ts";
import { Signal } from "./signal.ts";
import { receiveSlack } from "./slack-intake.ts";
import type { Page } from "./store/events.ts";
import { Store } from "./store/store.ts";
import { track, useThread } from "./track.ts";
import { decisionsOf, gateOf } from "./views.ts";

/** One issue or pull request: its gates, its inbox, and everything that is still to be sent for it. */
export class WorkItem extends DurableObject<Env> {
  readonly #changed = new Signal();
  readonly #store = new Store(this.ctx.storage, () => this.#afterChange());
  readonly #alarm = new Alarm(this.ctx.storage);
  #started: { context: Context; driver: Driver } | undefined;

  /** Not in the constructor: if that threw on a bad setting, the alarm would soon be dropped. */
  get #work(): { context: Context; driver: Driver } {
    if (!this.#started) {
      const context = { store: this.#store, config: configOf(this.env), env: this.env };
      this.#started = { context, driver: new Driver(context, this.#changed) };
      cancelIfDisabled(context);
    }
    return this.#started;
  }

  ring(doorbell: Doorbell): void {
    const item = this.#store.item.find();
    if (!item || !isWorthReading(this.#store, doorbell)) return;
    this.#store.doorbells.add(doorbell);
    if (doorbell.kind === "unlocked") this.#store.outbox.retryNow("github");
    this.#alarm.ringBy(Math.max(pacedAt(item), item.rateLimitedUntil));
    this.#started?.driver.noticeDoorbell();
  }

  hear(message: SlackMessage): void {
    if (this.#store.item.find()) this.#change((context) => receiveSlack(context, message));
  }

  track(item: FoundItem, thread?: SlackThread): void {
    this.#change((context) => {
      track(context, item);
      if (thread) useThread(context, thread);
    });
  }

  ask(item: FoundItem, asking: Asking): Promise<Result<{ gate: Gate; created: boolean }>> {
    return resultOf(() =>
      this.#change((context) => {
        track(context, item);
        const { round, created } = ask(context, asking, item);
        return { gate: gateOf(context, round), created };
      }),
    );
  }

  cancel(name: string): Promise<Result<Gate>> {
    return resultOf(() => {
      const round = this.#round(name);
      return this.#change((context) =>
        gateOf(context, endRound(context, round, { state: "cancelled", cause: "request" })),
      );
    });
  }

  /** Follows one round, even if it is replaced during the wait. */
  gate(name: string, { round, wait }: { round?: number; wait: number }): Promise<Result<Gate>> {
    return resultOf(async () => {
      const { context } = this.#work;
      const asked = this.#round(name, round);
      await this.#changed.until(() => !isOpen(this.#store.rounds.get(asked)), wait * SECOND);
      return gateOf(context, this.#store.rounds.get(asked));
    });
  }

  decisions(askedAs: string): Decisions {
    return decisionsOf(this.#work.context, askedAs);
  }

  events(page: Page): Events {
    return { events: this.#store.events.read(page) };
  }

  messages(query: InboxQuery): Promise<Messages> {
    const { context, driver } = this.#work;
    return readInbox(context, driver, this.#changed, query);
  }

  /** Resolves to the number of replies and ticks that must still wait. */
  sync(): Promise<Result<number>> {
    return resultOf(async () => {
      if (!this.#store.item.find()) return 0;
      this.#change(({ store }) => store.outbox.retryNow("github"));
      await this.#work.driver.readNow();
      return Object.keys(this.#store.item.get().waiting).length;
    });
  }

  /** Here only for the object's CPU allowance. It touches no storage. */
  refinements(item: ItemName): Promise<Result<Refinements>> {
    return resultOf(() => readRefinements(configOf(this.env), item));
  }

  override async alarm(): Promise<void> {
    this.#alarm.begin();
    try {
      await this.#work.driver.run();
      this.#alarm.end(this.#work.driver.nextDue());
    } catch (error) {
      // The runtime would drop the alarm after six failures, and with it every open gate.
      log("alarm.failed", { error: error instanceof Error ? error.message : "unknown" });
      this.#alarm.end(Date.now() + MINUTE);
    }
  }

  #round(name: string, number?: number): Round {
    const round = number ? this.#store.rounds.find({ name, round: number }) : this.#store.rounds.current(name);
    if (round) return round;
    const detail = number ? `${name} has no round ${number}.` : `No gate named ${name} was opened on this item.`;
    throw new Problem("not-found", detail);
  }

  #change<T>(work: (context: Context) => T): T {
    const { context } = this.#work;
    return this.#store.transaction(() => work(context));
  }

  /** Follows every transaction with no await between, so that a change and the alarm for it are stored together. */
  #afterChange(): void {
    this.#changed.notify();
    if (this.#alarm.running) return;
    try {
      this.#alarm.ringBy(this.#work.driver.nextDue());
    } catch {
      // The change is stored, so its caller must not see a failure. The handler logs the cause and keeps trying.
      this.#alarm.ringBy(Date.now());
    }
  }
}
