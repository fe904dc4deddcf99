import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Miniflare } from "miniflare";
import { inject } from "vitest";
import { onLocalhost } from "../../src/sandbox/listen.ts";
import { runtime } from "./runtime.ts";

/** The bundled Worker in workerd, on storage that outlasts its restarts. */
export class Worker {
  url;
  bindings;
  /** Counts starts, so that a request can tell a restart from a failure. */
  generation = 0;
  /** What workerd itself printed, such as uncaught exceptions. */
  output = "";
  #miniflare;
  #storage;

  /** The same address by name, as passkeys need. */
  get publicUrl() {
    return onLocalhost(this.url);
  }

  /** Kills the process if there is one, as a deploy or a crash would, and starts another. */
  async start(bindings) {
    const { folder, script, buildError } = inject("harness");
    if (buildError) throw new Error(`The Worker does not build. ${buildError}`);
    this.#storage ??= mkdtempSync(join(folder, "storage-"));
    const options = {
      ...runtime,
      modulesRoot: folder,
      modules: [{ type: "ESModule", path: script }],
      durableObjects: {
        WORK_ITEM: { className: "WorkItem", useSQLite: true },
        DIRECTORY: { className: "Directory", useSQLite: true },
      },
      durableObjectsPersist: this.#storage,
      bindings,
      // Miniflare's router would be one more Worker for each request to pass through. Port 0 is kept over a restart.
      unsafeDirectSockets: [{ host: runtime.host, port: 0 }],
      handleRuntimeStdio: (...streams) => {
        for (const stream of streams) {
          stream.on("data", (chunk) => {
            this.output += chunk;
          });
        }
      },
    };
    this.generation++;
    this.bindings = undefined;
    if (this.#miniflare) await this.#miniflare.setOptions(options);
    else this.#miniflare = new Miniflare(options);
    this.url = (await this.#miniflare.unsafeGetDirectURL()).origin;
    this.bindings = bindings;
  }

  /** Changes the settings for objects that are yet to be used. Unlike a deploy, it leaves the process running. */
  async bind(bindings) {
    if (!this.#miniflare) return this.start(bindings);
    await this.command("bind", bindings);
    this.bindings = bindings;
  }

  /** workerd closes idle connections, and on a busy machine that can cross the next request. So none is kept. */
  fetch(path, init) {
    const headers = new Headers(init.headers);
    headers.set("connection", "close");
    return fetch(this.url + path, { ...init, headers });
  }

  /** Runs one of the commands in worker-entry.ts. */
  async command(name, input = {}) {
    const response = await this.fetch(`/__harness/${name}`, { method: "POST", body: JSON.stringify(input) });
    const { result, error } = await response.json();
    if (error) throw new Error(`In the Worker: ${error}`);
    return result;
  }

  async stop() {
    await this.#miniflare?.dispose();
    if (this.#storage) rmSync(this.#storage, { recursive: true, force: true, maxRetries: 3 });
  }
}
