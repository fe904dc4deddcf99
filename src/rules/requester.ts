// Who asked: what is theirs, and what is said of their CI run.
import type { Requester } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";

/** The caller of a round that an environment's protection rule opened. No entry of `CONFIG.callers` can have this name. */
export const RULE_CALLER = "github:environment";

const LONGEST_NAME = 200;
/** Anything that Markdown, Slack, a terminal or a reader of markers could act on, and anything that cannot be seen. */
const UNSAFE = /[^\p{L}\p{M}\p{N}._/+#-]|\p{Default_Ignorable_Code_Point}/gu;

export const isBot = (login: string): boolean => login.toLowerCase().endsWith("[bot]");

/**
 * A round belongs to the caller that opened it, and to API_TOKEN. Jobs reach only their own repository's rounds.
 * An environment's rule may replace any, or a job could keep it from asking.
 */
export const owns = ({ caller }: Requester, { requestedBy }: { requestedBy: Requester }): boolean =>
  caller === "api-token" || caller === RULE_CALLER || caller === requestedBy.caller;

/** Without the repository's name, which can change. */
const fileOf = (workflow?: string): string | undefined =>
  workflow && (/\.github\/workflows\/[^/]+\.ya?ml(?=@)/.exec(workflow)?.[0] ?? workflow);

/** A run among those that supersede each other: the pushes of one workflow and ref that ask under one name. */
export interface PushRun {
  series: string;
  run: string;
}

/** Null for a gate that follows the head: all runs share its round, and the push itself replaces that. */
export function pushRunOf(name: string, { followHead }: Question, requester: Requester): PushRun | null {
  const { event, run, workflow, ref } = requester;
  // An environment's rule learns only the ref's short name.
  const fullRef = requester.deployment ? `refs/heads/${ref}` : ref;
  return event === "push" && run && !followHead ? { series: `${name} ${fullRef} ${fileOf(workflow)}`, run } : null;
}

/** GitHub's run ids grow, and a re-run keeps its own. */
export const isEarlierRun = (run: string, than: string): boolean => Number(run) < Number(than);

export const warningOfNewerRun = (run: string | null | undefined): string | null =>
  run ? `A newer run, ${tamed(run)}, has asked too. Passing this older one may undo what that one does.` : null;

/** Such as "A run of .github/workflows/deploy.yml on refs/heads/main at 9f2c…". Null if the token named none of them. */
export function describeRun(
  { workflow, ref, sha }: Requester,
  quote: (name: string) => string = String,
): string | null {
  const named = (word: string, name?: string) => (name ? ` ${word} ${quote(tamed(name))}` : "");
  const facts = named("of", fileOf(workflow)) + named("on", ref) + named("at", sha);
  return facts ? `A run${facts}` : null;
}

/** Whoever can push chooses a branch's name, so it is spelt as an address would spell it. */
function tamed(name: string): string {
  const spelt = [...name.replace(UNSAFE, percentEncoded)];
  return spelt.length > LONGEST_NAME ? `${spelt.slice(0, LONGEST_NAME).join("")}…` : spelt.join("");
}

const percentEncoded = (character: string): string =>
  Array.from(new TextEncoder().encode(character), (byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");

/** A warning, if `excludeRequester` does less than it seems to. */
export function warningOfBot({ excludeRequester }: Question, { actor, run, rerunBy }: Requester): string | null {
  if (!(excludeRequester && run && actor && isBot(actor))) return null;
  return `A bot started the run, so excludeRequester rules out no person${rerunBy ? " but whoever re-ran it" : ""}.`;
}
