// The files that make a folder a deployment, and its secrets.

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { RUNTIME } from "../../sandbox/wrangler-dev.ts";
import { EXIT, Failure, misuse } from "../exit.ts";
import type { CreatedApp } from "./create-app.ts";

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
async function ignoreInGit(folder: string, patterns: string[]): Promise<boolean> {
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

/** `wx` refuses whatever is there already, a symbolic link included. */
const NEW_AND_PRIVATE = { flag: "wx", mode: 0o600 };

/** Fails now, before an App is created whose key could not be kept. */
export async function prepareSecretsFile(path: string): Promise<void> {
  await writeFile(path, "", NEW_AND_PRIVATE).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "exists, and may hold the only copy of a key" : `cannot be written (${code})`;
    throw misuse(`${path} ${cause}. Name another with --secrets-file, or move it away.`);
  });
  await rm(path);
  await ignoreInGit(dirname(path), [patternFor(path)]);
}

/** The line of a .gitignore beside the file that matches it and nothing else. */
const patternFor = (path: string): string => `/${basename(path).replace(/[\\*?[ ]/g, "\\$&")}`;

/** Ed25519, as PKCS#8 PEM. */
export function newReceiptKey(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** In the form that `wrangler secret bulk` reads. */
export async function writeSecrets(path: string, app: CreatedApp): Promise<void> {
  const secrets = {
    GITHUB_APP_ID: String(app.id),
    GITHUB_APP_PRIVATE_KEY: app.pem,
    GITHUB_WEBHOOK_SECRET: app.webhook_secret,
    API_TOKEN: randomBytes(32).toString("hex"),
    API_READ_TOKEN: randomBytes(32).toString("hex"),
    CALLBACK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
    RECEIPT_KEY: newReceiptKey(),
  };
  await writeFile(path, `${JSON.stringify(secrets, null, 2)}\n`, NEW_AND_PRIVATE).catch(
    (error: NodeJS.ErrnoException) => {
      const advice = `Delete the App ${app.slug} on GitHub, and run tickmark setup again.`;
      throw new Failure(
        EXIT.unread,
        `The App was created, but ${path} could not be written (${error.code}). ${advice}`,
      );
    },
  );
}
