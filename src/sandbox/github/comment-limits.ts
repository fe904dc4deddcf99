import { HOUR, MINUTE, SECOND } from "../../time.ts";
import type { Viewer } from "./credentials.ts";

const LIMITS = [
  { most: 80, within: MINUTE },
  { most: 500, within: HOUR },
];

/** GitHub's secondary limits on new comments, which hold for each installation and each person. */
export class CommentLimits {
  enforced = true;
  readonly #times = new Map<string, number[]>();

  /** Counts a new comment and returns 0, or returns the seconds until there is room for it. */
  admit({ account, installation }: Viewer, now: number): number {
    if (!this.enforced) return 0;
    const key = `${account.id} ${installation?.owner}`;
    const times = (this.#times.get(key) ?? []).filter((at) => at > now - HOUR);
    const roomAt = Math.max(...LIMITS.map(({ most, within }) => (times.at(-most) ?? -within) + within));
    if (roomAt > now) return Math.ceil((roomAt - now) / SECOND);
    this.#times.set(key, [...times, now]);
    return 0;
  }

  reset(): void {
    this.enforced = true;
    this.#times.clear();
  }
}
