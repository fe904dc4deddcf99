import { OpenApiGeneratorV31, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { Callback } from "../../api/events.ts";
import { ProblemDocument } from "../../api/item.ts";
import type { Route } from "./route.ts";

const problem = { description: "A problem", content: { "application/problem+json": { schema: ProblemDocument } } };

export function documentOf(routes: Route[]): object {
  return new OpenApiGeneratorV31([
    {
      type: "component",
      componentType: "securitySchemes",
      name: "bearer",
      component: { type: "http", scheme: "bearer" },
    },
    { type: "schema", schema: Callback },
    ...routes.map((route) => ({ type: "route" as const, route: describe(route) })),
  ]).generateDocument({ openapi: "3.1.0", info: { title: "tickmark", version: "1" } });
}

function describe({ method, path, summary, params, query, body, responses }: Route): RouteConfig {
  const required = !body?.safeParse(undefined).success;
  return {
    method,
    path,
    summary,
    ...(path.startsWith("/v1/") && { security: [{ bearer: [] }] }),
    request: { params, query, body: body && { required, content: { "application/json": { schema: body } } } },
    responses: { ...responses, default: problem },
  };
}
