import type { Message, Messages } from "../../api/events.ts";
import { collect, PAGE_SIZE, pagesOf } from "../../client/pages.ts";
import { HOLD_SECONDS } from "../../client/wait.ts";
import { FIRST_CONTACT, paceFrom, retry } from "../../common/retry.ts";
import { reportingRetries } from "../await-round.ts";
import { type Context, connect, type JsonOption } from "../context.ts";
import type { Parser } from "../parser.ts";
import { quoted } from "../terminal.ts";
import { wholeNumber } from "../values.ts";

interface Flags extends JsonOption {
  after: number | "latest";
  follow?: boolean;
}

export function addMessages(program: Parser, context: Context): void {
  program
    .subcommand(
      "messages",
      "Show what authorized people have written on a tracked item",
      "acme/widgets#12",
      "acme/widgets#12 --after latest --follow --json",
    )
    .itemArgument()
    .option("--after <seq>", "only messages after this one; latest skips all that are there", position, 0)
    .option("--follow", "go on printing messages as they arrive")
    .option("--json", "print the API's JSON; with --follow, one message a line")
    .action((item: string, flags: Flags) => (flags.follow ? follow : show)(context, item, flags));
}

const position = (text: string): Flags["after"] =>
  text.trim().toLowerCase() === "latest" ? "latest" : wholeNumber(0)(text);

async function show(context: Context, item: string, { after, json }: Flags): Promise<void> {
  const { terminal } = context;
  const client = connect(context);
  if (after === "latest") return showLatest(context, await client.messages(item, { after }), json);
  const pages = await collect(pagesOf("messages", (page) => client.messages(item, page), { after }));
  const messages = pages.flatMap((page) => page.messages);
  const last = pages.at(-1);
  const behind = last?.behind;
  if (json) terminal.json({ ...last, messages });
  else for (const message of messages) terminal.print(describeMessage(message));
  if (behind) terminal.note(describeBehind(behind));
  else if (messages.length === 0 && after === 0 && !json) {
    terminal.note("No messages. They are collected from an item's first tickmark ask or tickmark track.");
  }
}

/** There is nothing to show yet, but a script can go on from the `seq` that this gives. */
function showLatest({ terminal }: Context, page: Messages, json: boolean | undefined): void {
  if (json) terminal.json(page);
  else terminal.note(`The inbox ends at ${page.latest}. Pass --after ${page.latest} next time, or add --follow.`);
  if (page.behind) terminal.note(describeBehind(page.behind));
}

async function follow(context: Context, item: string, { after, json }: Flags): Promise<void> {
  const { terminal } = context;
  const client = connect(context);
  // The first read does not hold, so that a wrong address or an unreadable thread shows at once.
  for (let first = true; !terminal.closed; first = false) {
    const askedAt = Date.now();
    const query = { after, limit: PAGE_SIZE, wait: first ? 0 : HOLD_SECONDS };
    const retries = { ...reportingRetries(context), within: first ? FIRST_CONTACT : undefined };
    const page = await retry(() => client.messages(item, query), retries);
    const { messages, behind } = page;
    // Asking for `latest` again would skip whatever came between two reads.
    if (after === "latest") after = page.latest ?? 0;
    terminal.progress(behind ? describeBehind(behind) : "Following. Ctrl-C stops.");
    for (const message of messages) {
      if (json) terminal.jsonLine(message);
      else terminal.print(describeMessage(message));
      after = message.seq;
    }
    if (messages.length === 0 && !first) await paceFrom(askedAt);
  }
}

const describeBehind = (cause: string): string => `The inbox is behind, so newer replies may exist: ${cause}`;

function describeMessage({ seq, at, actor, source, command, comment, text }: Message): string {
  const heading = [`[${seq}] ${at} ${actor} via ${source}`, command && `command: ${command}`, comment];
  return `${heading.filter(Boolean).join(", ")}\n${quoted(text ?? "(erased or private)")}`;
}
