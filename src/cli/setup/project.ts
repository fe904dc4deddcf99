// The files that make a folder a deployment.
import { existsSync } from "node:fs";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { RUNTIME } from "../../sandbox/wrangler-dev.ts";
import { misuse } from "../exit.ts";

const WORKER = 'export { default, Directory, WorkItem } from "tickmark";\n';

const WRANGLER_TOML = `${stringify({ name: "tickmark", main: "worker.js", ...RUNTIME, observability: { enabled: true } })}
# Every setting is described in node_modules/tickmark/docs/configuration.md. Empty lists let nobody in.
[vars.CONFIG]
repositories = []     # such as ["acme/widgets", "acme-labs/*"]
authorizedUsers = []  # such as ["alice", { permission = "maintain" }]
`;

const IGNORED = ["node_modules", ".wrangler", ".dev.vars", "/tickmark-secrets.json"];

/** Writes what is missing, and returns the names. A folder that has a Worker of its own gets no second one. */
export async function writeProject(folder: string): Promise<string[]> {
  const isThere = (name: string) => existsSync(join(folder, name));
  const configuration = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"].find(isThere);
  const wantsWorker = !configuration || (await readFile(join(folder, configuration), "utf8")).includes("worker.js");
  const files = Object.entries({
    ...(wantsWorker && { "worker.js": WORKER }),
    ...(!configuration && { "wrangler.toml": WRANGLER_TOML }),
  }).filter(([name]) => !isThere(name));
  for (const [name, content] of files) await writeFile(join(folder, name), content, { flag: "wx" }).catch(refuse);
  const ignored = await ignoreInGit(folder, IGNORED);
  return [...files.map(([name]) => name), ...(ignored ? [".gitignore"] : [])];
}

/** Adds the patterns that the folder's .gitignore lacks. False if it lacks none. */
export async function ignoreInGit(folder: string, patterns: string[]): Promise<boolean> {
  const path = join(folder, ".gitignore");
  const present = await readFile(path, { encoding: "utf8", flag: "a+" }).catch(refuse);
  const lines = present.split("\n").map((line) => line.trim().replace(/\/$/, ""));
  const added = patterns.filter((pattern) => !lines.includes(pattern));
  if (added.length === 0) return false;
  await appendFile(path, `${present && !present.endsWith("\n") ? "\n" : ""}${added.join("\n")}\n`);
  return true;
}

function refuse({ path, code }: NodeJS.ErrnoException): never {
  throw misuse(`${path} cannot be written (${code}).`);
}
