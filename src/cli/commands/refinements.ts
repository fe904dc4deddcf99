import { failedDigest, READ_FAILED, unresolvedIn } from "../../worker/refinements/digest-format.ts";
import { type Context, connect, failureOf, type JsonOption } from "../context.ts";
import { EXIT, misuse } from "../exit.ts";
import { readText } from "../files.ts";
import { ITEM_HELP, type Parser } from "../parser.ts";
import { repeated } from "../values.ts";

interface Flags extends JsonOption {
  render?: string;
  agentMarker?: string[];
}

const NOTES = `
For --render, save a thread with gh issue view 12 --json
title,body,author,url,comments. Add "writeAccess": true to each comment by a
person, and no bot, who has that access, or null if you could not ask. An edited
comment is taken as its author's.`;

export function addRefinements(program: Parser, context: Context): void {
  const { terminal } = context;
  program
    .subcommand(
      "refinements",
      "Print an item's body and the comments that override it, as a digest for a prompt",
      "acme/widgets#12 > spec.md",
      "--render thread.json",
    )
    .addHelpText("after", NOTES)
    .argument("[item]", ITEM_HELP)
    .option("--render <file>", "judge a saved `gh issue view --json comments` offline; - is standard input")
    .option("--agent-marker <text>", "with --render: the mark of an agent's comments; repeat it", repeated)
    .jsonOption()
    // The output is pasted into a prompt unseen, so even a mistyped command must not leave it empty.
    .exitOverride((error) => {
      if (error.exitCode !== 0) terminal.print(failedDigest(error.message));
      throw error;
    })
    .action(async (item: string | undefined, flags: Flags) => {
      try {
        await print(context, item, flags);
      } catch (error) {
        const failure = failureOf(error);
        if (!flags.json) terminal.print(failedDigest(failure.message));
        throw failure;
      }
    });
}

async function print(context: Context, item: string | undefined, { render, agentMarker, json }: Flags): Promise<void> {
  const { terminal } = context;
  if (render !== undefined && item === undefined) {
    const { judgeSaved } = await import("../../worker/refinements/saved.ts");
    const { refinements, caveats } = judgeSaved(await readText(render, EXIT.unread), agentMarker ?? []);
    const { digestOf } = await import("../../worker/refinements/digest.ts");
    for (const caveat of caveats) terminal.note(caveat);
    noteUnresolved(context, refinements.unresolvedAuthors);
    return json ? terminal.json(refinements) : terminal.print(digestOf(refinements));
  }
  if (item === undefined || render !== undefined) throw misuse("Give either an item or --render FILE.");
  if (agentMarker) throw misuse("--agent-marker needs --render. The service takes its markers from CONFIG.");
  const client = connect(context);
  if (json) {
    const refinements = await client.refinements(item);
    noteUnresolved(context, refinements.unresolvedAuthors);
    return terminal.json(refinements);
  }
  const digest = await client.digest(item);
  terminal.print(digest);
  if (!digest.startsWith(READ_FAILED)) return noteUnresolved(context, unresolvedIn(digest));
  terminal.note(`tickmark: The comments could not be read. ${/^> (.*)/m.exec(digest)?.[1] ?? ""}`);
  context.exitCode = EXIT.unread;
}

/** Standard output goes into a prompt unseen, so whoever runs the command is told apart. */
function noteUnresolved({ terminal }: Context, logins: string[]): void {
  if (logins.length === 0) return;
  terminal.note(`tickmark: Write access could not be checked for ${logins.join(", ")}. Their comments are left out.`);
}
