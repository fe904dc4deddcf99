import { Problem } from "../../api/problem.ts";
import { coversRepository } from "../../common/config/config.ts";
import { lapsesAt } from "../../rules/gate.ts";
import { isOpen } from "../../rules/round.ts";
import { earliest, HOUR, iso, SECOND } from "../../time.ts";
import { GitHub } from "../github/client.ts";
import { Budget, OUTSIDE_SERVICES, type Service } from "../upstream.ts";
import { stateOwed } from "./effects/issue-state.ts";
import { isPass } from "./effects/status.ts";
import { isGuarding, lapseOf, nextRead, nextRemarksRead } from "./schedule.ts";
import { send } from "./send.ts";
import { dispatch } from "./state/commit.ts";
import type { Context } from "./state/context.ts";
import { eraseCall } from "./state/erase.ts";
import { noteTroubles } from "./state/failures.ts";
import { ISSUE_STATE } from "./store/entries.ts";
import type { Item } from "./store/item.ts";
import { sync } from "./sync/sync.ts";

/** Each service has its own, so that one that hangs holds up no other. In a lane steps take turns, so no read meets a post. */
type Lane = Service | "status";

interface Task {
  /** It starts only when all of these are free, and occupies them. */
  lanes: Lane[];
  at: number;
  run(budget: Budget): unknown;
}

/** A caller that asks for a read sits out a rate limit this short, instead of failing. */
const SHORT_PAUSE = 10 * SECOND;

const SERVICES: Service[] = [...OUTSIDE_SERVICES, "directory"];

/** What a caller's request has at hand, for as long as the object is in memory. */
export interface Running extends Context {
  driver: Driver;
  /** By series, for a request that is under way when a newer run asks. The repository's directory stores them. */
  newestRuns: Map<string, string>;
}

/** Does what is due. That is worked out from storage at each step, so nothing is done twice, whoever starts the work. */
export class Driver {
  readonly #context: Context;
  /** The reads that callers are waiting for. */
  readonly #callers: Task["run"][] = [];
  /** A caller goes first. While more of them wait, GitHub's other work gets a step in between, so that it is not starved. */
  #isOthersTurn = false;
  #run: Promise<void> | undefined;
  /** Makes the run look again at what is due. */
  #wake = () => {};

  constructor(context: Context) {
    this.#context = context;
  }

  nextDue(): number | null {
    return earliest(this.#tasks().map(({ at }) => at));
  }

  /** The one way in: starts a run, or joins the one under way. A run ends once nothing is due or its calls are spent. */
  run(): Promise<void> {
    this.#wake();
    this.#run ??= this.#drain();
    return this.#run;
  }

  /** Reads to the end of the thread for a caller, if `wanted` still holds when its turn comes. */
  read(wanted: () => boolean = () => true): Promise<void> {
    return new Promise((resolve, reject) => {
      const read = (budget: Budget) => this.#readToEnd(wanted, budget).then(resolve, reject);
      // A run that spends its calls before this read's turn is followed by another.
      const runUntilRead = async () => {
        while (this.#callers.includes(read)) await this.run();
      };
      this.#callers.push(read);
      runUntilRead().catch(reject);
    });
  }

  /** Waits only so long for `read`, and says whether that was enough. A failure is stored with the item. */
  readWithin(patience: number, wanted: () => boolean): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(() => resolve(false), patience);
    const done = () => resolve(true);
    this.read(wanted).then(done, done);
    return promise.finally(() => clearTimeout(timer));
  }

  async #drain(): Promise<void> {
    const budget = new Budget();
    const busy = new Map<Lane, Promise<void>>();
    const isFree = ({ lanes }: Task) => lanes.every((lane) => !busy.has(lane));
    const step = async ({ lanes, run }: Task) => {
      await run(budget);
      noteTroubles(this.#context);
      for (const lane of lanes) busy.delete(lane);
    };
    try {
      for (;;) {
        // A step gets a turn of its own, so that it never starts inside the transaction that called for it.
        await scheduler.wait(0);
        const [callers, owed] = budget.spent ? [[], []] : [this.#callerTasks(), this.#tasks()];
        const tasks = this.#isOthersTurn ? [...owed, ...callers] : [...callers, ...owed];
        if (!busy.has("github")) this.#isOthersTurn = false;
        for (const task of tasks) {
          if (task.at > Date.now() || !isFree(task)) continue;
          const running = step(task);
          for (const lane of task.lanes) busy.set(lane, running);
        }
        if (!busy.size) return;
        const next = earliest(tasks.filter(isFree).map(({ at }) => at));
        const { promise: woken, resolve } = Promise.withResolvers<void>();
        this.#wake = resolve;
        const timer = setTimeout(resolve, Math.min((next ?? Infinity) - Date.now(), HOUR));
        // A timer that is left behind would keep the object from hibernating.
        await Promise.race([woken, ...busy.values()]).finally(() => clearTimeout(timer));
      }
    } catch (error) {
      await Promise.allSettled(busy.values());
      throw error;
    } finally {
      this.#run = undefined;
    }
  }

  async #readToEnd(wanted: () => boolean, budget: Budget): Promise<void> {
    const { store } = this.#context;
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
  }

  #callerTasks(): Task[] {
    const run = async (budget: Budget) => {
      await this.#callers.shift()?.(budget);
      this.#isOthersTurn = this.#callers.length > 0;
    };
    return this.#callers.length ? [{ lanes: ["github"], at: 0, run }] : [];
  }

  /** A rate limit holds for every item that shares the quota. The item keeps its own too, for after a restart. */
  #pausedUntil(item: Item | undefined): number {
    const { store, config } = this.#context;
    // A run that waits, or a pull request that a policy is about to track, has no item yet.
    const job = item ? undefined : store.outbox.next("github")?.job;
    const repository = job && "repository" in job ? job.repository : item?.repository;
    return Math.max(item?.rateLimitedUntil ?? 0, repository ? new GitHub(config, repository).rateLimitedUntil : 0);
  }

  /** In order of priority. The read comes first, so that no round lapses and no rewrite lands over an unread answer. */
  #tasks(): Task[] {
    const context = this.#context;
    const { store, config } = context;
    const item = store.item.find();
    const pausedUntil = this.#pausedUntil(item);
    const tasks: Task[] = [];
    let firstCallAt = Infinity;
    const callGitHub = (lanes: Lane[], at: number | null, run: Task["run"]) => {
      if (at === null) return;
      firstCallAt = Math.min(firstCallAt, at);
      tasks.push({ lanes, at: Math.max(at, pausedUntil), run });
    };
    const read = (budget: Budget) => sync(context, budget);
    if (item) {
      const live = store.rounds.live();
      callGitHub(["github"], nextRead(context, item, live), read);
      // A pass is taken back on time even if the thread cannot be read.
      for (const round of live.filter(isGuarding)) {
        const at = lapsesAt(round);
        if (at) tasks.push({ lanes: ["status"], at, run: () => dispatch(context, { type: "lapse", round }) });
      }
      const old = store.attachments.nextToErase(live);
      if (old) tasks.push({ lanes: ["directory"], at: old.at, run: () => eraseCall(store, old.sha256) });
      const owed = coversRepository(config, item.repository) && stateOwed(store, item);
      if (owed && !store.outbox.find(ISSUE_STATE.key))
        tasks.push({ lanes: ["github"], at: owed.at, run: () => store.outbox.enqueue(ISSUE_STATE) });
      for (const round of live.filter(isOpen)) {
        const lapse = lapseOf(round, store.doorbells.all());
        // It makes no call, so no rate limit delays it.
        const end = () => lapse && dispatch(context, { type: "end", round, end: lapse.end });
        if (lapse) tasks.push({ lanes: ["github"], at: lapse.at, run: end });
      }
    }
    // A success waits for any read, which may undo it. A status that holds a commit back waits for nothing.
    for (const entry of store.outbox.statuses()) {
      const waits = isPass(context, entry.job);
      callGitHub(waits ? ["status", "github"] : ["status"], entry.dueAt, (budget) => send(context, entry, budget));
      // None that is due later could go before this one.
      if (!waits) break;
    }
    for (const service of SERVICES) {
      const entry = store.outbox.next(service);
      if (!entry) continue;
      const run = (budget: Budget) => send(context, entry, budget);
      if (service === "github") callGitHub([service], entry.dueAt, run);
      else tasks.push({ lanes: [service], at: entry.dueAt, run });
    }
    if (!item) return tasks;
    callGitHub(["github"], nextRemarksRead(item), read);
    // Every step ends by noting the troubles.
    if (item.troublesDueAt) tasks.push({ lanes: ["directory"], at: item.troublesDueAt, run: () => {} });
    return [...tasks, ...this.#holdTasks(item, firstCallAt, pausedUntil)];
  }

  /** A call that a rate limit keeps back never fails, so the wait is noted instead, for the owner's list. */
  #holdTasks({ heldSince }: Item, firstCallAt: number, pausedUntil: number): Task[] {
    const { item } = this.#context.store;
    const lanes: Lane[] = ["directory"];
    if (heldSince) return [{ lanes, at: pausedUntil, run: () => item.update({ heldSince: undefined }) }];
    if (Math.max(firstCallAt, Date.now()) >= pausedUntil) return [];
    return [{ lanes, at: firstCallAt, run: () => item.update({ heldSince: Date.now() }) }];
  }
}
