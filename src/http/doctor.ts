import { createRoute } from "@hono/zod-openapi";
import { Diagnosis } from "../api/doctor.ts";
import { diagnose } from "../doctor/diagnose.ts";
import { json, problems, type Router, router, secured } from "./route.ts";

export const doctorRoutes: Router = router();

doctorRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: "/v1/doctor",
    summary: "Check the configuration, the credentials and what GitHub and Slack have granted",
    responses: { 200: json("What was found, good or bad", Diagnosis), ...problems },
  }),
  async (c) => c.json(await diagnose(c.var.config, new URL(c.req.url).origin), 200),
);
