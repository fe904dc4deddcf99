import { DurableObject } from "cloudflare:workers";
import type { Events, Messages } from "../../api/events.ts";
import type { Decision, Gate, Requester, Rounds } from "../../api/gate.ts";
import type { GateRequest } from "../../api/gate-request.ts";
import type { SlackThread } from "../../api/item.ts";
import type { Parking } from "../../api/parking.ts";
import { Problem, type Result, resultOf } from "../../api/problem.ts";
import type { Attestation } from "../../api/receipt.ts";
import { configOf, coversRepository } from "../../common/config/config.ts";
import { log } from "../../log.ts";
import { autoOpenGates } from "../../rules/policy.ts";
import { isUnderOldPolicy } from "../../rules/pull-request.ts";
import { owns, type PushRun } from "../../rules/requester.ts";
import type { ParkedStep, RoundId } from "../../rules/round.ts";
import type { SignedResult } from "../../rules/signed.ts";
import { MINUTE } from "../../time.ts";
import type { Fitted } from "../database.ts";
import type { Delivery, WaitingRun } from "../github/delivery.ts";
import type { Env } from "../objects.ts";
import type { SlackMessage } from "../slack/inbound.ts";
import { OUTSIDE_SERVICES } from "../upstream.ts";
import { Driver, type Running } from "./driver.ts";
import { noteUse } from "./effects/issue-state.ts";
import { receiveSlack } from "./effects/record.ts";
import { owedHold } from "./effects/status.ts";
import { leaveToTerminal, type RoundView, receiveSigned, resultOfSigned, viewRound } from "./passkeys.ts";
import { type InboxPage, isStopped, readInbox } from "./readers.ts";
import {
  type Asked,
  type Asking,
  ask,
  askForDeployment,
  cancel,
  parkStep,
  roundNamed,
  supersede,
  unparkStep,
} from "./requests.ts";
import { Alarm } from "./schedule.ts";
import { dispatch, stateOf } from "./state/commit.ts";
import { noteContested, noteRetargeting } from "./state/contested.ts";
import type { Context } from "./state/context.ts";
import { erase } from "./state/erase.ts";
import { noteTroubles } from "./state/failures.ts";
import { formerNamesOf, type NamedItem, noteNames, track, useThread } from "./state/track.ts";
import { attestationOf, type DecisionsPage, decisionsOf, gateOf, roundsOf } from "./state/views.ts";
import { DISCOVER_KEY, discoverEntry, waitingRunEntry } from "./store/entries.ts";
import type { Page } from "./store/logs.ts";
import { openStore } from "./store/store.ts";
import type { KeyHolder, SignedAnswer } from "./store/unjudged.ts";
import { isWorthReading } from "./sync/read.ts";
import { needsThread } from "./threadless.ts";
import { acceptWaiter, wakeWaiters } from "./waiters.ts";

/** One issue or pull request: its gates, its inbox, and everything that is still to be sent for it. */
export class WorkItem extends DurableObject<Env> {
  readonly #store = openStore(this.ctx.storage, () => this.#afterChange());
  readonly #alarm = new Alarm(this.ctx.storage);
  #started: Running | undefined;

  /** Not in the constructor: if that threw on a bad setting, the alarm would soon be dropped. */
  get #work(): Running {
    if (!this.#started) {
      const context = { store: this.#store, config: configOf(this.env), env: this.env };
      this.#started = { ...context, driver: new Driver(context), newestRuns: new Map() };
      if (this.#store.item.find()) startUp(context);
    }
    return this.#started;
  }

  /** `knownAs` are the names that the directory has for the repository. */
  receiveDelivery(delivery: Delivery, knownAs: string[] = []): void {
    const { doorbell, repository, readyForReview } = delivery;
    const { store, config } = this.#work;
    const item = store.item.find();
    const formerNames = formerNamesOf(store, repository, knownAs);
    const mayOpenGate = readyForReview && autoOpenGates(config.policies, { repository, formerNames }).length > 0;
    const { deliveryId = "" } = doorbell;
    if (store.deliveries.has(deliveryId) || !(item ? isWorthReading(store, doorbell, mayOpenGate) : mayOpenGate))
      return;
    this.#transaction(() => {
      store.deliveries.add(deliveryId);
      if (item) noteNames(store, knownAs);
      if (!item) store.outbox.enqueue(discoverEntry(delivery));
      else store.doorbells.add(doorbell);
      if (doorbell.kind === "retargeted") noteRetargeting(store);
      if (doorbell.kind === "unlocked") store.outbox.retryNow("github");
    });
  }

  /** A `sync` waits for the outcome, and a delivery only for it to be stored. */
  async receiveWaitingRun(waiting: WaitingRun): Promise<void> {
    const { deliveryId } = waiting;
    if (deliveryId && this.#store.deliveries.has(deliveryId)) return;
    this.#transaction(({ store }) => {
      if (deliveryId) store.deliveries.add(deliveryId);
      else store.outbox.retryNow("github");
      store.outbox.enqueue(waitingRunEntry(waiting));
    });
    if (!deliveryId) await this.#work.driver.run();
  }

  /** Reads the thread for a pull request that shares the head, and whose pass this one is holding back. */
  recheck(): void {
    if (this.#store.item.find()) this.#transaction(({ store }) => store.doorbells.add({ kind: "twin", at: 0 }));
  }

  /** Whether this pull request may yet hold back a commit that a twin saw pushed at `seenAt`. It reads to find out. */
  mayHoldBack(name: string, sha: string, seenAt: number): boolean {
    const { item, outbox, doorbells } = this.#store;
    if (!item.find()) return outbox.find(DISCOVER_KEY) !== undefined;
    if (doorbells.all().some((each) => "head" in each && each.head === sha)) return true;
    const isUnread = item.get().triedAt <= seenAt || item.get().failure !== null;
    if (isUnread) this.recheck();
    return isUnread || owedHold(this.#work, name, sha) !== undefined;
  }

  receiveSlack(message: SlackMessage): void {
    if (this.#store.item.find()) this.#transaction((context) => receiveSlack(context, message));
  }

  track(item: NamedItem, thread?: SlackThread): void {
    this.#transaction(({ store }) => {
      track(store, item);
      noteUse(store, item);
      if (thread) useThread(store, thread);
    });
  }

  ask(item: NamedItem, name: string, request: GateRequest, requestedBy: Requester): Promise<Result<Asked>> {
    return resultOf(() => ask(this.#work, { item, name, request, requestedBy }));
  }

  askForDeployment(asking: Asking, isDelivered: boolean): Promise<Result<unknown>> {
    return resultOf(() => askForDeployment(this.#work, asking, isDelivered));
  }

  supersede(newest: PushRun): void {
    supersede(this.#work, newest);
  }

  /** Whether a person has stopped the item, by a fresh read. It fails while something unjudged may be a stop. */
  isStopped(): Promise<Result<boolean>> {
    return resultOf(() => isStopped(this.#work));
  }

  cancel(name: string, { round, by }: { round?: number; by: Requester }): Promise<Result<Gate>> {
    return resultOf(() => {
      const id = roundNamed(this.#store, name, round);
      cancel(this.#work, id, by);
      return gateOf(this.#work, this.#store.rounds.get(id));
    });
  }

  /** Cancels the caller's open rounds whose digests start so. */
  cancelByDigest(start: string, by: Requester): void {
    for (const round of this.#store.rounds.open())
      if (round.question.digest?.startsWith(start) && owns(by, round)) cancel(this.#work, round, by);
  }

  /** `repositoryId` is the run's. Only the item's own repository has its runs re-run, whatever else a token reaches. */
  setParked(id: RoundId, repositoryId: number, step: ParkedStep, parked: boolean): Promise<Result<Parking>> {
    return resultOf(() => {
      const round = roundNamed(this.#store, id.name, id.round);
      const { key, repository, repositoryId: own } = this.#store.item.get();
      if (key) throw needsThread({ repository, key });
      if (repositoryId !== own)
        throw new Problem("out-of-scope", "A job can park only on an item of its own repository.");
      return (parked ? parkStep : unparkStep)(this.#work, round, step);
    });
  }

  gate(name: string, round?: number): Promise<Result<Gate>> {
    return resultOf(() => gateOf(this.#work, roundNamed(this.#store, name, round)));
  }

  attachment(id: RoundId): string | undefined {
    return this.#store.attachments.of(this.#store.rounds.get(id));
  }

  viewRound(id: RoundId, holder: KeyHolder, isSigning = false): Promise<Result<RoundView>> {
    return resultOf(async () => {
      const { config, driver } = this.#work;
      const item = this.#store.item.find();
      // With no thread it is not read every so often, so the settings may have followed a rename before it has.
      if (item?.key && !coversRepository(config, item.repository)) await driver.read();
      return viewRound(this.#work, id, holder, isSigning);
    });
  }

  leaveToTerminal(id: RoundId, holder: KeyHolder): Promise<Result<null>> {
    return resultOf(() => leaveToTerminal(this.#work, id, holder));
  }

  answerWithPasskey(signed: SignedAnswer): Promise<Result<SignedResult>> {
    return resultOf(() => receiveSigned(this.#work, signed));
  }

  resultOfSigned(nonce: string, holder: KeyHolder): Promise<Result<SignedResult>> {
    return resultOf(() => resultOfSigned(this.#work, nonce, holder));
  }

  rounds(page: Page): Rounds {
    return roundsOf(this.#work, page);
  }

  /** `workItem` is null for an item that is not tracked. */
  decisions(page: DecisionsPage): Fitted<Decision> & { standing: number[]; workItem: string | null } {
    const { store } = this.#work;
    return { ...decisionsOf(store, page), workItem: store.trackedAs };
  }

  attestation(name: string, round?: number): Promise<Result<Attestation>> {
    return resultOf(() => attestationOf(this.#work.store, roundNamed(this.#store, name, round)));
  }

  events(page: Page): Events {
    return { events: this.#work.store.events.read(page) };
  }

  messages(page: InboxPage, reconcile: boolean): Promise<Messages> {
    return readInbox(this.#work, page, reconcile);
  }

  erase(actor: string): Promise<Result<number>> {
    return resultOf(() => (this.#store.item.find() ? erase(this.#work, actor) : 0));
  }

  /** Resolves to the number of replies and ticks that must still wait. */
  sync(): Promise<Result<number>> {
    return resultOf(async () => {
      const { item, outbox, remarks } = this.#store;
      if (!item.find()) return 0;
      this.#transaction(() => {
        for (const service of OUTSIDE_SERVICES) outbox.retryNow(service);
      });
      await this.#work.driver.read();
      return Object.keys(item.get().waiting).length + remarks.count();
    });
  }

  /** A socket cannot be returned from a method, so waiting goes through `fetch`. Only the front Worker can call it. */
  override fetch(request: Request): Response {
    return acceptWaiter(this.ctx, this.#store, JSON.parse(request.headers.get("watch") ?? ""));
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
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

  #transaction<T>(work: (context: Context) => T): T {
    const context = this.#work;
    return this.#store.transaction(() => work(context));
  }

  /** Follows every transaction with no await between, so that a change and the alarm for it are stored together. */
  #afterChange(): void {
    try {
      const { store, driver } = this.#work;
      wakeWaiters(this.ctx, store.news, (id) => gateOf(this.#work, store.rounds.get(id)));
      const due = this.#alarm.running ? 0 : driver.nextDue();
      this.#alarm.ringBy(due);
      // What is due starts now. The alarm joins it, or takes over after a crash or an error, which it logs if that recurs.
      if (due !== null && due <= Date.now()) driver.run().catch(() => {});
    } catch {
      // The change is stored, so its caller must not see a failure. The handler logs the cause and keeps trying.
      this.#alarm.ringBy(Date.now());
    }
  }
}

/** A deploy restarts the object, so this is where it meets new settings or a new release. */
function startUp(context: Context): void {
  const { store, config } = context;
  if (!config.gates.enabled) dispatch(context, { type: "disabled" });
  if (store.wasMigrated) store.transaction(() => noteContested(context));
  // The next round needs the item as it is now, so a read opens it.
  if (store.rounds.open().some((round) => isUnderOldPolicy(stateOf(context), round)))
    store.transaction(() => store.item.update({ hasMore: true }));
  const { repository, heldWhileDelisted } = store.item.get();
  if (heldWhileDelisted && coversRepository(config, repository))
    store.transaction(() => store.item.update({ hasMore: true, heldWhileDelisted: undefined }));
  noteTroubles(context);
}
