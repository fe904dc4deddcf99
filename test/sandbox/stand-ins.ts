import { createSign } from "node:crypto";
import { inject } from "vitest";
import { loadGitHubSchema } from "../../src/sandbox/github-schema.ts";
import { addRepository, alice, resetCast, walter } from "../support/cast.ts";
import { GitHub } from "../support/watched.ts";

const schema = loadGitHubSchema();

/** A GitHub in this process, with no Worker and no socket. */
export function localGitHub() {
  const clock = { now: Date.parse("2026-03-02T10:00:00.750Z") };
  const sent = [];
  const github = new GitHub({
    schema,
    now: () => clock.now,
    send: (delivery) => sent.push(delivery),
    app: { name: "tickmark", privateKey: inject("harness").privateKey, webhookSecret: "hook secret" },
  });
  resetCast(github);
  const repo = addRepository(github, "acme/widgets");
  const issue = repo.addIssue({ author: walter });
  const appToken = github.credentials.installationToken(github.app, "acme").token;

  async function rest(method, path, { token = appToken, body = undefined } = {}) {
    const headers = { authorization: `Bearer ${token}`, "user-agent": "test" };
    const response = await github.fetch(new Request(`http://127.0.0.1${path}`, { method, headers, body }));
    return { status: response.status, headers: response.headers, body: await response.json().catch(() => null) };
  }
  const graphql = async (query, variables = {}, token = appToken) =>
    (await rest("POST", "/graphql", { token, body: JSON.stringify({ query, variables }) })).body;

  function jwt({ id, privateKey } = github.app, seconds = 540) {
    const now = Math.floor(clock.now / 1000);
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const signed = `${encode({ alg: "RS256" })}.${encode({ iss: id, iat: now - 30, exp: now + seconds })}`;
    return `${signed}.${createSign("sha256").update(signed).sign(privateKey, "base64url")}`;
  }

  return { github, repo, issue, clock, sent, rest, graphql, jwt, aliceToken: github.credentials.personalToken(alice) };
}
