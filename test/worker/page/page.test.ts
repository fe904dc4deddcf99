import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { CALL_ATTACHMENT } from "../../../src/api/constants.ts";
import { textOfCall } from "../../../src/common/hook/tool-call.ts";
import { challengeOf } from "../../../src/common/passkeys/statement.ts";
import {
  alice,
  answerOnPage,
  bob,
  faults,
  HOUR,
  MINUTE,
  SoftwarePasskey,
  sam,
  scene,
  signIn,
  TEAM,
  walter,
} from "../../support/index.ts";

const [alices, bobs, sams] = [new SoftwarePasskey(alice), new SoftwarePasskey(bob, "RS256"), new SoftwarePasskey(sam)];
const passkeys = [alices, bobs, sams];

async function send(method, url, { body, cookie = "", origin = new URL(url).origin } = {}) {
  const headers = { cookie, connection: "close", ...(origin && { origin }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : null };
}
const get = (url, cookie) => send("GET", url, { cookie });
const post = (url, body, options) => send("POST", url, { body, ...options });

/** An open approval, and Alice signed in. */
async function pageScene(request = {}, settings = {}) {
  const t = await scene({ passkeys, ...settings });
  await t.open("plan", { kind: "approval", title: "Ship the zebra", prompt: "Feed the **zebra**", ...request });
  const { page } = await t.gate("plan");
  const origin = t.publicUrl;
  const cookie = await signIn(alices, origin);
  const offer = async (verdict = { outcome: "approved" }) =>
    (await post(`${page}/challenge`, verdict, { cookie })).body;
  const signed = (statement, ceremony, key = alices) => ({
    statement,
    words: "",
    ...key.sign(challengeOf(statement), { origin, ...ceremony }),
  });
  return { t, page, origin, cookie, offer, signed };
}

describe("a stranger", () => {
  test("finds no page without publicUrl", async () => {
    const t = await scene();
    for (const path of ["/", "/enrol", "/gates/1/1/plan/1"]) expect((await get(t.url + path)).status).toBe(404);
    expect((await post(`${t.url}/session/challenge`, {})).status).toBe(404);
  });

  test("sees the same sign-in at every address, under a strict policy", async () => {
    const { t, page, origin } = await pageScene();
    const calls = t.github.traffic.calls.length;
    const { status, text, headers } = await get(page);
    expect(status).toBe(200);
    expect(text).toContain(">Sign in</button>");
    expect(text).not.toContain("zebra");
    for (const url of [`${origin}/`, `${origin}/gates/1/2/other/3`, page.replace(origin, t.url)])
      expect((await get(url, "tickmark=made.up")).text).toBe(text);
    expect(headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src( 'sha256-[^ ]+'){2};.*frame-ancestors 'none'/,
    );
    expect(headers.get("cache-control")).toBe("no-store");
    expect((await post(`${page}/challenge`, { outcome: "approved" })).body.code).toBe("no-session");
    expect((await get(`${page}/answers/any`)).body.code).toBe("no-session");
    expect((await post(`${page}/leave`, {})).body.code).toBe("no-session");
    expect(t.github.traffic.calls.length).toBe(calls);
    expect((await t.gate("plan")).state).toBe("open");
  });

  test("gets a page for a mistyped address, and JSON from the API's", async () => {
    const { publicUrl } = await scene({ passkeys });
    const answers = await Promise.all(
      ["/enroll", "/gates/1/2", "/v1/nothing", "/webhooks/gitlab"].map((path) => get(publicUrl + path)),
    );
    expect(answers.map(({ status, body, text }) => [status, body?.code ?? text.includes("mistyped")])).toEqual([
      [404, true],
      [404, true],
      [401, "bad-token"],
      [404, "not-found"],
    ]);
  });

  test("is told when an attestation holds no key", async () => {
    const { publicUrl } = await scene({ passkeys });
    expect((await post(`${publicUrl}/enrol`, { attestation: "AAAA" })).body.detail).toContain("no ES256 or RS256 key");
  });
});

describe("a session", () => {
  const isSignedIn = async (page, cookie) => (await get(page, cookie)).text.includes("zebra");

  test("takes one fresh sign-in signature, once", async () => {
    const { t, origin, offer } = await pageScene();
    const signature = async (challenge, key = alices) => {
      challenge ??= (await post(`${origin}/session/challenge`, {})).body.challenge;
      return { challenge, ...key.sign(challenge, { origin }) };
    };
    const codeOf = async (body, options) => (await post(`${origin}/session`, body, options)).body?.code;
    const [good, late, answer] = [await signature(), await signature(), await offer()];
    expect(await codeOf(good, { origin: "https://other.example" })).toBe("bad-origin");
    const { status, headers } = await post(`${origin}/session`, good);
    expect(status).toBe(204);
    expect(headers.get("set-cookie")).toMatch(/^tickmark=.*Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/);
    expect(await codeOf(good)).toBe("signature-used");
    expect(await codeOf(await signature(answer.challenge))).toBe("bad-signature");
    expect(await codeOf(await signature(answer.statement.nonce))).toBe("bad-signature");
    expect(await codeOf(await signature(undefined, new SoftwarePasskey(alice)))).toBe("unknown-passkey");
    await t.jump(5 * MINUTE);
    expect(await codeOf(late)).toBe("bad-signature");
  });

  test("lasts twelve hours, and cannot be moved to another passkey", async () => {
    const { t, page, cookie } = await pageScene();
    expect(await isSignedIn(page, cookie.replace(alices.entry.id, bobs.entry.id))).toBe(false);
    await t.jump(12 * HOUR - 1);
    expect(await isSignedIn(page, cookie)).toBe(true);
    await t.jump(1);
    expect(await isSignedIn(page, cookie)).toBe(false);
  });

  test("outlasts a deploy, but not a change to its entry", async () => {
    const { t, page, origin, cookie } = await pageScene();
    const [ofBob, ofSam] = [await signIn(bobs, origin), await signIn(sams, origin)];
    await t.restart({ passkeys: [alices, { entry: { ...sams.entry, github: "bob", githubId: bob.id } }] });
    expect(await Promise.all([cookie, ofBob, ofSam].map((each) => isSignedIn(page, each)))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("reads only its own rounds, in configured repositories", async () => {
    const { t, page, origin, cookie } = await pageScene({ approvers: ["alice"] });
    for (const key of [bobs, sams]) {
      const other = await signIn(key, origin);
      const { status, text } = await get(page, other);
      expect([status, text.includes("zebra")]).toEqual([404, false]);
      expect((await post(`${page}/challenge`, { outcome: "approved" }, { cookie: other })).status).toBe(404);
    }
    await t.restart({ config: { repositories: ["acme/another"] } });
    expect((await get(page, cookie)).status).toBe(404);
    expect((await get(`${origin}/`, cookie)).text).toContain("Nothing waits for you");
  });
});

describe("the list", () => {
  async function listScene(owners, keys = passkeys) {
    const t = await scene({ passkeys: keys, config: { repositories: owners.map((owner) => `${owner}/*`) } });
    const items = owners.map((owner) => t.item(t.addRepository(`${owner}/app`).addIssue({ author: walter })));
    for (const [at, item] of items.entries())
      await item.open("plan", { kind: "approval", title: `Plan of ${owners[at]}`, expiresInSeconds: 3 * 3600 });
    const cookie = await signIn(keys[0], t.publicUrl);
    return { t, items, list: async () => (await get(`${t.publicUrl}/`, cookie)).text };
  }

  test("spans owners, and drops what is answered or is for others", async () => {
    const { t, items, list } = await listScene(["north", "south"]);
    await items[0].open("other", { kind: "approval", title: "Only for Bob", approvers: ["bob"] });
    const { page } = await items[0].gate("plan");
    const shown = await list();
    for (const part of ["Plan of north", "Plan of south", `href="${page}"`, "in 3 hours"])
      expect(shown).toContain(part);
    expect(shown).not.toContain("Only for Bob");
    await answerOnPage(alices, page, { outcome: "approved" });
    await t.settle();
    expect(await list()).not.toContain("Plan of north");
  });

  test("goes by the account, and not by a login that another now has", async () => {
    const { list } = await listScene(["east"], [new SoftwarePasskey({ login: "alice", id: sam.id })]);
    const shown = await list();
    expect(shown).not.toContain("Plan of east");
    expect(shown).toContain("alice is not the account 1006");
  });

  test("has the newest of 2,600 open rounds, and says that older ones are left out", async () => {
    const { t, items, list } = await listScene(["busy"]);
    expect(await list()).not.toContain("left out");
    await t.directorySql(
      "owner:busy",
      `WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < 2599)
       INSERT INTO listed_rounds (repository_id, number, name, round, state, opened_at, data)
       SELECT repository_id, n, name, round, state, opened_at, json_set(data, '$.title', 'Copy ' || n)
       FROM listed_rounds, copies`,
    );
    await t.advance(MINUTE);
    await items[0].open("late", { kind: "approval", title: "The newest" });
    const shown = await list();
    const copies = Array.from({ length: 499 }, (_, at) => `Copy ${2101 + at}`);
    expect(shown.match(/Plan of busy|Copy \d+|The newest/g)).toEqual([...copies, "The newest"]);
    expect(shown).toContain("the older ones are left out");
  });

  test.each([true, false])(
    "shows nothing unchecked while GitHub is down, and says so (it was private: %s)",
    async (wasPrivate) => {
      const owner = `west-${wasPrivate}`;
      const { t, list } = await listScene([owner]);
      const repository = Object.assign(t.addRepository(`${owner}/lost`), { private: wasPrivate });
      await t.item(repository.addIssue({ author: walter })).open("plan", { kind: "approval", title: "Zebra" });
      expect(await list()).toContain("Zebra");
      repository.private = true;
      repository.setRole(alice, "none");
      t.github.traffic.fail("*", faults.outage);
      const shown = await list();
      expect(shown).toContain(`Gates of ${owner} may be missing`);
      expect(shown).not.toMatch(/Zebra|Plan of west/);
    },
  );
});

describe("a round's page", () => {
  test.each([
    ["rendered", "![](https://img.example/a) [b](javascript:go()) \u202e ⚠️ **bold**", ["⚠️", "<strong>"]],
    [
      "verbatim",
      "<img src=x onerror=go()> &#x202e;\n\n[c]: https://note.example\n\n```sh <i>\n```",
      ["[c]: https://note.example", "&amp;#x202e;"],
    ],
  ])("shows a %s prompt as inert text with nothing hidden, in under 30 KB", async (_, words, parts) => {
    const prompt = `${words}\n\n\`\`\`\nls\u202e\n\`\`\``;
    const { page, cookie } = await pageScene({ prompt, title: "<i>Title</i>" });
    const { text } = await get(page, cookie);
    const shown = /<main>(.*)<\/main>/s.exec(text)[1];
    expect(shown).not.toMatch(/<img|<i>|href="javascript|\u202e/);
    const rendered = shown.slice(0, shown.indexOf("<details>"));
    expect(rendered.match(/<mark>⟨U\+202E⟩<\/mark>/g)).toHaveLength(prompt.split("\u202e").length - 1);
    for (const part of parts) expect(rendered).toContain(part);
    expect(gzipSync(text).length).toBeLessThan(30_000);
  });

  test("offers only a no where a passkey may not pass", async () => {
    const { page, cookie } = await pageScene({ via: ["reply"] });
    const { text } = await get(page, cookie);
    expect(text).toContain(">Request changes</button>");
    expect(text).not.toContain(">Approve</button>");
    expect(text).toContain("A yes is given by a reply on GitHub.");
  });

  test("leads from an old round to the latest, and takes no answer to it", async () => {
    const { t, page, cookie, offer } = await pageScene({ digest: "one" });
    await t.open("plan", { kind: "approval", digest: "two" });
    const { text } = await get(page, cookie);
    expect(text).toContain('href="2">Go to round 2</a>');
    expect(text).not.toContain(">Approve</button>");
    expect((await offer()).detail).toContain(
      "ended meanwhile, so your answer was not sent. Replaced by a newer round.",
    );
  });

  test("says who cancelled a round", async () => {
    const { t, page, cookie } = await pageScene();
    await t.api("DELETE", "gates/plan");
    expect((await get(page, cookie)).text).toContain("Cancelled by a holder of the API token.");
  });

  test("says that an answer is being checked, even when GitHub cannot say who may see the request", async () => {
    const { t, page, cookie, offer, signed } = await pageScene();
    const { statement } = await offer();
    t.github.traffic.fail("*", faults.outage);
    expect((await post(`${page}/answer`, signed(statement))).body).toEqual({ state: "pending" });
    const { text } = await get(page, cookie);
    expect(text).toMatch(/GitHub cannot say.*still being checked/);
    expect(text).not.toContain("zebra");
  });

  test("offers an objector no yes beside a prompt that an outage hides", async () => {
    const settings = { pullRequest: true, setup: ["--teams"], config: { authorizedUsers: [{ team: TEAM }] } };
    const { t, page, cookie } = await pageScene({ private: true, followHead: true }, settings);
    t.github.accounts.setTeam(TEAM, [alice]);
    await answerOnPage(alices, page, { outcome: "changes-requested" });
    await t.open("plan", { kind: "approval", private: true, followHead: true, prompt: "Feed the okapi" });
    const shown = async () => (await get((await t.gate("plan")).page, cookie)).text;
    expect(await shown()).toMatch(/okapi.*>Approve</s);
    t.github.traffic.fail("team", faults.outage);
    expect(await shown()).toContain("GitHub cannot say");
  });

  test("leaves only an open tool call to the terminal, for someone who may answer it", async () => {
    const { t, page, origin, cookie } = await pageScene();
    const attachment = { name: CALL_ATTACHMENT, text: textOfCall({ tool: "Bash", input: { command: "ls" } }) };
    await t.open("call", { kind: "approval", private: true, approvers: ["alice"], attachment });
    const call = (await t.gate("call")).page;
    const leave = async (address, cookie) => (await post(`${address}/leave`, {}, { cookie })).status;
    const others = await signIn(bobs, origin);
    expect([await leave(page, cookie), await leave(call, others)]).toEqual([422, 404]);
    expect([await leave(call, cookie), await leave(call, cookie)]).toEqual([204, 409]);
    expect(await t.events("gate.cancelled")).toMatchObject([{ name: "call", cause: "left", by: { actor: "alice" } }]);
  });
});

describe("an answer", () => {
  test("counts once, with its words as they would be typed cleanly", async () => {
    const { t, page, cookie, offer, signed } = await pageScene();
    const { statement } = await offer({ outcome: "approved-with-comments", words: " Fine,\r\nthanks \r\n" });
    const answer = { ...signed(statement), words: "Fine,\nthanks" };
    expect((await post(`${page}/answer`, answer)).body).toEqual({ state: "counted" });
    expect((await get(`${page}/answers/${statement.nonce}`, cookie)).body).toEqual({ state: "counted" });
    expect((await post(`${page}/answer`, answer)).body.code).toBe("signature-used");
    expect((await t.gate("plan")).answers).toMatchObject([{ actor: "alice", via: "passkey", text: "Fine,\nthanks" }]);
  });

  test("that is faulty is refused in clear words, with no call and no write", async () => {
    const { t, page, origin, offer, signed } = await pageScene();
    await t.open("other", { kind: "approval" });
    const other = (await t.gate("other")).page;
    const { statement } = await offer();
    const good = signed(statement);
    const toSignIn = (await post(`${origin}/session/challenge`, {})).body.challenge;
    const state = async () => ({
      calls: t.github.traffic.calls.length,
      tables: await t.tables(),
      events: await t.events(),
    });
    const before = await state();
    const cases = [
      [signed(statement, { origin: "https://other.example", rpId: "localhost" }), 401, /another site\./],
      [signed(statement, { rpId: "other.example" }), 401, /another site's passkey/],
      [signed(statement, { userVerified: false }), 401, /did not check who/],
      [signed(statement, { type: "webauthn.create" }), 401, /something else/],
      [{ ...good, ...alices.sign(toSignIn, { origin }) }, 401, /something else/],
      [{ ...good, statement: { ...statement, outcome: "changes-requested" } }, 401, /something else/],
      [signed({ ...statement, nonce: toSignIn }), 401, /not one that the service gave/],
      [signed(statement, {}, new SoftwarePasskey(alice)), 401, /not known here/],
      [{ ...signed(statement, {}, sams), credentialId: alices.entry.id }, 401, /not made with this passkey/],
      [signed({ ...statement, round: 2 }), 422, /another round/],
      [good, 422, /another round/, other],
      [signed({ ...statement, gate: "other" }), 401, /not one that the service gave/, other],
      [signed({ ...statement, outcome: "attested" }), 422, /outcome/],
      [signed({ ...statement, requestSha256: "0".repeat(64) }), 422, /another request/],
      [{ ...good, words: "Words that nobody signed" }, 422, /other words/],
      [{ ...good, signature: undefined }, 422, /^signature/],
      [{ ...good, words: "x".repeat(70_000) }, 413, /larger than 64 KB/],
    ];
    for (const [at, [body, status, words, address = page]] of cases.entries()) {
      const { body: problem } = await post(`${address}/answer`, body);
      expect(problem, `case ${at}`).toMatchObject({ status, detail: expect.stringMatching(words) });
    }
    for (const from of ["https://other.example", null])
      expect((await post(`${page}/answer`, good, { origin: from })).body.code).toBe("bad-origin");
    await t.jump(5 * MINUTE);
    expect((await post(`${page}/answer`, good)).body.detail).toContain("five minutes");
    expect(await state()).toEqual(before);
  });
});

test("the script needs none of a bundler's helpers, which would stay behind in the Worker", async () => {
  const entryPoints = [join(import.meta.dirname, "../../../src/worker/page/script.ts")];
  const settings = { bundle: true, write: false, globalName: "built", target: "es2022", keepNames: true };
  const { outputFiles } = await build({ entryPoints, ...settings });
  const source = String(new Function(`${outputFiles[0].text}; return built.script`)());
  expect(source).toContain("signIn");
  expect(source).not.toMatch(/\b__[a-z]/);
});
