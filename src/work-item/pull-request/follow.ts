import { autoOpen, followItem } from "../../gates/pull-request.ts";
import type { RoundId } from "../../gates/round.ts";
import type { ItemState } from "../../github/fields.ts";
import { change } from "../state/commit.ts";
import type { Context } from "../state/context.ts";
import { answerQueue, moveUnfollowed } from "../state/statuses.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";

/** Applies a closing, a push, a new base, a reopening or a place in the merge queue. */
export function followPullRequest(
  context: Context,
  known: RoundId[],
  item: ItemState,
  doorbells: PendingDoorbell[],
): void {
  change(context, (draft) => {
    followItem(draft, known, item, doorbells);
    autoOpen(draft, item, doorbells);
  });
  moveUnfollowed(context.store, item);
  if (doorbells.some(({ kind }) => kind === "queued")) answerQueue(context.store);
}
