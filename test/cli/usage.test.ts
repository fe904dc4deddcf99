import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GateRequest } from "../../src/api/gate-request.ts";
import { envFor, openGate, scratchFolder, scripted, tickmark } from "./launch.ts";

const ASK = ["ask", "acme/widgets#12", "deploy"];
const COMMANDS = "ask wait cancel decisions why messages track refinements export sandbox setup doctor".split(" ");

test.each(COMMANDS)("%s has help with an example, and the reference names each of its flags", async (name) => {
  const { code, stdout } = await tickmark([name, "--help"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\n  tickmark ${name}`))]);
  const reference = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");
  for (const flag of stdout.match(/(?<=^ {2})--[\w-]+/gm)) expect(reference).toContain(flag);
});

test.each([
  [[], /Usage/],
  [["aks"], /Did you mean ask/],
  [["wait", "acme/widgets#12"], /missing required argument 'name'/],
  [["wait", "acme/widgets#12", "deploy", "-V"], /unknown option/],
  [["wait", "acme/widgets", "deploy"], /Write owner\/repo#12/],
  [["cancel", "acme/widgets#12", "../decisions"], /not a gate's name/],
  [["export", "widgets"], /Write owner\/repo/],
  [[...ASK, "--qourum", "2"], /Did you mean --quorum/],
  [[...ASK, "--quorum", "2x"], /whole number/],
  [[...ASK, "--exclude", ""], /at least one name/],
  [[...ASK, "--expires-in", "soon"], /30m/],
  [[...ASK, "--digest", "--wait"], /before --wait has no value/],
  [[...ASK, "--timeout", "5"], /needs --wait/],
  [[...ASK, "--digest", "a", "--digest-of", "b"], /cannot be used with/],
  [[...ASK, "--digest-of", "missing.md"], /missing.md: there is no such file/],
  [[...ASK, "--option", "a", "--checked", "b"], /no --option has that id/],
])("%j is a usage error that calls nothing", async (args, message) => {
  const service = await scripted(openGate());
  expect(await tickmark(args, service.env)).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(service.requests).toEqual([]);
});

test.each([
  [{}, /TICKMARK_URL is not set/],
  [{ TICKMARK_URL: "http://127.0.0.1" }, /TICKMARK_TOKEN is not set/],
  [envFor("127.0.0.1:8787"), /https:\/\//],
  [envFor("http://me:hunter2@127.0.0.1"), /no password/],
  [envFor("http://127.0.0.1", { TICKMARK_TOKEN: "hunter2\nmore" }), /printable/],
])("the environment %j is refused without being repeated", async (env, message) => {
  const { code, stderr } = await tickmark(["decisions", "acme/widgets#12"], env);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain("hunter2");
});

test("every field of a request has a flag", async () => {
  const service = await scripted(openGate());
  const prompt = join(scratchFolder(), "prompt.md");
  writeFileSync(prompt, "\ufeffDéployer ?\r\nOui.");
  const flags = `--kind selection --digest run-1 --link https://ci.example/1 --statement Yes --option a=x=y --option b
    --checked b --slack-channel C0X --round 2 --approvers alice,acme/ops --approvers bob --exclude sam --exclude-author
    --quorum 2 --expires-in 2h --follow-head`;
  expect((await tickmark([...ASK, ...flags.split(/\s+/), "--prompt-file", prompt], service.env)).code).toBe(0);
  const { body } = service.requests[0];
  expect(Object.keys(body).sort()).toEqual(Object.keys(GateRequest.shape).sort());
  expect(GateRequest.parse(body)).toMatchObject({
    prompt: "Déployer ?\nOui.",
    options: [
      { id: "a", label: "x=y", checked: false },
      { id: "b", label: "b", checked: true },
    ],
    approvers: ["alice", "acme/ops", "bob"],
    expiresInSeconds: 7200,
  });
});

test("--digest-of follows the files' contents, and not their order", async () => {
  const service = await scripted(openGate());
  const folder = scratchFolder();
  const digestOf = async (files) => {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    await tickmark([...ASK, "--digest-of", ...Object.keys(files).map((name) => join(folder, name))], service.env);
    return service.requests.pop().body.digest;
  };
  expect(await digestOf({ a: "one" })).toBe(createHash("sha256").update("one").digest("hex"));
  const both = await digestOf({ a: "ab", b: "c" });
  expect(await digestOf({ b: "c", a: "ab" })).toBe(both);
  expect(await digestOf({ a: "a", b: "bc" })).not.toBe(both);
  expect(await digestOf({ a: "c", b: "ab" })).not.toBe(both);
});
