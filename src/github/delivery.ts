import { z } from "zod";
import { hashOf } from "../gates/history.ts";

/** Word that something may have changed. It holds no body and no actor, so it cannot be mistaken for evidence. */
export type Doorbell = { /** GitHub's time for the change. */ at: number } & (
  | { kind: "written"; commentId: number; nodeId: string; hash: string }
  // The service rings `look` itself, for a comment that no delivery has named.
  | { kind: "deleted" | "look"; commentId: number; nodeId: string }
  | { kind: "pushed"; head: string }
  | { kind: "closed" | "gone" | "unlocked" }
);

export interface Delivery {
  repository: string;
  repositoryId: number;
  number: number;
  doorbell: Doorbell;
}

const KINDS: Record<string, Doorbell["kind"]> = {
  "issue_comment.created": "written",
  "issue_comment.edited": "written",
  "issue_comment.deleted": "deleted",
  "issues.closed": "closed",
  "issues.transferred": "gone",
  "issues.deleted": "gone",
  "issues.unlocked": "unlocked",
  "pull_request.closed": "closed",
  "pull_request.synchronize": "pushed",
  "pull_request.reopened": "pushed",
  "pull_request.unlocked": "unlocked",
};

const Time = z.iso.datetime({ offset: true }).transform(Date.parse).nullish();
const Item = z.object({
  number: z.number(),
  updated_at: Time,
  closed_at: Time,
  head: z.object({ sha: z.string() }).optional(),
});
const Action = z.object({ action: z.string() });
const Payload = z.object({
  repository: z.object({ id: z.number(), full_name: z.string() }),
  issue: Item.optional(),
  pull_request: Item.optional(),
  comment: z.object({ id: z.number(), node_id: z.string(), body: z.string().nullish(), updated_at: Time }).optional(),
});

/** Null for a delivery that is of no concern. Throws a ZodError for one that is, but lacks its parts. */
export function readDelivery(event: string, payload: unknown): Delivery | null {
  const kind = KINDS[`${event}.${Action.safeParse(payload).data?.action}`];
  if (!kind) return null;
  const { repository, issue, pull_request, comment } = Payload.parse(payload);
  const item = issue ?? pull_request;
  const doorbell = item && doorbellOf(kind, item, comment);
  return doorbell
    ? { repository: repository.full_name, repositoryId: repository.id, number: item.number, doorbell }
    : null;
}

function doorbellOf(
  kind: Doorbell["kind"],
  item: z.infer<typeof Item>,
  comment: z.infer<typeof Payload>["comment"],
): Doorbell | null {
  const at = (comment ? comment.updated_at : kind === "closed" ? item.closed_at : item.updated_at) ?? Date.now();
  if (kind === "pushed") return { kind, head: item.head?.sha ?? "", at };
  if (kind === "closed" || kind === "gone" || kind === "unlocked") return { kind, at };
  if (!comment) return null;
  const ids = { commentId: comment.id, nodeId: comment.node_id, at };
  return kind === "written" ? { kind, ...ids, hash: hashOf(comment.body ?? "") } : { kind, ...ids };
}
