// What an item's body declares to the tools that act on it.

import { formatItem, type ItemName } from "../../api/item.ts";
import type { Declarations } from "../../api/refinements.ts";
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
const NOTHING = /^(?:none|nothing|n\/a|no response|[-–—])\.?$/i;
/** What people write where they have no value yet. Git would take each for a branch. */
const PLACEHOLDER = /^(?:tb[ad]|n\/a|none)(?![\w/-]|\.\w)/i;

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
  const archonPlan = single(
    "archon-plan",
    labelled("archonplan").map(planOf),
    "archon-plan names no plan: give a path within the repository or an https address, with nothing that a shell would read.",
  );
  const dependencies = new Map<string, string>();
  for (const declaration of labelled("dependson")) {
    const lists = dependenciesOf(declaration, home);
    const found = lists.flatMap(({ listed }) => listed);
    const mentioned = new Set(lists.flatMap((list) => list.mentioned));
    for (const item of found) if (!dependencies.has(item.toLowerCase())) dependencies.set(item.toLowerCase(), item);
    if (mentioned.size > 0)
      warnings.add(`Depends on leaves out ${[...mentioned].join(", ")}, which other words introduce.`);
    else if (found.length === 0 && !NOTHING.test(declaration.value || (declaration.below[0]?.text ?? "")))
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
  const undecided = PLACEHOLDER.test(value || (below[0]?.text ?? "")) || PLACEHOLDER.test(name ?? "");
  return name && !undecided && isBranchName(name) ? name : null;
}

/** `git check-ref-format --branch`, within an alphabet that means nothing to a shell. */
function isBranchName(name: string): boolean {
  if (!/^[A-Za-z0-9._/-]+$/.test(name) || name === "HEAD") return false;
  if (name.startsWith("-") || name.endsWith(".") || name.includes("..")) return false;
  return name.split("/").every((part) => part && !part.startsWith(".") && !part.endsWith(".lock"));
}

function planOf({ value, span, below }: Declaration): string | null {
  const plan = span?.at === 0 ? span.code : value || below[0]?.spans.find(({ at }) => at === 0)?.code;
  return plan && !PLACEHOLDER.test(plan) && isPlanAddress(plan) ? plan : null;
}

/** Anyone may have written the body, so this is no flag, no shell syntax and no way out of the checkout. */
const isPlanAddress = (plan: string): boolean =>
  /^(?:https:\/\/)?[\p{L}\p{N}._](?:[\p{L}\p{M}\p{N}._/#%+@=-]| [\p{L}\p{N}])*$/u.test(plan) && !plan.includes("..");

/** The list on the label's line, or else the one below it. Each line of that is a list of its own. */
function dependenciesOf({ value, below }: Declaration, home: Home): References[] {
  const list = referencesIn(value, home);
  if (PLACEHOLDER.test(value)) return [{ listed: [], mentioned: [...list.listed, ...list.mentioned] }];
  const goesOn = /(?:^|,|\band)$/i.test(value);
  return goesOn ? [list, ...dependenciesBelow(below, home)] : [list];
}

function dependenciesBelow(lines: BodyLine[], home: Home): References[] {
  const lists: References[] = [];
  for (const { text, listed: bulleted } of lines) {
    const list = referencesIn(text, home);
    if (bulleted !== lines[0]?.listed || list.listed.length + list.mentioned.length === 0) break;
    lists.push(list);
    if (list.mentioned.length > 0 && !bulleted) break;
  }
  return lists;
}

// References to issues and pull requests, as people write them.

/** Each as `owner/repo#7`. */
interface References {
  /** The entries of the list with which a text starts. */
  listed: string[];
  /** Those that other words introduce, as in "Blocks #9". */
  mentioned: string[];
}

const ADDRESS = /^https?:\/\/(?:www\.)?([^/]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,9})\b/i;
const SHORTHAND = /^(?:([\w.-]+\/[\w.-]+)?#|GH-)([1-9]\d{0,9})\b/i;
const SEPARATOR = /^(?:[,;&+、，；]|and|plus)$/i;
/** Words that say what a reference is, and nothing of how it relates. */
const FILLER = /^(?:issues?|prs?|pull|requests?|both|also|[^\p{L}\p{N}]*)$/iu;

/** The issue or pull request that an address leads to. */
export function itemAt(address: string): (ItemName & { host: string }) | null {
  const [, host, repository = "", number] = ADDRESS.exec(address) ?? [];
  return host ? { host: host.toLowerCase(), repository, number: Number(number) } : null;
}

/** An entry may have words after it: "#7 (the schema), #8 for the API". Words before it end the list. */
function referencesIn(text: string, home: Home): References {
  const references: References = { listed: [], mentioned: [] };
  // What is said in brackets does not outlast them.
  const outer: (typeof state)[] = [];
  let state = { afterWords: false, ended: false };
  for (const word of text.replace(/^\[[ x]\]/i, "").split(/([,;&+()、，；])|[\s<>[\]]|\/(?=#\d)/)) {
    if (!word) continue;
    const reference = referenceOf(word, home);
    if (reference) {
      state.ended ||= state.afterWords;
      references[state.ended ? "mentioned" : "listed"].push(reference);
    } else if (word === "(") outer.push({ ...state });
    else if (word === ")") state = outer.pop() ?? state;
    else if (SEPARATOR.test(word)) state.afterWords = false;
    else if (!FILLER.test(word)) state.afterWords = true;
    if (/[.:!?。]$/.test(word) && (state.afterWords || !word.endsWith(":"))) state.ended = true;
  }
  return references;
}

function referenceOf(word: string, home: Home): string | null {
  const item = itemAt(word);
  if (item) return ["github.com", home.host].includes(item.host) ? formatItem(item) : null;
  const [, repository = home.repository, number] = SHORTHAND.exec(word) ?? [];
  return number ? `${repository}#${number}` : null;
}
