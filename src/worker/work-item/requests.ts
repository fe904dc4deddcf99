// What a caller does to a gate: asks, cancels, and parks a step on it.
import type { Gate, Requester } from "../../api/gate.ts";
import type { GateRequest } from "../../api/gate-request.ts";
import type { Parking } from "../../api/parking.ts";
import { Problem } from "../../api/problem.ts";
import { questionOf } from "../../rules/question.ts";
import { isEarlierRun, owns, type PushRun, pushRunOf } from "../../rules/requester.ts";
import { isOpen, type ParkedStep, type Round, type RoundId } from "../../rules/round.ts";
import { isSameDeployment, parkingOf, ROUND_IS_FULL } from "../../rules/waiting-runs.ts";
import { withoutText } from "../attachment.ts";
import { mayRerun, RERUN_LIMITS } from "../github/runs.ts";
import { repositoryDirectory } from "../objects.ts";
import { Budget } from "../upstream.ts";
import type { Running } from "./driver.ts";
import { closingByPerson, noteUse } from "./effects/issue-state.ts";
import { reportHold } from "./effects/status.ts";
import { readBeforeAsking } from "./readers.ts";
import { dispatch } from "./state/commit.ts";
import { type Context, githubOf } from "./state/context.ts";
import { formerNamesOf, type NamedItem, track } from "./state/track.ts";
import { gateOf } from "./state/views.ts";
import { deploymentEntry } from "./store/entries.ts";
import type { Store } from "./store/store.ts";

export interface Asking {
  item: NamedItem;
  name: string;
  request: GateRequest;
  requestedBy: Requester;
}

export type Asked = { gate: Gate; created: boolean };

export async function ask(context: Running, { item, name, request: sent, requestedBy }: Asking): Promise<Asked> {
  const { store, config, env, newestRuns } = context;
  const { round: expected, ...whole } = sent;
  const request = withoutText(whole);
  // Before the item is tracked, so that a refused request stores nothing.
  const formerNames = formerNamesOf(store, item.repository, item.knownAs);
  const question = questionOf({ name, request, requestedBy, item: { ...item, formerNames } }, config);
  // Earlier runs' rounds end first, so that none of them can pass once this one is open.
  const own = pushRunOf(name, question, requestedBy);
  const directory = repositoryDirectory(env, item.repositoryId);
  if (own) supersede(context, await directory((stub) => stub.notePushRun(own, item.repositoryId, item.number)));
  const inputFor = () => {
    const newest = own && newestRuns.get(own.series);
    const newerRun = newest && isEarlierRun(own.run, newest) ? newest : undefined;
    // Ignore a close that we made, or a person's in the same second would look like one from before the round.
    const view = { ...item, closedAt: closingByPerson(store.item.get(), item.closedAt) };
    const next = { name, question, request, requestedBy, newerRun, item: view, cause: "request" } as const;
    return { type: "ask", next, expected } as const;
  };
  if (store.item.find()) await readBeforeAsking(context, inputFor());
  const asked = store.transaction(() => {
    track(store, item);
    noteUse(store, item);
    const last = store.rounds.current(name);
    const isOwed = last && !owns(requestedBy, last) && store.outbox.find(deploymentEntry(last).key);
    const created = dispatch(context, inputFor()).changes.length > 0;
    if (created && isOwed)
      throw new Problem("not-yours", `${name} is an environment's, and GitHub has yet to be given its answer.`);
    // Only for a new round, so that a repeated request does not bring back what was erased.
    if (created && request.attachment && sent.attachment)
      store.attachments.add(request.attachment.sha256, sent.attachment.text);
    return { gate: gateOf(context, roundNamed(store, name)), created };
  });
  await reportHold(context, name);
  return asked;
}

/** A pass releases an environment once. So the rule asks afresh, unless it is still asking or, for a `sync`, answering. */
export async function askForDeployment(context: Running, asking: Asking, isDelivered: boolean): Promise<Asked | null> {
  const { rounds, outbox } = context.store;
  const last = rounds.current(asking.name);
  const isUnderWay = last && (isOpen(last) || (!isDelivered && outbox.find(deploymentEntry(last).key)));
  if (isUnderWay && isSameDeployment(last.requestedBy, asking.requestedBy)) return null;
  return ask(context, { ...asking, request: { ...asking.request, round: (last?.round ?? 0) + 1 } });
}

export function supersede(context: Running, newest: PushRun): void {
  const { store, newestRuns } = context;
  const { series, run } = newest;
  if (!isEarlierRun(run, newestRuns.get(series) ?? run)) newestRuns.set(series, run);
  if (store.item.find()) dispatch(context, { type: "newer-run", newest });
}

export function cancel(context: Context, round: RoundId, by: Requester): void {
  dispatch(context, { type: "end", round, end: { state: "cancelled", cause: "request", by } });
}

/** With no number, the gate's current round. */
export function roundNamed({ rounds }: Store, name: string, number?: number): Round {
  const round = number ? rounds.find({ name, round: number }) : rounds.current(name);
  if (round) return round;
  const detail = number ? `${name} has no round ${number}.` : `No gate named ${name} was opened on this item.`;
  throw new Problem("not-found", detail);
}

/** A step is parked only if its run can be re-run, since its answer would otherwise be lost. */
export async function parkStep(context: Context, id: RoundId, step: ParkedStep): Promise<Parking> {
  const { rounds } = context.store;
  const reason = isOpen(rounds.get(id)) ? await whyNoRerun(context, step) : null;
  // The round may have ended during that call.
  const round = rounds.get(id);
  if (reason && isOpen(round)) return { ...unparkStep(context, id, step), reason };
  dispatch(context, { type: "park", round, step });
  const parking = parkingNow(context, id, step);
  return isOpen(round) && !parking.parked ? { ...parking, reason: ROUND_IS_FULL } : parking;
}

export function unparkStep(context: Context, id: RoundId, step: ParkedStep): Parking {
  dispatch(context, { type: "unpark", round: id, step });
  return parkingNow(context, id, step);
}

function parkingNow(context: Context, id: RoundId, step: ParkedStep): Parking {
  const round = context.store.rounds.get(id);
  return { ...parkingOf(round, step), reason: null, gate: gateOf(context, round) };
}

async function whyNoRerun(context: Context, { attempt }: ParkedStep): Promise<string | null> {
  if (context.config.github.credential.mode === "token")
    return "The service is in token mode, where it cannot tell whether it may re-run a job. Parking needs a GitHub App.";
  if (attempt > RERUN_LIMITS.times) return `GitHub re-runs a run ${RERUN_LIMITS.times} times at most.`;
  if (await mayRerun(githubOf(context, new Budget()))) return null;
  return "The GitHub App's installation lacks Actions: write, which `tickmark setup --park` asks for.";
}
