// The operations on gates and their rounds.
import type { Decision, DecisionHistory, Decisions, Gate, Rounds } from "../../api/gate.ts";
import type { GateRequest } from "../../api/gate-request.ts";
import type { ItemRef } from "../../api/item.ts";
import type { Parking, ParkingQuery } from "../../api/parking.ts";
import { Problem, unwrap } from "../../api/problem.ts";
import type { AskQuery, DecisionsQuery, GateQuery, ReceiptQuery, RoundQuery, RoundsQuery } from "../../api/queries.ts";
import type { Attestation, Receipt } from "../../api/receipt.ts";
import { publicKeyOf, signReceipt } from "../../common/receipts/format.ts";
import { canonical } from "../../rules/eligibility.ts";
import type { RepositoryNames } from "../../rules/policy.ts";
import { questionOf } from "../../rules/question.ts";
import { withoutText } from "../attachment.ts";
import { type Context, type Deployment, mayReadPrivate, shownTo } from "./context.ts";
import { locate, verify } from "./locate.ts";
import { waitFor } from "./wait.ts";

/** Opens the gate's next round, or returns the current one if it asks the same. */
export async function ask(
  context: Context,
  itemName: ItemRef,
  name: string,
  request: GateRequest,
  placing: AskQuery = {},
): Promise<{ gate: Gate; created: boolean; issue: ItemRef }> {
  const { config, caller } = context;
  // On a new issue the round is a new one, which whoever re-ran the job may be unable to answer.
  const requestedBy = { ...caller.requester, rerunBy: request.rerunBy };
  const beforeOpening = (names: RepositoryNames) =>
    void questionOf(
      { name, request: withoutText(request), requestedBy, item: { ...names, author: null, head: null } },
      config,
    );
  const { item, call } = await verify(context, itemName, { ...placing, beforeOpening });
  const { gate, created } = unwrap<{ gate: Gate; created: boolean }>(
    await call((stub) => stub.ask(item, name, request, caller.requester)),
  );
  const issue = item.key ? itemName : { repository: itemName.repository, number: item.number };
  return { gate: shownTo(context, gate), created, issue };
}

/** With `wait`, holds on while the round is open or its pass is contested. It follows that one round, even if it is replaced meanwhile. */
export async function readGate(context: Context, item: ItemRef, name: string, query: GateQuery): Promise<Gate> {
  const { call } = await locate(context, item, "read");
  const read = async (round?: number) => unwrap<Gate>(await call((stub) => stub.gate(name, round)));
  const gate = await read(query.round);
  if (!query.wait || (gate.state !== "open" && !gate.decision?.contested)) return shownTo(context, gate);
  const ended = await waitFor(call, { round: { name, round: gate.round } }, query.wait);
  return shownTo(context, ended ?? (await read(gate.round)));
}

export async function readAttachment(
  context: Context,
  item: ItemRef,
  name: string,
  query: RoundQuery,
): Promise<string> {
  const { call } = await locate(context, item, "read");
  const gate = unwrap<Gate>(await call((stub) => stub.gate(name, query.round)));
  const { round, request } = gate;
  if (request.private && !mayReadPrivate(context, gate))
    throw new Problem("not-yours", `Round ${round} of ${name} is private to the caller that asked, and to API_TOKEN.`);
  const text = await call((stub) => stub.attachment({ name, round }));
  if (text !== undefined) return text;
  const why = request.attachment ? "had a tool call, which was erased a week after it ended" : "has no attachment";
  throw new Problem("not-found", `Round ${round} of ${name} ${why}.`);
}

export async function cancel(context: Context, item: ItemRef, name: string, { round }: RoundQuery): Promise<Gate> {
  const { call } = await locate(context, item, "write");
  const gate = unwrap<Gate>(await call((stub) => stub.cancel(name, { round, by: context.caller.requester })));
  return shownTo(context, gate);
}

/** The map is whole unless the query asks for less, since a gate that is missing from it reads as undecided. */
export async function readDecisions(
  context: Context,
  item: ItemRef,
  { current = true, repositoryId, ...page }: DecisionsQuery,
): Promise<DecisionHistory & Partial<Decisions>> {
  const { workItem: askedAs, call } = await locate(context, item, "read", repositoryId);
  const found = await call((stub) => stub.decisions({ ...page, withStanding: current === "page" }));
  const { entries, more, standing } = found;
  const workItem = found.workItem && canonical(found.workItem) === canonical(askedAs) ? found.workItem : askedAs;
  const history = entries.map((decision: Decision) => shownTo(context, decision));
  if (!current) return { workItem, history, more };

  const mapped = history.filter(({ seq }) => standing.includes(seq));
  const decisionsLeftOut = standing.length - mapped.length || undefined;
  for (let goesOn = current === true; goesOn; ) {
    const next = await call((stub) => stub.decisions({ after: mapped.at(-1)?.seq ?? 0, current: true }));
    mapped.push(...next.entries.map((decision: Decision) => shownTo(context, decision)));
    goesOn = next.more === true;
  }
  const decisions = Object.fromEntries(mapped.map((decision) => [decision.gate, decision]));
  return { workItem, decisions, decisionsLeftOut, history, more };
}

/** The run comes from the job's token alone, so no caller can have another's run re-run. */
export async function setParked(
  context: Context,
  item: ItemRef,
  name: string,
  { round, step }: ParkingQuery,
  parked: boolean,
): Promise<Parking> {
  const { call } = await locate(context, item, "write");
  const { run } = context.caller;
  if (!run) throw new Problem("out-of-scope", "Only a job's own OIDC token can park, since no other names a run.");
  const { repositoryId, id, attempt } = run;
  const parking = unwrap<Parking>(
    await call((stub) => stub.setParked({ name, round }, repositoryId, { run: id, attempt, step }, parked)),
  );
  return { ...parking, gate: shownTo(context, parking.gate) };
}

export async function readReceipt(
  context: Context,
  item: ItemRef,
  name: string,
  query: ReceiptQuery,
): Promise<Receipt> {
  const { call } = await locate(context, item, "read", query.repositoryId);
  const { receiptKey } = context.config;
  if (!receiptKey) throw new Problem("receipts-disabled", "There are no receipts, as RECEIPT_KEY is not set.");
  return signReceipt(unwrap<Attestation>(await call((stub) => stub.attestation(name, query.round))), receiptKey);
}

export function readReceiptKey({ config }: Deployment): string {
  if (!config.receiptKey) throw new Problem("not-found", "There is no key, as RECEIPT_KEY is not set.");
  return publicKeyOf(config.receiptKey);
}

export async function listRounds(context: Context, item: ItemRef, page: RoundsQuery): Promise<Rounds> {
  const { call } = await locate(context, item, "read", page.repositoryId);
  const { rounds, more }: Rounds = await call((stub) => stub.rounds(page));
  return { rounds: rounds.map((round) => shownTo(context, round)), more };
}
