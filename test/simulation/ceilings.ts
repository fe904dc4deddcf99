// An excuse that is needed more often than usual may be hiding a fault, so the run fails.

/**
 * Of 1,000 histories, how many usually need each excuse: the rate in 14,000 seeds, rounded up by its margin of error.
 * `--trace` prints each breach that was excused.
 */
export const USUAL = {
  // GitHub's times are whole seconds.
  tie: 6,
  // It happened in the five seconds that a delivery and its read may take, or during a call.
  "in-flight": 35,
  // It was deleted, edited or reversed before it could be judged.
  undone: 26,
  // Reads did not yet show it.
  lag: 22,
  // A fault held up the read or the write.
  outage: 11,
  // Nothing had told of it, and no read was due.
  "delivery-lost": 13,
  // Slack's delivery came late, or never.
  "slack-late": 9,
  // The reply to an announcement's first post was lost.
  "slack-told-twice": 2,
  // A team or the settings changed in between.
  "settings-changed": 27,
  // A refused tick's person was then counted, or its comment is gone; or one gate took a review, and its writer may not
  // answer another.
  "refusal-only-in-log": 2,
  // A re-run may have started, so people are told instead of it being repeated.
  "rerun-in-doubt": 1,
  // GitHub's call names no job, so a repeated rejection reached the run's next job, or an approval did while reads of
  // the run lagged.
  "job-in-doubt": 1,
  // A stop was written before the service first met the item.
  untracked: 2,
};

/** How often chance alone may take one excuse over its ceiling: as rarely as three standard deviations. */
const FALSE_ALARM = 0.00135;

/** The least count that a Poisson variable with the usual mean exceeds so rarely. */
export function ceilingOf(name, runs) {
  const expected = ((USUAL[name] ?? 0) * runs) / 1000;
  // By logarithms, since the first terms underflow in a long run.
  let [ceiling, logChance, tail] = [0, -expected, 1 - Math.exp(-expected)];
  while (tail > FALSE_ALARM) {
    logChance += Math.log(expected / ++ceiling);
    tail -= Math.exp(logChance);
  }
  return ceiling;
}

/** A sentence for each excuse that too many histories needed. One that is not listed may not be used at all. */
export function overCeiling(excused = {}, runs) {
  return Object.entries(excused)
    .filter(([name, times]) => times > ceilingOf(name, runs))
    .map(
      ([name, times]) => `${times} histories needed the excuse ${name}, and its ceiling is ${ceilingOf(name, runs)}.`,
    );
}
