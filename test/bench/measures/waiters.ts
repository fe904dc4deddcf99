import assert from "node:assert/strict";
import { alice } from "../../support/cast.ts";
import { figure, table, verdict } from "../report.ts";
import { interleave, median, timed, until } from "../rig/sampling.ts";
import { NO_RECONCILING, Tickmark } from "../rig/tickmark.ts";

const WAITERS = 200;
const REPLIES = 100;
const ROUNDS = 15;
const TOLERANCE = 1.5;

/** Judging on an item where 200 callers wait for another gate, beside one where none does. GitHub answers at once. */
export async function waiters({ scripts }) {
  const tickmark = await Tickmark.start(scripts.metered, NO_RECONCILING);
  const work = {
    "A tick, to its own reader": async (issue) => tickmark.tick(await tickmark.open(issue)),
    [`${REPLIES} replies of an approver`]: (issue) => {
      for (let at = 0; at < REPLIES; at++) issue.seed(alice, `Note ${at}.`);
      return timed(() => tickmark.sync(issue));
    },
  };
  const rows = [];
  for (const [name, judge] of Object.entries(work)) {
    const [alone, crowded] = [await waitedOn(tickmark, 0), await waitedOn(tickmark, WAITERS)];
    const sample = (issue) => judge(issue).finally(() => tickmark.standIn.quiet());
    const samples = await interleave(ROUNDS, {
      alone: () => sample(alone.issue),
      crowded: () => sample(crowded.issue),
    });
    await Promise.all([alone.release(), crowded.release()]);
    const [aloneMs, crowdedMs] = [median(samples.alone), median(samples.crowded)];
    const ratio = crowdedMs / aloneMs;
    rows.push([name, figure(aloneMs, 1), figure(crowdedMs, 1), figure(ratio, 2), verdict(ratio <= TOLERANCE)]);
  }
  await tickmark.stop();
  return { tables: [table(["Judging", "No waiters, ms", `${WAITERS} waiters, ms`, "Ratio", "Not slowed"], rows)] };
}

async function waitedOn(tickmark, count) {
  const issue = tickmark.standIn.addIssue();
  await tickmark.api("PUT", issue, "gates/deploy", { kind: "approval" });
  await until("the gate's comment", () => issue.comments[0]);
  const held = Array.from({ length: count }, () => tickmark.api("GET", issue, "gates/deploy?wait=55"));
  await until("the callers to be held", async () => (await tickmark.socketsOf(issue)) === count);
  return {
    issue,
    async release() {
      await tickmark.api("DELETE", issue, "gates/deploy");
      for (const { state } of await Promise.all(held)) assert.equal(state, "cancelled", "A caller stopped waiting.");
    },
  };
}
