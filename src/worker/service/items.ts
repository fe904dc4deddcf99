import type { Diagnosis } from "../../api/doctor.ts";
import type { Events, Messages } from "../../api/events.ts";
import type { Rounds } from "../../api/gate.ts";
import type { Erased, ItemRef, ItemRequest, SlackThread, Synced, Tracked } from "../../api/item.ts";
import type { Parking, ParkingQuery } from "../../api/parking.ts";
import { Problem, unwrap } from "../../api/problem.ts";
import type { EraseQuery, MessagesQuery, PageQuery, ReceiptQuery, RoundsQuery } from "../../api/queries.ts";
import type { Attestation, Receipt } from "../../api/receipt.ts";
import type { Refinements } from "../../api/refinements.ts";
import { publicKeyOf, signReceipt } from "../../common/receipts/format.ts";
import { channelDirectory, doctorDirectory, refinementsDirectory, runInbox } from "../objects.ts";
import { needsThread } from "../work-item/threadless.ts";
import { type Context, type Deployment, requireOperator, shownTo } from "./context.ts";
import { admitLiveRead, locate, locateRepository, numbered, verify } from "./locate.ts";
import { waitFor } from "./wait.ts";

export async function track(context: Context, name: ItemRef, { title }: ItemRequest = {}): Promise<Tracked> {
  const { item, workItem, call } = await verify(context, name, { itemTitle: title });
  await call((stub) => stub.track(item));
  return { workItem };
}

export async function bindSlackThread(context: Context, name: ItemRef, thread: SlackThread): Promise<SlackThread> {
  const { item, key, call } = await verify(context, name);
  if (item.key) throw needsThread({ ...item, key: item.key });
  if (!context.config.slackApp)
    throw new Problem("slack-disabled", "Slack is off: it needs SLACK_SIGNING_SECRET and SLACK_BOT_TOKEN.");
  const bound = await channelDirectory(context.env, thread.channel)((channel) => channel.bind(thread.threadTs, key));
  if (!bound) throw new Problem("thread-taken", "That thread is bound to another item.");
  await call((stub) => stub.track(item, thread));
  return thread;
}

/** For a run's key, it also makes up for a lost delivery to an environment's rule. */
export async function sync(context: Context, name: ItemRef): Promise<Synced> {
  const run = "key" in name && /^run-(\d{1,20})$/.exec(name.key)?.[1];
  if (run && context.config.github.credential.mode === "app") {
    const waiting = {
      repository: name.repository,
      repositoryId: await locateRepository(context, name.repository, "write"),
      run,
    };
    await runInbox(context.env, waiting)((inbox) => inbox.receiveWaitingRun(waiting));
  }
  const { workItem, call } = await locate(context, name, "write");
  return { workItem, pending: unwrap(await call((stub) => stub.sync())) };
}

export async function readEvents(context: Context, name: ItemRef, page: PageQuery): Promise<Events> {
  const { call } = await locate(context, name, "read");
  return call((stub) => stub.events(page));
}

/** With `wait`, holds on until there is a message. */
export async function readMessages(context: Context, name: ItemRef, query: MessagesQuery): Promise<Messages> {
  const { call } = await locate(context, name, "read");
  const first: Messages = await call((stub) => stub.messages(query, true));
  if (first.messages.length || !query.wait) return first;
  const after = first.latest ?? Number(query.after);
  await waitFor(call, { inboxAfter: after }, query.wait);
  return { ...(await call((stub) => stub.messages({ ...query, after }, false))), latest: first.latest };
}

/** The run comes from the job's token alone, so no caller can have another's run re-run. */
export async function setParked(
  context: Context,
  item: ItemRef,
  name: string,
  { round, step }: ParkingQuery,
  parked: boolean,
): Promise<Parking> {
  const { call } = await locate(context, item, "write");
  const { run } = context.caller;
  if (!run) throw new Problem("out-of-scope", "Only a job's own OIDC token can park, since no other names a run.");
  const { repositoryId, id, attempt } = run;
  const parking = unwrap<Parking>(
    await call((stub) => stub.setParked({ name, round }, repositoryId, { run: id, attempt, step }, parked)),
  );
  return { ...parking, gate: shownTo(context, parking.gate) };
}

export async function readRefinements(context: Context, ref: ItemRef): Promise<Refinements> {
  await admitLiveRead(context, ref.repository);
  const item = await numbered(context, ref);
  return unwrap<Refinements>(await refinementsDirectory(context.env, item)(async (stub) => stub.refinements(item)));
}

/** The same as Markdown, for a prompt. */
export async function readDigest(context: Context, ref: ItemRef): Promise<string> {
  await admitLiveRead(context, ref.repository);
  const item = await numbered(context, ref);
  return unwrap(await refinementsDirectory(context.env, item)((stub) => stub.digest(item)));
}

/** Both, from one reading of the thread. They cross separately, since together they may not fit one message. */
export async function readRefinementsAndDigest(context: Context, ref: ItemRef): Promise<[Refinements, string]> {
  const item = await numbered(context, ref);
  const refinements = await readRefinements(context, item);
  return [refinements, await refinementsDirectory(context.env, item)((stub) => stub.digestOf(refinements))];
}

// What auditors and operators ask for: receipts, past rounds, erasure and a diagnosis.

export async function readReceipt(
  context: Context,
  item: ItemRef,
  name: string,
  query: ReceiptQuery,
): Promise<Receipt> {
  const { call } = await locate(context, item, "read", query.repositoryId);
  const { receiptKey } = context.config;
  if (!receiptKey) throw new Problem("receipts-disabled", "There are no receipts, as RECEIPT_KEY is not set.");
  return signReceipt(unwrap<Attestation>(await call((stub) => stub.attestation(name, query.round))), receiptKey);
}

export function readReceiptKey({ config }: Deployment): string {
  if (!config.receiptKey) throw new Problem("not-found", "There is no key, as RECEIPT_KEY is not set.");
  return publicKeyOf(config.receiptKey);
}

export async function erase(context: Context, item: ItemRef, { actor }: EraseQuery): Promise<Erased> {
  requireOperator(context.caller, "write");
  const { workItem, call } = await locate(context, item, "write");
  return { workItem, erased: unwrap<number>(await call((stub) => stub.erase(actor))) };
}

export async function listRounds(context: Context, item: ItemRef, page: RoundsQuery): Promise<Rounds> {
  const { call } = await locate(context, item, "read", page.repositoryId);
  const { rounds, more }: Rounds = await call((stub) => stub.rounds(page));
  return { rounds: rounds.map((round) => shownTo(context, round)), more };
}

/** `origin` is where the service was reached. */
export async function diagnose(context: Context, origin: string, item?: ItemRef): Promise<Diagnosis> {
  requireOperator(context.caller, "read");
  const name = item && (await numbered(context, item));
  return unwrap<Diagnosis>(await doctorDirectory(context.env)((stub) => stub.diagnose(origin, name)));
}
