import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { accepts } from "hono/accepts";
import { z } from "zod";
import { Refinements } from "../api/refinements.ts";
import { digestOf } from "../refinements/digest.ts";
import { readRefinements } from "../service/refinements.ts";
import { ITEM, ItemParams, itemOf, json, problems, type Router, router, secured } from "./route.ts";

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
  const refinements = await readRefinements(c.var.context, itemOf(c.req.valid("param")));
  c.header("vary", "accept");
  if (!wantsDigest(c)) return c.json(refinements, 200);
  return c.body(digestOf(refinements), 200, { "content-type": `${MARKDOWN}; charset=utf-8` });
});
