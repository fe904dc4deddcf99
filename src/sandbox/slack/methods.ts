// Slack's Web API. A refusal is HTTP 200 with `ok: false`.
import { Blocks, type Message } from "./messages.ts";
import type { Slack } from "./slack.ts";

export type Arguments = Record<string, string>;
type Result = { error: string } | Record<string, unknown>;
type Method = (slack: Slack, channel: string, args: Arguments) => Result;

const LONGEST_TEXT = 40_000;
/** Slack does not publish this limit. It is where its users have met it: slackapi/bolt-js#2509. */
const LONGEST_BLOCKS = 13_200;
const LONGEST_UPDATE = 4_000;

const postMessage: Method = (slack, channel, args) => {
  const content = contentOf(args);
  if ("error" in content) return content;
  const restriction = slack.restrictedChannels.get(channel);
  if (restriction) return { error: restriction };
  // A reply to a deleted message is posted at the top of the channel.
  const thread = args.thread_ts && !slack.deleted.has(args.thread_ts) && { thread_ts: args.thread_ts };
  const broadcast = thread && ["true", "1"].includes(args.reply_broadcast ?? "") && { subtype: "thread_broadcast" };
  const message = slack.post({ ...slack.bot, channel, ...thread, ...broadcast, ...content });
  return { ts: message.ts, message };
};

const postEphemeral: Method = (slack, channel, { user = "", ...args }) => {
  if (!/^[UW][A-Z0-9]+$/.test(user)) return { error: "user_not_found" };
  const content = contentOf(args);
  if ("error" in content) return content;
  const thread = args.thread_ts && { thread_ts: args.thread_ts };
  slack.whisper(user, { ...slack.bot, channel, ...thread, ...content });
  return {};
};

const update: Method = (slack, channel, args) => {
  const message = slack.find(channel, args.ts ?? "");
  if (!message) return { error: "message_not_found" };
  if (message.bot_id !== slack.bot.bot_id) return { error: "cant_update_message" };
  const content = contentOf(args);
  if ("error" in content) return content;
  if (content.text.length > LONGEST_UPDATE) return { error: "msg_too_long" };
  // Text without blocks replaces the blocks too.
  slack.edit(message, { blocks: undefined, ...content });
  return {};
};

/** Newest first, and of the replies only those that were also sent to the channel. */
const history: Method = (slack, channel, { oldest = 0, limit = 100 }) => {
  const shown = slack
    .messagesIn(channel)
    .filter(
      ({ ts, thread_ts, subtype }) => Number(ts) > Number(oldest) && (!thread_ts || subtype === "thread_broadcast"),
    );
  return { messages: shown.reverse().slice(0, Number(limit)) };
};

const METHODS = new Map([
  ["chat.postMessage", { scope: "chat:write", run: postMessage }],
  ["chat.postEphemeral", { scope: "chat:write", run: postEphemeral }],
  ["chat.update", { scope: "chat:write", run: update }],
  ["conversations.history", { scope: "channels:history", run: history }],
]);

export function callMethod(slack: Slack, name: string, token: string | undefined, args: Arguments): Result {
  if (token !== slack.botToken) return { error: token ? "invalid_auth" : "not_authed" };
  if (name === "auth.test") return { team: "Acme", user: "tickmark", bot_id: slack.bot.bot_id };
  const method = METHODS.get(name);
  const { channel = "" } = args;
  if (!method) return { error: "unknown_method" };
  if (!slack.scopes.includes(method.scope)) return { error: "missing_scope" };
  if (!/^[CGD][A-Z0-9]+$/.test(channel)) return { error: "channel_not_found" };
  if (slack.channelsWithoutBot.has(channel)) return { error: "not_in_channel" };
  return method.run(slack, channel, args);
}

function contentOf(args: Arguments): Pick<Message, "text" | "blocks"> | { error: string } {
  const blocks = Blocks.optional().safeParse(args.blocks && JSON.parse(args.blocks));
  if (!blocks.success) return { error: "invalid_blocks" };
  if (JSON.stringify(blocks.data ?? []).length > LONGEST_BLOCKS) return { error: "msg_blocks_too_long" };
  const text = (args.text ?? "").slice(0, LONGEST_TEXT);
  if (!text && !blocks.data?.length) return { error: "no_text" };
  return { text, ...(blocks.data && { blocks: blocks.data }) };
}
