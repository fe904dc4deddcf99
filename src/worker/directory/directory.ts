import { DurableObject } from "cloudflare:workers";
import type { Diagnosis } from "../../api/doctor.ts";
import type { ItemName, Items } from "../../api/item.ts";
import type { OwnerGates } from "../../api/listing.ts";
import { Problem, type Result, resultOf } from "../../api/problem.ts";
import type { PageQuery } from "../../api/queries.ts";
import type { Refinements } from "../../api/refinements.ts";
import { configOf } from "../../common/config/config.ts";
import type { PushRun } from "../../rules/requester.ts";
import type { RunAttempt } from "../../rules/round.ts";
import { addToList, Database, listIn } from "../database.ts";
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
import { type Env, itemKey, workItem } from "../objects.ts";
import { Commit, type Report, type ReportedStatus } from "./commit.ts";
import { Keys, type WantedIssue } from "./keys.ts";
import { claimEarlierLogins, Logins } from "./logins.ts";
import { MIGRATIONS } from "./migrations.ts";
import { Names } from "./names.ts";
import { type Device, Notifications } from "./notifications.ts";
import { indexRound, type Listing, pageOfRounds, type RoundEntry } from "./rounds.ts";
import { claimRerun, notePushRun, releaseRerun } from "./runs.ts";
import { Sessions } from "./sessions.ts";

/**
 * Lookups that a namespace cannot do. Each object plays one role, by its name (see objects.ts). The roles share a
 * class because every deployment's wrangler.toml would have to name a new one.
 *
 * They also call GitHub on the Worker's behalf. Signing the App's token takes more CPU time than the free plan gives
 * a Worker's request, and an object has far more.
 */
export class Directory extends DurableObject<Env> {
  readonly #db = new Database(this.ctx.storage, MIGRATIONS);
  readonly #kv = this.ctx.storage.kv;
  readonly #names = new Names(this.#db);
  readonly #keys = new Keys(this.#db, this.#kv);
  readonly #commit = new Commit(this.#db, this.#kv);
  readonly #logins = new Logins(this.#kv);
  readonly #sessions = new Sessions(this.ctx);
  readonly #notifications = new Notifications(this.ctx.storage, () => this.env);

  // A repository's name: which repository it stands for. Whatever GitHub says of it is remembered.

  repositoryId(): number | null {
    return this.#names.holder();
  }

  holders(): number[] {
    return this.#names.holders();
  }

  setRepositoryId(id: number): void {
    this.#names.setHolder(id);
  }

  forgetName(holder: number): void {
    this.#names.forgetHolder(holder);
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

  presentName(): string | null {
    return this.#names.present();
  }

  noteName(name: string): string[] {
    return this.#names.note(name);
  }

  learnName(repository: Repository, formerNames: string[]): Promise<string[]> {
    return this.#names.learn(this.env, repository, formerNames);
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

  formerNumbers(key: string): number[] {
    return this.#keys.formerNumbers(key);
  }

  noteShown(key: string, number: number): void {
    this.#keys.noteShown(key, number);
  }

  issueFor(repository: Repository, wanted: WantedIssue): Promise<Result<number>> {
    return resultOf(() => this.#keys.issueFor(configOf(this.env), repository, wanted));
  }

  noteAskedOn(asking: string, number: number): void {
    addToList(this.#kv, `asked ${asking}`, number);
  }

  /** The issues on which one caller has asked one gate of a key, oldest first. */
  askedOn(asking: string): number[] {
    return listIn(this.#kv, `asked ${asking}`);
  }

  /** Kept here, since a push can come before anything is asked, and until then its item stores nothing. */
  notePusher(number: number, accountId: number): void {
    addToList(this.#kv, `pushers ${number}`, accountId);
  }

  pushers(number: number): number[] {
    return listIn(this.#kv, `pushers ${number}`);
  }

  notePushRun(run: PushRun, repositoryId: number, number: number): Promise<PushRun> {
    const tell = (other: number, newest: PushRun): Promise<void> =>
      workItem(this.env, itemKey(repositoryId, other))((item) => item.supersede(newest));
    return notePushRun(this.#kv, run, number, tell);
  }

  claimRerun(attempt: RunAttempt, claimant: string): boolean {
    return claimRerun(this.#kv, attempt, claimant);
  }

  releaseRerun(attempt: RunAttempt, claimant: string): void {
    releaseRerun(this.#kv, attempt, claimant);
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

  // A commit: its statuses.

  reportStatus(gate: string, number: number, says: Report | null): ReportedStatus[] {
    return this.#commit.report(gate, number, says);
  }

  statuses(gate: string): ReportedStatus[] {
    return this.#commit.statuses(gate);
  }

  noteArrival(number: number): void {
    this.#commit.noteArrival(number);
  }

  unreported(gate: string): number[] {
    return this.#commit.unreported(gate);
  }

  // A login: the first account that answered under it.

  firstAccount(seen?: number): Promise<number | null> {
    return this.#logins.firstAccount(this.env, seen);
  }

  async accountsSeen(): Promise<{ first: number | null; other?: number }> {
    return { first: await this.firstAccount(), other: this.#logins.otherAccount() };
  }

  claimFor(id: number): boolean {
    return this.#logins.claimFor(id);
  }

  // An account: the logins under which it was the first to answer.

  logins(id: number, present: string): Promise<string[]> {
    return this.#logins.meaning(this.env, id, present);
  }

  claimedLogins(): string[] {
    return this.#logins.claimed();
  }

  claimLogin(id: number, login: string): Promise<void> {
    return this.#logins.claim(this.env, id, login);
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
}
