// Faults put into the service on purpose, in the bundle only, to show that the oracle catches them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** `property` is the one that must fail. */
export const BREAKS = {
  "anyone-may-tick": {
    property: "fail-closed",
    file: "gates/eligibility.ts",
    find: "if (isAuthorized !== true) return",
    put: "if (false) return",
  },
  "altered-text-counts": {
    property: "fail-closed",
    file: "gates/tick.ts",
    find: 'altered ? "comment-altered" : null',
    put: "null",
  },
  "credit-the-first": {
    property: "credit",
    file: "gates/decide.ts",
    find: "attestedBy: answer.actor",
    put: "attestedBy: answers[0].actor",
  },
  "refuse-in-silence": {
    property: "never-silent",
    file: "github/comments.ts",
    find: "refusals.map(",
    put: "[].map(",
  },
  "forget-lost-posts": {
    property: "not-doubled",
    file: "work-item/effects/recovery.ts",
    find: "store.writes.unplaced()",
    put: "[]",
  },
};

/** An esbuild plugin that makes the break, and fails the build if the source has moved on. */
export function breaking(name) {
  const { file, find, put } = BREAKS[name];
  const path = join(import.meta.dirname, "../../src", file);
  const parts = readFileSync(path, "utf8").split(find);
  if (parts.length !== 2)
    throw new Error(`The break ${name} no longer applies: src/${file} must hold \`${find}\` once.`);
  const load = (loading) => (loading.path === path ? { contents: parts.join(put), loader: "ts" } : undefined);
  return { name, setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) };
}
