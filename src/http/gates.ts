import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Decisions, Gate } from "../api/gate.ts";
import { GateRequest } from "../api/gate-request.ts";
import { Name } from "../api/names.ts";
import { DecisionsQuery, GateQuery, RoundQuery } from "../api/queries.ts";
import { ask, cancel, readDecisions, readGate } from "../service/gates.ts";
import { ITEM, ItemParams, itemOf, json, jsonBody, problems, type Router, router, secured } from "./route.ts";

const path = `${ITEM}/gates/{name}`;
const params = ItemParams.extend({ name: Name });

export const gateRoutes: Router = router();

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "put",
    path,
    summary: "Open a gate",
    request: { params, query: z.strictObject({}), body: jsonBody(GateRequest) },
    responses: {
      200: json("The current round, which asks the same", Gate),
      201: json("A new round", Gate),
      ...problems,
    },
  }),
  async (c) => {
    const { name, ...item } = c.req.valid("param");
    const { gate, created } = await ask(c.var.context, itemOf(item), name, c.req.valid("json"));
    return created ? c.json(gate, 201) : c.json(gate, 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path,
    summary: "Read a gate, or wait for its round to end",
    request: { params, query: GateQuery },
    responses: { 200: json("The gate", Gate), ...problems },
  }),
  async (c) => {
    const { name, ...item } = c.req.valid("param");
    return c.json(await readGate(c.var.context, itemOf(item), name, c.req.valid("query")), 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "delete",
    path,
    summary: "Cancel a gate's open round",
    request: { params, query: RoundQuery },
    responses: { 200: json("The gate", Gate), ...problems },
  }),
  async (c) => {
    const { name, ...item } = c.req.valid("param");
    return c.json(await cancel(c.var.context, itemOf(item), name, c.req.valid("query")), 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${ITEM}/decisions`,
    summary: "Read the item's decisions",
    request: { params: ItemParams, query: DecisionsQuery },
    responses: { 200: json("The decisions", Decisions), ...problems },
  }),
  async (c) => c.json(await readDecisions(c.var.context, itemOf(c.req.valid("param")), c.req.valid("query")), 200),
);
