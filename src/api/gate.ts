import { z } from "zod";
import { Kind, Question } from "./gate-request.ts";

export const Time = z.iso.datetime();
export const Via = z.enum(["tick", "reply", "slack"]);
export type Via = z.infer<typeof Via>;

export const Outcome = z.enum(["attested", "approved", "approved-with-comments", "changes-requested", "selected"]);
export type Outcome = z.infer<typeof Outcome>;

export const Answer = z
  .object({
    actor: z.string().describe("The login as GitHub spells it."),
    actorId: z.int(),
    at: Time.describe("GitHub's time for the act."),
    via: Via,
    comment: z.string(),
    text: z.string().nullable().describe("A reply's whole body when it was judged."),
    slack: z.object({ user: z.string(), channel: z.string(), ts: z.string() }).nullable(),
    outcome: Outcome,
  })
  .meta({ id: "Answer" });
export type Answer = z.infer<typeof Answer>;

export const Decision = z
  .object({
    workItem: z.string(),
    gate: z.string(),
    kind: Kind,
    round: z.int(),
    digest: z.string().nullable(),
    openedAt: Time,
    passed: z.boolean(),
    attestedBy: z.string(),
    attestedAt: Time,
    comment: z.string(),
    via: Via,
    outcome: Outcome,
    approvedBy: z.array(z.string()).optional().describe("Approvals. Empty when changes were requested."),
    selected: z.array(z.string()).optional().describe("Selections."),
    request: Question,
    credential: z.enum(["app", "token"]),
    answers: z.array(Answer),
  })
  .meta({ id: "Decision" });
export type Decision = z.infer<typeof Decision>;

export const Gate = z
  .object({
    name: z.string(),
    kind: Kind,
    round: z.int(),
    digest: z.string().nullable(),
    statement: z.string().nullable(),
    openedAt: Time,
    expiresAt: Time.nullable(),
    state: z.enum(["open", "decided", "stale", "expired", "cancelled"]),
    comment: z.string().nullable().describe("The comment's address; null until it is posted."),
    blocked: z.string().nullable().describe("Why GitHub refuses the service, while it does."),
    request: Question,
    waitingFor: z.array(z.string()).describe("Who may still answer, as far as the configuration tells."),
    answers: z.array(Answer),
    decision: z.union([Decision, z.null()]),
  })
  .meta({ id: "Gate" });
export type Gate = z.infer<typeof Gate>;

export const Decisions = z
  .object({
    workItem: z.string(),
    decisions: z.record(z.string(), Decision).describe("By gate name, while the decided round is the current one."),
    history: z.array(Decision).describe("Every decision, oldest first."),
  })
  .meta({ id: "Decisions" });
export type Decisions = z.infer<typeof Decisions>;
