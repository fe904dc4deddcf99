import { hash } from "node:crypto";
import { expect, test, vi } from "vitest";
import { SoftwarePasskey } from "../../../src/sandbox/authenticator.ts";
import { tickmark } from "../../cli/launch.ts";
import { alice, answerOnPage, bob, channels, HOUR, MINUTE, SECOND, scene } from "../../support/index.ts";

const TOKEN = "tickmark_of_alices_agent";
const ALLOW = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
const denial = (words) => ({
  hookSpecificOutput: {
    hookEventName: "PermissionRequest",
    decision: { behavior: "deny", message: expect.stringContaining(words) },
  },
});
const permission = (command, fields = {}) => ({
  session_id: "s1",
  cwd: "/srv/app",
  hook_event_name: "PermissionRequest",
  tool_name: "Bash",
  tool_input: { command },
  ...fields,
});

/** A scene whose hook is called with a token that alice owns. */
async function hookScene({ policy, ...settings } = {}) {
  const callers = [{ name: "claude", tokenSha256: hash("sha256", TOKEN), repositories: ["acme/*"], owner: "@Alice" }];
  const t = await scene({ ...settings, config: { callers, ...(policy && { policies: { "tool-*": policy } }) } });
  const post = (call, query = "") =>
    t.api("POST", `/v1/repos/${t.repo.fullName}/hook?${query}`, call, { token: TOKEN });
  const hook = async (call, query = "") => (await post(call, `item=${t.issue.number}&private=false&${query}`)).body;
  const rounds = async () => (await t.api("GET", "rounds")).body.rounds;
  /** The nth round of the scene's item, with its comment. */
  const asked = async (n = 1) => {
    await vi.waitFor(async () => expect((await rounds()).length).toBeGreaterThanOrEqual(n), 10_000);
    await t.advance(10 * SECOND);
    const gate = (await rounds())[n - 1];
    return { ...gate, posted: await t.commentOf(gate.name, gate.round) };
  };
  const approve = async (n = 1) => {
    (await asked(n)).posted.tick(alice);
    await t.advance(10 * SECOND);
  };
  return { t, post, hook, rounds, asked, approve };
}

test("identical calls are each asked about, and take only their own answers", async () => {
  const { t, hook, asked, approve } = await hookScene();
  const first = hook(permission("terraform apply"));
  const { name, request, requestedBy, posted } = await asked();
  expect(name).toMatch(/^tool-[0-9a-f]{6}$/);
  expect([request.title, requestedBy.actor]).toEqual(["Bash: terraform apply", "alice"]);
  expect(posted.body).toContain("For @alice.");

  const second = hook(permission("terraform apply", { hook_event_name: "permissionRequest" }));
  const other = await asked(2);
  await approve(1);
  expect(await first).toEqual(ALLOW);
  t.issue.reply(alice, `reject ${other.name}: once was enough`);
  await t.advance(10 * SECOND);
  expect(await second).toEqual(denial("once was enough"));
});

test("with no answer the round is cancelled and the host chooses", async () => {
  const { hook, rounds } = await hookScene();
  expect(await hook(permission("ls"), "timeout=1")).toEqual({});
  expect(await rounds()).toMatchObject([{ state: "cancelled", request: { expiresInSeconds: 16 } }]);
});

test("a stop denies, even if a tick follows it", async () => {
  const { t, hook, asked } = await hookScene();
  const answer = hook(permission("ls"));
  const { posted } = await asked();
  t.issue.reply(bob, "tickmark stop");
  posted.tick(alice);
  await t.advance(10 * SECOND);
  expect(await answer).toEqual(denial("bob told the agent to stop"));
});

test("a remembered pass allows only the identical call, and only for that long", async () => {
  const { t, hook, rounds, asked, approve } = await hookScene();
  const first = hook(permission("make"), "remember=600");
  expect((await asked()).posted.body).toContain("remembered for 10 minutes");
  // A second waiter's timeout leaves the first one's round alone.
  expect(await hook(permission("make"), "remember=600&timeout=1")).toEqual({});
  await approve();
  expect([await first, await hook(permission("make"), "remember=600&timeout=5")]).toEqual([ALLOW, ALLOW]);
  const described = permission("make", { tool_input: { description: "Build it", command: "make" } });
  expect(await hook(described, "remember=600&timeout=5")).toEqual(ALLOW);
  expect(await rounds()).toHaveLength(1);

  const others = [permission("make all"), permission("make", { session_id: "s2" }), permission("make", { cwd: "/" })];
  const answers = others.map((call) => hook(call, "remember=600&timeout=1"));
  expect(await Promise.all([...answers, hook(permission("make"), "timeout=1")])).toEqual([{}, {}, {}, {}]);
  await t.advance(10 * MINUTE);
  expect(await hook(permission("make"), "remember=600&timeout=1")).toEqual({});
});

test("a refusal is not remembered", async () => {
  const { t, hook, asked, approve } = await hookScene();
  const first = hook(permission("make"), "remember=600");
  t.issue.reply(alice, `reject ${(await asked()).name}: not yet`);
  await t.advance(10 * SECOND);
  expect(await first).toEqual(denial("not yet"));
  const second = hook(permission("make"), "remember=600");
  await approve(2);
  expect(await second).toEqual(ALLOW);
});

test("identical calls that overlap take turns, so that no pass is remembered past a later no", async () => {
  const { t, hook, rounds, asked } = await hookScene();
  const calls = [1, 2].map(() => hook(permission("make"), "remember=600"));
  for (const round of [1, 2]) {
    const { name } = await asked(round);
    expect((await rounds()).map((each) => [each.name, each.round]).slice(round - 1)).toEqual([[name, round]]);
    t.issue.reply(alice, `reject ${name}: not yet`);
    await t.advance(10 * SECOND);
  }
  expect(await Promise.all(calls)).toEqual([denial("not yet"), denial("not yet")]);
});

test("the hook gives way to a policy, and a private one keeps the command out of the title", async () => {
  const policy = { kind: "approval", private: true, expiresInSeconds: 5, validForSeconds: 30, notify: ["bob"] };
  const { hook, rounds } = await hookScene({ policy, passkeys: [new SoftwarePasskey(alice)] });
  expect(await hook(permission("deploy --key hunter2"), "timeout=1&remember=600")).toEqual({});
  expect(await rounds()).toMatchObject([{ request: { ...policy, title: "Bash" } }]);
});

test("excludeRequester keeps a token's owner out, and the policy's other approvers are mentioned", async () => {
  const policy = { excludeRequester: true, approvers: ["alice", "bob"] };
  const { t, hook, asked, approve } = await hookScene({ policy });
  const answer = hook(permission("ls"));
  const { posted } = await asked();
  expect(posted.body).toContain("@bob");
  expect(posted.body).not.toContain("@alice");
  await approve();
  expect((await asked()).state).toBe("open");
  posted.tick(bob);
  await t.advance(10 * SECOND);
  expect(await answer).toEqual(ALLOW);
});

test("what must not be posted is refused, and asks nobody", async () => {
  const { t, post } = await hookScene();
  const refusal = async (call, query) => {
    const { status, body } = await post(call, `private=false&${query ?? ""}`);
    return `${status} ${body.code} ${body.detail}`;
  };
  expect(await refusal(permission("ls", { hook_event_name: "PreToolUse", tool_use_id: "1" }))).toMatch(/^422.*event/);
  expect(await refusal(permission("ls", { tool_input: { env: [{ [TOKEN]: 1 }] } }))).toMatch(/^422.*own token/);
  expect(await refusal(permission("ls", { session_id: undefined }))).toMatch(/^422.*session_id/);
  expect(await refusal(permission("x".repeat(2 ** 20)))).toMatch(/^413.*1 MB fits/);
  expect(await refusal(permission("ls"), "item=Not+a+key")).toMatch(/^422.*item:/);
  t.repo.private = false;
  expect(await refusal(permission("ls"))).toMatch(/^422 public-repository/);
  expect(t.repo.issues.length).toBe(1);
});

test("a session has one issue, whether it asks over HTTP or from the command line", async () => {
  const { t, post } = await hookScene();
  const run = (call) =>
    tickmark(
      ["hook", t.repo.fullName, "--timeout", "2", "--no-private"],
      { TICKMARK_URL: t.url, TICKMARK_TOKEN: TOKEN },
      { input: JSON.stringify(call) },
    );
  expect((await post(permission("ls"), "timeout=1&private=false")).body).toEqual({});
  const cursors = permission("ls", { hook_event_name: "preToolUse", tool_use_id: "1" });
  expect(await Promise.all([run(permission("ls")), run(cursors), run(permission(TOKEN))])).toMatchObject([
    { code: 0, stdout: "{}\n" },
    { code: 2, stdout: "", stderr: expect.stringContaining("Nobody answered") },
    { code: 2, stdout: "", stderr: expect.stringContaining("own token") },
  ]);
  expect(t.repo.issues.length).toBe(2);
  await post(permission("ls", { session_id: "s2" }), "timeout=1&private=false");
  expect(t.repo.issues.length).toBe(3);
});

test.each(["reject NAME: no", "tickmark stop"])(
  "a remembered pass needs a fresh read, which finds `%s`",
  async (words) => {
    const { t, hook, asked, approve } = await hookScene();
    const first = hook(permission("make"), "remember=600");
    await approve();
    expect(await first).toEqual(ALLOW);
    t.github.deliveries.mode = "lose";
    t.issue.reply(alice, words.replace("NAME", (await asked()).name));
    expect(await hook(permission("make"), "remember=600&timeout=2")).not.toEqual(ALLOW);
  },
);

test("a pass is not remembered for a call that its round did not show", async () => {
  const { t, hook, rounds, approve } = await hookScene();
  await hook(permission("make"), "remember=600&timeout=1");
  const [{ name, digest, request }] = await rounds();
  const { title, approvers, notify, validForSeconds, expiresInSeconds } = request;
  const same = { kind: "approval", strict: true, title, approvers, notify, validForSeconds, expiresInSeconds, digest };
  await t.api("PUT", `gates/${name}`, { ...same, prompt: "May I list the files?" }, { token: TOKEN });
  await approve(2);
  expect((await rounds())[1].state).toBe("decided");
  expect(await hook(permission("make"), "remember=600&timeout=1")).toEqual({});
});

const key = new SoftwarePasskey(alice);
const use = (tool_name, tool_input, fields) => permission("", { tool_name, tool_input, ...fields });
const questions = [{ question: "Which queue?", multiSelect: false, options: [{ label: "SQS" }, { label: "NATS" }] }];
const QUESTION = use("AskUserQuestion", { questions });
const PLAN = use("ExitPlanMode", { plan: "# Plan", planFilePath: "/p.md" });

/** Its prompts go on the scene's item. `send` resolves once the status has come, which is when the round is open. */
async function privateScene(settings) {
  const { t, post, rounds } = await hookScene({ passkeys: [key], ...settings });
  const item = `item=${t.issue.number}`;
  const send = (call, query = "", signal = undefined) =>
    fetch(`${t.url}/v1/repos/${t.repo.fullName}/hook?${item}&${query}`, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify(call),
      signal,
    });
  const sign = async (words) => {
    const outcome = words ? "approved-with-comments" : "approved";
    await answerOnPage(key, (await rounds()).at(-1).page, { outcome, words });
    await t.advance(10 * SECOND);
  };
  return { t, post, item, rounds, send, sign, states: async () => (await rounds()).map(({ state }) => state) };
}

test.each([[undefined], [[new SoftwarePasskey(bob)]]])(
  "with nobody to sign, both ways out are named",
  async (passkeys) => {
    const { t, post } = await hookScene({ passkeys });
    for (const query of ["", `item=${t.issue.number}`, "private=true&public=true"]) {
      const { status, body } = await post(permission("ls"), query);
      expect(`${status} ${body.code} ${body.detail}`).toMatch(/^422 passkey-needed.*\/enrol.*private=false/);
    }
    expect([t.repo.issues.length, t.issue.comments]).toEqual([1, []]);
  },
);

test("a private call of nearly 1 MB leaves no word outside its attachment", async () => {
  const policy = { slackChannel: channels.review };
  const { t, rounds, send, sign } = await privateScene({ policy, callback: true, receiptKey: true });
  const response = await send(
    use("Write", { file_path: "zebra.ts", content: "zebra".repeat(200_000) }, { cwd: "/zebra" }),
  );
  await t.advance(10 * SECOND);
  await sign();
  expect(await response.json()).toEqual(ALLOW);
  const [gate] = await rounds();
  const { payload } = (await t.api("GET", `gates/${gate.name}/receipt`)).body.dsseEnvelope;
  const outside = [gate, t.issue.comments[0].body, t.slackPosts()[0].blocks, t.callbacks.calls[0].body, atob(payload)];
  for (const each of outside) expect(JSON.stringify(each)).toMatch(/^(?!.*zebra).*Write/s);
});

test("the answer to a private question, which quotes it, is posted nowhere", async () => {
  const { t, send, sign } = await privateScene({ policy: { slackChannel: channels.review }, callback: true });
  const response = await send(QUESTION);
  await t.advance(10 * SECOND);
  await sign(JSON.stringify({ "Which queue?": "SQS" }));
  expect(await response.text()).toContain("SQS");
  const outside = [t.issue.comments.map(({ body }) => body), t.slack.traffic.calls, t.callbacks.calls[0].body];
  expect(JSON.stringify(outside)).not.toMatch(/Which queue|SQS/);
});

test.each(["private=false", "public=true"])("with %s, a policy's private call is as private as any", async (query) => {
  const { t, send, sign, rounds } = await privateScene({ policy: { private: true } });
  const response = await send(permission("deploy --key zebra"), query);
  await t.advance(10 * SECOND);
  await sign("Is zebra the right key?");
  expect((await response.json()).hookSpecificOutput.decision.behavior).toBe("allow");
  expect(JSON.stringify(await t.messages())).not.toContain("zebra");
  const [{ name }] = await rounds();
  expect((await t.api("GET", `gates/${name}/attachment`)).status).toBe(200);
  await t.advance(8 * 24 * HOUR);
  expect((await t.api("GET", `gates/${name}/attachment`)).status).toBe(404);
  expect(JSON.stringify(await rounds())).not.toContain("--key");
});

test("a session with no issue remembers a pass, until it is overturned", async () => {
  const { t, post } = await privateScene();
  const first = post(permission("make"), "remember=600");
  const { page } = await vi.waitUntil(async () => {
    await t.settle();
    const { gates } = (await t.api("GET", "/v1/owners/acme/gates?state=open")).body;
    return gates.find(({ workItem }) => workItem.startsWith(`${t.repo.fullName}#`));
  }, 10_000);
  await answerOnPage(key, page, { outcome: "approved" });
  expect([(await first).body, (await post(permission("make"), "remember=600&timeout=5")).body]).toEqual([ALLOW, ALLOW]);
  await answerOnPage(key, page, { outcome: "changes-requested" });
  expect((await post(permission("make"), "remember=600&timeout=1")).body).toEqual({});
  expect(t.repo.issues.length).toBe(1);
});

test("a plan and a question come back with their input, and only the plan is remembered", async () => {
  const { post, send, sign, rounds } = await privateScene();
  const updatedBy = async (response) => (await response.json()).hookSpecificOutput.decision.updatedInput;
  for (const label of ["SQS", "NATS"]) {
    const response = await send(QUESTION, "remember=600");
    await sign(JSON.stringify({ "Which queue?": label }));
    expect(await updatedBy(response)).toEqual({ questions, answers: { "Which queue?": label } });
  }
  const response = await send(PLAN, "remember=600");
  await sign();
  expect(await updatedBy(response)).toEqual(PLAN.tool_input);
  const described = { ...PLAN.tool_input, description: "Again" };
  expect(await updatedBy(await send({ ...PLAN, tool_input: described }, "remember=600"))).toEqual(described);
  expect((await post(QUESTION, "private=false")).body).toEqual({});
  expect(await rounds()).toHaveLength(3);
});

test("a later event cancels only its own caller's, session's and call's prompts", async () => {
  const { t, post, item, send, states } = await privateScene();
  const responses = [];
  for (const call of [permission("cd a"), QUESTION, PLAN, permission("ls"), permission("cd a", { session_id: "s2" })])
    responses.push(await send(call));
  const stop = { hook_event_name: "Stop", session_id: "s1" };
  await t.api("POST", `/v1/repos/${t.repo.fullName}/hook?${item}`, stop);
  const after = { hook_event_name: "PostToolUse", tool_response: "x".repeat(3_000_000) };
  const events = [
    permission("cd a", { hook_event_name: "PostToolUseFailure", cwd: "/srv/app/a" }),
    use("AskUserQuestion", { questions, answers: { "Which queue?": "SQS" } }, after),
    use("ExitPlanMode", {}, after),
    stop,
    { ...stop, session_id: "s2" },
  ];
  for (const [at, event] of events.entries()) {
    expect(await states()).toEqual(events.map((_, each) => (each < at ? "cancelled" : "open")));
    expect(await post(event, item)).toMatchObject({ status: 200, body: {} });
    expect(await responses[at].text()).toMatch(/^ +{}$/);
  }
});

test("a later event finds a session's own item, and creates none", async () => {
  const { t, post } = await privateScene();
  const open = async () => (await t.api("GET", `/v1/repos/${t.repo.fullName}/items`)).body.items;
  const stop = { hook_event_name: "Stop", session_id: "s1" };
  expect([(await post(stop)).body, await open(), t.repo.issues.length]).toEqual([{}, [], 1]);
  let answer;
  post(permission("ls")).then(({ body }) => (answer = body));
  await vi.waitUntil(async () => (await post(stop)) && answer, 10_000);
  expect(answer).toEqual({});
});

test("a caller that hangs up loses its round", async () => {
  const { send, states } = await privateScene();
  const hangUp = new AbortController();
  await send(permission("ls"), "", hangUp.signal);
  hangUp.abort();
  await expect.poll(states, { timeout: 30_000 }).toEqual(["cancelled"]);
}, 60_000);
