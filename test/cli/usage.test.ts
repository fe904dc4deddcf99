import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GateRequest } from "../../src/api/gate-request.ts";
import { VERSION } from "../../src/version.ts";
import { envFor, openGate, scratchFolder, scripted, spawned, tickmark } from "./launch.ts";

const ASK = ["ask", "acme/widgets#12", "deploy", "--no-wait"];
const COMMANDS = (await tickmark(["--help"])).stdout.match(/(?<=^ {2})(?!help|tickmark)[a-z]+(?= [[<])/gm);

test("--version shows the package's", async () => {
  expect([COMMANDS.length, await tickmark(["--version"])]).toEqual([
    20,
    { code: 0, stdout: `${VERSION}\n`, stderr: "" },
  ]);
});

test.each(COMMANDS)("no flag of %s takes another flag for its value", async (name) => {
  const { stdout } = await tickmark([name, "--help"]);
  const withValues = stdout.match(/(?<=^ {2})--[\w, -]+(?= <)/gm) ?? [];
  for (const flag of withValues.flatMap((names) => names.split(", "))) {
    for (const next of ["--json", "--misspelt", "--quorum=2", "-h", "--"]) {
      const { code, stderr } = await tickmark([name, flag, next]);
      expect([code, stderr]).toEqual([2, expect.stringContaining(`${flag} before`)]);
    }
  }
});

test.each([
  ["--prompt", "- a list"],
  ["--prompt", "---"],
  ["--prompt", "--force is set. Go on?"],
  ["--prompt=--force"],
  ["--prompt", ""],
])("%j is a prompt", async (...args) => {
  const service = await scripted(openGate());
  expect((await tickmark([...ASK, ...args], service.env)).code).toBe(0);
  expect(service.requests[0].body).toEqual({ prompt: args[1] ?? "--force" });
});

test.each(COMMANDS)("%s has help with an example", async (name) => {
  const { code, stdout } = await tickmark([name, "--help"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(new RegExp(`Examples?:\n  tickmark ${name}`))]);
});

test.each([["help"], ["help", "ask"], ["help", "help"]])("%s %s exits 0", async (...args) => {
  expect(await spawned(args).code).toBe(0);
});

test.each([
  [[], /Usage/],
  [["aks"], /Did you mean ask/],
  [["help", "aks"], /Did you mean ask/],
  [["wait", "acme/widgets#12"], /missing required argument 'name'/],
  [["wait", "acme/widgets#12", "deploy", "-V"], /unknown option/],
  [["wait", "acme/widgets", "deploy"], /Write owner\/repo#12/],
  [["cancel", "acme/widgets#12", "../decisions"], /not a gate's name/],
  [["export", "a/b/c"], /Write owner\/repo/],
  [["export", "acme", "--since", "2026-02-30"], /Expected a date/],
  [["export", "acme", "--until", "yesterday"], /Expected a date/],
  [["export", "acme", "--since", "2026-04-01", "--until", "2026-01-01"], /must be before/],
  [["waiting", "acme/widgets"], /not an owner/],
  [["waiting", "acme", "--for", ""], /Expected a value/],
  [["erase", "acme/widgets#12"], /--actor/],
  [["verify", "r.json", "--gate", "a"], /--key/],
  [["verify", "r.json", "--key", "k.pem", "--gate", "a", "--digest", ""], /Expected a value/],
  [["verify", "r.json", "--key", "k.pem", "--gate", "a", "--item", " "], /Expected a value/],
  [["token", "actions"], /name: .*stand for other callers/],
  [["token", "ci", "--repositories", "widgets"], /owner\/repo/],
  [[...ASK, "--digest", ""], /Expected a value/],
  [[...ASK, "--digest=--wait"], /before --wait has no value/],
  [[...ASK, "--prompt", "--statement=I agree"], /before --statement has no value/],
  [[...ASK, "--kind", "vote"], /quiz, approval, selection, question/],
  [[...ASK, "--notify", ""], /at least one name/],
  [[...ASK, "--notify", "bob", "--notify-nobody"], /cannot be used with/],
  [[...ASK, "--stop-on", "stop"], /cannot be used with --no-wait/],
  [[...ASK, "--wait", "--stop-on", ""], /at least one name/],
  [[...ASK, "--qourum", "2"], /Did you mean --quorum/],
  [[...ASK, "--quorum", "2x"], /whole number/],
  [[...ASK, "--exclude", ""], /at least one name/],
  [[...ASK, "--expires-in", "soon"], /30m/],
  [[...ASK, "--digest", "--wait"], /before --wait has no value/],
  [[...ASK, "--timeout", "5"], /cannot be used with --no-wait/],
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
  [{ TICKMARK_URL: "http://127.0.0.1", GITHUB_ACTIONS: "true" }, /id-token: write/],
  [envFor("127.0.0.1:8787"), /https:\/\//],
  [envFor("http://me:hunter2@127.0.0.1"), /no password/],
  [envFor("http://127.0.0.1", { TICKMARK_TOKEN: "hunter2\nmore" }), /printable/],
])("the environment %j is refused without being repeated", async (env, message) => {
  const { code, stderr } = await tickmark(["decisions", "acme/widgets#12"], env);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain("hunter2");
});

test("every field of a request has a flag, but for those that the hook and a job's variables fill in", async () => {
  const service = await scripted(openGate());
  const prompt = join(scratchFolder(), "prompt.md");
  writeFileSync(prompt, "\ufeffDéployer ?\r\nOui.");
  const flags = `--kind selection --digest run-1 --link https://ci.example/1 --statement Yes --option a=x=y --option b
    --checked b --slack-channel C0X --round 2 --approvers alice,acme/ops --approvers bob --exclude sam --exclude-author --exclude-contributors
    --quorum 2 --expires-in 2h --follow-head --strict --valid-for 1d --reviews --notify bob --remind-after 30m
    --exclude-requester --title Ship --via tick,passkey --private`;
  expect(
    (await tickmark([...ASK, ...flags.split(/\s+/), "--prompt-file", prompt, "--attach", prompt], service.env)).code,
  ).toBe(0);
  const { body } = service.requests[0];
  expect(Object.keys(body).sort()).toEqual(
    Object.keys(GateRequest.omit({ preferred: true, rerunBy: true }).shape).sort(),
  );
  expect(GateRequest.parse(body)).toMatchObject({
    prompt: "Déployer ?\nOui.",
    options: [
      { id: "a", label: "x=y", checked: false },
      { id: "b", label: "b", checked: true },
    ],
    approvers: ["alice", "acme/ops", "bob"],
    expiresInSeconds: 7200,
    validForSeconds: 86_400,
    remindAfterSeconds: 1800,
    notify: ["bob"],
  });
  await tickmark([...ASK, "--notify-nobody"], service.env);
  expect(service.requests[1].body).toEqual({ notify: [] });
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
