export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (ms: number): string => new Date(ms).toISOString();

/** The first of some times, or null if there is none. */
export function earliest(times: (number | null | undefined)[]): number | null {
  const known = times.filter((time) => typeof time === "number");
  return known.length ? Math.min(...known) : null;
}

/** GitHub gives times in whole seconds. */
export const wholeSecond = (ms: number): number => ms - (ms % SECOND);
