import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { generatePrivateKey } from "../../src/sandbox/github/credentials.ts";

/** Bundles the Worker once for the whole run. A failure is passed on, so that only tests that need the Worker fail. */
export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "tickmark-test-"));
  const privateKey = generatePrivateKey();
  const bundle = async () => {
    const script = join(folder, "worker.mjs");
    const buildError = await build({
      entryPoints: [join(import.meta.dirname, "worker-entry.ts")],
      outfile: script,
      bundle: true,
      format: "esm",
      target: "es2024",
      conditions: ["workerd", "worker", "browser"],
      external: ["cloudflare:*", "node:*"],
      logLevel: "silent",
    }).then(
      () => null,
      (error) => error.message,
    );
    project.provide("harness", { folder, script, buildError, privateKey });
  };
  await bundle();
  project.onTestsRerun(bundle);
  return () => rmSync(folder, { recursive: true, force: true });
}
