import * as z from "zod";
import { Gate, More, Requester, Time } from "./gate.ts";
import { NoRerun } from "./parking.ts";

/** Why an answer was refused. */
const REASONS = {
  "unauthorized-actor":
    "The account, or one that edited after its tick, is not authorized or cannot read the repository.",
  "unknown-actor": "The account was deleted.",
  "not-eligible": "The gate's policy rules the person out.",
  "comment-altered": "The gate's comment was changed, or the tick removed.",
  "history-unreadable": "A missing revision hides who ticked.",
  edited: "The reply, or its record from Slack, was edited.",
  "changed-after-signing": "The checklist was edited as or after it was signed.",
  "stale-round": "The round had ended or was not yet posted, or there is nothing to stop or withdraw.",
  ambiguous: "It fits several questions or keywords, or names no known gate.",
  "not-decisive": "It only looks like an answer, or rejects a gate that is no approval.",
  "already-answered": "The person already counts toward the quorum.",
  "lookup-failed": "GitHub could not confirm the person's access, or a review's commit.",
  "objection-stands": "Somebody objects.",
  "wrong-route": "The gate takes no yes in this way.",
};

export const Reason = z.enum(Object.keys(REASONS) as (keyof typeof REASONS)[]).describe(
  Object.entries(REASONS)
    .map(([code, meaning]) => `- ${code}: ${meaning}`)
    .join("\n"),
);
export type Reason = z.infer<typeof Reason>;

/** Why a reply written while a gate was open was not taken as an answer at all. */
export const Ignored = z.enum(["unauthorized-actor", "minimized", "marked", "command"]);
export type Ignored = z.infer<typeof Ignored>;

/** Why a counted answer stopped counting. */
export const Withdrawal = z.enum(["request", "edited", "deleted", "dismissed", "not-eligible", "doubt", "overtaken"]);
export type Withdrawal = z.infer<typeof Withdrawal>;

/** Why an objection stopped standing. */
export const ObjectionEnd = z.enum(["approved", "withdrawn", "dismissed", "unauthorized", "overridden"]);
export type ObjectionEnd = z.infer<typeof ObjectionEnd>;

/** What a look at a pull request's files found. All but `none` open the gate. */
export const PathsFinding = z.enum(["none", "match", "too-many", "unreadable", "moved"]);
export type PathsFinding = z.infer<typeof PathsFinding>;

const event = <Type extends string, Shape extends z.ZodRawShape>(types: Type[], shape: Shape) =>
  z.object({ seq: z.int(), at: Time, type: z.enum(types), ...shape });

const round = { name: z.string(), round: z.int() };
const anyRound = { name: z.string().nullable(), round: z.int().nullable(), actor: z.string().nullable() };
const by = Requester.optional().describe("The caller or person that asked for it, if one did.");
const parkedRun = { ...round, run: z.string(), attempt: z.int().describe("The attempt that parked.") };
const member = { user: z.string(), channel: z.string(), ts: z.string() };
const upstream = { service: z.enum(["github", "slack", "callback", "directory"]), operation: z.string() };

export const Event = z
  .union([
    event(["gate.opened"], { ...round, by }),
    event(["gate.posted", "gate.expired", "gate.reminded"], round),
    event(["gate.overturned"], { ...round, actor: z.string().optional().describe("Whose no or withdrawal did it.") }),
    event(["gate.stale"], {
      ...round,
      cause: z
        .enum(["exempt", "superseded"])
        .optional()
        .describe("No changed file is in its paths, or a newer run asked."),
    }),
    event(["gate.cancelled"], {
      ...round,
      cause: z.enum(["request", "closed", "gone", "disabled", "stopped", "left"]),
      by,
    }),
    event(["gate.decided"], { ...round, actor: z.string(), outcome: z.string(), passed: z.boolean() }),
    event(["item.stopped", "item.resumed"], { actor: z.string() }),
    event(["paths.checked"], {
      name: z.string(),
      commit: z.string(),
      found: PathsFinding,
      file: z.string().optional().describe("The first that matches."),
    }),
    event(["answer.counted"], { ...round, actor: z.string(), via: z.string() }),
    event(["answer.withdrawn"], { ...round, actor: z.string(), cause: Withdrawal }),
    event(["objection.raised"], { ...round, actor: z.string(), via: z.string(), commit: z.string() }),
    event(["objection.lifted"], { ...round, actor: z.string(), commit: z.string(), cause: ObjectionEnd }),
    event(["answer.refused"], {
      ...anyRound,
      reason: Reason,
      via: z.string(),
      detail: z.string().optional().describe("What happened, where the reason has several causes."),
    }),
    event(["reply.ignored"], { ...anyRound, reason: Ignored }),
    event(["run.parked", "run.unparked", "run.rerun"], parkedRun),
    event(["run.not_rerun"], { ...parkedRun, cause: NoRerun }),
    event(["deployment.answered"], {
      ...round,
      environment: z.string(),
      state: z.enum(["approved", "rejected", "not-waiting", "unconfirmed"]),
    }),
    event(["upstream.failed"], {
      ...upstream,
      status: z.int().nullable(),
      error: z.string().optional().describe("Slack's word for its refusal, such as not_in_channel."),
      team: z.string().optional().describe("A team that GitHub does not show."),
    }),
    event(["text.erased"], { actor: z.string() }),
    event(["upstream.abandoned"], upstream),
    event(["channel.reply_received"], {
      ...member,
      actor: z.string(),
      kind: z.enum(["control.command", "gate.feedback", "work-item.reply"]),
      gate: z.enum(["open", "none", "unknown"]),
    }),
    event(["channel.dropped"], { ...member, reason: z.enum(["unauthorized-actor", "not-granted"]) }),
  ])
  .meta({ id: "Event" });
export type Event = z.infer<typeof Event>;

/** An event before the log gives it a place and a time. */
export type NewEvent<T = Event> = T extends unknown ? Omit<T, "seq" | "at"> : never;

export const Events = z.object({ events: z.array(Event) }).meta({ id: "Events" });
export type Events = z.infer<typeof Events>;

export const Callback = z
  .object({
    type: z
      .enum(["gate.decided", "gate.overturned", "gate.stale", "gate.expired", "gate.cancelled"])
      .describe("`gate.decided` waits while its pass is contested, and `gate.overturned` follows if it is undone."),
    timestamp: Time,
    data: z.object({ workItem: z.string(), gate: Gate }),
  })
  .meta({ id: "Callback" });
export type Callback = z.infer<typeof Callback>;

export const Message = z
  .object({
    seq: z.int(),
    at: Time,
    kind: z.enum(["reply", "command"]),
    command: z.string().nullable(),
    actor: z.string(),
    source: z.enum(["github", "slack", "page"]),
    text: z.string().nullable().describe("Null once erased, and for words signed about a private tool call."),
    comment: z.string().nullable().describe("Null for a plain Slack reply, which does not wait for GitHub."),
  })
  .meta({ id: "Message" });
export type Message = z.infer<typeof Message>;

export const Messages = z
  .object({
    messages: z.array(Message),
    more: More,
    latest: z.int().optional().describe("With `after=latest`: the `seq` that it stood for."),
    behind: z
      .string()
      .optional()
      .describe("Present while the thread cannot be read or a reply waits, so others may exist."),
  })
  .meta({ id: "Messages" });
export type Messages = z.infer<typeof Messages>;
