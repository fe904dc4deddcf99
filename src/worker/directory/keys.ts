import { LARGEST_NUMBER } from "../../api/item.ts";
import { Problem } from "../../api/problem.ts";
import type { Config } from "../../common/config/config.ts";
import { code } from "../../rules/text/inert.ts";
import { MINUTE, SECOND } from "../../time.ts";
import { addToList, type Database, listIn } from "../database.ts";
import { GitHub } from "../github/client.ts";
import { LAG_LIMIT } from "../github/delivery.ts";
import { hasStatus } from "../github/failure.ts";
import type { Repository } from "../github/find.ts";
import { findMarkedIssue, hasIssue, openIssue } from "../github/writes.ts";
import { hasTimedOut, LATE_WRITE, UpstreamError } from "../upstream.ts";

/** After an opening of unknown fate, GitHub gets this long to show the issue before another is opened. */
const CONFIRMATION_WINDOW = 5 * SECOND;

export interface WantedIssue {
  key: string;
  title: string;
  /** The key's issue, if the caller has looked for it in vain. */
  missing: number | null;
  /** That issue is there, but takes no more comments. */
  isSpent: boolean;
  /** With false, the key gets a number that no issue can have, where it would have got a new issue. */
  thread?: boolean;
}

type Entry =
  | { state: "opening"; marker: string; since: number; unconfirmedUntil: number }
  | { state: "opened" | "shown"; number: number; since: number };

/** The issue for each of one repository's keys. GitHub has no idempotent create, so a marker in its body stands in. */
export class Keys {
  readonly #db: Database;
  readonly #kv: SyncKvStorage;
  /** Callers who race for a key share one attempt. */
  readonly #attempts = new Map<string, Promise<number>>();

  constructor(db: Database, kv: SyncKvStorage) {
    this.#db = db;
    this.#kv = kv;
  }

  numberOf(key: string): number | null {
    const entry = this.#find(key);
    return entry && "number" in entry ? entry.number : null;
  }

  /** The items that the key has left behind. */
  formerNumbers(key: string): number[] {
    return listIn(this.#kv, `former ${key}`);
  }

  /** From now on, an issue that is not found may be gone, and is not merely new. */
  noteShown(key: string, number: number): void {
    const entry = this.#find(key);
    if (entry?.state === "opened" && entry.number === number) this.#put(key, { ...entry, state: "shown" });
  }

  issueFor(config: Config, repository: Repository, wanted: WantedIssue): Promise<number> {
    const { key } = wanted;
    const start = () => this.#findOrOpen(new GitHub(config, repository.name), repository.id, wanted);
    const attempt = this.#attempts.get(key) ?? start().finally(() => this.#attempts.delete(key));
    this.#attempts.set(key, attempt);
    return attempt;
  }

  async #findOrOpen(github: GitHub, repositoryId: number, wanted: WantedIssue): Promise<number> {
    const entry = this.#find(wanted.key);
    if (entry?.state === "opening") {
      const isUnconfirmed = Date.now() < entry.unconfirmedUntil;
      const found = await findMarkedIssue(github, repositoryId, entry.marker, entry.since - MINUTE);
      if (found) return this.#opened(wanted.key, found);
      if (isUnconfirmed)
        throw new Problem("unavailable", "GitHub has yet to show whether it opened the issue. Ask again.");
      return this.#open(github, repositoryId, wanted, entry);
    }
    if (entry && !(wanted.isSpent && entry.number === wanted.missing)) {
      const { state, number, since } = entry;
      const mayBeGone = number === wanted.missing && (state === "shown" || Date.now() - since >= LAG_LIMIT);
      if (!mayBeGone || (await hasIssue(github, { repositoryId, number }))) return number;
    }
    if (entry) addToList(this.#kv, `former ${wanted.key}`, entry.number);
    const marker = `<!-- tickmark:key ${wanted.key} ${crypto.randomUUID()} -->`;
    return this.#open(github, repositoryId, wanted, { marker, since: Date.now() });
  }

  async #open(
    github: GitHub,
    repositoryId: number,
    { key, title, thread = true }: WantedIssue,
    attempt: { marker: string; since: number },
  ): Promise<number> {
    if (!thread) {
      const number = (this.#kv.get<number>("threadless") ?? LARGEST_NUMBER) + 1;
      this.#kv.put("threadless", number);
      return this.#opened(key, number);
    }
    const unconfirmedFor = (time: number) =>
      this.#put(key, { ...attempt, state: "opening", unconfirmedUntil: Date.now() + time });
    // Stored first, so that a crash during the call leaves the opening unconfirmed and not forgotten.
    unconfirmedFor(LATE_WRITE);
    const sentAt = Date.now();
    try {
      return this.#opened(key, await openIssue(github, repositoryId, title, bodyOf(key, attempt.marker)));
    } catch (error) {
      if (error instanceof UpstreamError && !error.mayHaveLanded) unconfirmedFor(0);
      else if (!hasTimedOut(sentAt)) unconfirmedFor(CONFIRMATION_WINDOW);
      if (!hasStatus(error, 410)) throw error;
      throw new Problem(
        "invalid-request",
        `${github.repository} has Issues turned off, so no issue can be opened for ${key}.`,
      );
    }
  }

  #opened(key: string, number: number): number {
    this.#put(key, { state: "opened", number, since: Date.now() });
    return number;
  }

  #find(key: string): Entry | undefined {
    return this.#db.documents<Entry>("SELECT data FROM keys WHERE key = ?", key)[0];
  }

  #put(key: string, entry: Entry): void {
    this.#db.run("INSERT OR REPLACE INTO keys VALUES (?, ?)", key, JSON.stringify(entry));
  }
}

const bodyOf = (key: string, marker: string): string =>
  `The gates for ${code(key)} are asked in the comments below. This issue closes when none has been open for ten minutes, and reopens with the next.\n\n${marker}`;
