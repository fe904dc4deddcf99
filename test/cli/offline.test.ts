// The commands that need no service.
import { createHash, generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { publicKeyOf, signReceipt } from "../../src/common/receipts/format.ts";
import { scratchFolder, tickmark } from "./launch.ts";

function saved(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}
const asWindowsSaves = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

test("token prints a new token, and an entry with its hash that check accepts", async () => {
  const { stdout } = await tickmark(["token", "claude", "--repositories", "acme/widgets,labs/*", "--access", "read"]);
  const [token, entry] = [/^tickmark_\w+$/m.exec(stdout)[0], /^{.*}$/m.exec(stdout)[0]];
  const tokenSha256 = createHash("sha256").update(token).digest("hex");
  expect(parse(`entry = ${entry}`).entry).toEqual({
    name: "claude",
    tokenSha256,
    repositories: ["acme/widgets", "labs/*"],
    access: "read",
  });
  expect((await tickmark(["check", saved("wrangler.toml", `[vars.CONFIG]\ncallers = [${entry}]`)])).code).toBe(0);
  const another = await tickmark(["token", "claude", "--json"]);
  expect(JSON.parse(another.stdout).token).not.toBe(token);
  expect(another.stderr).toContain("reaches nothing");
});

test.each([
  [0, /^$/, "wrangler.toml", '[vars.CONFIG]\nrepositories = ["acme/*"]\n'],
  [0, /^$/, "settings.json", '{\n"repositories": ["acme/*"]\n}'],
  [0, /no vars.CONFIG/, "wrangler.toml", "[vars.CONFG]\n"],
  [
    2,
    /^(?=.*repositories)(?=.*qourum)/s,
    "wrangler.toml",
    '[vars.CONFIG]\nrepositories = ["a"]\npolicies.x.qourum = 2',
  ],
  [2, /env.staging: .*reconcileSeconds/, "wrangler.toml", "[env.staging.vars.CONFIG]\nreconcileSeconds = 0"],
  [2, /autorizedUsers/, "wrangler.toml", `[vars]\nCONFIG = '{"autorizedUsers": []}'`],
  [2, /autorizedUsers/, "wrangler.json", '{"vars": {"CONFIG": {"autorizedUsers": []}}}'],
  [2, /autorizedUsers/, "settings.json", '{"autorizedUsers": []}'],
  [2, /expected object/, "settings.json", "null"],
  [2, /line 2: /, "wrangler.toml", "[vars]\nAPI_TOKEN = hunter2"],
  [2, /line 2: it is not valid JSON/, "settings.json", "{\nhunter2}"],
])("check exits %i and says %s", async (code, said, name, content) => {
  const result = await tickmark(["check", saved(name, asWindowsSaves(content))]);
  expect([result.code, result.stderr]).toEqual([code, expect.stringMatching(said)]);
  expect(result.stderr).not.toContain("hunter2");
});

const newKey = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const KEY = newKey();
const at = "2026-03-01T09:00:00Z";

function receipt(fields = {}, key = KEY) {
  const about = {
    workItem: "acme/widgets#12",
    repositoryId: 1,
    gate: "deploy",
    kind: "approval",
    round: 1,
    digest: "v2",
  };
  const act = { attestedBy: "alice", attestedAt: at, comment: "c", via: "tick", outcome: "approved", passed: true };
  const requestedBy = { caller: "claude", actor: null, actorId: null, run: null };
  const decision = {
    seq: 1,
    ...about,
    ...act,
    openedAt: at,
    request: {},
    requestedBy,
    credential: "app",
    answers: [],
    ...fields,
  };
  return asWindowsSaves(JSON.stringify(signReceipt(decision, key), null, 4));
}

test.each([
  [
    0,
    /deploy, round 1: Approved by alice at 2026-03-01/,
    receipt(),
    "--digest v2 --item github.com/Acme/widgets/pull/12",
  ],
  [
    1,
    /did not pass.*Changes requested by alice/s,
    receipt({ passed: false, outcome: "changes-requested" }),
    "--digest v2",
  ],
  [3, /item was stopped.*tickmark resume/, receipt({ stopped: true }), "--json"],
  [3, /lapsed at 2026-03-02/, receipt({ validUntil: "2026-03-02T00:00:00Z" }), "--at 2026-03-02"],
  [0, /Valid until/, receipt({ validUntil: "2026-03-02T00:00:00Z" }), "--at 2026-03-01T23:59"],
  [3, /gate other/, receipt({ gate: "other", passed: false }), "--digest v2"],
  [3, /digest v2, not v3/, receipt(), "--digest v3"],
  [3, /item acme\/widgets#12/, receipt(), "--item acme/widgets#13"],
  [3, /another key/, receipt({}, newKey()), "--json"],
  [3, /was changed/, receipt().replace('"payload": "ey', '"payload": "ez'), "--json"],
  [3, /not a receipt/, "{}", "--json"],
  [3, /no such file/, receipt(), "--key missing.pem"],
])("verify exits %i and says %s", async (code, said, content, flags) => {
  const files = [saved("receipt.json", content), "--key", saved("key.pem", asWindowsSaves(publicKeyOf(KEY)))];
  const result = await tickmark(["verify", ...files, "--gate", "deploy", ...flags.split(" ")]);
  expect([result.code, code === 3 ? result.stderr : result.stdout]).toEqual([code, expect.stringMatching(said)]);
  expect(code === 3 ? result.stdout : result.stderr).toBe("");
});

/** An export's line. `said` changes what the line says, and not what was signed. */
function line(fields = {}, said = {}, key = KEY) {
  const signed = JSON.parse(receipt(fields, key).trim());
  const { repositoryId, ...decision } = JSON.parse(atob(signed.dsseEnvelope.payload)).predicate;
  return `${JSON.stringify({ ...decision, receipt: signed, ...said })}\n`;
}
const no = { passed: false, outcome: "changes-requested" };
const elsewhere = (attestedAt) => ({ workItem: "acme/widgets#13", openedAt: "2026-02-01T00:00:00Z", attestedAt });
const [BEFORE, AFTER] = ["2026-03-01T08:59:59Z", "2026-03-01T09:00:01Z"];
const later = { round: 2, openedAt: "2026-03-02T09:00:00Z" };
const expired = `${JSON.stringify({ workItem: "acme/widgets#12", gate: "deploy", state: "expired", passed: false })}\n`;
const OLD_KEY = newKey();
const [COMMIT, OTHER] = ["a".repeat(40), "b".repeat(40)];
const run = (id) => ({
  digest: id,
  requestedBy: { caller: "actions", actor: null, actorId: null, run: id, sha: COMMIT },
});
const answer = { actor: "alice", actorId: 1, at, via: "reply", comment: "c", slack: null, outcome: "approved" };
const worded = (text) =>
  line(
    { answers: [{ ...answer, textSha256: createHash("sha256").update("lgtm").digest("hex") }] },
    { answers: [{ ...answer, text }] },
  );

test.each([
  ["one line", 0, /Approved by alice/, [line()], "--gate deploy --digest v2"],
  ["one line of a no", 1, /Changes requested/, [line(no)], "--gate deploy"],
  ["a prefix", 0, /deploy-eu/, [line({ gate: "plan" }), line({ gate: "deploy-eu" })], "--gate deploy*"],
  ["a name that is only a prefix", 3, /not deploy\./, [line({ gate: "deploy-eu" })], "--gate deploy"],
  ["no filter", 0, /Receipts: 2, all genuine/, [line(no), expired, "\n", line(later)], ""],
  ["files that were joined", 0, /Receipts: 2/, [line(), "\ufeff", line(later, {}, OLD_KEY).trim()], ""],
  ["the latest as JSON", 0, /^{[^}]*"round": 2.*}\n$/s, [line(later), line()], "--digest v2 --json"],
  ["a lone receipt with no gate", 2, /--gate/, [receipt()], "--digest v2"],
  ["nothing", 3, /no receipt/, ["\n"], ""],
  ["only undecided rounds", 3, /no receipt/, [expired], ""],
  ["a decision with no receipt", 3, /Line 2: .*--receipts/, [line(), line(no, { receipt: undefined })], "--digest v2"],
  ["a line cut short", 3, /Line 2 is damaged/, [line(), line(no).slice(0, -9)], "--digest v2"],
  ["a stranger's key", 3, /Line 2: .*another key/, [line(), line({ gate: "x" }, {}, newKey())], "--gate deploy"],
  ["a changed digest", 3, /digest is not what/, [line({}, { digest: "v3" })], "--digest v3"],
  ["a no that claims to pass", 3, /passed is not what/, [line(no, { passed: true })], ""],
  ["a no that claims to be undecided", 3, /state is not what/, [line(no, { outcome: undefined, state: "stale" })], ""],
  ["an added approver", 3, /approvedBy is not what/, [line({}, { approvedBy: ["bob"] })], ""],
  ["changed words", 3, /answers is not what/, [worded("ship it")], ""],
  ["words, erased words and a note", 0, /Receipts: 3/, [worded("lgtm"), worded(null), line({}, { note: "seen" })], ""],
  ["an approver's words", 0, /alice wrote:\n {2}> lgtm\n$/, [worded("lgtm")], "--gate deploy"],
  [
    "the gate under its repository's old name",
    3,
    /item acme\/widgets#12, not/,
    [line(), line({ gate: "plan" })],
    "--gate deploy --item acme/gadgets#12",
  ],
  ["filters met apart", 3, /No pass/, [line(), line({ gate: "plan", digest: "v3" })], "--gate deploy --digest v3"],
  ["a lapsed pass", 3, /lapsed/, [line({ validUntil: at }), line({ gate: "plan" })], "--gate deploy"],
  ["another repository", 3, /repository 1, not 2/, [line()], "--repository-id 2"],
  ["a later no", 1, /Changes requested/, [line({ ...no, ...later }), line()], "--digest v2"],
  ["a no after a loss of storage", 1, /Changes/, [line({ round: 5 }), line({ ...no, ...later })], "--digest v2"],
  ["a no with no digest", 1, /Changes/, [line({ digest: null }), line({ ...no, ...later, digest: null })], "--gate *"],
  [
    "a no to the next run",
    1,
    /Changes/,
    [line(run("7")), line({ ...no, ...later, ...run("8") })],
    `--digest ${COMMIT}`,
  ],
  [
    "a no after a rename",
    3,
    /overturned/,
    [line(), line({ ...no, ...later, workItem: "acme/gadgets#12" })],
    "--item acme/widgets#12",
  ],
  ["a copy that was overturned", 3, /overturned/, [line(), line({ overturnedAt: at })], "--digest v2"],
  ["an earlier no", 0, /round 2: Approved/, [line(no), line(later)], "--digest v2"],
  [
    "a no to something else",
    0,
    /Approved/,
    [
      line(),
      ...[{ digest: OTHER }, { gate: "plan" }, { repositoryId: 2 }].map((to) => line({ ...no, ...later, ...to })),
    ],
    "--gate deploy --digest v2",
  ],
])("verify of an export with %s exits %i", async (_, code, said, lines, flags) => {
  const keys = [OLD_KEY, KEY].flatMap((key) => ["--key", saved("key.pem", publicKeyOf(key))]);
  const file = saved("export.jsonl", asWindowsSaves(lines.join("")));
  const result = await tickmark(["verify", file, ...keys, ...flags.split(" ").filter(Boolean)]);
  expect([result.code, code > 1 ? result.stderr : result.stdout]).toEqual([code, expect.stringMatching(said)]);
  if (code > 1) expect(result.stdout).toBe("");
});

test.each([
  ['{"gate": "caf', /Line 2 is damaged or cut short/],
  ["", /not UTF-8/],
])("verify refuses an export that ends in %j and half a character", async (end, said) => {
  const file = saved("export.jsonl", Buffer.from(`${line()}${end}é`).subarray(0, -1));
  const result = await tickmark(["verify", file, "--key", saved("key.pem", publicKeyOf(KEY))]);
  expect([result.code, result.stderr]).toEqual([3, expect.stringMatching(said)]);
});

const pass = { ...run("7"), attestedAt: "2026-03-01T09:00:00.500Z" };
const noAt = (time, more) => ({ ...run("8"), ...no, ...elsewhere(time), ...more });

test.each([
  ["a later no on a run that was asked earlier", 1, noAt(AFTER)],
  ["a no in the same second", 1, noAt(at)],
  ["a later no that names the commit", 1, noAt(AFTER, { digest: COMMIT.toUpperCase() })],
  ["the later overturning of an earlier pass", 3, { ...run("8"), ...elsewhere(BEFORE), overturnedAt: AFTER }],
  ["a later no with no digest, on a run of that commit", 3, noAt(AFTER, { digest: null })],
  ["an earlier no", 0, noAt(BEFORE)],
  ["an earlier overturning", 0, { ...run("8"), ...elsewhere(BEFORE), overturnedAt: BEFORE }],
  ["a no on another commit", 0, noAt(AFTER, { digest: OTHER })],
  ["a no on another gate", 0, noAt(AFTER, { gate: "plan" })],
  ["a no in another repository", 0, noAt(AFTER, { repositoryId: 2 })],
])("verify of a run's pass and, on another item, %s exits %i", async (_, code, other) => {
  const flags = ["--key", saved("key.pem", publicKeyOf(KEY)), "--gate", "deploy", "--digest", COMMIT];
  for (const text of [line(pass) + line(other), line(other) + line(pass)])
    expect((await tickmark(["verify", saved("export.jsonl", text), ...flags])).code).toBe(code);
});

test.each([
  ["passed", 0, {}],
  ["was rejected", 1, no],
  ["was rejected with no digest, on a run of that commit", 3, { ...no, digest: null }],
  ["was overturned", 3, { overturnedAt: AFTER }],
  ["has lapsed", 3, { validUntil: AFTER }],
  ["was rejected for another commit", 0, { ...no, digest: OTHER }],
])("verify with no --gate, where one gate passed and another %s, exits %i", async (_, code, other) => {
  const file = saved("export.jsonl", line({ ...pass, gate: "spec-quiz" }) + line({ ...run("8"), ...other }));
  const flags = ["--key", saved("key.pem", publicKeyOf(KEY)), "--digest", COMMIT];
  expect((await tickmark(["verify", file, ...flags])).code).toBe(code);
  expect((await tickmark(["verify", file, ...flags, "--gate", "spec-quiz"])).code).toBe(0);
});
