import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import * as z from "zod";
import { PEOPLE, type Person } from "../samples.ts";
import type { Sandbox } from "../sandbox.ts";
import { ACTIONS, refuse } from "./actions.ts";
import { AgentPanels } from "./agent-panels.ts";
import { issuePanel } from "./issue-panel.ts";
import { layout } from "./layout.ts";
import { SCRIPT } from "./script.ts";
import { slackPanel } from "./slack-panel.ts";
import { STYLE } from "./style.ts";

const JAVASCRIPT = { "content-type": "text/javascript; charset=utf-8" };

const HEADERS = secureHeaders({
  // The default, no-referrer, would make the page's own posts say `Origin: null`.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  contentSecurityPolicy: { defaultSrc: ["'self'"], imgSrc: ["data:"], baseUri: ["'none'"], frameAncestors: ["'none'"] },
});

export function pageFor(sandbox: Sandbox): Hono {
  const { issue, slack } = sandbox;
  const agent = new AgentPanels(sandbox);
  const idiomorph = readFileSync(new URL(import.meta.resolve("idiomorph")), "utf8");
  return new Hono()
    .use(HEADERS)
    .on("GET", ["/", new URL(issue.url).pathname], (c) => c.html(layout(issue)))
    .get("/page.css", (c) => c.body(STYLE, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/page.js", (c) => c.body(SCRIPT, 200, JAVASCRIPT))
    .get("/idiomorph.js", (c) => c.body(idiomorph, 200, JAVASCRIPT))
    .get("/panels", async (c) => {
      const viewer = personNamed(c.req.query("as"));
      return c.json({ ...(await agent.render()), issue: issuePanel(issue, viewer), slack: slackPanel(slack, viewer) });
    })
    .get("/receipts/:name{[a-z0-9-]+}/:round{[0-9]+}", async (c) => {
      const { name, round } = c.req.param();
      return c.json(await sandbox.api<object>(`gates/${name}/receipt?round=${round}`));
    })
    .get("/receipt-key.pem", async (c) => c.text(await sandbox.receiptKey()))
    .post("/actions/:name", async (c) => {
      const action = ACTIONS.get(c.req.param("name")) ?? refuse(404, "There is no such action.");
      const form = await c.req.parseBody();
      const note = await action(sandbox, personNamed(form.as), form);
      return note ? c.text(note) : c.body(null, 204);
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      if (error instanceof z.ZodError) return c.text(error.issues.map(({ message }) => message).join(" "), 400);
      return c.text(error.message, 502);
    });
}

function personNamed(login: unknown): Person {
  return PEOPLE.find((person) => person.login === login) ?? refuse(400, "Choose who you are.");
}
