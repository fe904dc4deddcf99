import type { Decisions, Gate } from "../api/gate.ts";
import type { GateRequest } from "../api/gate-request.ts";
import type { ItemName } from "../api/item.ts";
import type { DecisionsQuery, GateQuery, RoundQuery } from "../api/queries.ts";
import { questionOf, questionOn } from "../gates/policy.ts";
import { unwrap } from "../problem.ts";
import type { Context } from "./context.ts";
import { admit, locate, verify } from "./locate.ts";

/** Opens the gate's next round, or returns the current one if it asks the same. */
export async function ask(
  context: Context,
  itemName: ItemName,
  name: string,
  request: GateRequest,
): Promise<{ gate: Gate; created: boolean }> {
  await admit(context, itemName.repository, "write");
  const question = questionOf(name, request, context.config);
  const { item, call } = await verify(context, itemName);
  const asking = { name, question: questionOn(item, question, context.config), round: request.round };
  return unwrap(await call((stub) => stub.ask(item, asking)));
}

/** With `wait`, holds on while the round is open. */
export async function readGate(context: Context, item: ItemName, name: string, query: GateQuery): Promise<Gate> {
  const { call } = await locate(context, item, "read");
  return unwrap(await call((stub) => stub.gate(name, query)));
}

export async function cancel(context: Context, item: ItemName, name: string, _query: RoundQuery): Promise<Gate> {
  const { call } = await locate(context, item, "write");
  return unwrap(await call((stub) => stub.cancel(name)));
}

export async function readDecisions(context: Context, item: ItemName, _query: DecisionsQuery): Promise<Decisions> {
  const { workItem, call } = await locate(context, item, "read");
  return call((stub) => stub.decisions(workItem));
}
