// Writes dist/, with only what an installed package runs.
import { execSync } from "node:child_process";
import { chmodSync, readdirSync, rmSync, statSync } from "node:fs";
import { build } from "rolldown";

const startedAt = Date.now();

// The Worker, the client and the sandbox, with whatever they import.
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });

/** The sandbox finds the Worker beside its own files, so it stays where tsc has put it. */
const sandboxApart = {
  name: "sandbox-apart",
  resolveId: (path) => (path.endsWith("/sandbox/run.ts") ? { id: "../sandbox/run.js", external: true } : null),
};

// The command line is CommonJS, which Node starts sooner, with a file for each part that only some commands import.
// esbuild cannot split CommonJS.
await build({
  input: "src/cli/main.ts",
  platform: "node",
  transform: { target: "node20" },
  // Few commands use these, so the package needs no copy of them.
  external: /^(@hono|@simplewebauthn|csv-parse|csv-stringify|hono|markdown-it|smol-toml)(\/|$)/,
  plugins: [sandboxApart],
  output: {
    dir: "dist/cli",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    minify: true,
  },
});
chmodSync("dist/cli/main.cjs", 0o755);

// What an earlier build left goes only now, so that a command which is running from here never misses a file.
for (const path of readdirSync("dist", { recursive: true }).map((name) => `dist/${name}`)) {
  const file = statSync(path, { throwIfNoEntry: false });
  if (file?.isFile() && file.mtimeMs < startedAt - 2000) rmSync(path, { force: true });
}
