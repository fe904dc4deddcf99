import { SECOND } from "../time.ts";
import { TickmarkError } from "./connection.ts";

export interface Patience {
  /** Told of each failure that is about to be tried again. */
  onRetry?(error: TickmarkError): void;
}

/** For a first call. A service that has never answered is more likely a wrong address than a restart. */
export const FIRST_CONTACT = 20 * SECOND;

const LONGEST_PAUSE = 10 * SECOND;

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Repeats a call through restarts, 5xx and dropped connections: for ever, or for `within` milliseconds. */
export async function persist<T>(
  call: () => Promise<T>,
  { onRetry, signal, within = Number.POSITIVE_INFINITY }: Patience & { signal?: AbortSignal; within?: number },
): Promise<T> {
  const deadline = Date.now() + within;
  for (let ms = SECOND / 4; ; ms = Math.min(2 * ms, LONGEST_PAUSE)) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof TickmarkError && error.transient) || Date.now() + ms > deadline) throw error;
      onRetry?.(error);
      await pause(ms, signal);
    }
  }
}

/** A long poll that came back at once with nothing new must not turn into a busy loop. */
export const paceFrom = (askedAt: number, signal?: AbortSignal): Promise<void> =>
  pause(Math.max(0, askedAt + SECOND / 2 - Date.now()), signal);
