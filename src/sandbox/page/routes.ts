import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { z } from "zod";
import { CHANNEL, PEOPLE, type Person } from "../samples.ts";
import type { Sandbox } from "../sandbox.ts";
import { buttonsOf, escapeText } from "../slack/messages.ts";
import { AgentPanels } from "./agent-panels.ts";
import { issuePanel, mayTick } from "./issue-panel.ts";
import { layout } from "./layout.ts";
import { SCRIPT } from "./script.ts";
import { slackPanel } from "./slack-panel.ts";
import { STYLE } from "./style.ts";

const Position = z.coerce.number().int().min(0);
const Typed = z.object({ text: z.string().max(65_536).regex(/\S/, "Write something first.") });
const Tick = z.object({ comment: Position, box: Position, checked: z.stringbool() });
const Press = z.object({ ts: z.string(), button: Position });
const Open = z.object({ kind: z.enum(["quiz", "approval", "selection"]) });

const HEADERS = secureHeaders({
  // The default, no-referrer, would make the page's own posts say `Origin: null`.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  contentSecurityPolicy: { defaultSrc: ["'self'"], imgSrc: ["data:"], baseUri: ["'none'"], frameAncestors: ["'none'"] },
});

export function pageFor(sandbox: Sandbox): Hono {
  const { issue, slack } = sandbox;
  const agent = new AgentPanels(sandbox);
  const actions = actionsOn(sandbox);
  return new Hono()
    .use(HEADERS)
    .on("GET", ["/", new URL(issue.url).pathname], (c) => c.html(layout(issue)))
    .get("/page.css", (c) => c.body(STYLE, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/page.js", (c) => c.body(SCRIPT, 200, { "content-type": "text/javascript; charset=utf-8" }))
    .get("/panels", async (c) => {
      const viewer = personNamed(c.req.query("as"));
      const [decisions, events, digest] = await Promise.all([agent.decisions(), agent.events(), agent.digest()]);
      return c.json({ issue: issuePanel(issue, viewer), slack: slackPanel(slack), decisions, events, digest });
    })
    .post("/actions/:name", async (c) => {
      const action = actions.get(c.req.param("name")) ?? refuse(404, "There is no such action.");
      const form = await c.req.parseBody();
      await action(personNamed(form.as), form);
      return c.body(null, 204);
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      return error instanceof z.ZodError ? c.text(z.prettifyError(error), 400) : c.text(error.message, 502);
    });
}

type Action = (person: Person, form: unknown) => unknown;

/** People act on the local GitHub and Slack only. The Worker hears of it as it would from the real ones. */
function actionsOn(sandbox: Sandbox): Map<string, Action> {
  const { issue, slack } = sandbox;
  const actions: Record<string, Action> = {
    tick(person, form) {
      const { comment: id, box, checked } = Tick.parse(form);
      const comment = issue.comments.find((each) => each.id === id);
      if (!comment?.boxes[box]) refuse(409, "That box is gone.");
      if (!mayTick(person, comment)) refuse(403, `${person.login} has no write access, so GitHub allows no tick.`);
      return checked ? comment.tick(person, box) : comment.untick(person, box);
    },
    comment: (person, form) => issue.reply(person, Typed.parse(form).text),
    say(person, form) {
      const thread = slack.messagesIn(CHANNEL)[0] ?? refuse(409, "There is no thread yet. Open an approval first.");
      return slack.reply(person.slack, thread, escapeText(Typed.parse(form).text));
    },
    press(person, form) {
      const { ts, button } = Press.parse(form);
      const message = slack.find(CHANNEL, ts);
      if (!message || !buttonsOf(message)[button]) refuse(409, "That button is gone.");
      return slack.press(person.slack, message, button);
    },
    open: (_person, form) => sandbox.open(Open.parse(form).kind),
  };
  return new Map(Object.entries(actions));
}

function personNamed(login: unknown): Person {
  return PEOPLE.find((person) => person.login === login) ?? refuse(400, "Choose who you are.");
}

function refuse(status: 400 | 403 | 404 | 409, message: string): never {
  throw new HTTPException(status, { message });
}
