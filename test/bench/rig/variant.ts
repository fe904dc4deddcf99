import { join } from "node:path";
import { build } from "esbuild";
import { scratch } from "./bundles.ts";

/** Bundles a Worker's entry that is given as text, with imports relative to this folder. */
export async function bundleVariant(name, contents) {
  const outfile = join(scratch, `${name}.js`);
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
    bundle: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
  });
  return outfile;
}
