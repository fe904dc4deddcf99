// An excuse that is needed more often than usual may be hiding a fault, so the run fails.

/** Of 1,000 histories, how many usually need each. docs/simulation.md says what they mean. */
export const USUAL = {
  tie: 2,
  "in-flight": 24,
  undone: 27,
  lag: 14,
  outage: 6,
  "delivery-lost": 7,
  "slack-late": 13,
  "slack-told-twice": 10,
  "settings-changed": 33,
  "refusal-only-in-log": 10,
  "rerun-in-doubt": 2,
  "job-in-doubt": 1,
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
