import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { generatePrivateKey } from "../../src/sandbox/github/credentials.ts";
import { bundling } from "./runtime.ts";

const MEMORY = "/dev/shm";
const ROOM_NEEDED = 2 ** 31;

/** Objects wait for the disk at every write, so their storage is put in memory where there is room for it. */
function scratchRoot() {
  const { bavail = 0, bsize = 0 } = existsSync(MEMORY) ? statfsSync(MEMORY) : {};
  return bavail * bsize >= ROOM_NEEDED ? MEMORY : tmpdir();
}

/** Bundles the Worker once for the whole run. A failure is passed on, so that only tests that need the Worker fail. */
export default async function setup(project) {
  const folder = mkdtempSync(join(scratchRoot(), "tickmark-test-"));
  const privateKey = generatePrivateKey();
  const bundle = async () => {
    const script = join(folder, "worker.mjs");
    const buildError = await build({
      ...bundling,
      entryPoints: [join(import.meta.dirname, "worker-entry.ts")],
      outfile: script,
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
