// Counts on the controlled clock, for items on which much has piled up.
import assert from "node:assert/strict";
import { HOUR, MINUTE, SECOND } from "../../../src/time.ts";
import { sam, walter } from "../../support/cast.ts";
import { faults } from "../../support/traffic.ts";
import { figure, table } from "../report.ts";
import { Tickmark } from "../rig/tickmark.ts";

const PUSHES = [20, 200];
const GATES = 19;
const REFUSALS = 15;

/** Each push leaves a status that GitHub refuses, so the outbox grows. A sync retries them, until its calls run out. */
export async function refusedStatuses({ scripts }) {
  const tickmark = await Tickmark.start(scripts.metered);
  const { standIn } = tickmark;
  await tickmark.stopClock();
  standIn.github.traffic.fail("status", faults.forbidden);
  const pull = standIn.repository.addIssue({ author: walter, pullRequest: true });
  const rows = [];
  let pushes = 0;
  // Asking opens the round for each new head. A delivery of a push in the same second as the next would look like lag.
  standIn.receiver = undefined;
  for (const size of PUSHES) {
    for (; pushes < size; pushes++) {
      pull.push(walter);
      await tickmark.api("PUT", pull, "gates/review", { kind: "approval", followHead: true });
      await tickmark.advance(0);
    }
    assert.equal((await tickmark.api("GET", pull, "gates/review")).round, size);
    await tickmark.readMeter();
    const calls = standIn.countCalls();
    await tickmark.sync(pull);
    await tickmark.advance(0);
    const [{ rowsRead }, retried] = [await tickmark.readMeter(), calls("status")];
    assert.ok(retried >= size, "The statuses were not retried.");
    rows.push([figure(size), figure(retried), figure(rowsRead), figure(rowsRead / retried, 1)]);
  }
  await tickmark.stop();
  return { tables: [table(["Pushes", "Statuses retried by one sync", "Rows read", "For each status"], rows)] };
}

/** Each gate has the longest prompt, and a history of ticks by a stranger and of the rewrites that cleared them. */
export async function idleRead({ scripts }) {
  const tickmark = await Tickmark.start(scripts.metered);
  const { standIn } = tickmark;
  await tickmark.stopClock();
  const issue = standIn.addIssue();
  for (let at = 0; at < GATES; at++)
    await tickmark.api("PUT", issue, `gates/gate-${at}`, { kind: "approval", prompt: "word ".repeat(1600) });
  await tickmark.advance(0);
  standIn.repository.setRole(sam, "write");

  const rows = [["None", ...(await lookAfterAWhile(tickmark))]];
  for (let refusal = 0; refusal < REFUSALS; refusal++) {
    for (const comment of issue.comments) comment.tick(sam);
    await standIn.quiet(0);
    await tickmark.advance(10 * SECOND);
  }
  assert.equal(issue.comments[0].revisions.length, 1 + 2 * REFUSALS, "The ticks were not cleared.");
  rows.push([figure(2 * REFUSALS), ...(await lookAfterAWhile(tickmark))]);
  await tickmark.stop();
  return { tables: [table([`Edits on each of ${GATES} gates`, "Calls for an idle look", "KB"], rows)] };
}

/** The first look after a change may still bring everything, so it is a later one that is measured. */
async function lookAfterAWhile(tickmark) {
  const { standIn } = tickmark;
  const nextAt = await tickmark.advance(3 * MINUTE);
  assert.ok(nextAt - standIn.clock <= HOUR, "No look is planned.");
  const calls = standIn.countCalls();
  let bytes = 0;
  const stop = standIn.github.traffic.intercept(async (_call, proceed) => {
    const response = await proceed();
    bytes += (await response.clone().arrayBuffer()).byteLength;
    return response;
  });
  await tickmark.advance(Math.ceil(nextAt - standIn.clock));
  stop();
  return [figure(calls()), figure(bytes / 1024)];
}
