import * as z from "zod";

// The fields of reads. They coerce, since a query string holds only text.

const After = z.coerce.number().int().min(0).default(0).describe("The last `seq` or number seen.");
const Limit = z.coerce.number().int().min(1).max(1000);
const Wait = z.coerce.number().min(0).max(60).default(0).describe("Seconds for which to hold the request.");

export const PageQuery = z.strictObject({ after: After, limit: Limit.default(100) });
export type PageQuery = z.infer<typeof PageQuery>;

export const RoundQuery = z.strictObject({
  round: z.coerce.number().int().min(1).optional().describe("Default: the current round."),
});
export type RoundQuery = z.infer<typeof RoundQuery>;

export const GateQuery = RoundQuery.extend({ wait: Wait });
export type GateQuery = z.infer<typeof GateQuery>;

// Not strict: this route has always ignored what it does not know.
export const DecisionsQuery = z.object({
  after: After,
  limit: Limit.optional().describe("Default: the whole history."),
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

export const ItemsQuery = PageQuery.extend({ waiting: z.enum(["true", "false"]).optional() });
export type ItemsQuery = z.infer<typeof ItemsQuery>;
