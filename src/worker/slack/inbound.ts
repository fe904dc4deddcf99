// What comes from Slack: messages and presses, and what each may count as.
import * as z from "zod";
import { Outcome } from "../../api/gate.ts";
import { Name, SlackChannel, SlackMember, SlackTs } from "../../api/names.ts";
import { instant, type SlackWords } from "../../rules/act.ts";
import { addressed } from "../../rules/text/keywords.ts";
import { readProse } from "../../rules/text/prose.ts";
import { asMarkdown, typedText } from "./text.ts";

/** A button's value, which binds a press to one item, gate and round. */
export const Press = z.object({
  item: z.string(),
  name: Name,
  round: z.int(),
  outcome: Outcome,
});
export type Press = z.infer<typeof Press>;

/** A person's message in a thread, or their press of one of our buttons. */
export interface SlackMessage {
  user: string;
  channel: string;
  threadTs: string;
  ts: string;
  /** For a press, the reason that was typed beside the button, if any. */
  text: string;
  /** It opened with a mention of the bot, which is left out of `text`. */
  addressed?: boolean;
  press: Press | null;
}

/** The block id and the action id of an announcement's text input. */
export const REASON_INPUT = "reason";

export const Challenge = z.object({ type: z.literal("url_verification"), challenge: z.string() });

const Event = z.object({
  type: z.literal("event_callback"),
  authorizations: z.array(z.object({ user_id: z.string() })).optional(),
  event: z.object({
    type: z.enum(["message", "app_mention"]),
    subtype: z.enum(["thread_broadcast", "file_share"]).nullish(),
    // An app that posts with a person's token has both `user` and `bot_id`.
    bot_id: z.null().optional(),
    app_id: z.null().optional(),
    // Editing a message into a mention sends `app_mention` with no subtype.
    edited: z.null().optional(),
    user: SlackMember,
    channel: SlackChannel,
    ts: SlackTs,
    thread_ts: SlackTs,
    text: z.string().default(""),
  }),
});

const Action = z.object({
  type: z.literal("block_actions"),
  user: z.object({ id: SlackMember }),
  channel: z.object({ id: SlackChannel }),
  message: z.object({ ts: SlackTs, thread_ts: SlackTs.optional() }),
  state: z
    .object({ values: z.record(z.string(), z.record(z.string(), z.object({ value: z.string().nullish() }))) })
    .optional(),
  actions: z.tuple([z.object({ action_ts: SlackTs, value: z.string() })]),
});

/** Null for everything else: bots, edits, deletions, messages outside a thread, other events. */
export function readInbound(payload: unknown): SlackMessage | null {
  const message = Event.safeParse(payload).data;
  if (message) {
    const { user, channel, ts, thread_ts, text } = message.event;
    const [greeting = "", member] = /^\s*<@(\w+)(?:\|[^>]*)?>[\s:,]*/.exec(text) ?? [];
    const isAddressed = member !== undefined && member === message.authorizations?.[0]?.user_id;
    const words = isAddressed ? text.slice(greeting.length) : text;
    return { user, channel, threadTs: thread_ts, ts, text: typedText(words), addressed: isAddressed, press: null };
  }
  const action = Action.safeParse(payload).data;
  if (!action) return null;
  const [{ action_ts, value }] = action.actions;
  const [item, name, round, outcome] = value.split(" ");
  const press = Press.safeParse({ item, name, round: Number(round), outcome }).data;
  const threadTs = action.message.thread_ts ?? action.message.ts;
  const text = action.state?.values[REASON_INPUT]?.[REASON_INPUT]?.value?.trim() ?? "";
  return press ? { user: action.user.id, channel: action.channel.id, threadTs, ts: action_ts, text, press } : null;
}

export const pressValue = ({ item, name, round, outcome }: Press): string => [item, name, round, outcome].join(" ");

export const timeOf = (ts: string): number => Math.floor(Number(ts) * 1000);

/** A message as the rules read it. */
export function wordsOf(message: SlackMessage): SlackWords {
  const { user, channel, threadTs, ts, text, press } = message;
  const lines = (press ? [] : readProse(asMarkdown(text), "slack").lines).map((line, at) =>
    message.addressed && at === 0 ? { ...line, text: addressed(line.text) } : line,
  );
  return { position: instant(timeOf(ts)), slack: { user, channel, threadTs, ts, press }, text, lines };
}

/** What a channel may publish, which is also what a message from it can be. */
export type Grant = "control.command" | "gate.feedback" | "work-item.reply";

/** `unknown` is not `none`: a message that might be an answer must reach the judge. */
export type GateRead = "open" | "none" | "unknown";

export function classify(hasKeyword: boolean, gate: GateRead, grants: Grant[]): { kind: Grant; granted: boolean } {
  const mayAnswer = gate !== "none" && grants.includes("gate.feedback");
  const kind = hasKeyword ? "control.command" : mayAnswer ? "gate.feedback" : "work-item.reply";
  return { kind, granted: grants.includes(kind) };
}
