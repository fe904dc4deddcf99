import { Command, Option } from "commander";
import { ackRate } from "./measures/ack-rate.ts";
import { idleRead, refusedStatuses } from "./measures/busy-items.ts";
import { frontCpu } from "./measures/front-cpu.ts";
import { growth } from "./measures/growth.ts";
import { interfaces } from "./measures/interfaces.ts";
import { largeSettings } from "./measures/large-settings.ts";
import { latency } from "./measures/latency.ts";
import { limits } from "./measures/limits.ts";
import { markdown } from "./measures/markdown.ts";
import { ownerList } from "./measures/owner-list.ts";
import { passkey } from "./measures/passkey.ts";
import { startUp } from "./measures/start-up.ts";
import { textGrowth } from "./measures/text-growth.ts";
import { usage } from "./measures/usage.ts";
import { waiters } from "./measures/waiters.ts";
import { hardware, targetsTable } from "./report.ts";
import { buildScripts } from "./rig/bundles.ts";

// Text is timed in this process, so it goes first, before the others have filled the heap.
const HEADLINE = { "text-growth": textGrowth, "ack-rate": ackRate, latency, passkey, usage, "start-up": startUp };
const ALL = {
  ...HEADLINE,
  waiters,
  growth,
  "refused-statuses": refusedStatuses,
  "idle-read": idleRead,
  "owner-list": ownerList,
  "large-settings": largeSettings,
  limits,
  interfaces,
  markdown,
  "front-cpu": frontCpu,
};

const { quick, json, only } = new Command("bench")
  .description("Measure tickmark beside a floor Worker and a Probot app, on loopback.")
  .option("--quick", "only the headline figures, from fewer rounds")
  .option("--json", "print the headline figures as JSON, and nothing else")
  .addOption(new Option("--only <measures...>", "run only these").choices(Object.keys(ALL)))
  .parse()
  .opts();

const scripts = await buildScripts();
const figures = {};
const tables = [];
// Also when a measure fails, so that the earlier ones' results are not lost. The JSON is whole or absent.
process.on("exit", (code) => {
  if (Object.keys(figures).length > 0) tables.unshift(targetsTable(figures));
  if (!json) console.log([hardware(), ...tables].join("\n\n"));
  else if (code === 0) console.log(JSON.stringify(figures));
});
for (const name of only ?? Object.keys(quick ? HEADLINE : ALL)) {
  if (!json) console.error(`${Math.round(process.uptime())} s: measuring ${name}`);
  const result = await ALL[name]({ scripts, quick });
  Object.assign(figures, result.figures);
  tables.push(...result.tables);
}
