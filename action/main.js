import {
  BadValue,
  DAY,
  EXIT,
  FIRST_CONTACT,
  Failure,
  SECOND,
  Terminal,
  TickmarkError,
  allEvents,
  annotate,
  appendValues,
  askAsJob,
  cancelRound,
  clientOf,
  commands,
  describeGate,
  describeStop,
  duration,
  eventOf,
  exitCodeOf,
  explain,
  failureOf,
  fitForLog,
  flagsOf,
  gatePath,
  isKeyed,
  isTransient,
  itemOf,
  itemOfRun,
  itemParts,
  misuse,
  outputsOf,
  pinItem,
  reportParked,
  requestFlagsOf,
  requestOf,
  required,
  retry,
  savePending,
  statusOf,
  summarize,
  until,
  waitUnlessStopped
} from "./shared.js";

// src/cli/await-round.ts
var WAIT_FLAGS = {
  timeout: {
    usage: "--timeout <time>",
    help: "stop waiting after this long, leave the gate open and exit 3",
    parse: duration
  },
  stopOn: {
    usage: "--stop-on <command>",
    help: "cancel the round and exit 6 on this command, such as pause",
    parse: commands
  }
};
var LONGEST_TIMEOUT = 24 * DAY;
function deadline(timeout, nextStep) {
  if (timeout * SECOND > LONGEST_TIMEOUT) throw misuse("--timeout can be 24d at most.");
  const controller = new AbortController();
  const failure = new Failure(EXIT.unread, `No outcome within ${timeout} s. ${nextStep}`);
  setTimeout(() => controller.abort(failure), timeout * SECOND).unref();
  return controller.signal;
}
var reportingRetries = ({ terminal }) => ({
  onRetry: ({ message }) => terminal.progress(`${message} Trying again.`)
});
async function awaitRound(context, client, item, name, { round, stopOn = [], json, isLogged }) {
  const { terminal, env } = context;
  const waited = await waitUnlessStopped(client, item, name, {
    round,
    stopOn,
    onOpen: (gate) => terminal.progress(describeGate(gate)),
    onBehind: (cause) => terminal.progress(`The gate passed, but a command may still be unread: ${cause}`),
    ...reportingRetries(context)
  });
  if (waited.stop) {
    terminal.note(describeStop(waited.stop));
    waited.gate = await cancelRound(client, item, waited.gate).catch((error) => {
      terminal.note(`The round could not be cancelled. ${failureOf(error).message}`);
      return waited.gate;
    });
  }
  const exitCode = waited.stop ? EXIT.stopped : exitCodeOf(statusOf(waited.gate));
  if (waited.gate.kind === "question" && !json && !isLogged) printWords(context, waited.gate, exitCode);
  else await printGate(context, waited.gate, json);
  await appendValues(env, "GITHUB_OUTPUT", outputsOf(waited));
  context.exitCode = exitCode;
  return waited;
}
async function printGate({ env, terminal }, gate, json) {
  if (json) terminal.json(gate);
  else terminal.print(describeGate(await fitForLog(env, gate)));
}
function printWords({ terminal }, gate, exitCode) {
  const { decision } = gate;
  terminal.note(describeGate({ ...gate, decision: decision && { ...decision, answers: [] } }));
  if (exitCode === EXIT.done && decision?.text) terminal.print(decision.text);
}

// src/action/open.ts
var LONGEST_WORKFLOW_NAME = 120;
async function openRound(job, request) {
  if (!request.followHead) {
    const plain = { ...request, digest: request.digest ?? job.runner.env.GITHUB_RUN_ID, followHead: false };
    try {
      return await askAsOwn(job, plain);
    } catch (error) {
      if (!isRefusalOf("followHead", "policy-conflict", error)) throw error;
    }
  }
  if (isOnOwnItem(job))
    throw misuse("The gate follows the head, and this run's event has no pull request. Set the input item to one.");
  const following = { ...request, followHead: true };
  return isInQueue(job) ? joinQueued(job, following) : askAboutCommit(job, following);
}
async function askAsOwn(job, request) {
  const { runner, item, name } = job;
  await savePending(runner, { item, name, commit: request.followHead ? request.digest : null });
  const gate = await send(job, request);
  await savePending(runner, { item, name, round: gate.round });
  if (isKeyed(item)) await savePending(runner, { item: await issueOf(job), name, round: gate.round });
  return gate;
}
async function issueOf({ client, retries, item }) {
  const { workItem } = await retry(() => client.decisions(item, { limit: 1, current: false }), retries);
  return pinItem(item, workItem);
}
async function askAboutCommit(job, request) {
  const { runner, event, item } = job;
  const commit = event.commit ?? request.digest ?? runner.env.GITHUB_SHA;
  if (!commit) throw misuse("This run's event names no commit. Set the input digest to the one that the job works on.");
  if (request.digest && request.digest !== commit)
    throw misuse(`The gate follows the head, so its digest is this run's commit, ${commit}. Leave the digest out.`);
  const gate = await askAsOwn(job, { ...request, digest: commit }).catch((error) => {
    if (!isRefusalOf("digest", "invalid-request", error)) throw error;
  });
  if (gate?.digest === commit) return gate;
  await savePending(runner, null);
  await appendValues(runner.env, "GITHUB_OUTPUT", { outcome: "stale", passed: false });
  const advice = event.commit ? "" : " If the job works on another commit, set the input digest to it.";
  throw new Failure(EXIT.withdrawn, `This run is for the commit ${commit}, which is not the head of ${item}.${advice}`);
}
async function joinQueued(job, request) {
  const { runner, client, retries, item, name } = job;
  await savePending(runner, null);
  const current = await retry(() => client.gate(item, name), retries).catch((error) => {
    if (!(error instanceof TickmarkError && error.status === 404)) throw error;
  });
  const rules = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== void 0));
  if (!current) return send(job, { ...rules, digest: void 0 });
  const { title, prompt, link, digest, promptSha256, overriders, ...asked } = current.request;
  return send(job, {
    ...asked,
    ...rules,
    attachment: request.attachment,
    title,
    prompt,
    link,
    digest,
    round: current.round
  });
}
function isInQueue({ event, item, runner }) {
  const { repository, id } = itemParts(item);
  const isHere = repository.toLowerCase() === runner.env.GITHUB_REPOSITORY?.toLowerCase();
  return event.queued && isHere && id === event.number;
}
function send(job, request) {
  const { runner, client, retries, item, name } = job;
  const itemTitle = isOnOwnItem(job) ? titleOfRun(job) : void 0;
  const put = (sent) => retry(() => client.ask(item, name, sent, { itemTitle }), retries);
  return askAsJob(runner.env, request, put, (warning) => annotate(runner, "warning", warning));
}
var isOnOwnItem = ({ runner, item }) => item === itemOfRun(runner.env);
function titleOfRun({ runner: { env }, event }) {
  const name = env.GITHUB_WORKFLOW?.replace(/\s+/g, " ").trim() || `Run ${env.GITHUB_RUN_ID}`;
  const commit = (event.commit ?? env.GITHUB_SHA)?.slice(0, 7);
  return [...name].slice(0, LONGEST_WORKFLOW_NAME).join("") + (commit ? ` at ${commit}` : "");
}
var isRefusalOf = (field, code, error) => error instanceof TickmarkError && error.code === code && error.field === field;

// src/action/park.ts
import { randomUUID } from "node:crypto";
var LONGEST_WAIT = 5 * DAY;
var PARK_AGAIN_SECONDS = 60;
var PARK_FLAGS = {
  parkAfter: {
    usage: "--park-after <time>",
    help: "fail after this long, and have the job re-run when the gate passes",
    parse(text) {
      if (duration(text) * SECOND > LONGEST_WAIT) throw new BadValue("Expected 5d at most.");
      return duration(text);
    }
  }
};
async function waitOrPark(job, opened, seconds, wait) {
  const { runner, client, retries, name } = job;
  const step = randomUUID();
  await appendValues(runner.env, "GITHUB_STATE", { step });
  const [item, query] = [pinItem(job.item, opened.comment), { round: opened.round, step }];
  const goOn = (why) => annotate(runner, "warning", `The job is not parked, and goes on waiting. ${why}`);
  let mayBeParked = false;
  const park = () => client.park(item, name, query).catch((error) => {
    mayBeParked ||= isTransient(error);
    throw error;
  });
  let waited = await waitAtMost(client, seconds, wait);
  while (!waited) {
    if (job.event.queued) {
      goOn("A merge queue drops a pull request whose job fails.");
      return wait(client);
    }
    let parking;
    try {
      parking = await retry(park, retries);
    } catch (error) {
      client.signal?.throwIfAborted();
      goOn(explain(error));
      waited = await (isTransient(error) ? waitAtMost(client, PARK_AGAIN_SECONDS, wait) : wait(client));
      continue;
    }
    if (parking.parked) return { parked: parking.gate };
    if (parking.reason) goOn(parking.reason);
    return wait(client);
  }
  if (mayBeParked)
    await retry(() => client.unpark(item, name, query), retries).catch(
      (error) => annotate(runner, "warning", `If this run fails, the service may re-run its failed jobs once. ${explain(error)}`)
    );
  return waited;
}
async function waitAtMost(client, seconds, wait) {
  const ending = new AbortController();
  const timer = setTimeout(() => ending.abort(), seconds * SECOND);
  try {
    return await wait(until(client, ending.signal));
  } catch (error) {
    client.signal?.throwIfAborted();
    if (error === ending.signal.reason) return null;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

// src/action/ask.ts
async function ask(runner) {
  try {
    return await askAndWait(runner);
  } catch (error) {
    annotate(runner, "error", explain(error));
    return failureOf(error).exitCode;
  }
}
async function askAndWait(runner) {
  const { env, stdout, stderr } = runner;
  const context = { env, terminal: new Terminal(stdout, stderr), exitCode: EXIT.unread };
  const { timeout, stopOn } = flagsOf(env, WAIT_FLAGS);
  const { parkAfter } = flagsOf(env, PARK_FLAGS);
  if (parkAfter && timeout && timeout <= parkAfter)
    annotate(runner, "warning", "The job will never park, since timeout is no longer than park-after.");
  const client = clientOf(env, timeout ? deadline(timeout, "The post step cancels the round.") : void 0);
  const event = await eventOf(env);
  const [item, name] = [itemOf(env, event), required(env, "name")];
  gatePath(item, name);
  const request = await requestOf(requestFlagsOf(env));
  const retries = { ...reportingRetries(context), signal: client.signal, within: FIRST_CONTACT };
  const job = { runner, event, client, retries, item, name };
  const opened = await openRound(job, request);
  const wait = (waiter) => awaitRound(context, waiter, item, name, { round: opened, stopOn, isLogged: true });
  const waited = await (parkAfter ? waitOrPark(job, opened, parkAfter, wait) : wait(client));
  if ("parked" in waited) {
    await savePending(runner, null);
    await reportParked(runner, item, waited.parked);
    return EXIT.unread;
  }
  if (waited.gate.state !== "open") await savePending(runner, null);
  waited.gate = await fitForLog(env, waited.gate);
  await summarize(runner, item, waited, context.exitCode);
  if (context.exitCode !== EXIT.done) {
    annotate(runner, "error", waited.stop ? describeStop(waited.stop) : describeGate(waited.gate));
    if (!waited.stop) await explainSibling(job, waited.gate);
  }
  return context.exitCode;
}
var SIBLING_ADVICE = "Ask in one job that the others need, or give each job's gate its own name, as with a matrix value.";
async function explainSibling(job, gate) {
  const cause = await whatSiblingDid(job, gate).catch((error) => {
    if (!(error instanceof TickmarkError)) throw error;
  });
  if (cause) annotate(job.runner, "error", `Another job of this run ${cause}. ${SIBLING_ADVICE}`);
}
async function whatSiblingDid({ runner, client, item }, { name, round, state }) {
  const run = runner.env.GITHUB_RUN_ID;
  if (!run || state !== "stale" && state !== "cancelled") return null;
  for (const event of await allEvents(client, item)) {
    if (!("by" in event) || event.by?.run !== run || event.name !== name) continue;
    if (event.type === "gate.opened" && event.round === round + 1 && state === "stale")
      return `asked something else under the name ${name}, which made this job's round stale`;
    if (event.type === "gate.cancelled" && event.round === round)
      return `cancelled the round of ${name} that they shared, as a job does when it ends without an answer`;
  }
  return null;
}

// src/action/main.ts
process.exitCode = 1;
process.exitCode = await ask(process);
