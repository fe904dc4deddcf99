import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { configOf } from "../config/config.ts";
import { Problem } from "../problem.ts";
import { doctorRoutes } from "./doctor.ts";
import { answerError } from "./errors.ts";
import { gateRoutes } from "./gates.ts";
import { itemRoutes } from "./items.ts";
import { authenticate, bodyIsJson, KB, limitedTo } from "./middleware.ts";
import { refinementRoutes } from "./refinements.ts";
import { json, problems, type Router, router } from "./route.ts";
import { webhookRoutes } from "./webhooks.ts";

export const app: Router = router();

app.use((c, next) => {
  c.set("config", configOf(c.env));
  return next();
});
app.use("/v1/*", authenticate, limitedTo(64 * KB), bodyIsJson);

for (const routes of [webhookRoutes, gateRoutes, itemRoutes, refinementRoutes, doctorRoutes]) app.route("/", routes);

app.openapi(
  createRoute({
    method: "get",
    path: "/healthz",
    summary: "Check that the service runs and its settings are valid",
    responses: { 200: json("It does", z.object({ ok: z.literal(true) })), ...problems },
  }),
  (c) => c.json({ ok: true as const }, 200),
);

app.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
app.doc31("/openapi.json", { openapi: "3.1.0", info: { title: "tickmark", version: "1" } });

app.notFound((c) =>
  answerError(new Problem("not-found", `There is no ${c.req.method} route here. See /openapi.json.`), c),
);
app.onError(answerError);
