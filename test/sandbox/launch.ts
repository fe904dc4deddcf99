import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const main = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const tsx = fileURLToPath(new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url));

/** Runs `tickmark sandbox` as a user would, in a folder of its own that is also its TMPDIR. */
export function launch(args = [], prepare = (_folder) => {}) {
  const folder = mkdtempSync(join(tmpdir(), "tickmark-launch-"));
  prepare(folder);
  const child = spawn(process.execPath, ["--import", tsx, main, "sandbox", ...args], {
    cwd: folder,
    env: { ...process.env, TMPDIR: folder, TSX_DISABLE_CACHE: "1" },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));

  return {
    child,
    ended,
    leftovers: () => readdirSync(folder).filter((name) => name.startsWith("tickmark")),
    /** The addresses and the variables that it prints once it is up. */
    async ready() {
      const failed = ended.then(() => Promise.reject(new Error(`The sandbox ended:\n${output.stderr}`)));
      failed.catch(() => {});
      while (!output.stdout.includes("Ctrl-C")) await Promise.race([once(child.stdout, "data"), failed]);
      const env = Object.fromEntries(
        [...output.stdout.matchAll(/export (\w+)='?([^'\s]+)/g)].map(([, ...pair]) => pair),
      );
      return { page: /Open (\S+)/.exec(output.stdout)[1], worker: env.TICKMARK_URL, token: env.TICKMARK_TOKEN, env };
    },
    async stop() {
      child.kill("SIGINT");
      await ended;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
