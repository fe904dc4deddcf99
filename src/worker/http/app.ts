import { Hono } from "hono";
import { TrieRouter } from "hono/router/trie-router";
import { Problem } from "../../api/problem.ts";
import { configOf } from "../../common/config/config.ts";
import type { Env } from "../objects.ts";
import { apiRoutes } from "./api.ts";
import { answerError, contextOf, deploymentOf, readWithAttachment } from "./route.ts";
import { webhookRoutes } from "./webhooks.ts";

const routes = [...webhookRoutes, ...apiRoutes];

// The default router compiles every route during the first request, which has little CPU time to spare.
export const app = new Hono<{ Bindings: Env }>({ router: new TrieRouter() });

// A faulty setting stops every route.
app.use((http, next) => {
  configOf(http.env);
  return next();
});

for (const { method, path, handle } of routes) app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), handle);

// MCP, the OpenAPI document and the page are loaded when first asked for, so that no other route pays for them.
app.all("/mcp", async (http) => {
  const { url, method, headers } = http.req.raw;
  // The protocol asks for this, against a web page that reaches a server on the user's own machine.
  if (headers.has("origin") && headers.get("origin") !== new URL(url).origin)
    throw new Problem("bad-origin", "Origin is another site. Web pages may not call /mcp.");
  const context = await contextOf(http);
  const body = (await readWithAttachment(http)) || null;
  const { answer } = await import("../mcp/server.ts");
  return answer(context, new Request(url, { method, headers, body }));
});

let openApi: object | undefined;
app.get("/openapi.json", async (http) => {
  openApi ??= (await import("./openapi.ts")).documentOf(routes);
  return http.json(openApi);
});

// Every address that is not for a program is the page's, so that a mistyped one gets a page too.
app.all("*", async (http) => {
  const { env, config } = deploymentOf(http);
  if (!config.publicUrl || /^\/(v1|webhooks|mcp|openapi\.json|\.well-known)(\/|$)/.test(http.req.path))
    return http.notFound();
  const { page } = await import("./page.ts");
  return page.fetch(http.req.raw, { env, config, origin: config.publicUrl });
});

app.notFound(async (http) => {
  if (http.req.path.startsWith("/v1/")) await contextOf(http);
  throw new Problem("not-found", `There is no ${http.req.method} route here. See /openapi.json.`);
});
app.onError(answerError);
