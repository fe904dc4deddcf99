import { createHmac } from "node:crypto";
import { Deliveries, type Surroundings } from "../deliveries.ts";
import { buttonsOf, inputValues, type Message } from "./messages.ts";
import { type Arguments, callMethod } from "./methods.ts";

export interface SlackOptions extends Surroundings {
  signingSecret: string;
  botToken: string;
}

/** A local Slack workspace. Members act on it through `post` and `press`; the service through `fetch`. */
export class Slack {
  readonly now: () => number;
  readonly signingSecret: string;
  readonly botToken: string;
  readonly deliveries: Deliveries;
  readonly teamId = "T0SANDBOX";
  readonly bot = { user: "U0TICKMARK", bot_id: "B0TICKMARK" };
  readonly channelsWithoutBot = new Set<string>();
  /** The error with which each refuses a post, such as `restricted_action`. */
  readonly restrictedChannels = new Map<string, string>();
  readonly deleted = new Set<string>();
  /** Every message by its `ts`, oldest first. */
  readonly messages = new Map<string, Message>();
  /** Messages that only `recipient` sees. They are in no history, and cause no event. */
  readonly ephemerals: (Message & { recipient: string })[] = [];
  scopes = ["chat:write", "channels:history", "groups:history"];
  #lastMicros = 0;
  #eventCount = 0;

  constructor(options: SlackOptions) {
    this.now = options.now;
    this.signingSecret = options.signingSecret;
    this.botToken = options.botToken;
    this.deliveries = new Deliveries(options.send);
  }

  readonly fetch = async (request: Request): Promise<Response> => {
    // The method is the last segment, so that the base address may end in `/` or in `/api/`.
    const method = new URL(request.url).pathname.split("/").at(-1) ?? "";
    const args = Object.fromEntries(new URLSearchParams(await request.text()));
    const token = request.headers.get("authorization")?.replace(/^Bearer /, "") ?? args.token;
    return this.serve(method, token, args);
  };

  protected serve(method: string, token: string | undefined, args: Arguments): Promise<Response> | Response {
    const result = callMethod(this, method, token, args);
    const headers = { "x-oauth-scopes": this.scopes.join(",") };
    return Response.json({ ok: !("error" in result), ...result }, { headers });
  }

  find(channel: string, ts: string): Message | undefined {
    const message = this.messages.get(ts);
    return message?.channel === channel ? message : undefined;
  }

  messagesIn(channel: string): Message[] {
    return [...this.messages.values()].filter((message) => message.channel === channel);
  }

  /** The thread's first message and its replies. */
  thread(channel: string, ts: string): Message[] {
    return this.messagesIn(channel).filter((message) => message.ts === ts || message.thread_ts === ts);
  }

  /** Adds a message and sends its event: two events, if it mentions the bot. */
  post(fields: Omit<Message, "type" | "ts">): Message {
    const message: Message = { type: "message", ...fields, ts: this.#nextTs() };
    this.messages.set(message.ts, message);
    this.sendEvent(message);
    if (message.text.includes(`<@${this.bot.user}>`)) this.sendEvent({ ...message, type: "app_mention" });
    return message;
  }

  whisper(recipient: string, fields: Omit<Message, "type" | "ts">): void {
    this.ephemerals.push({ type: "message", ...fields, recipient, ts: this.#nextTs() });
  }

  /** Posts in the thread that `to` starts or is part of. */
  reply(user: string, to: Message, text: string, extra: Partial<Message> = {}): Message {
    return this.post({ user, text, channel: to.channel, thread_ts: to.thread_ts ?? to.ts, ...extra });
  }

  edit(message: Message, changes: Partial<Message>): void {
    Object.assign(message, changes);
    const { channel } = message;
    this.sendEvent({ type: "message", subtype: "message_changed", channel, ts: this.#nextTs(), message });
  }

  delete({ channel, ts }: Message): void {
    this.messages.delete(ts);
    this.deleted.add(ts);
    this.sendEvent({ type: "message", subtype: "message_deleted", channel, ts: this.#nextTs(), deleted_ts: ts });
  }

  /**
   * `button` is its position, or words from its label, and `typed` is what the member wrote in the message's input.
   * Press a copy of a message to use buttons that have since gone.
   */
  press(user: string, message: Message, button: number | string = 0, typed = ""): void {
    const buttons = buttonsOf(message);
    const pressed =
      typeof button === "number" ? buttons[button] : buttons.find(({ text }) => text.text.includes(button));
    if (!pressed) throw new RangeError(`The message has no button ${JSON.stringify(button)}: ${message.text}`);
    const payload = JSON.stringify({
      type: "block_actions",
      user: { id: user },
      channel: { id: message.channel },
      message,
      state: { values: inputValues(message, typed) },
      actions: [{ ...pressed, action_ts: this.#nextTs() }],
    });
    this.#deliver("application/x-www-form-urlencoded", new URLSearchParams({ payload }).toString());
  }

  sendEvent(event: object): void {
    const envelope = {
      type: "event_callback",
      team_id: this.teamId,
      event_id: `Ev${++this.#eventCount}`,
      authorizations: [{ user_id: this.bot.user }],
      event,
    };
    this.#deliver("application/json", JSON.stringify(envelope));
  }

  /** The headers that prove a body came from Slack at the time `at`. */
  sign(body: string, at: number = this.now()): Record<string, string> {
    const seconds = String(Math.floor(at / 1000));
    const digest = createHmac("sha256", this.signingSecret).update(`v0:${seconds}:${body}`).digest("hex");
    return { "x-slack-request-timestamp": seconds, "x-slack-signature": `v0=${digest}` };
  }

  #deliver(contentType: string, body: string): void {
    const headers = (): Record<string, string> => ({ "content-type": contentType, ...this.sign(body) });
    this.deliveries.dispatch({ path: "/webhooks/slack", body, headers });
  }

  /** The clock in microseconds, nudged so that no two messages share a `ts`. */
  #nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros, this.now() * 1000) + 1;
    return String(this.#lastMicros).replace(/\d{6}$/, ".$&");
  }
}
