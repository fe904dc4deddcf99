import { createHash } from "node:crypto";
import { breaking } from "./breaks.ts";
import { readFlags, USAGE } from "./flags.ts";
import { describeHistory, historyFrom } from "./history.ts";
import { shrink } from "./shrink.ts";
import { startSimulator } from "./simulator.ts";

/** Shrinking plays a history some hundred times, so later failures only name their seeds. */
const SHRUNK_FAILURES = 3;

async function simulate(flags) {
  const simulator = await startSimulator(flags.break ? [breaking(flags.break)] : []);
  const totals = {};
  const digest = createHash("sha256");
  let [passed, failed] = [0, 0];
  try {
    for (let seed = flags.seed; seed < flags.seed + flags.runs && !(flags.break && failed); seed++) {
      const history = historyFrom(seed);
      const result = await simulator.run(history, flags.trace).catch((error) => {
        throw new Error(`Seed ${seed}: ${error.message}`);
      });
      addUp(totals, result.tally);
      digest.update(result.digest);
      const [violation] = result.violations;
      if (violation) {
        console.log(`FAILED seed ${seed}, ${violation.property}: ${violation.detail}`);
        if (++failed <= SHRUNK_FAILURES) await explain(simulator, seed, violation, flags);
      } else {
        passed++;
        if (flags.trace) console.log(`Seed ${seed}: ${describeHistory(history)}\n${result.timeline}\n`);
      }
      if ((passed + failed) % 1000 === 0) console.error(`${passed + failed} of ${flags.runs} played`);
    }
  } finally {
    await simulator.stop();
  }
  printTotals(totals);
  console.log(`${"digest".padEnd(10)}${digest.digest("hex").slice(0, 16)}`);
  console.log(`${passed} passed, ${failed} failed`);
  return failed ? 1 : 0;
}

async function explain(simulator, seed, { property }, flags) {
  const failureIn = ({ violations }) => violations.find((violation) => violation.property === property);
  const history = historyFrom(seed);
  const shrunk = await shrink(history, async (candidate) => !!failureIn(await simulator.run(candidate)));
  const result = await simulator.run(shrunk, flags.trace);
  console.log(`Shrunk from ${history.steps.length} steps to ${shrunk.steps.length}: ${failureIn(result).detail}`);
  console.log(describeHistory(shrunk));
  if (flags.trace) console.log(result.timeline);
  const broken = flags.break ? ` --break ${flags.break}` : "";
  console.log(`Replay: npm run simulate -- --runs 1 --seed ${seed} --trace${broken}\n`);
}

function addUp(totals, tally) {
  for (const [group, counts] of Object.entries(tally)) {
    totals[group] ??= {};
    for (const [name, times] of Object.entries(counts)) totals[group][name] = (totals[group][name] ?? 0) + times;
  }
}

function printTotals(totals) {
  for (const group of Object.keys(totals).sort()) {
    const counts = Object.entries(totals[group]).sort(([, a], [, b]) => b - a);
    console.log(group.padEnd(10) + counts.map(([name, times]) => `${name} ${times}`).join(", "));
  }
}

async function main() {
  let flags;
  try {
    flags = readFlags(process.argv.slice(2));
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    return 2;
  }
  if (!flags.help) return simulate(flags);
  console.log(USAGE);
  return 0;
}

// Exit code 1 is kept for a failure that the oracle found.
process.exitCode = await main().catch((error) => {
  console.error(error.message);
  return 3;
});
