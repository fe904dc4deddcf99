import type { Messages } from "../api/events.ts";
import { SECOND } from "../time.ts";
import type { Context } from "./context.ts";
import type { Driver } from "./driver.ts";
import type { Signal } from "./signal.ts";
import type { Page } from "./store/events.ts";

/** How long a read of the inbox waits for the reconciling that it starts. */
const RECONCILE_WAIT = 3 * SECOND;

export type InboxQuery = Page & { wait: number };

/** With no open gate nothing else looks for lost deliveries, so a reader does. */
export async function readInbox(
  { store, config }: Context,
  driver: Driver,
  changed: Signal,
  { wait, ...page }: InboxQuery,
): Promise<Messages> {
  const end = Date.now() + wait * SECOND;
  const isDue = () => Date.now() - (store.item.find()?.triedAt ?? Infinity) >= config.reconcileSeconds * SECOND;
  let reconciling = isDue() && store.rounds.open().length === 0;
  if (reconciling) {
    // A failure is stored with the item, and reported below.
    const finish = () => {
      reconciling = false;
      changed.notify();
    };
    driver.readNow(isDue).then(finish, finish);
    await changed.until(() => !reconciling, RECONCILE_WAIT);
  }
  await changed.until(() => store.messages.read({ ...page, limit: 1 }).length > 0, end - Date.now());
  const behind = store.item.find()?.failure?.detail ?? (reconciling ? "GitHub is slow to answer." : undefined);
  return { messages: store.messages.read(page), behind };
}
