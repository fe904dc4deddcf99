import { parseArgs } from "node:util";
import { BREAKS } from "./breaks.ts";

export const USAGE = `Usage: npm run simulate -- [--runs N] [--seed S] [--jobs N] [--acts N] [--trace] [--break RULE]
  --runs N      how many histories to play (default 100)
  --seed S      the first one's seed; the next has S + 1 (default 1)
  --jobs N      how many to play at a time, each on a core of its own; the report is the same (default 1)
  --acts N      first walk every history of up to N acts through the fold (default 5; 0 with --trace or --break)
  --trace       print each history's timeline; for a failure, the shrunk one's
  --break RULE  break the service first, and stop at the first failure: ${Object.keys(BREAKS).join(", ")}`;

const MOST_JOBS = 64;
const MOST_ACTS = 5;
const LARGEST = 2 ** 31 - 1;

/** Throws an error that names the bad flag. */
export function readFlags(args) {
  const { values } = parseArgs({
    args,
    options: {
      runs: { type: "string", default: "100" },
      seed: { type: "string", default: "1" },
      jobs: { type: "string", default: "1" },
      acts: { type: "string" },
      break: { type: "string" },
      trace: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  });
  const whole = (name, least, most = LARGEST) => {
    const number = /^\d+$/.test(values[name]) ? Number(values[name]) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new Error(`--${name} must be a whole number from ${least} to ${most}, not "${values[name]}".`);
  };
  if (values.break !== undefined && !Object.hasOwn(BREAKS, values.break)) {
    throw new Error(`--break knows no rule "${values.break}".`);
  }
  values.acts ??= String(values.trace || values.break ? 0 : MOST_ACTS);
  return {
    ...values,
    acts: whole("acts", 0, MOST_ACTS),
    runs: whole("runs", 1),
    seed: whole("seed", 0),
    jobs: whole("jobs", 1, MOST_JOBS),
  };
}
