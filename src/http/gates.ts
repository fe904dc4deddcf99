import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Decisions, Gate } from "../api/gate.ts";
import { GateRequest } from "../api/gate-request.ts";
import { Name } from "../api/names.ts";
import { questionOf, questionOn } from "../gates/policy.ts";
import { unwrap } from "../problem.ts";
import { locate, verify } from "./locate.ts";
import { ITEM, ItemParams, itemNameOf, json, jsonBody, problems, type Router, router, secured, Wait } from "./route.ts";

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
    const { config } = c.var;
    const [{ name, ...address }, request] = [c.req.valid("param"), c.req.valid("json")];
    itemNameOf(config, address);
    const question = questionOf(name, request, config);
    const { item, call } = await verify(c, address);
    const asking = { name, question: questionOn(item, question, config), round: request.round };
    const { gate, created } = unwrap(await call((stub) => stub.ask(item, asking)));
    return created ? c.json(gate, 201) : c.json(gate, 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path,
    summary: "Read a gate, or wait for its round to end",
    request: { params, query: z.strictObject({ round: z.coerce.number().int().min(1).optional(), wait: Wait }) },
    responses: { 200: json("The gate", Gate), ...problems },
  }),
  async (c) => {
    const { name, ...address } = c.req.valid("param");
    const { call } = await locate(c, address);
    return c.json(unwrap(await call((stub) => stub.gate(name, c.req.valid("query")))), 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "delete",
    path,
    summary: "Cancel a gate's open round",
    request: { params, query: z.strictObject({}) },
    responses: { 200: json("The gate", Gate), ...problems },
  }),
  async (c) => {
    const { name, ...address } = c.req.valid("param");
    const { call } = await locate(c, address);
    return c.json(unwrap(await call((stub) => stub.cancel(name))), 200);
  },
);

gateRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${ITEM}/decisions`,
    summary: "Read the item's decisions",
    request: { params: ItemParams },
    responses: { 200: json("The decisions", Decisions), ...problems },
  }),
  async (c) => {
    const { workItem, call } = await locate(c, c.req.valid("param"));
    return c.json(await call((stub) => stub.decisions(workItem)), 200);
  },
);
