import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { root, scratch } from "./bundles.ts";

const wranglerToml = readFileSync(join(root, "wrangler.toml"), "utf8");
const setting = (name) => JSON.parse(new RegExp(`^${name} = (.*)$`, "m").exec(wranglerToml)[1]);

/** One script in a workerd process of its own, with its objects on disk. `classes` is by binding. */
export async function startWorkerd(script, classes, bindings) {
  const miniflare = new Miniflare({
    host: "127.0.0.1",
    cf: false,
    modulesRoot: scratch,
    modules: [{ type: "ESModule", path: script }],
    compatibilityDate: setting("compatibility_date"),
    compatibilityFlags: setting("compatibility_flags"),
    durableObjects: Object.fromEntries(
      Object.entries(classes).map(([binding, className]) => [binding, { className, useSQLite: true }]),
    ),
    durableObjectsPersist: mkdtempSync(join(scratch, "storage-")),
    bindings,
    // Miniflare's router would add the same cost to every side, and so flatter the slower one.
    unsafeDirectSockets: [{ host: "127.0.0.1" }],
    handleRuntimeStdio: (...streams) => {
      for (const stream of streams) stream.on("data", (chunk) => process.stderr.write(chunk));
    },
  });
  return { url: (await miniflare.unsafeGetDirectURL()).origin, stop: () => miniflare.dispose() };
}
