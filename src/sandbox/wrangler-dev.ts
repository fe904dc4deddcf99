import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

type Vars = Record<string, unknown>;

/** The runtime settings of wrangler.toml, which an installed package does not have. */
export const RUNTIME = {
  compatibility_date: "2026-04-26",
  compatibility_flags: ["nodejs_compat", "global_fetch_strictly_public"],
  durable_objects: {
    bindings: [
      { name: "WORK_ITEM", class_name: "WorkItem" },
      { name: "DIRECTORY", class_name: "Directory" },
    ],
  },
  migrations: [{ tag: "v1", new_sqlite_classes: ["WorkItem", "Directory"] }],
};

const START_TIMEOUT_MS = 90_000;
const OUTPUT_KEPT = 4000;
const HAS_PROCESS_GROUPS = process.platform !== "win32";
/** Loaded into wrangler, so that it ends with its children even if this process is killed outright. */
const END_WITH_PARENT = 'data:text/javascript,process.on("disconnect",()=>process.kill(0,"SIGKILL"))';

/** The real Worker under `wrangler dev`, offline, with everything that it writes in a temporary folder. */
export class DevWorker {
  readonly url: string;
  readonly #signal: AbortSignal;
  readonly #folder = mkdtempSync(join(tmpdir(), "tickmark-sandbox-"));
  #crash: (error: Error) => void = () => {};
  /** Rejects, with what wrangler printed, if it ends without being told to. */
  readonly crashed = new Promise<never>((_, reject) => {
    this.#crash = reject;
  });
  #end = async (): Promise<void> => {};

  constructor(url: string, signal: AbortSignal) {
    this.url = url;
    this.#signal = signal;
  }

  /** Starts it with these variables. A second deploy keeps the address and the storage, as at Cloudflare. */
  async deploy(vars: Vars): Promise<void> {
    await this.#end();
    this.#signal.throwIfAborted();
    const child = spawnWrangler(this.#folder, new URL(this.url).port, vars);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (chunk: Buffer) => {
        output = (output + chunk).slice(-OUTPUT_KEPT);
      });
    }
    let isWanted = true;
    const ended = new Promise<void>((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
    ended.then(() => isWanted && this.#crash(new Error(`wrangler dev ended unexpectedly.\n${output}`)));
    this.#end = () => {
      if (isWanted) killTree(child);
      isWanted = false;
      return ended;
    };

    const ready = new Promise((resolve, reject) => {
      child.on("message", (message) => {
        // wrangler says so even if the Worker does not build, and then holds every request.
        if (JSON.parse(String(message)).event === "DEV_SERVER_READY")
          fetch(`${this.url}/healthz`).then(resolve, reject);
      });
      this.#signal.addEventListener("abort", () => reject(this.#signal.reason));
      setTimeout(() => reject(new Error(`wrangler dev did not start.\n${output}`)), START_TIMEOUT_MS).unref();
    });
    await Promise.race([ready, this.crashed]);
  }

  async stop(): Promise<void> {
    await this.#end();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

function spawnWrangler(folder: string, port: string, vars: Vars): ChildProcess {
  // index.ts in a checkout, index.js once compiled.
  const main = fileURLToPath(new URL(`../index${extname(import.meta.url)}`, import.meta.url));
  // wrangler looks for .dev.vars and .env beside its configuration, and here it finds none.
  writeFileSync(join(folder, "wrangler.json"), JSON.stringify({ name: "tickmark-sandbox", main, ...RUNTIME, vars }));
  const wrangler = join(createRequire(import.meta.url).resolve("wrangler/package.json"), "../bin/wrangler.js");
  const address = ["--ip", "127.0.0.1", "--port", port, "--inspector-ip", "127.0.0.1", "--inspector-port", "0"];
  const preload = HAS_PROCESS_GROUPS ? ["--import", END_WITH_PARENT] : [];
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CLOUDFLARE|CF|WRANGLER)_/.test(name));
  return spawn(process.execPath, [...preload, wrangler, "dev", "--local", ...address, "--log-level", "warn"], {
    cwd: folder,
    detached: HAS_PROCESS_GROUPS,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    env: {
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(["TMPDIR", "TEMP", "XDG_CONFIG_HOME"].map((name) => [name, folder])),
      WRANGLER_LOG_PATH: join(folder, "logs"),
      WRANGLER_REGISTRY_PATH: join(folder, "registry"),
      WRANGLER_CACHE_DIR: join(folder, "cache"),
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      WRANGLER_HIDE_BANNER: "true",
      CLOUDFLARE_CF_FETCH_ENABLED: "false",
      CLOUDFLARE_LOAD_DEV_VARS_FROM_DOT_ENV: "false",
    },
  });
}

/** wrangler starts workerd and esbuild. Storage is on disk before a request is answered, so none needs a gentle end. */
function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (HAS_PROCESS_GROUPS) process.kill(-pid, "SIGKILL");
    else spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
