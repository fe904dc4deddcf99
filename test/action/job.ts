import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../cli/launch.ts";

export const MANIFEST = readFileSync(new URL("../../action.yml", import.meta.url), "utf8");

/** The keys of one of the manifest's top-level maps. */
export const declared = (section) =>
  new RegExp(`^${section}:\\n((?: .*\\n)+)`, "m").exec(MANIFEST)[1].match(/(?<=^ {2})[\w-]+/gm);

/** What a runner does around a step: inputs as variables, the event as a file, and files to write to. */
export function step(inputs, { event = {}, env = {} } = {}) {
  const folder = scratchFolder();
  const names = ["GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH"];
  const files = Object.fromEntries(names.map((name) => [name, join(folder, name)]));
  for (const path of Object.values(files)) writeFileSync(path, "");
  writeFileSync(files.GITHUB_EVENT_PATH, JSON.stringify(event));
  const given = declared("inputs").map((name) => [`INPUT_${name.toUpperCase()}`, String(inputs[name] ?? "")]);
  const main = {
    GITHUB_REPOSITORY: "acme/widgets",
    GITHUB_RUN_ID: "77",
    ...env,
    ...files,
    ...Object.fromEntries(given),
  };
  const read = (name) => readFileSync(files[name], "utf8");
  const values = (name, prefix = "") =>
    Object.fromEntries([...read(name).matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [prefix + key, value]));
  return {
    main,
    post: () => ({ ...main, ...values("GITHUB_STATE", "STATE_") }),
    outputs: () => values("GITHUB_OUTPUT"),
    summary: () => read("GITHUB_STEP_SUMMARY"),
  };
}
