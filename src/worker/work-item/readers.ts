// With no open gate nothing looks for lost deliveries, so a caller who depends on the thread has it read first.
import type { Messages } from "../../api/events.ts";
import { Problem } from "../../api/problem.ts";
import { apply, type Input } from "../../rules/apply.ts";
import { hasPassed } from "../../rules/round.ts";
import { SECOND } from "../../time.ts";
import type { Running } from "./driver.ts";
import { stateOf } from "./state/commit.ts";
import { storedAnswers } from "./state/contested.ts";
import type { Item } from "./store/item.ts";

/** How long a read of the inbox waits for the reconciling that it starts. */
const RECONCILE_WAIT = 3 * SECOND;

/** A request is not answered with an old pass, or refused for an old stop, until the thread shows that it stands. */
export async function readBeforeAsking(context: Running, ask: Input & { type: "ask" }): Promise<void> {
  const { store, config, driver } = context;
  const isDue = () => {
    const { triedAt, failure, hasMore } = store.item.get();
    const isRung = store.doorbells.all().some(({ tried }) => !tried);
    return failure !== null || hasMore || isRung || Date.now() - triedAt >= config.reconcileSeconds * SECOND;
  };
  const current = store.rounds.current(ask.next.name);
  const isStopped = store.item.get().stop?.by && !ask.next.question.followHead;
  const returnsPass = () => current && hasPassed(current) && apply(stateOf(context), ask).changes.length === 0;
  if (isDue() && (isStopped || returnsPass())) await driver.read(isDue);
}

export async function isStopped(context: Running): Promise<boolean> {
  const { item, doorbells, remarks } = context.store;
  if (!item.find()) return false;
  await context.driver.read();
  const { stop, waiting } = item.get();
  if (stop?.by) return true;
  const isUnread = doorbells.all().some(({ kind }) => kind === "written") || remarks.count() > 0;
  if (isUnread || Object.keys(waiting).length || storedAnswers(context).some(({ takesBack }) => takesBack))
    throw new Problem(
      "unavailable",
      `${context.store.workItem} is locked or full, and a reply there is not judged yet.`,
    );
  return false;
}

/** False if GitHub is too slow for it. */
async function reconcileForReader({ store, config, driver }: Running): Promise<boolean> {
  const isDue = () => Date.now() - (store.item.find()?.triedAt ?? Infinity) >= config.reconcileSeconds * SECOND;
  if (!isDue() || store.rounds.open().length > 0) return true;
  return driver.readWithin(RECONCILE_WAIT, isDue);
}

export type InboxPage = { after: number | "latest"; limit: number };

export async function readInbox(context: Running, { after, limit }: InboxPage, reconcile: boolean): Promise<Messages> {
  const { item, messages } = context.store;
  const isCurrent = !reconcile || (await reconcileForReader(context));
  const from = after === "latest" ? messages.lastSeq() : after;
  const { entries, more } = messages.read({ after: from, limit });
  const tracked = item.find();
  const behind = (tracked && whyBehind(tracked)) ?? (isCurrent ? undefined : "GitHub is slow to answer.");
  return { messages: entries, more, behind, latest: after === "latest" ? from : undefined };
}

function whyBehind({ failure, lookupFailure, waiting, remarksDueAt }: Item): string | undefined {
  if (failure) return failure.detail;
  if (remarksDueAt === null && !Object.keys(waiting).length) return undefined;
  return lookupFailure
    ? `A reply waits for a lookup. ${lookupFailure.detail}`
    : "A reply waits for a lookup, or for an earlier answer.";
}
