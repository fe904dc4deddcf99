import { Problem } from "../problem.ts";
import { earliest, iso } from "../time.ts";
import { Budget, type Service } from "../upstream.ts";
import type { Context } from "./context.ts";
import { send } from "./effects/send.ts";
import { endRound } from "./rounds.ts";
import { lapseOf, nextRead, nextSend } from "./schedule.ts";
import type { Signal } from "./signal.ts";
import { sync } from "./sync.ts";

interface Task {
  service: Service;
  at: number;
  run(budget: Budget): unknown;
}

/** Each has its own lane, so that one that hangs holds up no other. */
const SERVICES: Service[] = ["github", "slack", "callback", "directory"];

/** Does what is due, from the object's one alarm. What is due is worked out from storage each time, never remembered. */
export class Driver {
  readonly #context: Context;
  readonly #changed: Signal;
  readonly #busy = new Map<Service, Promise<void>>();
  /** Reads and writes take turns, so that a sync never meets a post in flight. */
  #githubTurn: Promise<unknown> = Promise.resolve();

  constructor(context: Context, changed: Signal) {
    this.#context = context;
    this.#changed = changed;
  }

  nextDue(): number | null {
    return earliest(this.#tasks(SERVICES).map(({ at }) => at));
  }

  /** Returns once nothing is due, or the invocation's calls are spent. */
  async run(): Promise<void> {
    const budget = new Budget();
    const busy = this.#busy;
    try {
      for (;;) {
        const tasks = budget.spent ? [] : this.#tasks(SERVICES.filter((service) => !busy.has(service)));
        for (const { service, at } of tasks) {
          if (at <= Date.now() && !busy.has(service)) busy.set(service, this.#step(service, budget));
        }
        if (!busy.size) return;
        const next = earliest(tasks.map(({ service, at }) => (busy.has(service) ? null : at)));
        const wake = this.#changed.wait((next ?? Infinity) - Date.now());
        await Promise.race([wake.done, ...busy.values()]).finally(wake.cancel);
      }
    } finally {
      await Promise.allSettled(busy.values());
      busy.clear();
    }
  }

  /** A busy GitHub lane looks at the doorbells when it is done, so in a flood most need not wake anything. */
  noticeDoorbell(): void {
    if (this.#busy.size && !this.#busy.has("github")) this.#changed.notify();
  }

  /** Reads to the end of the thread now, if `wanted` still holds when its turn comes. */
  readNow(wanted: () => boolean = () => true): Promise<void> {
    const { store } = this.#context;
    const budget = new Budget();
    return this.#inTurn(async () => {
      for (let more = wanted(); more; more = store.item.get().hasMore) {
        const { rateLimitedUntil } = store.item.get();
        if (rateLimitedUntil > Date.now())
          throw new Problem("upstream-failed", `GitHub's rate limit lasts until ${iso(rateLimitedUntil)}.`);
        if (budget.spent) throw new Problem("unavailable", "The thread is long, and is still being read. Ask again.");
        const failure = await sync(this.#context, budget);
        if (failure) throw failure;
      }
    });
  }

  async #step(service: Service, budget: Budget): Promise<void> {
    // Chosen when its turn comes, since a caller's sync may have gone first.
    const step = async () =>
      this.#tasks([service])
        .find(({ at }) => at <= Date.now())
        ?.run(budget);
    await (service === "github" ? this.#inTurn(step) : step());
    this.#busy.delete(service);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#githubTurn.then(work);
    this.#githubTurn = result.catch(() => {});
    return result;
  }

  /** In order of priority. The read comes first, so that no round lapses and no rewrite lands over an unread answer. */
  #tasks(services: Service[]): Task[] {
    const context = this.#context;
    const { store } = context;
    const item = store.item.find();
    if (!item) return [];
    const tasks: Task[] = [];
    const add = (service: Service, at: number | null, run: Task["run"]) =>
      at !== null && tasks.push({ service, at, run });
    if (services.includes("github")) {
      const [doorbells, open, unconfirmed] = [store.doorbells.all(), store.rounds.open(), store.outbox.unconfirmed()];
      const { reconcileSeconds } = context.config;
      add("github", nextRead({ item, doorbells, open, unconfirmed, reconcileSeconds }), (budget) =>
        sync(context, budget),
      );
      for (const round of open) {
        const lapse = lapseOf(round, doorbells);
        if (lapse) add("github", lapse.at, () => store.transaction(() => endRound(context, round, lapse.end)));
      }
    }
    for (const service of services) {
      const entry = store.outbox.next(service);
      if (entry) add(service, nextSend(entry, item), (budget) => send(context, entry, budget));
    }
    return tasks;
  }
}
