import { createRequire } from "node:module";
import { join } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

/** The walk as one bundle, so that `plugins` can change the service's source and no loader slows its calls. */
export async function loadWalk(plugins = []) {
  const entryPoints = [join(import.meta.dirname, "walk.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, platform: "node", write: false, plugins });
  const module = {};
  const run = compileFunction(outputFiles[0].text, ["module", "require"], { filename: "walk.bundle.js" });
  run(module, createRequire(import.meta.url));
  return module.exports.walk;
}
