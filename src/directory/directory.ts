import { DurableObject } from "cloudflare:workers";
import type { Items } from "../api/item.ts";
import { Database } from "../database.ts";
import type { Env } from "../env.ts";
import { type CommitState, CommitStatuses, type ReportedStatus } from "./commits.ts";
import { type ItemFilter, TrackedItems } from "./items.ts";
import { MIGRATIONS } from "./migrations.ts";
import { RepositoryName } from "./names.ts";
import { type RoundEntry, RoundIndex } from "./rounds.ts";
import { BoundThreads } from "./threads.ts";

/**
 * Lookups that a namespace cannot do. Each object plays one role, by its name (see objects.ts). The roles share a
 * class because every deployment's wrangler.toml would have to name a new one.
 */
export class Directory extends DurableObject<Env> {
  readonly #db = new Database(this.ctx.storage, MIGRATIONS);
  readonly #name = new RepositoryName(this.#db);
  readonly #items = new TrackedItems(this.#db);
  readonly #threads = new BoundThreads(this.#db);
  readonly #rounds = new RoundIndex(this.#db);
  readonly #statuses = new CommitStatuses(this.#db);

  // A repository's name

  repositoryId(): number | null {
    return this.#name.id();
  }

  setRepositoryId(id: number): void {
    this.#name.remember(id);
  }

  forgetName(): void {
    this.#name.forget();
  }

  // A repository

  list(number: number, waiting: string[]): void {
    this.#items.put(number, waiting);
  }

  items(filter: ItemFilter): Items {
    return this.#items.page(filter);
  }

  // A Slack channel

  itemOf(threadTs: string): string | null {
    return this.#threads.itemOf(threadTs);
  }

  bind(threadTs: string, item: string): boolean {
    return this.#threads.bind(threadTs, item);
  }

  // An owner

  listRound(entry: RoundEntry): void {
    this.#rounds.put(entry);
  }

  unlistItem(repositoryId: number, number: number): void {
    this.#rounds.removeItem(repositoryId, number);
  }

  // A commit

  reportStatus(gate: string, number: number, state: CommitState | null): ReportedStatus[] {
    return this.#statuses.report(gate, number, state);
  }
}
