import * as z from "zod";
import { LARGEST_ATTACHMENT, LONGEST_PUBLIC_PROMPT, LONGEST_TITLE } from "./constants.ts";
import { HttpUrl, Login, LoginOrTeam, Name, oneLine, SlackChannel } from "./names.ts";

export const Kind = z.enum(["quiz", "approval", "selection", "question"]);
export type Kind = z.infer<typeof Kind>;

export const Via = z.enum(["tick", "reply", "slack", "review", "passkey"]);
export type Via = z.infer<typeof Via>;

const OneLine = oneLine(300);

const Seconds = z.int().min(1).max(31_622_400);

const Attachment = z.strictObject({
  name: OneLine.describe("Such as plan.txt. Receipts and callbacks hold it, even if the gate is private."),
  text: z
    .string()
    .refine((text) => !/\p{Cs}/u.test(text), "expected UTF-8, which has no lone surrogates")
    .refine((text) => new TextEncoder().encode(text).length <= LARGEST_ATTACHMENT, "expected at most 1 MB")
    .describe("Up to 1 MB of UTF-8. Above about 50 KB only the page shows it, and only a passkey passes."),
});

/** Who may answer a gate, how, and for how long. */
export const Policy = z.strictObject({
  approvers: z.array(LoginOrTeam).min(1).max(50).optional().describe("Only these logins or teams may answer."),
  exclude: z.array(LoginOrTeam).max(50).optional().describe("These logins or teams may not answer."),
  excludeAuthor: z.boolean().optional().describe("The item's author may not answer."),
  excludeRequester: z
    .boolean()
    .optional()
    .describe(
      "Whoever started or re-ran the CI run, or owns the token, may not answer. " +
        "It needs an Actions job, or a named token with an `owner`. If a bot started the run, no person is ruled out.",
    ),
  excludeContributors: z
    .boolean()
    .optional()
    .describe(
      "Pull requests: whoever wrote, committed or pushed to it may say no, but not approve. " +
        "Who pushed is known only from the push's delivery. From 250 commits on, where GitHub's list ends, nobody can approve.",
    ),
  quorum: z.int().min(1).max(50).optional().describe("Distinct accounts needed. Default 1. One no ends the round."),
  expiresInSeconds: Seconds.optional().describe(
    "Then the thread is read once more, and the round expires, which is neither a yes nor a no.",
  ),
  validForSeconds: Seconds.optional().describe("This long after the decision, the same request asks again."),
  via: z.array(Via).min(1).max(10).optional().describe("The ways in which a pass may be given. Default: all."),
  private: z.boolean().optional().describe("Only its page and its caller see the prompt, and only a passkey passes."),
  strict: z.boolean().optional().describe("A reply approves only if it is the phrase and the gate's name."),
  followHead: z.boolean().optional().describe("Pull requests: ask about the head commit, and again after a push."),
  reviews: z.boolean().optional().describe("Approvals on pull requests: a review's verdict answers."),
  notify: z
    .array(LoginOrTeam)
    .max(10)
    .optional()
    .describe("Whom to mention, unless the round replaces an open one. Default: who may answer, up to 10."),
  remindAfterSeconds: Seconds.optional().describe("Then those who have not answered are reminded, once."),
});
export type Policy = z.infer<typeof Policy>;

const Option = z.strictObject({ id: Name, label: OneLine, checked: z.boolean().default(false) });

const question = {
  digest: z
    .string()
    .regex(/^[A-Za-z0-9._:-]{1,128}$/, "expected up to 128 of A-Z, a-z, 0-9 and ._:-")
    .optional()
    .describe("A hash of what is attested, or a CI run's id."),
  title: OneLine.max(LONGEST_TITLE).optional().describe("Heads the comment and the lists. It is never private."),
  prompt: z.string().optional().describe(`Markdown, up to ${LONGEST_PUBLIC_PROMPT} characters unless it is private.`),
  link: HttpUrl.optional(),
  statement: OneLine.optional().describe("Quiz: the line to tick. Optional for spec-quiz and code-quiz."),
  options: z
    .array(Option)
    .min(1)
    .max(50)
    .refine((options) => new Set(options.map(({ id }) => id)).size === options.length, "two options share an id")
    .optional()
    .describe("Selection only."),
  slackChannel: SlackChannel.optional().describe("Announce the round there."),
  ...Policy.shape,
};

/** For a caller that cannot know the gate's policy, as a hook cannot. */
const Preferred = z.strictObject({
  title: question.title.describe("Replaces `title`, unless the gate is private."),
  expiresInSeconds: Seconds.optional().describe("Unless the request or the policy says less."),
  validForSeconds: Seconds.optional().describe("Unless the request or the policy says less."),
  notifyRequester: z.boolean().optional().describe("Without `notify`: mention only the requester, if they may answer."),
  requesterAnswers: z
    .boolean()
    .optional()
    .describe("Without `approvers` or a `quorum` of the request's own: only the token's owner, if any, may answer."),
});

/** The body of a PUT that opens a gate. */
export const GateRequest = z
  .strictObject({
    kind: Kind.optional().describe("Optional for spec-quiz and code-quiz, and where a policy fixes it."),
    ...question,
    attachment: Attachment.optional().describe(
      "A plan, a diff or a migration, which is shown whole and verbatim. " +
        "Another text is another question. A round that a push or a policy opens keeps the attachment.",
    ),
    preferred: Preferred.optional().describe("Wishes that give way to what the request or the policy names."),
    round: z
      .int()
      .optional()
      .describe(
        "The current round + 1 asks the same question again. " +
          "The current round's own number returns it, or a 409 if it asks something else or its pass no longer holds.",
      ),
    rerunBy: Login.optional().describe(
      "Who re-ran the CI job, by the job's own word. It is no part of the question, " +
        "so `excludeRequester` rules them out only if their attempt opened the round.",
    ),
  })
  .meta({ id: "GateRequest" });
export type GateRequest = z.output<typeof GateRequest>;
export type GateRequestInput = z.input<typeof GateRequest>;

const overriders = z.array(LoginOrTeam).min(1).max(50).optional().describe("From the policy: who can pass it alone.");

/** What a round asks: the request with defaults and the configured policy filled in. */
export const Question = z
  .object({
    kind: Kind,
    ...question,
    approvers: z
      .array(LoginOrTeam)
      .max(50)
      .optional()
      .describe("Only these logins or teams may answer. Empty if a later policy left none of the request's."),
    via: z
      .array(Via)
      .optional()
      .describe("How a pass may be given. Empty if a later policy left none of the request's."),
    overriders,
    attachment: z
      .object({ name: z.string(), sha256: z.string().describe("In hex, of its UTF-8 text.") })
      .optional()
      .describe("Gates, receipts and exports hold only this. The gate's `/attachment` has the text."),
    promptSha256: z.string().optional().describe("In hex, in place of a private prompt that the reader may not see."),
    quorum: z.int(),
    excludeAuthor: z.boolean(),
    followHead: z.boolean(),
  })
  .meta({ id: "Question" });
export type Question = z.infer<typeof Question>;

/** An entry of `CONFIG.policies`. */
export const ConfiguredPolicy = Policy.extend({
  kind: Kind.optional(),
  statement: question.statement,
  slackChannel: question.slackChannel,
  title: question.title,
  prompt: z.string().max(LONGEST_PUBLIC_PROMPT).optional(),
  overriders,
  autoOpen: z.boolean().optional(),
  paths: z.array(z.string().trim().max(300)).min(1).max(100).optional(),
});
export type ConfiguredPolicy = z.infer<typeof ConfiguredPolicy>;
