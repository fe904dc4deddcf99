import { coversRepository } from "../config/config.ts";
import { endRound } from "../gates/lifecycle.ts";
import { GitHub } from "../github/client.ts";
import { Problem } from "../problem.ts";
import { earliest, HOUR, iso, SECOND } from "../time.ts";
import { Budget, type Service } from "../upstream.ts";
import { sync } from "./read/sync.ts";
import { lapseOf, nextRead, nextRemarksRead } from "./schedule.ts";
import { send } from "./send.ts";
import { change } from "./state/commit.ts";
import type { Context } from "./state/context.ts";
import { RECORDS_QUEUE } from "./store/entries.ts";
import type { Item } from "./store/item.ts";

interface Task {
  service: Service;
  at: number;
  run(budget: Budget): unknown;
}

/** A caller that asks for a read sits out a rate limit this short, instead of failing. */
const SHORT_PAUSE = 10 * SECOND;

/** In milliseconds: about as long as a woken caller takes to come back. */
const GIVE_WAY = 5;

/** Each has its own lane, so that one that hangs holds up no other. */
const SERVICES: Service[] = ["github", "slack", "callback", "directory"];

/** Does what is due, from the object's one alarm. What is due is worked out from storage each time, never remembered. */
export class Driver {
  readonly #context: Context;
  /** Ends the wait in `run`, so that it looks again at what is due. */
  #wake = () => {};
  readonly #busy = new Map<Service, Promise<void>>();
  /** Reads and writes take turns, so that a sync never meets a post in flight. */
  #githubTurn: Promise<unknown> = Promise.resolve();
  /** The next step starts after this. */
  #pause = Promise.resolve();

  constructor(context: Context) {
    this.#context = context;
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
        const { promise: woken, resolve } = Promise.withResolvers<void>();
        this.#wake = resolve;
        const timer = setTimeout(resolve, Math.min((next ?? Infinity) - Date.now(), HOUR));
        // A timer that is left behind would keep the object from hibernating.
        await Promise.race([woken, ...busy.values()]).finally(() => clearTimeout(timer));
        await this.#pause;
      }
    } finally {
      await Promise.allSettled(busy.values());
      busy.clear();
    }
  }

  /** Takes GitHub's next step without waiting for `run`, which joins it and meets its failure. False if one is under way. */
  startGitHubStep(): boolean {
    if (this.#busy.has("github")) return false;
    const step = this.#step("github", new Budget());
    step.catch(() => {});
    this.#busy.set("github", step);
    return true;
  }

  /** A busy GitHub lane looks at the doorbells when it is done, so in a flood most need not wake anything. */
  noticeDoorbell(): void {
    if (this.#busy.size && !this.#busy.has("github")) this.#wake();
  }

  noticeChange(): void {
    this.#wake();
  }

  /** Lets callers who have just been woken have their answer first. It waits for every write that is made before it. */
  giveWay(): void {
    this.#pause = new Promise((resolve) => setTimeout(resolve, GIVE_WAY));
  }

  /** Reads to the end of the thread now, if `wanted` still holds when its turn comes. */
  readNow(wanted: () => boolean = () => true): Promise<void> {
    const { store } = this.#context;
    const budget = new Budget();
    return this.#inTurn(async () => {
      for (let more = wanted(); more; more = store.item.get().hasMore) {
        const pause = this.#pausedUntil(store.item.get()) - Date.now();
        if (pause > 0 && pause <= SHORT_PAUSE) await new Promise((resolve) => setTimeout(resolve, pause));
        // Asked again, since another item may have met a further limit meanwhile.
        const pausedUntil = this.#pausedUntil(store.item.get());
        if (pausedUntil > Date.now())
          throw new Problem("upstream-failed", `GitHub's rate limit lasts until ${iso(pausedUntil)}.`);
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

  /** A rate limit holds for every item that shares the quota. The item keeps its own too, for after a restart. */
  #pausedUntil(item: Item | undefined): number {
    const { store, config } = this.#context;
    // A pull request that a policy is about to track has no item yet.
    const job = item ? undefined : store.outbox.next("github")?.job;
    const repository = job?.type === "discover" ? job.repository : item?.repository;
    return Math.max(item?.rateLimitedUntil ?? 0, repository ? new GitHub(config, repository).rateLimitedUntil : 0);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#githubTurn.then(work);
    this.#githubTurn = result.catch(() => {});
    return result;
  }

  /** In order of priority. The read comes first, so that no round lapses and no rewrite lands over an unread answer. */
  #tasks(services: Service[]): Task[] {
    const context = this.#context;
    const { store, config } = context;
    const item = store.item.find();
    const pausedUntil = this.#pausedUntil(item);
    const tasks: Task[] = [];
    const add = (service: Service, at: number | null, run: Task["run"]) =>
      at !== null && tasks.push({ service, at: service === "github" ? Math.max(at, pausedUntil) : at, run });
    const read = (budget: Budget) => sync(context, budget);
    const readsThread = item !== undefined && services.includes("github");
    if (readsThread) {
      const status = {
        item,
        doorbells: store.doorbells.all(),
        open: store.rounds.open(),
        unconfirmed: store.outbox.unconfirmed(),
        reconcileSeconds: config.reconcileSeconds,
        isConfigured: coversRepository(config, item.repository),
        isRecording: item.waitsOnlyForRecords && store.outbox.firstIn(RECORDS_QUEUE) !== undefined,
      };
      add("github", nextRead(status), read);
      for (const round of status.open) {
        const lapse = lapseOf(round, status.doorbells);
        // It makes no call, so no rate limit delays it.
        if (lapse)
          tasks.push({
            service: "github",
            at: lapse.at,
            run: () => change(context, (draft) => endRound(draft, round, lapse.end)),
          });
      }
    }
    for (const service of services) {
      const entry = store.outbox.next(service);
      if (entry) add(service, entry.dueAt, (budget) => send(context, entry, budget));
    }
    if (readsThread) add("github", nextRemarksRead(item), read);
    return tasks;
  }
}
