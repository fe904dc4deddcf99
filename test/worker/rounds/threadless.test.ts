import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CALL_ATTACHMENT } from "../../../src/api/constants.ts";
import { textOfCall } from "../../../src/common/hook/tool-call.ts";
import { signIn } from "../../../src/sandbox/authenticator.ts";
import { envFor, scratchFolder, tickmark } from "../../cli/launch.ts";
import {
  alice,
  answerOnPage,
  bob,
  channels,
  DAY,
  faults,
  MINUTE,
  receiptKeys,
  SoftwarePasskey,
  scene,
  signOnPage,
} from "../../support/index.ts";
import { callTool, connect } from "../mcp/client.ts";

const keys = { alice: new SoftwarePasskey(alice), bob: new SoftwarePasskey(bob) };
const AUDIENCE = "https://tickmark.example.com";
const token = (name, owner) => ({ name, tokenSha256: hash("sha256", name), repositories: ["acme/*"], owner });
const callers = [token("laptop", "alice"), token("shared"), token("outsider", "walter")];
const text = textOfCall({ tool: "Bash", input: { command: "export KEY=zebra" } });
const PROMPT = { kind: "approval", private: true, attachment: { name: CALL_ATTACHMENT, text } };
const YES = { outcome: "approved" };

async function session({ config, ...settings } = {}) {
  const all = { callers, actions: { audience: AUDIENCE }, ...config };
  const t = await scene({ passkeys: Object.values(keys), config: all, ...settings });
  const api = (method, path, body, options) =>
    t.api(method, `/v1/repos/${t.repo.fullName}/items/${path}`, body, options);
  const ask = async (name, request = {}, options = {}) => {
    const { body } = await api("PUT", `mine/gates/${name}?thread=false`, { ...PROMPT, ...request }, options);
    await t.settle();
    return body;
  };
  const gate = async (name) => (await api("GET", `mine/gates/${name}`)).body;
  return { t, api, ask, gate, workItem: `${t.repo.fullName}#mine` };
}

test("nothing is written to GitHub or Slack, nothing is read while it waits, and it expires", async () => {
  const policies = { "tool-*": { slackChannel: channels.review, remindAfterSeconds: 60 } };
  const { t, api, ask, gate, workItem } = await session({ callback: true, config: { policies } });
  const asked = await ask("tool-1", { expiresInSeconds: 86_400, approvers: ["alice"] });
  await ask("tool-2");
  await api("DELETE", "mine/gates/tool-2");
  expect(asked).toMatchObject({ state: "open", comment: null, blocked: null });
  const calls = t.github.traffic.calls.length;
  await t.advance(2 * DAY);
  expect(t.github.traffic.calls.length).toBe(calls);
  expect(["issue", "post", "rewrite", "status"].map((kind) => t.github.traffic.count(kind))).toEqual([0, 0, 0, 0]);
  expect(t.slack.traffic.calls).toEqual([]);
  expect([(await gate("tool-1")).state, (await gate("tool-2")).state]).toEqual(["expired", "cancelled"]);
  expect(JSON.stringify(t.callbacks.calls).split(workItem)).toHaveLength(3);
});

test("it goes by its key in lists, MCP, the command line and a receipt that passkeys vouch for", async () => {
  const { t, api, ask, workItem } = await session({ receiptKey: true });
  const { page } = await ask("tool-1");
  const listed = (await t.api("GET", "/v1/owners/acme/gates?state=open")).body.gates;
  expect(listed).toContainEqual(expect.objectContaining({ workItem, comment: null, page }));
  expect(JSON.stringify(listed)).not.toContain("zebra");
  expect(await answerOnPage(keys.alice, page, YES)).toEqual({ state: "counted" });
  await t.settle();

  const mcp = await connect(t);
  expect((await callTool(mcp, "decisions", { item: workItem })).json.workItem).toBe(workItem);
  const again = await callTool(mcp, "ask", { item: workItem, name: "other", ...PROMPT });
  expect(JSON.stringify(again)).not.toMatch(/#\d/);
  expect((await tickmark(["why", workItem], envFor(t.url))).stdout).toContain("A signed answer by alice counted.");
  const exported = await tickmark(["export", t.repo.fullName], envFor(t.url));
  expect(JSON.parse(exported.stdout)).toMatchObject({ workItem, passed: true });

  const folder = scratchFolder();
  const file = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const flags = [
    file("receipt.json", JSON.stringify((await api("GET", "mine/gates/tool-1/receipt")).body)),
    ...["--key", file("key.pem", receiptKeys.publicKey), "--gate", "tool-1", "--at", new Date(t.now()).toISOString()],
    ...["--passkeys", file("settings.json", JSON.stringify({ publicUrl: t.publicUrl, passkeys: [keys.alice.entry] }))],
  ];
  expect((await tickmark(["verify", ...flags, "--item", workItem])).code).toBe(0);
  expect((await tickmark(["verify", ...flags, "--item", `${workItem}-too`])).code).toBe(3);
});

test("what needs a thread is refused, and a key that has an issue keeps it", async () => {
  const { t, api, ask } = await session();
  expect((await ask("open", { private: false })).detail).toContain("has no thread");
  await ask("tool-1");
  const job = { token: t.actions.job({ repository: t.repo, actor: bob }).token(AUDIENCE) };
  for (const [method, path, body, why, options] of [
    ["PUT", "mine/gates/open", { kind: "approval" }, "has no thread"],
    ["PUT", "mine/gates/head", { ...PROMPT, followHead: true }, "only a pull request"],
    ["GET", "mine/refinements", undefined, "has no thread"],
    ["PUT", "mine/slack-thread", { channel: channels.review, threadTs: "1.1" }, "has no thread"],
    ["PUT", "mine/gates/tool-1/parking?round=1&step=a", undefined, "has no thread", job],
    ["PUT", "run-7/gates/tool-1?thread=false", PROMPT, "always has an issue"],
    ["GET", `${2 ** 31}/gates/tool-1`, undefined, "number"],
  ])
    expect(await api(method, path, body, options), path).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining(why) },
    });
  expect(t.github.traffic.count("issue")).toBe(0);

  const { workItem } = (await api("PUT", "train")).body;
  await api("PUT", "train/gates/tool-1?thread=false", PROMPT);
  expect((await api("GET", `${workItem.split("#")[1]}/gates/tool-1`)).body.state).toBe("open");
});

test("access is checked with the challenge, so the answer needs no call", async () => {
  const { t, ask, gate } = await session();
  const [first, second] = [await ask("tool-1"), await ask("tool-2")];
  const [byBob, byAlice] = [
    await signOnPage(keys.bob, second.page, YES),
    await signOnPage(keys.alice, first.page, YES),
  ];
  const calls = t.github.traffic.calls.length;
  expect(await byAlice()).toEqual({ state: "counted" });
  expect(t.github.traffic.calls.length).toBe(calls);

  t.repo.setRole(bob, "none");
  await expect(signOnPage(keys.bob, second.page, YES)).rejects.toThrow("404");
  expect(await byBob()).toMatchObject({ state: "refused", reason: "unauthorized-actor" });
  await t.settle();
  expect((await gate("tool-2")).state).toBe("open");
  expect(t.github.traffic.count("post")).toBe(0);
});

test("a round is listed as stuck while its callback fails", async () => {
  const { t, api, ask, workItem } = await session({ callback: true });
  await ask("tool-1");
  t.callbacks.fail("*", faults.outage);
  await api("DELETE", "mine/gates/tool-1");
  await t.advance(10 * MINUTE);
  const { gates } = (await t.api("GET", "/v1/owners/acme/gates?stuck=true")).body;
  expect(gates).toContainEqual(expect.objectContaining({ workItem }));
});

test("it follows a rename, and ends with its repository", async () => {
  const { t, api, ask, gate } = await session();
  const { page } = await ask("tool-1");
  await ask("tool-2");
  t.repo.rename(alice, "acme/renamed-session");
  await t.settle();
  await t.restart({ config: { callers, repositories: [t.repo.fullName] } });
  expect(await answerOnPage(keys.alice, page, YES)).toEqual({ state: "counted" });
  expect((await gate("tool-1")).decision.workItem).toBe("acme/renamed-session#mine");
  t.repo.delete(alice);
  await t.advance(MINUTE);
  const { rounds } = (await api("GET", `mine/rounds?repositoryId=${t.repo.id}`)).body;
  expect(rounds.map(({ state }) => state)).toEqual(["decided", "cancelled"]);
});

test.each([
  ["an owner", "laptop", {}, ["alice"]],
  ["no owner", "shared", {}, undefined],
  ["a job", null, {}, undefined],
  ["a policy's approvers", "laptop", { approvers: ["bob"] }, ["bob"]],
  ["a policy that rules the requester out", "laptop", { excludeRequester: true }, "policy-conflict"],
  ["a policy's quorum", "laptop", { quorum: 2 }, "policy-conflict"],
  ["a quorum of named people", "laptop", { quorum: 2, approvers: ["alice", "bob"] }, ["alice", "bob"]],
  ["a policy's quorum and no owner", "shared", { quorum: 2 }, undefined],
  ["the caller's own quorum", "laptop", {}, undefined, { quorum: 2 }],
  ["the caller's own approvers", "laptop", { excludeRequester: true }, ["bob"], { approvers: ["bob"] }],
  ["an owner who is not authorized", "outsider", {}, "passkey-needed"],
  ["an owner whom a policy excludes", "laptop", { exclude: ["alice"] }, "passkey-needed"],
])("who answers, with %s", async (_, token, policy, approvers, request = {}) => {
  const { t, ask } = await session({ config: { policies: { "tool-*": policy } } });
  token ??= t.actions.job({ repository: t.repo, actor: bob }).token(AUDIENCE);
  const asked = await ask("tool-1", { ...request, preferred: { requesterAnswers: true } }, { token });
  expect(asked.code ?? asked.request.approvers).toEqual(approvers);
});

test("a hook's prompt is shown to its token's owner alone, who finds the command in their list", async () => {
  const { t } = await session({
    config: { repositories: ["own/*"], callers: [{ ...callers[0], repositories: ["own/*"] }] },
  });
  const { fullName } = t.addRepository("own/agent");
  const call = {
    hook_event_name: "PermissionRequest",
    session_id: "s",
    tool_name: "Bash",
    tool_input: { command: "make okapi" },
  };
  const agent = t.api("POST", `/v1/repos/${fullName}/hook`, call, { token: "laptop" });
  const { page } = await vi.waitUntil(async () => {
    await t.settle();
    return (await t.api("GET", "/v1/owners/own/gates")).body.gates[0];
  }, 10_000);
  await expect(signOnPage(keys.bob, page, YES)).rejects.toThrow("404");
  const listOf = async (key) =>
    (await fetch(t.publicUrl, { headers: { cookie: await signIn(key, t.publicUrl) } })).text();
  expect(await listOf(keys.bob)).not.toContain("okapi");
  expect(await listOf(keys.alice)).toContain("make okapi");
  await answerOnPage(keys.alice, page, YES);
  expect((await agent).body.hookSpecificOutput.decision.behavior).toBe("allow");
});

test.each(["approved-with-comments", "changes-requested"])(
  "the words of %s are as private as the call, and are erased with it",
  async (outcome) => {
    const { t, api, ask, gate, workItem } = await session({ receiptKey: true, callback: true });
    const { page } = await ask("tool-1", {}, { token: "laptop" });
    await answerOnPage(keys.alice, page, { outcome, words: "Why zebra?" });
    await t.settle();
    const read = async (path, token) => (await api("GET", `mine/${path}`, undefined, { token })).body;
    const attested = async () => atob((await read("gates/tool-1/receipt", "shared")).dsseEnvelope.payload);
    const receipt = await attested();
    const paths = ["messages", "events", "rounds", "decisions", "gates/tool-1"];
    const seen = await Promise.all(paths.map((path) => read(path, "shared")));
    const env = { ...envFor(t.url), TICKMARK_TOKEN: "shared" };
    const printed = [await tickmark(["export", workItem, "--all"], env), await tickmark(["why", workItem], env)];
    for (const each of [...seen, ...printed, receipt, t.callbacks.calls])
      expect(JSON.stringify(each)).toMatch(/^(?!.*zebra).*alice/s);
    expect((await read("gates/tool-1", "laptop")).answers).toMatchObject([{ text: "Why zebra?" }]);

    await t.advance(7 * DAY + MINUTE);
    expect((await gate("tool-1")).answers).toMatchObject([{ text: null }]);
    expect(await attested()).toContain(hash("sha256", "Why zebra?"));
  },
);

test("a call's text is erased a week after the last round that has it, and its hash stays", async () => {
  const { t, api, ask, gate } = await session();
  const attached = (name) => api("GET", `mine/gates/${name}/attachment`);
  const { page } = await ask("tool-1");
  await answerOnPage(keys.alice, page, YES);
  await ask("plan", { attachment: { name: "plan.md", text: "A plan" } });
  await api("DELETE", "mine/gates/plan");
  await t.advance(6 * DAY);
  await ask("tool-2");
  await t.advance(2 * DAY);
  await api("DELETE", "mine/gates/tool-2");
  await t.advance(7 * DAY - MINUTE);
  expect((await attached("tool-2")).status).toBe(200);

  await t.advance(MINUTE);
  await ask("tool-1");
  expect(await attached("tool-1")).toMatchObject({ status: 404, body: { detail: expect.stringContaining("erased") } });
  expect((await gate("tool-1")).request.attachment.sha256).toBe(hash("sha256", text));
  expect((await attached("plan")).status).toBe(200);
  const shown = await (await fetch(page, { headers: { cookie: await signIn(keys.alice, t.publicUrl) } })).text();
  expect([shown.includes("was erased"), shown.includes("zebra")]).toEqual([true, false]);
});
