// Writes dist/, with only what an installed package runs.
import { execSync } from "node:child_process";
import { readdirSync, rmSync, statSync } from "node:fs";
import { build } from "esbuild";

const startedAt = Date.now();

// The Worker, the client and the sandbox, with whatever they import.
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });

/** The sandbox finds the Worker beside its own files, so it stays where tsc has put it. */
const sandboxApart = {
  name: "sandbox-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/sandbox\/run\.ts$/ }, () => ({ path: "../sandbox/run.js", external: true })),
};

// The command line is one CommonJS file, which Node starts sooner than any number of modules.
await build({
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/cli/main.cjs",
  bundle: true,
  platform: "node",
  // Few commands use these, and every start would have to parse them.
  external: [
    "@hono/node-server",
    "@simplewebauthn/server",
    "csv-parse",
    "csv-stringify",
    "hono",
    "markdown-it",
    "smol-toml",
  ],
  plugins: [sandboxApart],
  minifyWhitespace: true,
  logLevel: "warning",
  // Only the sandbox's part of wrangler-dev.ts reads it, and that is not bundled.
  logOverride: { "empty-import-meta": "silent" },
});

// What an earlier build left goes only now, so that a command which is running from here never misses a file.
for (const path of readdirSync("dist", { recursive: true }).map((name) => `dist/${name}`)) {
  const file = statSync(path, { throwIfNoEntry: false });
  if (file?.isFile() && file.mtimeMs < startedAt - 2000) rmSync(path, { force: true });
}
