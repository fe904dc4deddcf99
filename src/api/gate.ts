import * as z from "zod";
import { Kind, Question, Via } from "./gate-request.ts";

export { Via };

export const Time = z.iso.datetime();
export const More = z.literal(true).optional().describe("The page was cut short. Ask again, after its last entry.");

export const Outcome = z.enum([
  "attested",
  "approved",
  "approved-with-comments",
  "overridden",
  "changes-requested",
  "selected",
  "answered",
]);
export type Outcome = z.infer<typeof Outcome>;

export const State = z.enum(["open", "decided", "stale", "expired", "cancelled"]);
export type State = z.infer<typeof State>;

export const Requester = z
  .object({
    caller: z
      .string()
      .nullable()
      .describe("An entry of CONFIG.callers, `actions`, `github:environment` or `api-token`. Null if a policy asked."),
    actor: z.string().nullable().describe("Who started the CI run, or owns the named token."),
    actorId: z.int().nullable(),
    run: z.string().nullable().describe("The CI run's id."),
    sha: z.string().optional().describe("The run's commit, from its token. Absent if the round opened by itself."),
    ref: z
      .string()
      .optional()
      .describe("The run's branch or tag: in full from its token, and by its short name for an environment."),
    workflow: z.string().optional().describe("The run's workflow file, as its token's `workflow_ref` has it."),
    event: z.string().optional().describe("What started the run, such as `push`, from its token."),
    deployment: z
      .object({ environment: z.string(), attempt: z.int() })
      .optional()
      .describe("What the round approves or rejects, if an environment's protection rule opened it."),
    rerunBy: z.string().optional().describe("Who re-ran the job, by the job's own word."),
  })
  .meta({ id: "Requester" });
export type Requester = z.infer<typeof Requester>;

export const PasskeyStatement = z
  .strictObject({
    type: z.literal("tickmark.answer.v1"),
    repositoryId: z.int(),
    item: z
      .union([z.int(), z.string()])
      .describe("The number of the issue or pull request, or the key of an item with no thread."),
    gate: z.string(),
    round: z.int(),
    requestSha256: z.string().describe("Of the round's request as a receipt shows it, as JSON with sorted keys."),
    commit: z.string().optional().describe("If the request's digest is the id of the run that asked: its commit."),
    outcome: Outcome,
    wordsSha256: z.string().nullable().describe("Null where there were no words."),
    selected: z.array(z.string()).optional().describe("Selections."),
    nonce: z
      .string()
      .describe(
        "Starts with six bytes of big-endian Unix milliseconds, in base64url. " +
          "For a pass that lapses, `verify` refuses an answer dated more than six minutes later.",
      ),
  })
  .meta({ id: "PasskeyStatement" });
export type PasskeyStatement = z.infer<typeof PasskeyStatement>;

/** What an authenticator gives for a challenge. */
export const Assertion = z.object({
  credentialId: z.base64url().max(1400),
  authenticatorData: z.base64url().max(2000),
  clientDataJSON: z.base64url().max(4000),
  signature: z.base64url().max(1400),
});
export type Assertion = z.infer<typeof Assertion>;

export const PasskeyProof = Assertion.extend({
  credentialId: Assertion.shape.credentialId.describe(
    "The `id` of an entry of CONFIG.passkeys, whose `githubId` must be the answer's `actorId`.",
  ),
  signature: Assertion.shape.signature.describe(
    "Verify the WebAuthn assertion with that entry's `publicKey`, which is ES256 or RS256 in SPKI form. " +
      "Require user verification, and CONFIG.publicUrl as the origin.",
  ),
  statement: PasskeyStatement.describe(
    "Compare it with the receipt. Its raw SHA-256, as compact JSON with sorted keys, was the challenge.",
  ),
}).meta({ id: "PasskeyProof" });
export type PasskeyProof = z.infer<typeof PasskeyProof>;

export const Answer = z
  .object({
    actor: z.string().describe("The login as GitHub spells it."),
    actorId: z.int(),
    at: Time.describe("GitHub's time for the act."),
    via: Via,
    comment: z.string(),
    text: z.string().nullable().describe("A reply's whole body when it was judged. Null once erased."),
    slack: z.object({ user: z.string(), channel: z.string(), ts: z.string() }).nullable(),
    passkey: PasskeyProof.optional().describe("With a passkey: the person's own signature."),
    outcome: Outcome,
  })
  .meta({ id: "Answer" });
export type Answer = z.infer<typeof Answer>;

export const Objection = Answer.pick({ actor: true, actorId: true, at: true, comment: true }).meta({ id: "Objection" });
export type Objection = z.infer<typeof Objection>;

export const Stop = Answer.pick({ actor: true, at: true, comment: true }).meta({ id: "Stop" });
export type Stop = z.infer<typeof Stop>;

export const Decision = z
  .object({
    seq: z.int().describe("Its place in the item's history, from 1."),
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
    text: z.string().nullable().optional().describe("Questions: the words of the answer. Null once erased."),
    base: z.string().optional().describe("With followHead: the base branch that it was given for."),
    validUntil: Time.optional().describe(
      "With validForSeconds: from then on it allows nothing, and a request asks again.",
    ),
    overturnedAt: Time.optional().describe("When a no or a withdrawal undid this pass. It allows nothing now."),
    contested: z
      .literal(true)
      .optional()
      .describe("Something that may undo this pass is not judged yet. Keep waiting."),
    stopped: z.literal(true).optional().describe("The item is stopped. This pass allows nothing until it is resumed."),
    request: Question,
    requestedBy: Requester,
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
    base: z.string().nullable().describe("With followHead: the base branch that the round is about."),
    statement: z.string().nullable(),
    openedAt: Time,
    expiresAt: Time.nullable(),
    state: State,
    comment: z.string().nullable().describe("The comment's address; null until it is posted."),
    page: z.string().nullable().describe("The round's address on the approvers' page; null without CONFIG.publicUrl."),
    blocked: z.string().nullable().describe("Why GitHub refuses the service, while it does, or why nobody may answer."),
    slackBlocked: z.string().nullable().describe("Slack's word for why it refuses the service, while it does."),
    request: Question,
    requestedBy: Requester,
    newerRun: z.string().nullable().describe("A later `push` run of the same workflow and ref that had asked already."),
    inboxSeq: z.int().describe("The inbox's last `seq` when the round opened."),
    waitingFor: z.array(z.string()).describe("Who may still answer, as far as the configuration tells."),
    answers: z.array(Answer),
    objections: z
      .array(Objection)
      .describe("With followHead: the requests for changes that stand, or stood when it was replaced."),
    stopped: z.union([Stop, z.null()]).describe("Who stopped the item, while it is stopped. Null with followHead."),
    decision: z.union([Decision, z.null()]),
  })
  .meta({ id: "Gate" });
export type Gate = z.infer<typeof Gate>;

export const Decisions = z
  .object({
    workItem: z.string(),
    decisions: z
      .record(z.string(), Decision)
      .describe("By gate name, while the decided round is the current one and a pass still holds."),
    decisionsLeftOut: z.int().optional().describe("With `current=page`: how many the map lacks, if any."),
    history: z.array(Decision).describe("Every decision, oldest first."),
    more: More,
  })
  .meta({ id: "Decisions" });
export type Decisions = z.infer<typeof Decisions>;

/** With `current=false`. */
export const DecisionHistory = Decisions.omit({ decisions: true, decisionsLeftOut: true }).meta({
  id: "DecisionHistory",
});
export type DecisionHistory = z.infer<typeof DecisionHistory>;

export const Rounds = z
  .object({
    rounds: z.array(Gate.extend({ seq: z.int(), endedAt: Time.nullable() })).describe("In the order of their opening."),
    more: More,
  })
  .meta({ id: "Rounds" });
export type Rounds = z.infer<typeof Rounds>;
