import { type Command, InvalidArgumentError, Option } from "commander";
import type { GateRequestInput } from "../../api/gate-request.ts";
import { FIRST_CONTACT, persist } from "../../client/persist.ts";
import { type Context, duration, ITEM_HELP, JSON_HELP, repeated, subcommand, wholeNumber } from "../context.ts";
import { EXIT, misuse } from "../exit.ts";
import { digestOfFiles, readText } from "../files.ts";
import { awaitRound, connectUntil, printGate, reportingRetries, timeoutOption, type WaitFlags } from "./wait.ts";

interface RequestFlags extends Omit<GateRequestInput, "options"> {
  digestOf?: string[];
  promptFile?: string;
  option?: string[];
  checked?: string[];
}

export function addAsk(program: Command, context: Context): void {
  subcommand(
    program,
    "ask",
    "Open a gate; asking the same again returns the same round",
    "acme/widgets#12 spec-quiz --digest-of spec.md --wait",
    'acme/widgets#12 deploy --kind approval --prompt "Deploy v2?" --quorum 2 --expires-in 4h',
    'acme/widgets#12 phases --kind selection --option design="Write the design" --option build --checked design',
  )
    .argument("<item>", ITEM_HELP)
    .argument("<name>", "the gate's name: a-z, 0-9 and -")
    .addOption(
      new Option("--kind <kind>", "optional for spec-quiz and code-quiz").choices(["quiz", "approval", "selection"]),
    )
    .option("--digest <digest>", "a hash of what is attested, or a CI run's id; a new one opens a new round")
    .addOption(new Option("--digest-of <file...>", "use the SHA-256 of these files as the digest").conflicts("digest"))
    .option("--prompt <markdown>", "what to ask")
    .addOption(new Option("--prompt-file <file>", "read the prompt from a file, or - for stdin").conflicts("prompt"))
    .option("--link <url>", "an address to show with the question")
    .option("--statement <text>", "quiz: the line to tick")
    .option("--option <id=label>", "selection: one option; repeat it", repeated)
    .option("--checked <ids>", "selection: the options that start ticked", list)
    .option("--slack-channel <id>", "announce the round there")
    .option("--round <number>", "the current round + 1 asks the same question again", wholeNumber(1))
    .option("--approvers <names>", "only these logins or org/team may answer", list)
    .option("--exclude <names>", "these logins or org/team may not answer", list)
    .option("--exclude-author", "the item's author may not answer")
    .option("--quorum <number>", "how many accounts must answer", wholeNumber(1))
    .option("--expires-in, --expires-in-seconds <time>", "seconds, or a time such as 30m, 4h or 2d", duration)
    .option("--follow-head", "pull requests: ask about the head commit, and again after a push")
    .option("--wait", "wait for the round to end, and exit with its outcome")
    .addOption(timeoutOption())
    .option("--json", JSON_HELP)
    .action(async (item: string, name: string, flags: RequestFlags & WaitFlags & { wait?: boolean }) => {
      const { wait, timeout, json, ...fields } = flags;
      // Without --wait the exit code is 0 at once, which a caller who set a timeout would take for a pass.
      if (timeout && !wait) throw misuse("--timeout needs --wait.");
      // Likewise in `--digest $SHA --wait` with SHA unset, where --wait would be taken for the digest.
      if (Object.values(fields).flat().includes("--wait")) throw misuse("The flag before --wait has no value.");
      const client = connectUntil(context, timeout);
      const request = await requestOf(fields);
      const patience = { ...reportingRetries(context), signal: client.signal, within: wait ? FIRST_CONTACT : 0 };
      const gate = await persist(() => client.ask(item, name, request), patience);
      if (wait) await awaitRound(context, client, item, name, { round: gate, json });
      else printGate(context, gate, json);
    });
}

/** An empty list is refused: it is usually a variable that was not set, and `--exclude ""` would weaken the gate. */
function list(text: string, earlier: string[] = []): string[] {
  const entries = text.split(/[\s,]+/).filter(Boolean);
  if (entries.length === 0) throw new InvalidArgumentError("Expected at least one name; separate several with commas.");
  return [...earlier, ...entries];
}

async function requestOf({
  digestOf,
  promptFile,
  option,
  checked,
  ...fields
}: RequestFlags): Promise<GateRequestInput> {
  const options = option?.map((text) => {
    const [id = "", ...label] = text.split("=");
    return { id: id.trim(), label: label.join("=") || id, checked: checked?.includes(id.trim()) ?? false };
  });
  const unknown = checked?.find((id) => !options?.some((each) => each.id === id));
  if (unknown) throw misuse(`--checked names "${unknown}", and no --option has that id.`);
  return {
    ...fields,
    options,
    ...(digestOf && { digest: await digestOfFiles(digestOf) }),
    ...(promptFile !== undefined && { prompt: (await readText(promptFile, EXIT.usage)).replaceAll("\r\n", "\n") }),
  };
}
