import * as z from "zod";
import type { ItemView } from "../../rules/round.ts";

export const Time = z.string().transform(Date.parse);
/** Comment ids are past 2^32, so GraphQL sends them as strings. */
export const CommentId = z.coerce.number().positive();
export const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

export const STATE_FIELDS = "closed closedAt updatedAt";
export const stateShape = {
  closed: z.boolean(),
  closedAt: Time.nullable(),
  updatedAt: Time,
  headRefOid: z.string().optional(),
  baseRefName: z.string().optional(),
  isDraft: z.boolean().optional(),
};

export interface ItemState extends ItemView {
  draft: boolean;
}

export function stateOf(item: z.infer<z.ZodObject<typeof stateShape>>): ItemState {
  const closedAt = item.closed ? (item.closedAt ?? item.updatedAt) : null;
  return {
    closedAt,
    updatedAt: item.updatedAt,
    head: item.headRefOid ?? null,
    base: item.baseRefName ?? null,
    draft: item.isDraft ?? false,
  };
}

export const onItem = (fields: string, onPullRequest = ""): string =>
  `... on Issue { ${fields} } ... on PullRequest { headRefOid baseRefName isDraft ${fields} ${onPullRequest} }`;
