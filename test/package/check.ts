// Installs the package as a user would, outside the checkout, and uses each of its three parts.
// By default from the `npm pack` tarball; with --git, from the last commit's git address.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { git: { type: "boolean" } } });
const checkout = fileURLToPath(new URL("../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "tickmark-package-"));

const env = {
  ...process.env,
  // `npm run` puts the checkout's own programs on the path and names the checkout as the project.
  PATH: process.env.PATH.split(":")
    .filter((entry) => !entry.includes("node_modules"))
    .join(":"),
  npm_config_local_prefix: undefined,
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

function run(command, args, cwd = folder) {
  console.log(`$ ${command} ${args.join(" ")}`);
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function pack() {
  const [{ filename }] = JSON.parse(run("npm", ["pack", "--json", "--pack-destination", folder], checkout));
  return join(folder, filename);
}

/** The file as the deploy page shows it, so that the page cannot go stale. */
function writeFromDocs(name, language) {
  const page = readFileSync(join(checkout, "docs/deploy.md"), "utf8");
  const [, content] = new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(page);
  writeFileSync(join(folder, name), content);
}

try {
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true }));
  run("npm", ["install", "--no-audit", "--no-fund", values.git ? `git+${pathToFileURL(checkout)}` : pack()]);

  assert.match(run("npx", ["--no", "tickmark", "sandbox", "--demo"]), /"attestedBy"/);

  writeFromDocs("worker.js", "js");
  writeFromDocs("wrangler.toml", "toml");
  assert.match(run("npx", ["--no", "--", "wrangler", "deploy", "--dry-run"]), /WORK_ITEM.*DIRECTORY/s);

  writeFileSync(
    join(folder, "agent.mts"),
    `import { type Gate, Tickmark, waitForGate } from "tickmark/client";
     const client = new Tickmark({ url: "http://127.0.0.1", token: "unused" });
     export const wait = (): Promise<Gate> => waitForGate(client, "acme/widgets#12", "deploy");
     // @ts-expect-error
     export const misspelt = () => client.ask("acme/widgets#12", "deploy", { qourum: 2 });
     console.log(typeof client.ask);`,
  );
  run(join(checkout, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "agent.mts"]);
  assert.equal(run(process.execPath, ["agent.mjs"]).trim(), "function");
  console.log("The package installs, and its command, Worker and client work.");
} finally {
  rmSync(folder, { recursive: true, force: true });
}
