import assert from "node:assert/strict";
import { DAY, HOUR, SECOND } from "../../../src/time.ts";
import { alice, sam } from "../../support/cast.ts";
import { priceTable } from "../price.ts";
import { figure, table } from "../report.ts";
import { succeed } from "../rig/http.ts";
import { GATE, Tickmark } from "../rig/tickmark.ts";

const MOST_ALARMS = 10_000;

/** What a gate uses, counted on the controlled clock with the default settings. */
export async function usage({ scripts }) {
  const tickmark = await Tickmark.start(scripts.metered);
  tickmark.standIn.clock = Math.ceil(Date.now() / SECOND) * SECOND;
  await command(tickmark, "reset", { now: tickmark.standIn.clock, alarms: [] });

  // The first gate also creates the repository's directories, which happens once.
  const { issue } = await liveGate(tickmark, 0);
  const again = await liveGate(tickmark, 0, issue);
  const [atOnce, hour, day] = [
    await liveGate(tickmark, 0),
    await liveGate(tickmark, HOUR),
    await liveGate(tickmark, DAY),
  ];
  await checkDoorbellsAreStored(tickmark);
  await tickmark.stop();

  const lives = {
    "A further gate on an item, ticked at once": again,
    "An item's first gate, ticked at once": atOnce,
    "The same, ticked after an hour": hour,
    "The same, ticked after a day": day,
  };
  const rows = Object.entries(lives).map(([name, { whole }]) => row(name, whole));
  const header = ["Case", "GitHub calls", "Authentication", "Rows written", "Alarms set", "Object requests"];
  return {
    figures: { callsPerIdleDay: day.idle.calls + day.idle.authentication },
    tables: [table(header, [...rows, row("That day's waiting alone", day.idle)]), priceTable(hour.whole)],
  };
}

const row = (name, { calls, authentication, rowsWritten, alarmsSet, objectRequests }) => [
  name,
  ...[calls, authentication, rowsWritten, alarmsSet, objectRequests].map((count) => figure(count)),
];

/** Opens a gate, lets it wait, ticks it and reads the decision. */
async function liveGate(tickmark, waitMs, issue = tickmark.standIn.addIssue()) {
  const opening = await used(tickmark, async () => {
    await tickmark.api("PUT", issue, `gates/${GATE}`, { digest: `after-${issue.comments.length}` });
    await advance(tickmark, 0);
  });
  const idle = await used(tickmark, () => advance(tickmark, waitMs));
  const closing = await used(tickmark, async () => {
    const comment = issue.comments.at(-1);
    comment.tick(alice);
    assert.equal(await advance(tickmark, SECOND), null, "An alarm is still set after the decision.");
    assert.equal((await tickmark.api("GET", issue, `gates/${GATE}`)).decision?.attestedBy, alice.login);
    assert.deepEqual(comment.boxes, []);
  });
  const whole = Object.fromEntries(Object.keys(idle).map((key) => [key, opening[key] + idle[key] + closing[key]]));
  return { issue, idle, whole };
}

/** The floods' kind of delivery must be stored before it is acknowledged. Only here can no alarm blur the count. */
async function checkDoorbellsAreStored(tickmark) {
  const issue = tickmark.standIn.addIssue();
  await tickmark.api("PUT", issue, `gates/${GATE}`, {});
  await advance(tickmark, 0);
  for (const author of [alice, alice, sam, sam]) {
    const { rowsWritten } = await used(tickmark, () => {
      issue.reply(author, "A note.");
      return tickmark.standIn.acknowledged;
    });
    assert.ok(rowsWritten > 0, "A reply's delivery was acknowledged but not stored.");
  }
}

async function used(tickmark, work) {
  await tickmark.readMeter();
  const calls = tickmark.standIn.countCalls();
  await work();
  return { ...(await tickmark.readMeter()), calls: calls(), authentication: calls("auth") };
}

/** Lets time pass, from alarm to alarm. Returns the time of the next one, or null. */
async function advance(tickmark, ms) {
  const { standIn } = tickmark;
  const end = standIn.clock + ms;
  for (let alarms = 0; alarms < MOST_ALARMS; alarms++) {
    await standIn.acknowledged;
    const { fired, nextAt } = await command(tickmark, "step", { now: standIn.clock });
    if (fired) continue;
    if (standIn.clock === end) return nextAt;
    standIn.clock = Math.min(Math.ceil(nextAt ?? end), end);
  }
  assert.fail("The alarms do not end.");
}

async function command({ worker }, name, input) {
  const body = JSON.stringify(input);
  const { result, error } = await succeed(`${worker.url}/__harness/${name}`, { method: "POST", body });
  assert.ifError(error);
  return result;
}
