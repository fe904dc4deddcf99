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
import { questionOf } from "../../rules/question.ts";
import { isEarlierRun, owns, type PushRun, pushRunOf } from "../../rules/requester.ts";
import { isOpen, type ParkedStep, type Round, type RoundId } from "../../rules/round.ts";
import { isSameDeployment } from "../../rules/waiting-runs.ts";
import { MINUTE } from "../../time.ts";
import { withoutText } from "../attachment.ts";
import type { Fitted } from "../database.ts";
import type { Delivery, WaitingRun } from "../github/delivery.ts";
import type { Env } from "../objects.ts";
import { repositoryDirectory } from "../objects.ts";
import type { SlackMessage } from "../slack/inbound.ts";
import { OUTSIDE_SERVICES } from "../upstream.ts";
import { Driver } from "./driver.ts";
import { parkStep, unparkStep } from "./parking.ts";
import {
  type KeyHolder,
  leaveToTerminal,
  type RoundView,
  receiveSigned,
  resultOfSigned,
  type SignedAnswer,
  type SignedResult,
  viewRound,
} from "./passkeys.ts";
import { owedHold, reportHold } from "./pull-request/status.ts";
import { isStopped, readBeforeAsking, readInbox, reconcileForReader } from "./readers.ts";
import { Alarm } from "./schedule.ts";
import { receiveSlack } from "./slack/intake.ts";
import { startUp } from "./startup.ts";
import { dispatch } from "./state/commit.ts";
import { noteRetargeting } from "./state/contested.ts";
import type { Context } from "./state/context.ts";
import { erase } from "./state/erase.ts";
import { closingByPerson, noteUse } from "./state/keyed.ts";
import { formerNamesOf, type NamedItem, noteNames, track, useThread } from "./state/track.ts";
import { attestationOf, type DecisionsPage, decisionsOf, gateOf, roundsOf } from "./state/views.ts";
import { DISCOVER_KEY, deploymentEntry, discoverEntry, waitingRunEntry } from "./store/entries.ts";
import type { Page } from "./store/logs.ts";
import { Store } from "./store/store.ts";
import { isWorthReading } from "./sync/plan.ts";
import { needsThread } from "./threadless.ts";
import { acceptWaiter, wakeWaiters } from "./waiters.ts";

interface Asking {
  item: NamedItem;
  name: string;
  request: GateRequest;
  requestedBy: Requester;
}

/** One issue or pull request: its gates, its inbox, and everything that is still to be sent for it. */
export class WorkItem extends DurableObject<Env> {
  readonly #store = new Store(this.ctx.storage, () => this.#afterChange());
  readonly #alarm = new Alarm(this.ctx.storage);
  /** By series, for a request that is under way when a newer run asks. The repository's directory stores them. */
  readonly #newestRuns = new Map<string, string>();
  #started: { context: Context; driver: Driver } | undefined;

  /** Not in the constructor: if that threw on a bad setting, the alarm would soon be dropped. */
  get #work(): { context: Context; driver: Driver } {
    if (!this.#started) {
      const context = { store: this.#store, config: configOf(this.env), env: this.env };
      this.#started = { context, driver: new Driver(context) };
      if (this.#store.item.find()) startUp(context);
    }
    return this.#started;
  }

  /** `knownAs` are the names that the directory has for the repository. */
  receiveDelivery(delivery: Delivery, knownAs: string[] = []): void {
    const { doorbell, repository, readyForReview } = delivery;
    const { store, config } = this.#work.context;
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
    return isUnread || owedHold(this.#work.context, name, sha) !== undefined;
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

  ask(
    item: NamedItem,
    name: string,
    sent: GateRequest,
    requestedBy: Requester,
  ): Promise<Result<{ gate: Gate; created: boolean }>> {
    return resultOf(async () => {
      const { round: expected, ...whole } = sent;
      const request = withoutText(whole);
      // Before the item is tracked, so that a refused request stores nothing.
      const { store, config } = this.#work.context;
      const formerNames = formerNamesOf(store, item.repository, item.knownAs);
      const question = questionOf({ name, request, requestedBy, item: { ...item, formerNames } }, config);
      // Earlier runs' rounds end first, so that none of them can pass once this one is open.
      const own = pushRunOf(name, question, requestedBy);
      const directory = repositoryDirectory(this.env, item.repositoryId);
      if (own) this.supersede(await directory((stub) => stub.notePushRun(own, item.repositoryId, item.number)));
      const inputFor = () => {
        const newest = own && this.#newestRuns.get(own.series);
        const newerRun = newest && isEarlierRun(own.run, newest) ? newest : undefined;
        // Ignore a close that we made, or a person's in the same second would look like one from before the round.
        const view = { ...item, closedAt: closingByPerson(store.item.get(), item.closedAt) };
        const next = { name, question, request, requestedBy, newerRun, item: view, cause: "request" } as const;
        return { type: "ask", next, expected } as const;
      };
      if (store.item.find()) await readBeforeAsking(this.#work.context, this.#work.driver, inputFor());
      const asked = this.#transaction((context) => {
        track(store, item);
        noteUse(store, item);
        const last = store.rounds.current(name);
        const isOwed = last && !owns(requestedBy, last) && store.outbox.find(deploymentEntry(last).key);
        const created = dispatch(context, inputFor()).changes.length > 0;
        if (created && isOwed)
          throw new Problem("not-yours", `${name} is an environment's, and GitHub has yet to be given its answer.`);
        // Only for a new round, so that a repeated request does not bring back what was erased.
        if (created && request.attachment && sent.attachment)
          store.attachments.add(request.attachment.sha256, sent.attachment.text);
        return { gate: gateOf(context, this.#round(name)), created };
      });
      await reportHold(this.#work.context, name);
      return asked;
    });
  }

  /** Whether a person has stopped the item, by a fresh read. It fails while something unjudged may be a stop. */
  isStopped(): Promise<Result<boolean>> {
    return resultOf(() => isStopped(this.#work.context, this.#work.driver));
  }

  supersede(newest: PushRun): void {
    const { series, run } = newest;
    if (!isEarlierRun(run, this.#newestRuns.get(series) ?? run)) this.#newestRuns.set(series, run);
    if (this.#store.item.find()) dispatch(this.#work.context, { type: "newer-run", newest });
  }

  /** A pass releases an environment once. So the rule asks afresh, unless it is still asking or, for a `sync`, answering. */
  async askForDeployment({ item, name, request, requestedBy }: Asking, isDelivered: boolean): Promise<Result<unknown>> {
    const { rounds, outbox } = this.#store;
    const last = rounds.current(name);
    const isUnderWay = last && (isOpen(last) || (!isDelivered && outbox.find(deploymentEntry(last).key)));
    if (isUnderWay && isSameDeployment(last.requestedBy, requestedBy)) return { value: null };
    return this.ask(item, name, { ...request, round: (last?.round ?? 0) + 1 }, requestedBy);
  }

  cancel(name: string, { round, by }: { round?: number; by: Requester }): Promise<Result<Gate>> {
    return resultOf(() => {
      const id = this.#round(name, round);
      dispatch(this.#work.context, { type: "end", round: id, end: { state: "cancelled", cause: "request", by } });
      return gateOf(this.#work.context, this.#store.rounds.get(id));
    });
  }

  /** Cancels the caller's open rounds whose digests start so. */
  cancelByDigest(start: string, by: Requester): void {
    for (const round of this.#store.rounds.open())
      if (round.question.digest?.startsWith(start) && owns(by, round))
        dispatch(this.#work.context, { type: "end", round, end: { state: "cancelled", cause: "request", by } });
  }

  /** `repositoryId` is the run's. Only the item's own repository has its runs re-run, whatever else a token reaches. */
  setParked(id: RoundId, repositoryId: number, step: ParkedStep, parked: boolean): Promise<Result<Parking>> {
    return resultOf(() => {
      const round = this.#round(id.name, id.round);
      const { key, repository, repositoryId: own } = this.#store.item.get();
      if (key) throw needsThread({ repository, key });
      if (repositoryId !== own)
        throw new Problem("out-of-scope", "A job can park only on an item of its own repository.");
      return (parked ? parkStep : unparkStep)(this.#work.context, round, step);
    });
  }

  gate(name: string, round?: number): Promise<Result<Gate>> {
    return resultOf(() => gateOf(this.#work.context, this.#round(name, round)));
  }

  attachment(id: RoundId): string | undefined {
    return this.#store.attachments.of(this.#store.rounds.get(id));
  }

  viewRound(id: RoundId, holder: KeyHolder, isSigning = false): Promise<Result<RoundView>> {
    return resultOf(async () => {
      const { context, driver } = this.#work;
      const item = this.#store.item.find();
      // With no thread it is not read every so often, so the settings may have followed a rename before it has.
      if (item?.key && !coversRepository(context.config, item.repository)) await driver.read();
      return viewRound(context, id, holder, isSigning);
    });
  }

  leaveToTerminal(id: RoundId, holder: KeyHolder): Promise<Result<null>> {
    return resultOf(() => leaveToTerminal(this.#work.context, id, holder));
  }

  answerWithPasskey(signed: SignedAnswer): Promise<Result<SignedResult>> {
    return resultOf(() => receiveSigned(this.#work.context, this.#work.driver, signed));
  }

  resultOfSigned(nonce: string, holder: KeyHolder): Promise<Result<SignedResult>> {
    return resultOf(() => resultOfSigned(this.#work.context, nonce, holder));
  }

  rounds(page: Page): Rounds {
    return roundsOf(this.#work.context, page);
  }

  /** `workItem` is null for an item that is not tracked. */
  decisions(page: DecisionsPage): Fitted<Decision> & { standing: number[]; workItem: string | null } {
    const { store } = this.#work.context;
    return { ...decisionsOf(store, page), workItem: store.item.find() ? store.workItem : null };
  }

  attestation(name: string, round?: number): Promise<Result<Attestation>> {
    return resultOf(() => attestationOf(this.#work.context.store, this.#round(name, round)));
  }

  events(page: Page): Events {
    return { events: this.#work.context.store.events.read(page) };
  }

  async messages({ after, limit }: { after: number | "latest"; limit: number }, reconcile: boolean): Promise<Messages> {
    const { context, driver } = this.#work;
    const isCurrent = !reconcile || (await reconcileForReader(context, driver));
    const from = after === "latest" ? context.store.messages.lastSeq() : after;
    const inbox = readInbox(context.store, { after: from, limit });
    const behind = inbox.behind ?? (isCurrent ? undefined : "GitHub is slow to answer.");
    return { ...inbox, behind, latest: after === "latest" ? from : undefined };
  }

  erase(actor: string): Promise<Result<number>> {
    return resultOf(() => (this.#store.item.find() ? erase(this.#work.context, actor) : 0));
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

  #round(name: string, number?: number): Round {
    const round = number ? this.#store.rounds.find({ name, round: number }) : this.#store.rounds.current(name);
    if (round) return round;
    const detail = number ? `${name} has no round ${number}.` : `No gate named ${name} was opened on this item.`;
    throw new Problem("not-found", detail);
  }

  #transaction<T>(work: (context: Context) => T): T {
    const { context } = this.#work;
    return this.#store.transaction(() => work(context));
  }

  /** Follows every transaction with no await between, so that a change and the alarm for it are stored together. */
  #afterChange(): void {
    try {
      const { context, driver } = this.#work;
      const { news, rounds } = this.#store;
      wakeWaiters(this.ctx, news, (id) => gateOf(context, rounds.get(id)));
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
