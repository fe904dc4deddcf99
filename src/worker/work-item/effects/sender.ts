import { type Config, coversRepository } from "../../../common/config/config.ts";
import { MINUTE, SECOND } from "../../../time.ts";
import type { Calling, Context } from "../state/context.ts";
import type { Job, JobOf } from "../store/entries.ts";
import type { Item } from "../store/item.ts";
import type { OutboxEntry } from "../store/outbox.ts";
import type { Store } from "../store/store.ts";

/** One attempt at one outbox entry. */
export interface Sending extends Calling {
  entry: OutboxEntry;
}

/** How one type of job is sent. Its key is in entries.ts. */
export interface Sender<Type extends Job["type"]> {
  send(sending: Sending, job: JobOf<Type>): Promise<void>;
  /** How long it is retried. By default for a week, or for as long as its round is open. */
  lifetime?: number;
  /** It has been refused for longer than a blip. It is still retried. */
  onBlocked?(context: Context, job: JobOf<Type>): void;
  onAbandoned?(context: Context, job: JobOf<Type>): void;
}

// For the jobs that act on a pass, and so must be sure that it still holds.

/** How long a read of the thread vouches for a pass. */
export const READ_LASTS = MINUTE;
/** The pause between looks at a run is a tenth of the time since the pass, within these bounds. */
const PAUSE = { least: 3 * SECOND, most: 10 * MINUTE };

export const nextLook = ({ entry }: Sending): number =>
  Date.now() + Math.min(Math.max(Math.round((Date.now() - entry.since) / 10), PAUSE.least), PAUSE.most);

export const isAnythingUnread = ({ doorbells }: Store, { hasMore, failure }: Item): boolean =>
  hasMore || failure !== null || doorbells.all().length > 0;

export const allowsGates = (config: Config, { repository }: Item): boolean =>
  config.gates.enabled && coversRepository(config, repository);
