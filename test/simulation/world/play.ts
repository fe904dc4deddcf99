// Plays a history, lets the faults stop, and gathers what the service then shows through its API.
import { HOUR, MINUTE, SECOND } from "../../../src/time.ts";
import { asksForAnswer, GATES } from "../script.ts";
import { peopleIn } from "./people.ts";

/** The longest that a step waits for the call during which it is to happen. */
const PATIENCE = 70 * SECOND;
/** A refusal is probed hourly, and so may be the refusal of what was waiting behind it. */
const RECOVERY = 2.5 * HOUR;
const SNAPSHOT_EVERY = 4;
const WATCH = 1.1 * HOUR;

export async function play(world, steps) {
  const { clock, calls, platform } = world;
  const actions = { ...peopleIn(world), ...agentIn(world), ...faultsIn(world) };
  const snapshots = [];
  world.api("PUT", "");
  await clock.advance(5 * SECOND);

  for (const [index, { after, during, type, ...step }] of steps.entries()) {
    const isInFlight = () => [...calls.inFlight].some(({ kind }) => kind === during);
    await clock.advance(during ? PATIENCE : after, isInFlight);
    // A sleeping object is left asleep: waking it could hide a lost alarm.
    if (index % SNAPSHOT_EVERY === 0 && platform.life && world.switches.repository)
      snapshots.push(await observe(world, "/decisions"));
    world.note(`> ${type} ${JSON.stringify(step)}`);
    actions[type](step);
  }

  await clock.advance(MINUTE);
  const outagesEnd = Math.max(clock.now, ...calls.mishaps.map(({ until }) => until).filter(Number.isFinite));
  await clock.advance(outagesEnd - clock.now);
  calls.mishaps = [];
  world.deliveries.mishaps = {};
  world.repository.lagMs = platform.awaitsToCrash = 0;
  world.note("faults stop");
  await clock.advance(RECOVERY);
  const watchedFrom = clock.now;
  await clock.advance(WATCH);
  // While its handler runs there is no alarm to see.
  if (platform.alarmRunning) await clock.advance(MINUTE, () => !platform.alarmRunning);
  const quiet = { from: watchedFrom, until: clock.now, alarmAt: platform.alarmAt };
  const statuses = [...world.repository.statuses];
  // The API shows nothing of a repository that is not configured.
  if (!world.switches.repository) world.flip("repository");
  return { snapshots, quiet, statuses, ...(await finalState(world)) };
}

async function observe(world, path) {
  world.observing = true;
  const { body } = await world.api("GET", path);
  world.observing = false;
  return body;
}

async function finalState(world) {
  const { events } = await observe(world, "/events?limit=1000");
  const decisions = await observe(world, "/decisions");
  const gates = [];
  for (const { name, round } of events.filter(({ type }) => type === "gate.opened")) {
    gates.push(await observe(world, `/gates/${name}?round=${round}`));
  }
  // Last, because reading the inbox makes the service read the thread.
  world.api("GET", "/messages");
  await world.clock.advance(MINUTE);
  const inbox = world.api("GET", "/messages?limit=1000");
  await world.clock.advance(MINUTE);
  return { events, decisions, gates, messages: (await inbox).body.messages };
}

/** The agent does not wait for its calls, so they overlap with the steps that follow. */
function agentIn(world) {
  const { truth, clock } = world;
  async function call(method, path, fields = {}) {
    const request = { method, at: clock.now, ...fields };
    truth.requests.push(request);
    Object.assign(request, await world.api(method, path, fields.asked), { answeredAt: clock.now });
    world.note(`${method} ${path}: ${request.status} ${request.body.state ?? request.body.code ?? ""}`);
  }
  const agent = {
    /** Keeps something there to be answered. */
    openIfEnded(step) {
      const comment = truth.posts.findLast(({ gate }) => gate === step.gate)?.comment;
      if (!comment || !asksForAnswer(comment)) agent.open(step);
    },
    open({ gate, repeat, ...policy }) {
      const last = truth.requests.findLast((request) => request.gate === gate && request.asked && request.body?.round);
      const next = repeat === "nextRound" && { round: last?.body.round + 1 };
      const asked = repeat && last ? { ...last.asked, round: undefined, ...next } : { ...GATES[gate], ...policy };
      call("PUT", `/gates/${gate}`, { gate, asked });
    },
    cancel: ({ gate }) => call("DELETE", `/gates/${gate}`, { gate }),
    sync: () => call("POST", "/sync"),
    readInbox: () => call("GET", "/messages"),
    reconfigure: ({ setting }) => world.flip(setting),
  };
  return agent;
}

function faultsIn(world) {
  const { calls, clock, platform } = world;
  const endless = Number.POSITIVE_INFINITY;
  return {
    fail: (step) => calls.mishaps.push({ ...step, until: endless }),
    outage: ({ call, fault, ms }) => calls.mishaps.push({ call, fault, times: endless, until: clock.now + ms }),
    slow: (step) => calls.mishaps.push({ ...step, times: 1, until: endless }),
    lag({ ms }) {
      world.repository.lagMs = ms;
      if (ms) world.trouble("github lag");
    },
    misdeliver({ from, ...mishap }) {
      world.deliveries.mishaps[from] = mishap;
    },
    revokeTokens() {
      if (world.settings.mode !== "app") return;
      world.github.credentials.revokeTokens();
      world.trouble("github revoked token");
    },
    restart: () => platform.restart(),
    crash({ atAwait }) {
      platform.awaitsToCrash = atAwait;
    },
  };
}
