import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { runtime } from "../../support/runtime.ts";
import { scratch } from "./bundles.ts";

const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");

/** Starts a Worker, and gives it `cpuMs()`: the CPU time of the thread that runs its code. Linux only, one start at a time. */
export async function withCpuClock(start) {
  const before = children();
  const worker = await start();
  const pid = children().find((child) => !before.includes(child));
  return { ...worker, cpuMs: () => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1e6 };
}

/** One script in a workerd process of its own, with its objects on disk. `classes` is by binding. */
export async function startWorkerd(script, classes, bindings, port = 0) {
  const miniflare = new Miniflare({
    ...runtime,
    modulesRoot: scratch,
    modules: [{ type: "ESModule", path: script }],
    durableObjects: Object.fromEntries(
      Object.entries(classes).map(([binding, className]) => [binding, { className, useSQLite: true }]),
    ),
    durableObjectsPersist: mkdtempSync(join(scratch, "storage-")),
    bindings,
    // Miniflare's router would add the same cost to every side, and so flatter the slower one.
    unsafeDirectSockets: [{ host: "127.0.0.1", port }],
    handleRuntimeStdio: (...streams) => {
      for (const stream of streams) stream.on("data", (chunk) => process.stderr.write(chunk));
    },
  });
  return { url: (await miniflare.unsafeGetDirectURL()).origin, stop: () => miniflare.dispose() };
}
