import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { run } from "../../src/cli/program.ts";
import { listen } from "../../src/sandbox/listen.ts";
import { secrets } from "../support/services.ts";

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));

export const envFor = (url, more = {}) => ({ TICKMARK_URL: url, TICKMARK_TOKEN: secrets.API_TOKEN, ...more });

/** Runs the command line in this process. Await it for the result, or watch `output` meanwhile. */
export function tickmark(args, env = {}) {
  const output = { stdout: "", stderr: "" };
  const into = (name) =>
    new Writable({
      write(chunk, _encoding, done) {
        output[name] += chunk;
        done();
      },
    });
  const stdout = into("stdout");
  const result = run(args, { env, stdout, stderr: into("stderr") }).then((code) => ({ code, ...output }));
  return Object.assign(result, {
    output,
    shows: (name, text) => expect.poll(() => output[name], { timeout: 30_000 }).toContain(text),
    closePipe: () => stdout.destroy(Object.assign(new Error("closed"), { code: "EPIPE" })),
  });
}

/** Runs it as a process of its own. */
export function spawned(args, env = {}, nodeOptions = []) {
  const child = spawn(process.execPath, ["--import", "tsx", ...nodeOptions, MAIN, ...args], { env });
  onTestFinished(() => void child.kill());
  return { child, code: once(child, "close").then(([code]) => code) };
}

/** A service that gives these answers in turn and then repeats the last. An Error breaks the connection. */
export async function scripted(...answers) {
  const requests = [];
  const { url, close } = await listen(async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const body = await request.text();
    requests.push({
      method: request.method,
      pathname,
      ...Object.fromEntries(searchParams),
      body: body && JSON.parse(body),
    });
    const answer = answers[Math.min(requests.length, answers.length) - 1];
    if (answer instanceof Error) throw answer;
    return answer instanceof Response ? answer.clone() : Response.json(answer);
  });
  onTestFinished(close);
  return { url, requests, close, env: envFor(url) };
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tickmark-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export const openGate = (fields = {}) => ({
  name: "deploy",
  round: 2,
  state: "open",
  comment: "https://github.example/c1",
  request: { quorum: 1 },
  waitingFor: ["alice"],
  answers: [],
  decision: null,
  ...fields,
});

export function decidedGate(fields = {}) {
  const who = { attestedBy: "alice", attestedAt: "2026-03-01T09:00:00Z", answers: [{ actor: "alice", text: null }] };
  const decision = { gate: "deploy", round: 2, outcome: "approved", passed: true, comment: "c2", ...who, ...fields };
  return openGate({ state: "decided", decision });
}
