import * as z from "zod";
import { State } from "./gate.ts";
import { ItemTitle } from "./item.ts";
import { Login } from "./names.ts";

// The fields of reads. They coerce, since a query string holds only text.

const After = z.coerce.number().int().min(0).default(0).describe("The last `seq` or number seen.");
const Positive = z.coerce.number().int().min(1);
const Limit = Positive.max(1000);
const Wait = z.coerce.number().min(0).max(60).default(0).describe("Seconds for which to hold the request.");

export const PageQuery = z.strictObject({ after: After, limit: Limit.default(100) });
export type PageQuery = z.infer<typeof PageQuery>;

export const RoundQuery = z.strictObject({
  round: Positive.optional().describe("Default: the current round."),
});
export type RoundQuery = z.infer<typeof RoundQuery>;

const byId = {
  repositoryId: Positive.optional().describe("With API_TOKEN: read this repository, whatever has become of its name."),
};

export const RoundsQuery = PageQuery.extend(byId);
export type RoundsQuery = z.infer<typeof RoundsQuery>;

export const ReceiptQuery = RoundQuery.extend(byId);
export type ReceiptQuery = z.infer<typeof ReceiptQuery>;

export const GateQuery = RoundQuery.extend({ wait: Wait });
export type GateQuery = z.infer<typeof GateQuery>;

export const AskQuery = z.strictObject({
  itemTitle: ItemTitle.optional(),
  onlyPrivate: z.stringbool().optional().describe("Refuse a public repository, before anything is written there."),
  thread: z
    .stringbool()
    .optional()
    .describe(
      "With false, a key that has no issue gets none, and takes only private gates. " +
        "Its `workItem` is owner/repo#KEY, and it has no refinements or parking.",
    ),
});
export type AskQuery = z.infer<typeof AskQuery>;

// Not strict: this route has always ignored what it does not know.
export const DecisionsQuery = z.object({
  after: After,
  limit: Limit.optional().describe("Of `history`. Default: all of it."),
  current: z
    .union([z.literal("page"), z.stringbool()], "expected `true`, `false` or `page`")
    .optional()
    .describe("The map `decisions` is whole by default, has only this page's with `page`, and is left out with false."),
  ...byId,
});
export type DecisionsQuery = z.infer<typeof DecisionsQuery>;

export const MessagesQuery = PageQuery.extend({
  after: z
    .union([z.literal("latest"), After.unwrap()], "expected a `seq` or `latest`")
    .default(0)
    .describe("The last `seq` seen, or `latest` to skip what is there already."),
  wait: Wait,
});
export type MessagesQuery = z.infer<typeof MessagesQuery>;

export const ItemsQuery = PageQuery.extend({ waiting: z.enum(["true", "false"]).optional(), ...byId });
export type ItemsQuery = z.infer<typeof ItemsQuery>;

const Instant = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "expected a date or time such as 2026-01-31T09:00:00Z")
  .transform(Date.parse);
const Person = Login.transform((login) => login.replace("@", ""));

export const OwnerGatesQuery = z.strictObject({
  state: State.optional(),
  for: Person.optional().describe("Only the open rounds that this login may answer and has not."),
  stuck: z.stringbool().optional().describe("With true, only the rounds that are `stuck`, ended ones too."),
  since: Instant.optional().describe("Only rounds opened at or after this date or time."),
  until: Instant.optional().describe("Only rounds opened before this date or time."),
  after: z.string().optional().describe("The `next` of the page before."),
  limit: Limit.default(100),
});
export type OwnerGatesQuery = z.infer<typeof OwnerGatesQuery>;

export const RepositoriesQuery = z.strictObject({
  after: Positive.optional().describe("The `next` of the page before."),
});
export type RepositoriesQuery = z.infer<typeof RepositoriesQuery>;

export const EraseQuery = z.strictObject({ actor: Person.describe("Whose words to remove.") });
export type EraseQuery = z.infer<typeof EraseQuery>;
