import * as z from "zod";
import type { ItemName } from "../../api/item.ts";
import { hashOf, wordingOf } from "../../rules/history.ts";
import { MINUTE } from "../../time.ts";
import type { ItemState } from "./fields.ts";

/** How long reads are repeated for a change that a delivery announced and they do not show. */
export const LAG_LIMIT = 2 * MINUTE;

/**
 * Word that something may have changed, with GitHub's time for it. It holds no body, so it cannot be mistaken for
 * evidence. Its only actor is a pusher, whom it can rule out and never let in.
 */
export type Doorbell = { at: number; deliveryId?: string } & (
  | { kind: "written"; commentId: number; nodeId: string; hash: string; wording?: string }
  // The service rings `look` itself, for a comment that no delivery has named.
  | { kind: "deleted" | "look"; commentId: number; nodeId: string }
  | { kind: "reviewed" | "dismissed"; reviewId: number; nodeId: string }
  | {
      kind: "pushed" | "reopened" | "retargeted";
      head: string;
      before?: string;
      base?: string;
      draft?: boolean;
      pusherId?: number;
    }
  | { kind: "queued"; commit: string }
  | { kind: "closed" | "gone" | "unlocked" }
  // A pull request that shares the head rings this, when this one holds its commit back.
  | { kind: "twin" }
  // The service rings this when a gate that takes reviews first opens, so that the reviews before it are read.
  | { kind: "first-round"; name: string }
);

export interface Delivery extends ItemName {
  repositoryId: number;
  /** It is about an open pull request that is no draft, on which a policy may open a gate. */
  readyForReview: boolean;
  doorbell: Doorbell;
}

type Delivered = Exclude<Doorbell["kind"], "first-round" | "look" | "twin">;

const KINDS: Record<string, Delivered> = {
  "issue_comment.created": "written",
  "issue_comment.edited": "written",
  "issue_comment.deleted": "deleted",
  "issues.closed": "closed",
  "issues.transferred": "gone",
  "issues.deleted": "gone",
  "issues.unlocked": "unlocked",
  "pull_request.opened": "pushed",
  "pull_request.ready_for_review": "pushed",
  "pull_request.synchronize": "pushed",
  "pull_request.reopened": "reopened",
  "pull_request.edited": "retargeted",
  "pull_request.closed": "closed",
  "pull_request.unlocked": "unlocked",
  "pull_request_review.submitted": "reviewed",
  "pull_request_review.edited": "reviewed",
  "pull_request_review.dismissed": "dismissed",
  "merge_group.checks_requested": "queued",
};

const Time = z.iso.datetime({ offset: true }).transform(Date.parse).nullish();
const Item = z.object({
  number: z.number(),
  state: z.string().optional(),
  draft: z.boolean().nullish(),
  updated_at: Time,
  closed_at: Time,
  head: z.object({ sha: z.string() }).optional(),
  base: z.object({ ref: z.string() }).optional(),
  /** How a comment's delivery shows that its issue is a pull request. */
  pull_request: z.object({}).nullish(),
});
const Action = z.object({ action: z.string() });
const Payload = Action.extend({
  repository: z.object({ id: z.number(), full_name: z.string() }),
  issue: Item.optional(),
  pull_request: Item.optional(),
  comment: z.object({ id: z.number(), node_id: z.string(), body: z.string().nullish(), updated_at: Time }).optional(),
  review: z.object({ id: z.number(), node_id: z.string(), submitted_at: Time }).optional(),
  changes: z.object({ base: z.object({}).optional() }).nullish(),
  /** The head that a push replaced. */
  before: z.string().optional(),
  sender: z.object({ id: z.number() }).nullish(),
  merge_group: z.object({ head_sha: z.string(), head_ref: z.string() }).optional(),
});
type Payload = z.infer<typeof Payload>;

/** Null for a delivery that is of no concern. Throws a ZodError for one that is, but lacks its parts. */
export function readDelivery(event: string, deliveryId: string, json: unknown): Delivery | null {
  const kind = KINDS[`${event}.${Action.safeParse(json).data?.action}`];
  if (!kind) return null;
  const payload = Payload.parse(json);
  const item = payload.issue ?? payload.pull_request;
  // A merge group names its pull request only in its branch.
  const number = item?.number ?? Number(/\/pr-(\d+)-[0-9a-f]+$/.exec(payload.merge_group?.head_ref ?? "")?.[1]);
  const doorbell = doorbellOf(kind, payload);
  if (!number || !doorbell) return null;
  const readyForReview = Boolean(payload.pull_request ?? item?.pull_request) && item?.state === "open" && !item.draft;
  return {
    repository: payload.repository.full_name,
    repositoryId: payload.repository.id,
    number,
    readyForReview,
    doorbell: { ...doorbell, deliveryId },
  };
}

function doorbellOf(kind: Delivered, payload: Payload): Doorbell | undefined {
  const { action, comment, review, changes, before, sender, merge_group } = payload;
  const item = payload.issue ?? payload.pull_request;
  const at =
    (comment?.updated_at ?? review?.submitted_at ?? (kind === "closed" ? item?.closed_at : item?.updated_at)) ||
    Date.now();
  switch (kind) {
    case "written": {
      const hashes = { hash: hashOf(comment?.body ?? ""), wording: wordingOf(comment?.body ?? "") };
      return comment && { kind, commentId: comment.id, nodeId: comment.node_id, ...hashes, at };
    }
    case "deleted":
      return comment && { kind, commentId: comment.id, nodeId: comment.node_id, at };
    case "reviewed":
    case "dismissed":
      return review && { kind, reviewId: review.id, nodeId: review.node_id, at };
    case "pushed":
    case "reopened":
    case "retargeted": {
      if (kind === "retargeted" && !changes?.base) return undefined;
      const now = { head: item?.head?.sha ?? "", base: item?.base?.ref, draft: item?.draft ?? undefined };
      return { kind, ...now, before, pusherId: action === "synchronize" ? sender?.id : undefined, at };
    }
    case "queued":
      return merge_group && { kind, commit: merge_group.head_sha, at };
    default:
      return { kind, at };
  }
}

/** Whether a view of the item is older than a change to the item itself. */
export function lagsBehind(item: ItemState, doorbell: Doorbell): boolean {
  if (item.updatedAt > doorbell.at) return false;
  if (doorbell.kind === "closed") return (item.closedAt ?? 0) < doorbell.at;
  if (!("head" in doorbell)) return false;
  const { kind, head, base = item.base, draft = item.draft, at } = doorbell;
  if (kind !== "pushed" && item.updatedAt < at) return true;
  return (
    item.head !== head || item.base !== base || item.draft !== draft || (kind === "reopened" && item.closedAt !== null)
  );
}

/** A run that may wait for an environment's protection rule. With no environment, for any. */
export interface WaitingRun {
  repository: string;
  repositoryId: number;
  run: string;
  environment?: string;
  deliveryId?: string;
}

const RuleRequest = Payload.pick({ repository: true }).extend({
  environment: z.string(),
  deployment_callback_url: z.string().regex(/\/actions\/runs\/\d{1,20}\/deployment_protection_rule$/),
});

/** Only the callback's address names the run. It is read for that number, and never called. */
export function readRuleRequest(deliveryId: string, json: unknown): WaitingRun | null {
  if (Action.safeParse(json).data?.action !== "requested") return null;
  const { repository, environment, deployment_callback_url: address } = RuleRequest.parse(json);
  const run = address.split("/").at(-2) ?? "";
  return { repository: repository.full_name, repositoryId: repository.id, run, environment, deliveryId };
}
