import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { bundling } from "../../support/runtime.ts";

export const root = join(import.meta.dirname, "../../..");

/** Holds the run's bundles and storage. */
export const scratch = mkdtempSync(join(tmpdir(), "tickmark-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

/** The very file that `wrangler deploy` would upload. */
async function bundleProduct() {
  const folder = join(scratch, "product");
  const wrangler = join(root, "node_modules/wrangler/bin/wrangler.js");
  await promisify(execFile)(process.execPath, [wrangler, "deploy", "--dry-run", "--outdir", folder], {
    cwd: root,
    timeout: 60_000,
    // Nothing is inherited, so wrangler has no account to reach.
    env: {
      PATH: process.env.PATH,
      HOME: scratch,
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      WRANGLER_HIDE_BANNER: "true",
      CLOUDFLARE_CF_FETCH_ENABLED: "false",
    },
  });
  return join(folder, "index.js");
}

/** Bundles a Worker's entry that is given as text, with imports relative to this folder. */
export async function bundleVariant(name, contents) {
  const outfile = join(scratch, `${name}.js`);
  await build({
    ...bundling,
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
    logLevel: "error",
  });
  return outfile;
}

const bundle = (entry) =>
  bundleVariant(basename(entry, ".ts"), `export * from "${entry}"; export { default } from "${entry}";`);

export async function buildScripts() {
  const [product, metered, awake, floor] = await Promise.all([
    bundleProduct(),
    bundle("./metered-worker.ts"),
    bundle("./awake-worker.ts"),
    bundle("../peers/floor-worker.ts"),
  ]);
  return { product, metered, awake, floor };
}
