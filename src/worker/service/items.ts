// The operations on an item as a whole, and the diagnosis.
import type { Diagnosis } from "../../api/doctor.ts";
import type { Events, Messages } from "../../api/events.ts";
import type { Erased, ItemRef, ItemRequest, SlackThread, Synced, Tracked } from "../../api/item.ts";
import { Problem, unwrap } from "../../api/problem.ts";
import type { EraseQuery, MessagesQuery, PageQuery } from "../../api/queries.ts";
import type { Refinements } from "../../api/refinements.ts";
import { channelDirectory, doctorDirectory, refinementsDirectory, repositoryDirectory, runInbox } from "../objects.ts";
import { needsThread } from "../work-item/threadless.ts";
import { type Context, requireOperator } from "./context.ts";
import { knownId, locate, locateLive, locateRepository, numbered, verify } from "./locate.ts";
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
    const repositoryId = await locateRepository(context, name.repository, "write");
    const waiting = { repository: name.repository, repositoryId, run };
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

export async function readRefinements(context: Context, ref: ItemRef): Promise<Refinements> {
  const item = await locateLive(context, ref);
  return unwrap<Refinements>(await refinementsDirectory(context.env, item)(async (stub) => stub.refinements(item)));
}

/** The same as Markdown, for a prompt. */
export async function readDigest(context: Context, ref: ItemRef): Promise<string> {
  const item = await locateLive(context, ref);
  return unwrap(await refinementsDirectory(context.env, item)((stub) => stub.digest(item)));
}

/** Both, from one reading of the thread. They cross separately, since together they may not fit one message. */
export async function readRefinementsAndDigest(context: Context, ref: ItemRef): Promise<[Refinements, string]> {
  const item = await numbered(context, ref);
  const refinements = await readRefinements(context, item);
  return [refinements, await refinementsDirectory(context.env, item)((stub) => stub.digestOf(refinements))];
}

/** It reaches whatever an export can: a repository that is no longer configured, and every issue that a key has had. */
export async function erase(context: Context, ref: ItemRef, { actor }: EraseQuery): Promise<Erased> {
  requireOperator(context.caller, "write");
  const id = (await knownId(context, ref.repository)) ?? (await locateRepository(context, ref.repository, "write"));
  const former = "key" in ref ? await repositoryDirectory(context.env, id)((stub) => stub.formerNumbers(ref.key)) : [];
  const result = { workItem: "", erased: 0 };
  for (const each of [...former.map((number) => ({ repository: ref.repository, number })), ref]) {
    const { workItem, call } = await locate(context, each, "write", id);
    result.workItem = workItem;
    result.erased += unwrap<number>(await call((stub) => stub.erase(actor)));
  }
  return result;
}

/** `origin` is where the service was reached. */
export async function diagnose(context: Context, origin: string, item?: ItemRef): Promise<Diagnosis> {
  requireOperator(context.caller, "read");
  const name = item && (await numbered(context, item));
  return unwrap<Diagnosis>(await doctorDirectory(context.env)((stub) => stub.diagnose(origin, name)));
}
