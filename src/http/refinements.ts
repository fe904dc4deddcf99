import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { accepts } from "hono/accepts";
import { z } from "zod";
import { formatItem } from "../api/item.ts";
import { Refinements } from "../api/refinements.ts";
import { workItem } from "../objects.ts";
import { unwrap } from "../problem.ts";
import { digestOf } from "../refinements/digest.ts";
import { ITEM, ItemParams, itemNameOf, json, problems, type Router, router, secured } from "./route.ts";

const MARKDOWN = "text/markdown";

export const wantsDigest = (c: Context): boolean =>
  accepts(c, { header: "Accept", supports: ["application/json", MARKDOWN], default: "application/json" }) === MARKDOWN;

const answer = json("The specification; with Accept: text/markdown, as a digest for a prompt", Refinements);

const read = createRoute({
  ...secured,
  method: "get",
  path: `${ITEM}/refinements`,
  summary: "Read which comments carry authority over the body",
  request: { params: ItemParams, query: z.strictObject({}) },
  responses: { 200: { ...answer, content: { ...answer.content, [MARKDOWN]: { schema: z.string() } } }, ...problems },
});

export const refinementRoutes: Router = router();

refinementRoutes.openapi(read, async (c) => {
  const item = itemNameOf(c.var.config, c.req.valid("param"));
  // An object of its own: parsing a long thread fits neither the Worker's 10 ms nor between a gate's answers.
  const reader = workItem(c.env, `refinements:${formatItem(item).toLowerCase()}`);
  const refinements = unwrap<Refinements>(await reader(async (stub) => stub.refinements(item)));
  c.header("vary", "accept");
  if (!wantsDigest(c)) return c.json(refinements, 200);
  return c.body(digestOf(refinements), 200, { "content-type": `${MARKDOWN}; charset=utf-8` });
});
