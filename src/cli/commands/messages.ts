import type { Command } from "commander";
import type { Message } from "../../api/events.ts";
import { FIRST_CONTACT, paceFrom, persist } from "../../client/persist.ts";
import { HOLD_SECONDS } from "../../client/wait.ts";
import { type Context, connect, ITEM_HELP, type JsonOption, subcommand, wholeNumber } from "../context.ts";
import { collect, entriesOf, PAGE_SIZE } from "../pages.ts";
import { quoted } from "../terminal.ts";
import { reportingRetries } from "./wait.ts";

interface Flags extends JsonOption {
  after: number;
  follow?: boolean;
}

export function addMessages(program: Command, context: Context): void {
  subcommand(
    program,
    "messages",
    "Show what authorized people have written on a tracked item",
    "acme/widgets#12",
    "acme/widgets#12 --after 7 --follow --json",
  )
    .argument("<item>", ITEM_HELP)
    .option("--after <seq>", "only messages after this one", wholeNumber(0), 0)
    .option("--follow", "go on printing messages as they arrive")
    .option("--json", "print the API's JSON; with --follow, one message a line")
    .action((item: string, flags: Flags) => (flags.follow ? follow : show)(context, item, flags));
}

async function show(context: Context, item: string, { after, json }: Flags): Promise<void> {
  const { terminal } = context;
  const client = connect(context);
  let behind: string | undefined;
  const read = async (page: { after: number; limit: number }): Promise<Message[]> => {
    const answer = await client.messages(item, page);
    behind = answer.behind;
    return answer.messages;
  };
  const messages = await collect(entriesOf(read, ({ seq }) => seq, after));
  if (json) terminal.json({ messages, behind });
  else for (const message of messages) terminal.print(describeMessage(message));
  if (behind) terminal.note(describeBehind(behind));
  else if (messages.length === 0 && after === 0 && !json) {
    terminal.note("No messages. They are collected from an item's first tickmark ask or tickmark track.");
  }
}

async function follow(context: Context, item: string, { after, json }: Flags): Promise<void> {
  const { terminal } = context;
  const client = connect(context);
  // The first read does not hold, so that a wrong address or an unreadable thread shows at once.
  for (let first = true; !terminal.closed; first = false) {
    const askedAt = Date.now();
    const query = { after, limit: PAGE_SIZE, wait: first ? 0 : HOLD_SECONDS };
    const patience = { ...reportingRetries(context), within: first ? FIRST_CONTACT : undefined };
    const { messages, behind } = await persist(() => client.messages(item, query), patience);
    terminal.progress(behind ? describeBehind(behind) : "Following. Ctrl-C stops.");
    for (const message of messages) {
      if (json) terminal.jsonLine(message);
      else terminal.print(describeMessage(message));
      after = message.seq;
    }
    if (messages.length === 0 && !first) await paceFrom(askedAt);
  }
}

const describeBehind = (cause: string): string => `The thread cannot be read now, so newer replies may exist: ${cause}`;

function describeMessage({ seq, at, actor, source, command, comment, text }: Message): string {
  const heading = [`[${seq}] ${at} ${actor} via ${source}`, command && `command: ${command}`, comment];
  return `${heading.filter(Boolean).join(", ")}\n${quoted(text ?? "(erased)")}`;
}
