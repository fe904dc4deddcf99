import type { Decision, Decisions, Gate } from "../api/gate.ts";
import type { GateRequest } from "../api/gate-request.ts";
import type { ItemName } from "../api/item.ts";
import type { DecisionsQuery, GateQuery, RoundQuery } from "../api/queries.ts";
import { canonical } from "../gates/eligibility.ts";
import { unwrap } from "../problem.ts";
import type { Context } from "./context.ts";
import { locate, verify } from "./locate.ts";
import { waitFor } from "./wait.ts";

/** Opens the gate's next round, or returns the current one if it asks the same. */
export async function ask(
  context: Context,
  itemName: ItemName,
  name: string,
  request: GateRequest,
): Promise<{ gate: Gate; created: boolean }> {
  const { item, call } = await verify(context, itemName);
  return unwrap(await call((stub) => stub.ask(item, name, request, context.caller.requester)));
}

/** With `wait`, holds on while the round is open. It follows that one round, even if it is replaced meanwhile. */
export async function readGate(context: Context, item: ItemName, name: string, query: GateQuery): Promise<Gate> {
  const { call } = await locate(context, item, "read");
  const read = async (round?: number) => unwrap<Gate>(await call((stub) => stub.gate(name, round)));
  const gate = await read(query.round);
  if (gate.state !== "open" || !query.wait) return gate;
  return (await waitFor(call, { round: { name, round: gate.round } }, query.wait)) ?? read(gate.round);
}

export async function cancel(context: Context, item: ItemName, name: string, { round }: RoundQuery): Promise<Gate> {
  const { call } = await locate(context, item, "write");
  return unwrap(await call((stub) => stub.cancel(name, { round, by: context.caller.requester })));
}

export async function readDecisions(context: Context, item: ItemName, page: DecisionsQuery): Promise<Decisions> {
  const { workItem: askedAs, call } = await locate(context, item, "read");
  const { entries: history, more, workItem } = await call((stub) => stub.decisions({ ...page, current: false }));
  // A gate that is missing here reads as undecided, so these are all fetched, however many calls that takes.
  const current: Decision[] = [];
  for (let goesOn: boolean | undefined = true; goesOn; ) {
    const next = await call((stub) => stub.decisions({ after: current.at(-1)?.seq ?? 0, current: true }));
    current.push(...next.entries);
    goesOn = next.more;
  }
  return {
    workItem: workItem && canonical(workItem) === canonical(askedAs) ? workItem : askedAs,
    decisions: Object.fromEntries(current.map((decision) => [decision.gate, decision])),
    history,
    more,
  };
}
