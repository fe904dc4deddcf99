import { verify } from "@octokit/webhooks-methods";
import { describe, expect, test } from "vitest";
import { generatePrivateKey } from "../../src/sandbox/github/credentials.ts";
import { alice, dave, sam } from "../support/cast.ts";
import { faults } from "../support/traffic.ts";
import { localGitHub } from "./stand-ins.ts";

describe("credentials", () => {
  test("a call without a User-Agent is forbidden", async () => {
    const { github, aliceToken } = localGitHub();
    const headers = { authorization: `token ${aliceToken}` };
    expect((await github.fetch(new Request("http://127.0.0.1/user", { headers }))).status).toBe(403);
  });

  test("a JWT must be the App's own, and in date", async () => {
    const g = localGitHub();
    const status = async (token) => (await g.rest("GET", "/app", { token })).status;
    expect(await status(g.jwt())).toBe(200);
    expect(await status(g.jwt({ ...g.github.app, privateKey: generatePrivateKey() }))).toBe(401);
    expect(await status(g.jwt(g.github.app, -1))).toBe(401);
    expect(await status(g.jwt(g.github.app, 3600))).toBe(401);
  });

  test("an installation token is long, is no user, sees only its owner's repositories and lasts an hour", async () => {
    const g = localGitHub();
    g.github.addRepository("rival/widgets");
    const { id } = (await g.rest("GET", "/repos/acme/widgets/installation", { token: g.jwt() })).body;
    const { token } = (await g.rest("POST", `/app/installations/${id}/access_tokens`, { token: g.jwt() })).body;
    const status = async (path) => (await g.rest("GET", path, { token })).status;
    expect(token).toHaveLength(520);
    expect(await Promise.all(["/repos/acme/widgets", "/repos/rival/widgets", "/user"].map(status))).toEqual([
      200, 404, 403,
    ]);
    g.clock.now += 3_600_000;
    expect(await status("/repos/acme/widgets")).toBe(401);
  });

  test("a manifest makes an App with its permissions and a working key, and the code works once", async () => {
    const g = localGitHub();
    const manifest = JSON.stringify({
      name: "Acme Gates",
      url: "https://gates.example",
      redirect_url: "http://127.0.0.1/created",
      default_permissions: { issues: "write" },
      default_events: ["issue_comment"],
    });
    const body = new URLSearchParams({ manifest });
    const redirect = await g.rest("POST", "/organizations/acme/settings/apps/new?state=s1", { body });
    const { code, state } = Object.fromEntries(new URL(redirect.headers.get("location")).searchParams);
    const { id, pem } = (await g.rest("POST", `/app-manifests/${code}/conversions`)).body;
    const app = (await g.rest("GET", "/app", { token: g.jwt({ id, privateKey: pem }) })).body;
    expect([state, app.slug, app.events]).toEqual(["s1", "acme-gates", ["issue_comment"]]);
    expect(app.permissions).toEqual({ issues: "write", metadata: "read" });
    expect((await g.rest("POST", `/app-manifests/${code}/conversions`)).status).toBe(404);
  });
});

test("roles are rounded down in `permission`, a stranger can read, and a non-user is a 404", async () => {
  const g = localGitHub();
  g.repo.setRole(dave, "triage", "gardener");
  const ask = (login) => g.rest("GET", `/repos/acme/widgets/collaborators/${login}/permission`);
  expect((await ask("carol")).body).toMatchObject({
    permission: "write",
    role_name: "maintain",
    user: { permissions: { maintain: true } },
  });
  expect((await ask("dave")).body).toMatchObject({ permission: "read", role_name: "gardener" });
  expect((await ask("sam")).body.permission).toBe("read");
  expect((await ask("nobody")).status).toBe(404);
});

test("a pending member answers 200 too, and teams need the Members permission", async () => {
  const g = localGitHub();
  g.github.app.permissions.members = "read";
  const ask = (login) => g.rest("GET", `/orgs/acme/teams/release/memberships/${login}`);
  expect((await ask("dave")).body.state).toBe("active");
  expect(await ask("walter")).toMatchObject({ status: 200, body: { state: "pending" } });
  expect((await ask("sam")).status).toBe(404);
  g.github.app.permissions = { issues: "write" };
  expect((await ask("dave")).status).toBe(403);
});

test("a lost reply leaves the call applied, a broken connection does not, and both are logged", async () => {
  const g = localGitHub();
  const post = (description) =>
    g.rest("POST", "/repos/acme/widgets/statuses/abc", { body: JSON.stringify({ state: "pending", description }) });
  g.github.traffic.fail("status", faults.disconnect, 1);
  g.github.traffic.fail("status", faults.lostReply, 1);
  await expect(post("first")).rejects.toThrow(/connection lost/);
  expect((await post("second")).status).toBe(502);
  expect((await post("x".repeat(141))).status).toBe(422);
  expect(g.repo.statuses).toMatchObject([{ sha: "abc", description: "second" }]);
  expect(g.repo.calls.map(({ kind }) => kind)).toEqual(["status", "status", "status"]);
});

test("a held call sees what happened while it waited", async () => {
  const g = localGitHub();
  const held = g.github.traffic.hold("read");
  const reading = g.graphql(`{ node(id: "${g.issue.nodeId}") { ... on Issue { closed } } }`);
  await held.arrived;
  g.issue.close(alice);
  held.release();
  expect((await reading).data.node.closed).toBe(true);
  expect(g.repo.calls).toHaveLength(1);
});

describe("deliveries", () => {
  test.each(["json", "form"])("as %s are signed over the raw body", async (encoding) => {
    const g = localGitHub();
    g.github.deliveryEncoding = encoding;
    g.issue.reply(sam, "café ✓");
    const [{ body, headers }] = g.sent;
    expect(await verify("hook secret", body, headers()["x-hub-signature-256"])).toBe(true);
    expect(body.startsWith("payload=")).toBe(encoding === "form");
  });

  test("can be lost, held and repeated", () => {
    const g = localGitHub();
    for (const mode of ["lose", "hold", "repeat"]) {
      g.github.deliveries.mode = mode;
      g.issue.reply(sam, mode);
    }
    g.github.deliveries.release();
    expect(g.sent.map(({ body }) => JSON.parse(body).comment.body)).toEqual(["repeat", "repeat", "hold"]);
  });

  test("for a pull request use `pull_request`, except for comments", () => {
    const g = localGitHub();
    const pull = g.repo.addPullRequest({ author: sam });
    const head = pull.push(sam);
    pull.reply(sam, "pushed");
    pull.close(alice);
    const events = g.sent.map(({ headers }) => headers()["x-github-event"]);
    expect(events).toEqual(["pull_request", "issue_comment", "pull_request"]);
    expect(JSON.parse(g.sent[0].body)).toMatchObject({ action: "synchronize", pull_request: { head: { sha: head } } });
  });
});

test("people and comments are found by id, until they are deleted", async () => {
  const g = localGitHub();
  const comment = g.issue.reply(sam, "hello");
  const read = () =>
    Promise.all(
      [`/user/${sam.id}`, `/repos/acme/widgets/issues/comments/${comment.id}`].map((path) => g.rest("GET", path)),
    );
  expect(await read()).toMatchObject([{ body: { login: "sam" } }, { body: { node_id: comment.nodeId } }]);
  comment.delete(sam);
  g.github.accounts.remove(sam);
  expect(await read()).toMatchObject([{ status: 404 }, { status: 404 }]);
});

test("each list of repositories shows what its caller may see, in pages", async () => {
  const g = localGitHub();
  g.github.addRepository("acme/secret");
  g.github.addRepository("alice/notes").private = false;
  const names = async (path, token = undefined) => {
    const { status, body } = await g.rest("GET", path, { token });
    return status === 200 ? (body.repositories ?? body).map(({ name }) => name).join() : status;
  };
  expect(await names("/installation/repositories")).toBe("widgets,secret");
  expect(await names("/installation/repositories?per_page=1&page=2")).toBe("secret");
  expect([await names("/user/repos"), await names("/user/repos", g.aliceToken)]).toEqual([403, "widgets"]);
});

test("a repository that moves to another owner leaves its installation, and a private App does not follow", async () => {
  const g = localGitHub();
  const installation = (path) => g.rest("GET", `${path}/installation`, { token: g.jwt() });
  const before = (await installation("/orgs/acme")).body.id;
  g.repo.transfer(alice, "alice");
  const after = (await installation("/users/alice")).body.id;
  expect(after).not.toBe(before);
  expect(JSON.parse(g.sent[0].body)).toMatchObject({
    action: "transferred",
    changes: { owner: { from: { organization: { login: "acme" } } } },
    installation: { id: after },
  });
  expect((await g.rest("GET", `/repositories/${g.repo.id}`)).status).toBe(404);
  expect((await installation("/orgs/alice")).status).toBe(404);
  g.github.app.public = false;
  expect((await installation("/users/alice")).status).toBe(404);
});

test("a deleted repository is announced, and the App lists what the Worker answered", async () => {
  const g = localGitHub();
  g.repo.delete(alice);
  g.sent[0].answered(401);
  expect((await g.rest("GET", "/repos/acme/widgets")).status).toBe(404);
  expect((await g.rest("GET", "/app/hook/deliveries", { token: g.jwt() })).body).toMatchObject([
    { event: "repository", status_code: 401 },
  ]);
});

test("a new token can be refused for its first seconds", async () => {
  const g = localGitHub();
  g.github.credentials.refuseNewTokens = { ms: 3000, status: 404 };
  expect((await g.rest("GET", "/repos/acme/widgets")).status).toBe(404);
  g.clock.now += 3000;
  expect((await g.rest("GET", "/repos/acme/widgets")).status).toBe(200);
});
