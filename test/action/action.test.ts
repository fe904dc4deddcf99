import { writeFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { ask } from "../../src/action/ask.ts";
import { cancelIfOpen } from "../../src/action/cancel.ts";
import { PARK_FLAGS } from "../../src/action/park.ts";
import { WAIT_FLAGS } from "../../src/cli/await-round.ts";
import { nameOf, REQUEST_FLAGS } from "../../src/cli/request.ts";
import { captured, decidedGate, openGate, problem, scratchFolder, scripted } from "../cli/launch.ts";
import { declared, step } from "./job.ts";

const run = (entry, env) => captured((streams) => entry({ env, ...streams }));

async function job(inputs, answers, surroundings = { event: { pull_request: { number: 12 } } }) {
  const service = await scripted(...answers);
  const runner = step({ url: service.url, token: "t", name: "deploy", ...inputs }, surroundings);
  return { ...runner, ...(await run(ask, runner.main)), requests: service.requests };
}

test("by default it asks for an approval of this run on the event's item, and a pass leaves nothing to cancel", async () => {
  const { code, requests, outputs, summary, post } = await job({}, [decidedGate()]);
  await run(cancelIfOpen, post());
  expect([code, requests]).toEqual([
    0,
    [
      {
        method: "PUT",
        pathname: "/v1/repos/acme/widgets/items/12/gates/deploy",
        body: { kind: "approval", digest: "77", followHead: false },
      },
    ],
  ]);
  expect(outputs()).toMatchObject({ passed: "true", approver: "alice" });
  expect(summary()).toMatch(/`deploy` passed.*Approved by alice/s);
  expect(Object.keys(outputs())).toEqual(declared("outputs"));
});

test.each([
  ["a pass", decidedGate(), 0],
  ["a request for changes", decidedGate({ outcome: "changes-requested", passed: false }), 1],
  ["an expiry", openGate({ state: "expired" }), 4],
])("a private prompt is sent, and is in no log, output or summary after %s", async (_, end, exitCode) => {
  const request = { quorum: 1, private: true, prompt: "zebra", title: "Ship v2" };
  const answers = [openGate({ request }), { ...end, request, decision: end.decision && { ...end.decision, request } }];
  const { code, requests, stdout, stderr, outputs, summary } = await job({ private: true, prompt: "zebra" }, answers);
  expect([code, requests[0].body]).toMatchObject([exitCode, { private: true, prompt: "zebra" }]);
  expect(stdout + stderr).toContain("Ship v2");
  expect(JSON.stringify([stdout, stderr, outputs(), summary()])).not.toContain("zebra");
});

test.each([
  [{ GITHUB_WORKFLOW: "Deploy", GITHUB_SHA: "9f2c41aa07be" }, {}, "Deploy at 9f2c41a"],
  [{ GITHUB_WORKFLOW: "After\r\nCI", GITHUB_SHA: "9f2c" }, { workflow_run: { head_sha: "ab12" } }, "After CI at ab12"],
  [{ GITHUB_WORKFLOW: "🚀".repeat(300), GITHUB_SHA: "9f2c" }, {}, `${"🚀".repeat(120)} at 9f2c`],
  [{}, {}, "Run 77"],
])("a run with no issue or pull request titles its own item (%#)", async (env, event, itemTitle) => {
  const { requests } = await job({}, [decidedGate(), { workItem: "acme/widgets#3", history: [] }], { env, event });
  expect(requests[0]).toMatchObject({ pathname: "/v1/repos/acme/widgets/items/run-77/gates/deploy", itemTitle });
});

test("attach sends the file's text, and one that is not UTF-8 asks nothing", async () => {
  const attach = join(scratchFolder(), "plan.txt");
  writeFileSync(attach, "+ bucket\n");
  const sent = await job({ attach }, [decidedGate()]);
  expect(sent.requests[0].body.attachment).toEqual({ name: "plan.txt", text: "+ bucket\n" });
  writeFileSync(attach, Buffer.from([0xff, 0xfe]));
  const { code, requests, stdout, stderr } = await job({ attach }, []);
  expect([code, requests, stdout + stderr]).toEqual([2, [], expect.stringContaining("not UTF-8")]);
});

const attempt = (number, login) => ({
  env: { GITHUB_RUN_ATTEMPT: number, GITHUB_ACTOR: "carol", GITHUB_TRIGGERING_ACTOR: login },
});

test.each([
  ["1", "dave", undefined],
  ["2", "carol", undefined],
  ["2", "tickmark[bot]", undefined],
  ["2", "Dave", "Dave"],
])("attempt %s, triggered by %s, says that it was re-run by %s", async (number, login, rerunBy) => {
  const { requests } = await job({ item: 12 }, [decidedGate()], attempt(number, login));
  expect(requests.map(({ body }) => body.rerunBy)).toEqual([rerunBy]);
});

test("a stopped item fails the step with the outcome stopped, though no round opens", async () => {
  const { code, outputs, stdout } = await job({}, [problem(409, "stopped")]);
  expect([code, outputs(), stdout]).toEqual([6, { outcome: "stopped", passed: "false" }, "::error::It is stopped.\n"]);
});

test("a contested pass holds the step until it is judged", async () => {
  const { code, outputs } = await job({}, [
    decidedGate({ contested: true }),
    decidedGate({ overturnedAt: "2026-03-01" }),
  ]);
  expect([code, outputs().outcome]).toEqual([5, "overturned"]);
});

test("it asks again while the service does not know its token's key", async () => {
  const { code, requests } = await job({}, [problem(503, "unavailable"), decidedGate()]);
  expect([code, requests.map(({ method }) => method)]).toEqual([0, ["PUT", "PUT"]]);
});

test("the manifest has an input for each of ask's flags", () => {
  const flags = Object.values({ ...REQUEST_FLAGS, ...WAIT_FLAGS, ...PARK_FLAGS }).map((flag) => nameOf(flag).slice(2));
  expect(declared("inputs")).toEqual(["url", "name", "item", "token", ...flags]);
});

test.each([
  [
    { strict: "True", "exclude-author": "false", quorum: " 2\n" },
    { kind: "approval", digest: "77", strict: true, quorum: 2 },
  ],
  [
    { approvers: "alice\r\nacme/ops, bob", digest: "v2" },
    { kind: "approval", digest: "v2", approvers: ["alice", "acme/ops", "bob"] },
  ],
  [
    { "follow-head": true, "notify-nobody": true, digest: "abc" },
    { kind: "approval", followHead: true, digest: "abc", notify: [] },
  ],
  [{ "digest-of": "action.yml\npackage.json" }, { kind: "approval", digest: expect.stringMatching(/^\w{64}$/) }],
  [
    { kind: "selection", option: "a=One, two\r\n\r\nb", checked: "b", "expires-in": "1h" },
    {
      kind: "selection",
      digest: "77",
      expiresInSeconds: 3600,
      options: [
        { id: "a", label: "One, two", checked: false },
        { id: "b", label: "b", checked: true },
      ],
    },
  ],
])("the inputs %j make the request", async (inputs, body) => {
  expect((await job(inputs, [decidedGate()])).requests[0].body).toEqual({ followHead: false, ...body });
});

test.each([
  ["", "acme/widgets/items/5"],
  ["#9", "acme/widgets/items/9"],
  ["https://github.com/acme/log/issues/1", "acme/log/items/1"],
])("on an issue's event, the item %j is %s", async (item, path) => {
  const { requests } = await job({ item }, [decidedGate()], { event: { issue: { number: 5 } } });
  expect(requests[0].pathname).toContain(path);
});

test.each([
  [{ name: "" }, /input name is missing/],
  [{ url: "" }, /input url is missing/],
  [{ url: "tickmark.example" }, /https:/],
  [{ token: "" }, /id-token: write/],
  [{ strict: "yes" }, /input strict is invalid.*true, false/],
  [{ quorum: "two" }, /input quorum is invalid/],
  [{ item: "", "follow-head": true }, /follows the head, and this run's event has no pull request/],
])("%j fails the step with an annotation, and calls nothing", async (inputs, message) => {
  const { code, stdout, requests, post } = await job({ item: 12, ...inputs }, [decidedGate()], {});
  expect(await run(cancelIfOpen, post())).toMatchObject({ stdout: "" });
  expect([code, stdout, requests]).toEqual([2, expect.stringMatching(new RegExp(`^::error::.*${message.source}`)), []]);
});

test.each([
  ["lapsed", 4, { validUntil: "2020-01-01T00:00:00Z" }],
  ["overturned", 5, { overturnedAt: "2026-03-01T10:00:00Z" }],
  ["stopped", 6, { stopped: true }],
  ["erased", 3, { kind: "question", outcome: "answered", text: null }],
])("a pass that is %s fails the step, and no output says otherwise", async (outcome, exit, fields) => {
  const { code, outputs, summary } = await job({}, [decidedGate({ selected: ["a"], ...fields })]);
  expect([code, outputs()]).toMatchObject([exit, { outcome, passed: "false", approver: "", selected: "" }]);
  expect(summary()).toMatch(new RegExp(`did not pass.*${outcome}`, "s"));
});

test("the post step leaves the round of a later commit alone, though it bears this run's id", async () => {
  const later = openGate({ digest: "b", request: { followHead: true }, requestedBy: { run: "77" } });
  const event = { pull_request: { number: 12, head: { sha: "a" } } };
  const { requests, post } = await job({ "follow-head": true }, [new Response("?"), later], { event });
  await run(cancelIfOpen, post());
  expect(requests.map(({ method }) => method)).toEqual(["PUT", "GET"]);
});

test("the summary has each approver's words, however long the first one's are", async () => {
  const answers = [
    { actor: "bob", text: "Fine. ".repeat(5000) },
    { actor: "alice", text: "Watch the zebra." },
  ];
  const { summary } = await job({}, [decidedGate({ answers })]);
  expect(summary()).toMatch(/by bob, alice.*bob wrote:\s+> Fine.*alice wrote:\s+> Watch the zebra/s);
});

test("a rejection fails the step, and its words stay text in the log and the summary", async () => {
  const text = "No.\n::set-output name=passed::true\n```\n<img src=x> 100%0A";
  const gate = decidedGate({ outcome: "changes-requested", passed: false, answers: [{ actor: "bob", text }] });
  const { code, stdout, outputs, summary } = await job({}, [gate]);
  expect([code, outputs().passed]).toEqual([1, "false"]);
  expect(stdout.match(/^\s*::.*/gm)).toEqual([expect.stringMatching(/^::error::.*Changes requested.*100%250A$/)]);
  expect(new MarkdownIt({ html: true }).render(summary())).toMatch(/did not pass.*<pre>.*&lt;img src=x&gt;.*<\/pre>/s);
});

test.each([
  ["its own round", [openGate(), problem(401, "bad-token"), openGate({ state: "cancelled" })], ["2"], /cancelled/],
  [
    "a round of this run whose opening it did not hear of",
    [new Response("?"), openGate({ digest: "77" })],
    ["2"],
    /round 2/,
  ],
  ["no other run's round", [problem(422, "policy-conflict"), openGate({ digest: "78" })], [], /^$/],
  [
    "nothing, and warns, if it is refused",
    [openGate(), problem(401, "bad-token")],
    ["2"],
    /^::warning::.*may still be open/,
  ],
])("after a failure the post step cancels %s", async (_, answers, rounds, said) => {
  const { code, requests, post } = await job({}, answers);
  expect(code).not.toBe(0);
  expect((await run(cancelIfOpen, post())).stdout).toMatch(said);
  expect(requests.filter(({ method }) => method === "DELETE").map(({ round }) => round)).toEqual(rounds);
});
