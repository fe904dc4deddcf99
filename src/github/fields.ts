import { z } from "zod";

export const Time = z.string().transform(Date.parse);
/** Comment ids are past 2^32, so GraphQL sends them as strings. */
export const CommentId = z.coerce.number().positive();

export const STATE_FIELDS = "closed closedAt updatedAt";
export const stateShape = {
  closed: z.boolean(),
  closedAt: Time.nullable(),
  updatedAt: Time,
  headRefOid: z.string().optional(),
};

/** What can change about an item besides its comments. */
export interface ItemState {
  closedAt: number | null;
  updatedAt: number;
  /** Null for an issue. */
  head: string | null;
}

export function stateOf(item: z.infer<z.ZodObject<typeof stateShape>>): ItemState {
  const closedAt = item.closed ? (item.closedAt ?? item.updatedAt) : null;
  return { closedAt, updatedAt: item.updatedAt, head: item.headRefOid ?? null };
}

export const onItem = (fields: string): string =>
  `... on Issue { ${fields} } ... on PullRequest { headRefOid ${fields} }`;
