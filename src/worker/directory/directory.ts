import { DurableObject } from "cloudflare:workers";
import type { Diagnosis } from "../../api/doctor.ts";
import type { ItemName, Items } from "../../api/item.ts";
import type { OwnerGates } from "../../api/listing.ts";
import { Problem, type Result, resultOf } from "../../api/problem.ts";
import type { PageQuery } from "../../api/queries.ts";
import type { Refinements } from "../../api/refinements.ts";
import { configOf, ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import { repositoriesWithPolicies } from "../../rules/policy.ts";
import type { PushRun } from "../../rules/requester.ts";
import type { RunAttempt } from "../../rules/round.ts";
import type { CommitState } from "../../rules/status.ts";
import { Database } from "../database.ts";
import { GitHub, NotInstalled } from "../github/client.ts";
import {
  type FoundItem,
  type FoundRepository,
  findItem,
  findRepositories,
  findRepository,
  type MissingItem,
  type Repository,
  type RepositoryPage,
} from "../github/find.ts";
import type { Env } from "../objects.ts";
import { itemKey, loginDirectory, nameDirectory, ownerDirectory, workItem } from "../objects.ts";
import { Keys, type WantedIssue } from "./keys.ts";
import { awaitEarlierClaims, claimEarlierLogins } from "./logins.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Device, Notifications } from "./notifications.ts";
import { indexRound, type Listing, pageOfRounds, type RoundEntry } from "./rounds.ts";
import { claimRerun, notePushRun, releaseRerun } from "./runs.ts";
import { Sessions } from "./sessions.ts";

/** What a pull request says of its head. `queueCommit` is the commit that stands for it in the merge queue. */
type Report = { state: CommitState; queueCommit: string | null };
type ReportedStatus = Report & { number: number };

/**
 * Lookups that a namespace cannot do. Each object plays one role, by its name (see objects.ts). The roles share a
 * class because every deployment's wrangler.toml would have to name a new one.
 *
 * They also call GitHub on the Worker's behalf. Signing the App's token takes more CPU time than the free plan gives
 * a Worker's request, and an object has far more.
 */
export class Directory extends DurableObject<Env> {
  readonly #db = new Database(this.ctx.storage, MIGRATIONS);
  readonly #keys = new Keys(this.#db, this.ctx.storage.kv);
  readonly #sessions = new Sessions(this.ctx);
  readonly #notifications = new Notifications(this.ctx.storage, () => this.env);

  // A repository's name: which repository it stands for. Whatever GitHub says of it is remembered.

  repositoryId(): number | null {
    return this.#db.first<{ id: number }>("SELECT id FROM repository")?.id ?? null;
  }

  /** Every repository that the name is known to have stood for. */
  holders(): number[] {
    const rows = this.#db.all<{ id: number }>("SELECT id FROM repository UNION SELECT id FROM former_holders");
    return rows.map(({ id }) => id);
  }

  setRepositoryId(id: number): void {
    if (this.repositoryId() === id) return;
    this.#db.transaction(() => {
      this.#db.run("INSERT OR IGNORE INTO former_holders SELECT id FROM repository");
      this.#db.run("INSERT OR REPLACE INTO repository VALUES (1, ?)", id);
    });
  }

  /** The name has stood for `holder`, but only GitHub can say whose it is now. */
  forgetName(holder: number): void {
    this.#db.transaction(() => {
      this.#db.run("INSERT OR IGNORE INTO former_holders SELECT id FROM repository UNION SELECT ?", holder);
      this.#db.run("DELETE FROM repository");
    });
  }

  findRepository(name: string): Promise<Result<FoundRepository | null>> {
    return resultOf(async () => {
      const found = await findRepository(configOf(this.env), name);
      if (found) this.setRepositoryId(found.id);
      return found;
    });
  }

  findItem({ repository, number }: ItemName): Promise<Result<FoundItem | MissingItem>> {
    return resultOf(async () => {
      const found = await findItem(new GitHub(configOf(this.env), repository), number).catch((error: unknown) => {
        throw error instanceof NotInstalled ? new Problem("not-found", error.message) : error;
      });
      if (found.repositoryId !== null) this.setRepositoryId(found.repositoryId);
      return found;
    });
  }

  // A repository: its names, tracked items, keys, pushers, push runs and re-runs.

  /** As GitHub spells it. Null until GitHub has said. */
  presentName(): string | null {
    return this.#db.first<{ name: string }>("SELECT name FROM present_name")?.name ?? null;
  }

  /** For a name that may be out of date. Returns all of the repository's names. */
  noteName(name: string): string[] {
    if (!this.#knownNames().includes(canonical(name)))
      this.#db.run("INSERT INTO known_names (name) VALUES (?)", canonical(name));
    return this.#knownNames();
  }

  /** For a name that GitHub has just given. Returns all of the repository's names. */
  async learnName(repository: Repository, formerNames: string[]): Promise<string[]> {
    for (const name of formerNames) this.noteName(name);
    if (this.presentName() !== repository.name) await this.#rename(repository);
    return this.#knownNames();
  }

  async #rename(repository: Repository): Promise<void> {
    const { env } = this;
    // A policy must follow its repository, even from a name that only that name's own object remembers.
    const recall = async (name: string) => {
      const holders = await nameDirectory(env, name)((stub) => stub.holders());
      return holders.includes(repository.id) ? [name] : [];
    };
    const recalled = await Promise.all(repositoriesWithPolicies(configOf(env).policies).map(recall));
    for (const name of recalled.flat()) this.noteName(name);

    const owners = [...new Set([repository.name, ...this.#knownNames()].map(ownerOf))];
    await Promise.all(owners.map((owner) => ownerDirectory(env, owner)((stub) => stub.renameRepository(repository))));
    // Stored last, so that whatever fails before this is done again when the name is next heard.
    this.#db.transaction(() => {
      this.#db.run("INSERT OR REPLACE INTO known_names (name) VALUES (?)", canonical(repository.name));
      this.#db.run("INSERT OR REPLACE INTO present_name VALUES (1, ?)", repository.name);
    });
  }

  /** In lower case, the latest first. */
  #knownNames(): string[] {
    return this.#db.all<{ name: string }>("SELECT name FROM known_names ORDER BY seq DESC").map(({ name }) => name);
  }

  list(number: number, waiting: string[], key?: string): void {
    this.#db.run("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", number, JSON.stringify(waiting), key ?? null);
  }

  items({ waiting, after, limit }: PageQuery & { waiting: boolean }): Items {
    const query = `SELECT * FROM items WHERE number > ? ${waiting ? "AND waiting != '[]'" : ""} ORDER BY number LIMIT ?`;
    const rows = this.#db.all<{ number: number; waiting: string; key: string | null }>(query, after, limit);
    return {
      items: rows.map(({ number, key, waiting }) => ({ number, ...(key && { key }), waiting: JSON.parse(waiting) })),
    };
  }

  numberOf(key: string): number | null {
    return this.#keys.numberOf(key);
  }

  noteShown(key: string, number: number): void {
    this.#keys.noteShown(key, number);
  }

  issueFor(repository: Repository, wanted: WantedIssue): Promise<Result<number>> {
    return resultOf(() => this.#keys.issueFor(configOf(this.env), repository, wanted));
  }

  noteAskedOn(asking: string, number: number): void {
    this.#addTo(`asked ${asking}`, number);
  }

  /** The issues on which one caller has asked one gate of a key, oldest first. */
  askedOn(asking: string): number[] {
    return this.#numbersIn(`asked ${asking}`);
  }

  /** Kept here, since a push can come before anything is asked, and until then its item stores nothing. */
  notePusher(number: number, accountId: number): void {
    this.#addTo(`pushers ${number}`, accountId);
  }

  pushers(number: number): number[] {
    return this.#numbersIn(`pushers ${number}`);
  }

  notePushRun(run: PushRun, repositoryId: number, number: number): Promise<PushRun> {
    const tell = (other: number, newest: PushRun): Promise<void> =>
      workItem(this.env, itemKey(repositoryId, other))((item) => item.supersede(newest));
    return notePushRun(this.ctx.storage.kv, run, number, tell);
  }

  claimRerun(attempt: RunAttempt, claimant: string): boolean {
    return claimRerun(this.ctx.storage.kv, attempt, claimant);
  }

  releaseRerun(attempt: RunAttempt, claimant: string): void {
    releaseRerun(this.ctx.storage.kv, attempt, claimant);
  }

  // A Slack channel: the threads that are bound to items.

  itemOf(threadTs: string): string | null {
    return this.#db.first<{ item: string }>("SELECT item FROM threads WHERE ts = ?", threadTs)?.item ?? null;
  }

  /** False if another item has the thread. */
  bind(threadTs: string, item: string): boolean {
    this.#db.run("INSERT OR IGNORE INTO threads VALUES (?, ?)", threadTs, item);
    return this.itemOf(threadTs) === item;
  }

  // An owner: the rounds of all its repositories.

  listRound(entry: RoundEntry): void {
    indexRound(this.#db, entry);
  }

  unlistItem(repositoryId: number, number: number): void {
    this.#db.run("DELETE FROM listed_rounds WHERE repository_id = ? AND number = ?", repositoryId, number);
  }

  renameRepository({ id, name }: Repository): void {
    if (this.#db.first("SELECT id FROM listed_repositories WHERE id = ? AND name != ?", id, name))
      this.#db.run("UPDATE listed_repositories SET name = ? WHERE id = ?", name, id);
  }

  indexedRepositories(): Repository[] {
    return this.#db.all("SELECT id, name FROM listed_repositories");
  }

  rounds(listing: Listing): Promise<Result<OwnerGates>> {
    return resultOf(() => pageOfRounds(this.#db, this.env, listing));
  }

  claimEarlierLogins(): Promise<void> {
    return claimEarlierLogins(this.#db, this.env);
  }

  findRepositories(owner: string, firstPage: number): Promise<Result<RepositoryPage>> {
    return resultOf(() => findRepositories(configOf(this.env), owner, firstPage));
  }

  // A commit: what each pull request with this head says of it, since they share its status.

  /** Null withdraws the pull request. Returns what all of them now say for this gate. */
  reportStatus(gate: string, number: number, says: Report | null): ReportedStatus[] {
    const put = "INSERT OR REPLACE INTO commit_statuses VALUES (?, ?, ?, ?)";
    if (says) this.#db.run(put, gate, number, says.state, says.queueCommit);
    else this.#db.run("DELETE FROM commit_statuses WHERE gate = ? AND number = ?", gate, number);
    return this.statuses(gate);
  }

  statuses(gate: string): ReportedStatus[] {
    const query =
      "SELECT number, state, queue_commit AS queueCommit FROM commit_statuses WHERE gate = ? ORDER BY number";
    return this.#db.all(query, gate);
  }

  /** A delivery has shown the pull request at this commit, before any read lets it report. */
  noteArrival(number: number): void {
    this.#addTo("arrivals", number);
  }

  /** The pull requests that have come to the commit, and say nothing of it for this gate. */
  unreported(gate: string): number[] {
    const reported = this.statuses(gate).map(({ number }) => number);
    return this.#numbersIn("arrivals").filter((number) => !reported.includes(number));
  }

  // A login: the first account that answered under it.

  /** `seen` is an account that has the login now. If it is not the first, it is kept for `doctor`. */
  async firstAccount(seen?: number): Promise<number | null> {
    const { kv } = this.ctx.storage;
    if (!kv.get("first")) await awaitEarlierClaims(this.env);
    const first = kv.get<number>("first") ?? null;
    if (first && seen && seen !== first) kv.put("other", seen);
    return first;
  }

  async accountsSeen(): Promise<{ first: number | null; other?: number }> {
    return { first: await this.firstAccount(), other: this.ctx.storage.kv.get("other") };
  }

  /** False if another account was first. */
  claimFor(id: number): boolean {
    const { kv } = this.ctx.storage;
    if (!kv.get("first")) kv.put("first", id);
    return kv.get("first") === id;
  }

  // An account: the logins under which it was the first to answer.

  async logins(id: number, present: string): Promise<string[]> {
    if (this.claimedLogins().includes(present)) return this.claimedLogins();
    const first = await loginDirectory(this.env, present)((stub) => stub.firstAccount(id));
    return [...this.claimedLogins(), ...(first && first !== id ? [] : [present])];
  }

  claimedLogins(): string[] {
    return this.ctx.storage.kv.get<string[]>("logins") ?? [];
  }

  async claimLogin(id: number, login: string): Promise<void> {
    if (this.claimedLogins().includes(login)) return;
    if (await loginDirectory(this.env, login)((stub) => stub.claimFor(id)))
      this.ctx.storage.kv.put("logins", [...this.claimedLogins(), login]);
  }

  // A person who signs in: their sessions, open pages and devices.

  spendChallenge(challenge: string, lapsesAt: number): boolean {
    return this.#sessions.spend(challenge, lapsesAt);
  }

  hasEnded(stamp: string): boolean {
    return this.#sessions.isSpent(stamp);
  }

  endSession(stamp: string): void {
    this.#sessions.end(stamp);
    this.#notifications.unsubscribe((device) => device.stamp === stamp);
  }

  override fetch(request: Request): Response {
    return this.#sessions.connect(request.headers.get("session") ?? "");
  }

  /** A page has nothing to say. */
  override webSocketMessage(): void {}

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  async pushKey(): Promise<string> {
    return (await this.#notifications.key()).publicKey;
  }

  /** False if the session has ended meanwhile. */
  subscribe(device: Device): boolean {
    if (!this.hasEnded(device.stamp)) this.#notifications.subscribe(device);
    return !this.hasEnded(device.stamp);
  }

  renewSubscription(endpoint: string, stamp: string): boolean {
    return this.#notifications.renew(endpoint, stamp);
  }

  /** A round that may concern the person has changed. */
  tell(round: RoundEntry): Promise<void> {
    this.#sessions.tell(configOf(this.env));
    return this.#notifications.note(round);
  }

  override alarm(): Promise<void> {
    return this.#notifications.retry();
  }

  // Work that is here only for the CPU time, and stores nothing. It is loaded when asked for, to keep every start short.

  async refinements(item: ItemName): Promise<Result<Refinements>> {
    const { readRefinements } = await import("../refinements/read.ts");
    return resultOf(() => readRefinements(configOf(this.env), item));
  }

  async digest(item: ItemName): Promise<Result<string>> {
    const read = await this.refinements(item);
    return "value" in read ? { value: await this.digestOf(read.value) } : read;
  }

  async digestOf(refinements: Refinements): Promise<string> {
    const { digestOf } = await import("../refinements/digest.ts");
    return digestOf(refinements);
  }

  async diagnose(origin: string, item?: ItemName): Promise<Result<Diagnosis>> {
    const { diagnose } = await import("../doctor/diagnose.ts");
    return resultOf(() => diagnose(this.env, configOf(this.env), origin, item));
  }

  #numbersIn(key: string): number[] {
    return this.ctx.storage.kv.get<number[]>(key) ?? [];
  }

  #addTo(key: string, number: number): void {
    const known = this.#numbersIn(key);
    if (!known.includes(number)) this.ctx.storage.kv.put(key, [...known, number]);
  }
}
