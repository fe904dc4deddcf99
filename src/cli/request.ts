// The flags that make a gate's request. They are the options of `ask` and the inputs of the Action.
import type { GateRequestInput } from "../api/gate-request.ts";
import { EXIT, misuse } from "./exit.ts";
import { digestOfFiles, readAttachment, readText } from "./files.ts";
import { duration, filled, list, listOf, oneOf, repeated, wholeNumber } from "./values.ts";

export interface RequestFlags extends Omit<GateRequestInput, "attachment" | "options" | "preferred" | "rerunBy"> {
  digestOf?: string[];
  promptFile?: string;
  attach?: string;
  option?: string[];
  checked?: string[];
  notifyNobody?: boolean;
}

export interface Flag {
  /** As commander takes it. The last name, in camel case, is the field's. */
  usage: string;
  help: string;
  /** A flag without one is a switch. */
  parse?(text: string, earlier?: string[]): unknown;
  /** Each value adds to the earlier ones. */
  repeats?: boolean;
}

const flag = (usage: string, help: string, parse?: Flag["parse"]): Flag => ({ usage, help, parse });
const repeating = (usage: string, help: string): Flag => ({ usage, help, parse: repeated, repeats: true });

export const REQUEST_FLAGS: Record<keyof RequestFlags, Flag> = {
  kind: flag(
    "--kind <kind>",
    "quiz, approval, selection or question; optional for spec-quiz and code-quiz, or where a policy fixes it",
    oneOf(["quiz", "approval", "selection", "question"]),
  ),
  digest: flag(
    "--digest <digest>",
    "a hash of what is attested, or a CI run's id; a new one opens a new round",
    filled,
  ),
  digestOf: repeating(
    "--digest-of <file...>",
    "use the file's SHA-256; for several, that of their sha256sum listing, sorted by relative path",
  ),
  title: flag("--title <text>", "one line that heads the comment and the lists; it is never private", filled),
  prompt: flag("--prompt <markdown>", "what to ask", String),
  promptFile: flag("--prompt-file <file>", "read the prompt from a file, or - for stdin", filled),
  attach: flag("--attach <file>", "show a plan or a diff whole and verbatim, up to 1 MB; - for stdin", filled),
  link: flag("--link <url>", "an address to show with the question", filled),
  statement: flag("--statement <text>", "quiz: the line to tick", filled),
  option: repeating("--option <id=label>", "selection: one option; repeat it"),
  checked: flag("--checked <ids>", "selection: the options that start ticked", list),
  slackChannel: flag("--slack-channel <id>", "announce the round there", filled),
  round: flag("--round <number>", "the current round + 1 asks the same question again", wholeNumber(1)),
  approvers: flag("--approvers <names>", "only these logins or org/team may answer", list),
  exclude: flag("--exclude <names>", "these logins or org/team may not answer", list),
  excludeAuthor: flag("--exclude-author", "the item's author may not answer"),
  excludeRequester: flag("--exclude-requester", "whoever started or re-ran the CI run may not answer"),
  excludeContributors: flag("--exclude-contributors", "pull requests: whoever committed or pushed may not approve"),
  quorum: flag("--quorum <number>", "how many accounts must answer", wholeNumber(1)),
  expiresInSeconds: flag(
    "--expires-in, --expires-in-seconds <time>",
    "end the round undecided after this long: seconds, 30m or 2d",
    duration,
  ),
  validForSeconds: flag("--valid-for, --valid-for-seconds <time>", "ask again this long after the decision", duration),
  via: flag(
    "--via <routes>",
    "how a pass may be given: tick, reply, review, slack or passkey (default: all)",
    listOf(["tick", "reply", "review", "slack", "passkey"]),
  ),
  private: flag("--private", "only its page and its caller see the prompt, and only a passkey passes"),
  strict: flag("--strict", "a reply approves only if it is the phrase and the gate's name"),
  followHead: flag("--follow-head", "pull requests: ask about the head commit, and again after a push"),
  reviews: flag("--reviews", "pull requests: a review's verdict answers"),
  notify: flag("--notify <names>", "mention these logins or org/team (default: who may answer)", list),
  notifyNobody: flag("--notify-nobody", "mention nobody"),
  remindAfterSeconds: flag("--remind-after, --remind-after-seconds <time>", "remind once, after this long", duration),
};

export const nameOf = ({ usage }: Flag): string => usage.replace(/[, ].*/, "");

const RIVALS = [
  ["digestOf", "digest"],
  ["promptFile", "prompt"],
  ["notifyNobody", "notify"],
] as const;

export async function requestOf(flags: RequestFlags): Promise<GateRequestInput> {
  const rivals = RIVALS.find((fields) => fields.every((field) => flags[field] !== undefined));
  if (rivals) throw misuse(`${rivals.map((field) => nameOf(REQUEST_FLAGS[field])).join(" cannot be used with ")}.`);
  const { digestOf, promptFile, attach, option, checked, notifyNobody, ...fields } = flags;
  if (promptFile === "-" && attach === "-") throw misuse("--prompt-file and --attach cannot both read stdin.");
  const options = option?.map((text) => {
    const [id = "", ...label] = text.split("=");
    return { id: id.trim(), label: label.join("=") || id, checked: checked?.includes(id.trim()) ?? false };
  });
  const unknown = checked?.find((id) => !options?.some((each) => each.id === id));
  if (unknown) throw misuse(`--checked names "${unknown}", and no --option has that id.`);
  return {
    ...fields,
    options,
    ...(notifyNobody && { notify: [] }),
    ...(attach && { attachment: await readAttachment(attach) }),
    ...(digestOf && { digest: await digestOfFiles(digestOf) }),
    ...(promptFile !== undefined && { prompt: (await readText(promptFile, EXIT.usage)).replaceAll("\r\n", "\n") }),
  };
}
