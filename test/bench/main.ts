import { Command, Option } from "commander";
import { ackRate } from "./measures/ack-rate.ts";
import { growth } from "./measures/growth.ts";
import { latency } from "./measures/latency.ts";
import { limits } from "./measures/limits.ts";
import { markdown } from "./measures/markdown.ts";
import { startUp } from "./measures/start-up.ts";
import { usage } from "./measures/usage.ts";
import { hardware, targetsTable } from "./report.ts";
import { buildScripts } from "./rig/bundles.ts";

const HEADLINE = { "ack-rate": ackRate, latency, usage };
const ALL = { ...HEADLINE, growth, limits, markdown, "start-up": startUp };

const { quick, json, only } = new Command("bench")
  .description("Measure tickmark beside a floor Worker and a Probot app, on loopback.")
  .option("--quick", "only the five headline figures, from fewer rounds")
  .option("--json", "print the headline figures as JSON, and nothing else")
  .addOption(new Option("--only <measures...>", "run only these").choices(Object.keys(ALL)))
  .parse()
  .opts();

const scripts = await buildScripts();
const figures = {};
const tables = [];
for (const name of only ?? Object.keys(quick ? HEADLINE : ALL)) {
  if (!json) console.error(`${Math.round(process.uptime())} s: measuring ${name}`);
  const result = await ALL[name]({ scripts, quick });
  Object.assign(figures, result.figures);
  tables.push(...result.tables);
}

if (Object.keys(figures).length > 0) tables.unshift(targetsTable(figures));
console.log(json ? JSON.stringify(figures) : [hardware(), ...tables].join("\n\n"));
