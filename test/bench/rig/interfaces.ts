import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { generateKeyPairSync, hash, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { SoftwarePasskey, signIn } from "../../../src/sandbox/authenticator.ts";
import { freeAddress } from "../../../src/sandbox/listen.ts";
import { alice, defaultConfig } from "../../support/cast.ts";
import { root, scratch } from "./bundles.ts";
import { send } from "./http.ts";
import { API_TOKEN, NO_RECONCILING, Tickmark } from "./tickmark.ts";

const LIMITS = { timeout: 60_000, maxBuffer: 2 ** 26 };
const AGENT_TOKEN = "bench-agent-token";
const REVIEWERS = Array.from({ length: 20 }, (_, at) => `reviewer-${at}`);

/** Builds `dist/`, as installing the package does. */
export const buildCommandLine = () => promisify(execFile)("npm", ["run", "prepare"], { ...LIMITS, cwd: root });

/** Saves a text in a new file, and returns its path. */
export function saved(text) {
  const path = join(scratch, randomUUID());
  writeFileSync(path, text);
  return path;
}

/** Resolves to what Node printed. Any exit code but 0 fails the run. */
export async function node(args, env = {}, input = "") {
  const running = promisify(execFile)(process.execPath, args, { ...LIMITS, env });
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** A deployment, and a function for each way into it. Each resolves to the text of a successful response. */
export async function startInterfaces(script) {
  const passkey = new SoftwarePasskey(alice);
  const publicUrl = await freeAddress();
  const agent = { name: "agent", tokenSha256: hash("sha256", AGENT_TOKEN), repositories: ["acme/*"], owner: "alice" };
  const tickmark = await Tickmark.start(
    script,
    {
      ...NO_RECONCILING,
      publicUrl,
      passkeys: [passkey.entry],
      callers: [agent],
      authorizedUsers: [...defaultConfig.authorizedUsers, ...REVIEWERS],
    },
    { RECEIPT_KEY: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }) },
  );
  const { standIn, worker } = tickmark;
  const reviewers = REVIEWERS.map((login) => standIn.github.accounts.add(login));
  for (const reviewer of reviewers) standIn.repository.setRole(reviewer, "write");
  const cookie = await signIn(passkey, publicUrl);

  async function http(method, path, body = undefined, more = {}) {
    const headers = { authorization: `Bearer ${API_TOKEN}`, "content-type": "application/json", ...more };
    const { status, text } = await send(worker.url + path, { method, headers, body: JSON.stringify(body) });
    assert.ok(status < 300, `${method} ${path} answered ${status}: ${text}`);
    return text;
  }
  async function mcp(name, input) {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    const text = await http("POST", "/mcp", call, { accept: "application/json, text/event-stream" });
    assert.ok(text.includes('"structuredContent"') && !text.includes('"isError":true'), `${name} failed: ${text}`);
    return text;
  }
  const run = (args, token, input) =>
    node([join(root, "dist/cli/main.cjs"), ...args], { TICKMARK_URL: worker.url, TICKMARK_TOKEN: token }, input);
  const { fullName } = standIn.repository;

  return {
    tickmark,
    standIn,
    passkey,
    reviewers,
    http,
    mcp,
    cli: (...args) => run(args, API_TOKEN),
    page: (address) => http("GET", new URL(address, publicUrl).pathname, undefined, { cookie }),
    httpHook: (call) => http("POST", `/v1/repos/${fullName}/hook`, call, { authorization: `Bearer ${AGENT_TOKEN}` }),
    commandHook: (call) => run(["hook", fullName], AGENT_TOKEN, JSON.stringify(call)),
  };
}
