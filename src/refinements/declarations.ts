// What an item's body declares to the tools that act on it.
import type { Declarations } from "../api/refinements.ts";
import { type BodyLine, readBody } from "./body.ts";

/** Where the item lives, which gives `#7` and addresses their meaning. Both are empty if a saved thread does not say. */
export interface Home {
  repository: string;
  host: string;
}

interface Declaration {
  label: "targetbranch" | "archonplan" | "dependson";
  heading: boolean;
  /** The rest of the line, and the first code span in it. */
  value: string;
  span: BodyLine["spans"][number] | undefined;
  /** The lines up to the next heading or declaration. */
  below: BodyLine[];
}

const LABEL =
  /^(?:\[[ x]\])?[^\p{L}\p{N}]{0,8}(target[\s-]branch|archon[\s-]plan|depends[\s-]on)\s{0,8}(:|：|$|(?=#\d))\s*/iu;
const ADDRESS = /^https?:\/\/(?:www\.)?([^/]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,9})\b/i;
const SHORTHAND = /^(?:([\w.-]+\/[\w.-]+)?#|GH-)([1-9]\d{0,9})\b/i;
const NOTHING = /^(?:none|nothing|n\/a|no response|[-–—])\.?$/i;

export function readDeclarations(body: string, home: Home): Declarations {
  const all = declarationsIn(readBody(body));
  const labelled = (wanted: Declaration["label"]) => all.filter(({ label }) => label === wanted);
  const warnings = new Set<string>();
  /** The first of a label's values. Warnings never quote the body, since they are read as the service's words. */
  const single = (name: string, values: (string | null)[], unusable: string): string | null => {
    if (values[0] === null) warnings.add(unusable);
    else if (new Set(values).size > 1) warnings.add(`${name} is declared more than once; the first is used.`);
    return values[0] ?? null;
  };

  const targetBranch = single(
    "The target branch",
    labelled("targetbranch").map(branchOf),
    "The target branch is not usable: put a valid git branch name, made of A-Z, a-z, 0-9 and ._/-, in a code span.",
  );
  const archonPlan = single("archon-plan", labelled("archonplan").map(planOf), "archon-plan names no plan.");
  const dependencies = new Map<string, string>();
  for (const declaration of labelled("dependson")) {
    const found = dependenciesOf(declaration, home);
    for (const item of found) if (!dependencies.has(item.toLowerCase())) dependencies.set(item.toLowerCase(), item);
    if (found.length === 0 && !NOTHING.test(declaration.value || (declaration.below[0]?.text ?? "")))
      warnings.add("Depends on names no item: write #7, owner/repo#7 or the item's address.");
  }
  return { targetBranch, archonPlan, dependsOn: [...dependencies.values()], warnings: [...warnings] };
}

function declarationsIn(lines: BodyLine[]): Declaration[] {
  const found: Declaration[] = [];
  let current: Declaration | undefined;
  for (const line of lines) {
    const next = declarationOf(line);
    if (!next && !line.heading) {
      current?.below.push(line);
      continue;
    }
    // A heading that only introduces a line with the same label declares nothing itself.
    if (current?.heading && current.label === next?.label && !next.heading && !isFilled(current)) found.pop();
    if (next) found.push(next);
    current = next;
  }
  return found;
}

const isFilled = ({ value, below }: Declaration): boolean => !!value || below.some(({ spans }) => spans.length > 0);

function declarationOf({ text, spans, heading }: BodyLine): Declaration | undefined {
  const [matched, name = "", colon] = LABEL.exec(text) ?? [];
  if (!matched) return undefined;
  const label = name.toLowerCase().replace(/[\s-]/, "") as Declaration["label"];
  const value = text.slice(matched.length).trim();
  // A line that is wholly a code span shows the syntax, and one with no colon is prose, unless it is `Depends on #7`.
  const isExample = spans.some(({ at, code }) => at < matched.length && at + code.length > matched.length);
  if (isExample || (!colon && !heading && !(label === "dependson" && value))) return undefined;
  const span = spans.find(({ at }) => at >= matched.length);
  return { label, heading, value, span: span && { ...span, at: span.at - matched.length }, below: [] };
}

function branchOf({ heading, value, span, below }: Declaration): string | null {
  // Outside a code span only a single word is taken, or "to be decided" would name the branch "to".
  const [, word] = /^([^\s(]+?)\.?(?:\s\(.*)?$/.exec(value) ?? [];
  const onTheLine = span?.at === 0 ? span.code : (word ?? span?.code);
  const underneath = heading ? below.flatMap(({ spans }) => spans)[0] : below[0]?.spans.find(({ at }) => at === 0);
  const name = value ? onTheLine : underneath?.code;
  return name && isBranchName(name) ? name : null;
}

/** `git check-ref-format --branch`, within an alphabet that means nothing to a shell. */
function isBranchName(name: string): boolean {
  if (!/^[A-Za-z0-9._/-]+$/.test(name) || name === "HEAD") return false;
  if (name.startsWith("-") || name.endsWith(".") || name.includes("..")) return false;
  return name.split("/").every((part) => part && !part.startsWith(".") && !part.endsWith(".lock"));
}

function planOf({ value, span, below }: Declaration): string | null {
  return (span?.at === 0 ? span.code : value || below[0]?.spans.find(({ at }) => at === 0)?.code) || null;
}

/** Those on the line, or else on the lines below for as long as each names one. */
function dependenciesOf({ value, below }: Declaration, home: Home): string[] {
  if (value) return itemsIn(value, home);
  const lines = below.map(({ text }) => itemsIn(text, home));
  const end = lines.findIndex((items) => items.length === 0);
  return (end < 0 ? lines : lines.slice(0, end)).flat();
}

function itemsIn(text: string, home: Home): string[] {
  return text.split(/[\s,;&+()<>[\]]|\/(?=#\d)/).flatMap((word) => {
    const [, host, named, number] = ADDRESS.exec(word) ?? [];
    if (host) return ["github.com", home.host].includes(host.toLowerCase()) ? `${named}#${number}` : [];
    const [shorthand, repository = home.repository, own] = SHORTHAND.exec(word) ?? [];
    return shorthand ? `${repository}#${own}` : [];
  });
}
