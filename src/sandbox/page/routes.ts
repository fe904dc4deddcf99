import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import * as z from "zod";
import { Passkey } from "../../common/config/options.ts";
import { CHANNEL, CONFIG, PEOPLE, type Person, SAMPLE_KINDS } from "../samples.ts";
import type { Sandbox } from "../sandbox.ts";
import { buttonsOf, escapeText } from "../slack/messages.ts";
import { AgentPanels, Host } from "./agent-panels.ts";
import { issuePanel, mayTick } from "./issue-panel.ts";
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
  const host = new Host(sandbox);
  const idiomorph = readFileSync(new URL(import.meta.resolve("idiomorph")), "utf8");
  return new Hono()
    .use(HEADERS)
    .on("GET", ["/", new URL(issue.url).pathname], (c) => c.html(layout(issue)))
    .get("/page.css", (c) => c.body(STYLE, 200, { "content-type": "text/css; charset=utf-8" }))
    .get("/page.js", (c) => c.body(SCRIPT, 200, JAVASCRIPT))
    .get("/idiomorph.js", (c) => c.body(idiomorph, 200, JAVASCRIPT))
    .get("/panels", async (c) => {
      const viewer = personNamed(c.req.query("as"));
      const events = await agent.events();
      const panels = await agent.render(events);
      return c.json({
        ...panels,
        host: host.render(),
        issue: issuePanel(issue, viewer),
        slack: slackPanel(slack, viewer, events),
      });
    })
    .get("/receipts/:name{[a-z0-9-]+}/:round{[0-9]+}", async (c) => {
      const { name, round } = c.req.param();
      return c.json(await sandbox.api<object>(`gates/${name}/receipt?round=${round}`));
    })
    .get("/receipt-key.pem", async (c) => c.text(await sandbox.receiptKey()))
    .post("/actions/play", (c) => {
      requirePasskey(sandbox);
      if (host.asking) return c.text(`The agent still waits to use ${host.asking}.`);
      void host.play();
      return c.body(null, 204);
    })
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

// People act on the local GitHub and Slack only. The Worker hears of it as it would from the real ones.

const Position = z.coerce.number().int().min(0);
const Text = z.string().max(65_536, "That is too long: a comment holds 65,536 characters.");
const Typed = z.object({ text: Text.regex(/\S/, "Write something first.") });
const Tick = z.object({ comment: Position, box: Position, checked: z.stringbool() });
const Press = z.object({ ts: z.string(), button: Position, text: Text.default("") });
const Enrol = z.object({ id: Passkey.shape.id, publicKey: Passkey.shape.publicKey });
const Open = z.object({ kind: z.enum(SAMPLE_KINDS) });

/** It may resolve to a note for the person, as when there was nothing to do. */
type Action = (sandbox: Sandbox, person: Person, form: unknown) => Promise<string | undefined> | undefined;

const actions: Record<string, Action> = {
  tick({ issue }, person, form) {
    const { comment: id, box, checked } = Tick.parse(form);
    const comment = issue.comments.find((each) => each.id === id);
    if (!comment?.boxes[box]) refuse(409, "That box is gone.");
    if (!mayTick(person, comment)) refuse(403, `${person.login} has no write access, so GitHub allows no tick.`);
    if (checked) comment.tick(person, box);
    else comment.untick(person, box);
  },
  comment({ issue }, person, form) {
    issue.reply(person, Typed.parse(form).text);
  },
  say({ slack }, person, form) {
    const thread = slack.messagesIn(CHANNEL)[0] ?? refuse(409, "There is no thread yet. Open an approval first.");
    slack.reply(person.slack, thread, escapeText(Typed.parse(form).text));
  },
  press({ slack }, person, form) {
    const { ts, button, text } = Press.parse(form);
    const message = slack.find(CHANNEL, ts);
    if (!message || !buttonsOf(message)[button]) refuse(409, "That button is gone.");
    slack.press(person.slack, message, button, text);
  },
  async open(sandbox, _person, form) {
    const { kind } = Open.parse(form);
    if (kind === "passkey") requirePasskey(sandbox);
    const { gate, isNew } = await sandbox.open(kind);
    return isNew ? undefined : `${gate.name} is still open. Answer it, and then ask again.`;
  },
  async enrol(sandbox, { login, id }, form) {
    await sandbox.enrol({ github: login, githubId: id, ...Enrol.parse(form) });
    if (hasApproversPasskey(sandbox)) await sandbox.open("passkey");
    return `The Worker was deployed again, with a passkey for ${login}.`;
  },
};

const hasApproversPasskey = ({ passkeys }: Sandbox): boolean =>
  passkeys.some(({ githubId }) => CONFIG.authorizedUsers.some((user) => user.githubId === githubId));

function requirePasskey(sandbox: Sandbox): void {
  if (!hasApproversPasskey(sandbox)) refuse(409, "Press “Make a passkey” as alice or bob first.");
}

const ACTIONS = new Map(Object.entries(actions));

export function refuse(status: 400 | 403 | 404 | 409, message: string): never {
  throw new HTTPException(status, { message });
}
