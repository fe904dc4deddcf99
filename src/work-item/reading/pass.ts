import { readThread } from "../../github/thread.ts";
import { DAY } from "../../time.ts";
import { type Budget, UpstreamError } from "../../upstream.ts";
import { type Context, githubOf } from "../context.ts";
import { asUpstream, noteFailure, retryWrites } from "../failures.ts";
import { endRound } from "../gates.ts";
import { MISSING_FOR, paceAfter } from "../schedule.ts";
import type { Rung } from "../store/doorbells.ts";
import { planRead } from "./doorbells.ts";
import { judgeThread } from "./judge-thread.ts";
import { concludeFromAbsence } from "./upkeep.ts";

/** Reads one page of the thread and judges what is new. Only one pass may run at a time. Returns its failure, if any. */
export async function runPass(context: Context, budget: Budget): Promise<UpstreamError | null> {
  const { store } = context;
  const startedAt = Date.now();
  const item = store.item.get();
  const live = store.rounds.live();
  const rung = store.doorbells.all();
  const plan = planRead(store, item, live, rung);

  const tried = { triedAt: startedAt, paceAt: paceAfter(item, rung) };
  const github = githubOf(context, budget);
  try {
    const thread = await readThread(github, plan.query);

    const counted = thread && (await judgeThread(context, { thread, plan, live, startedAt, github, budget }));
    store.transaction(() => {
      if (!thread || rung.some(({ kind }) => kind === "gone")) noticeGone(context, rung);
      if (item.failure) retryWrites(store);
      // A read that brought an answer was no part of a flood.
      store.item.update({ ...tried, ...(counted && { paceAt: item.paceAt }), failure: null });
    });
    return null;
  } catch (thrown) {
    const error = asUpstream("github", thrown);
    store.transaction(() => {
      store.doorbells.markTried(rung);
      // The cursor finds their comments whenever GitHub is back.
      store.doorbells.remove(rung.filter(({ rungAt }) => startedAt - rungAt > DAY));
      const missingSince = error instanceof ItemMissing ? (item.missingSince ?? startedAt) : null;
      store.item.update({ ...tried, missingSince, failure: noteFailure(store, "read", error, item.failure) });
    });
    return error;
  }
}

class ItemMissing extends UpstreamError {
  constructor() {
    super("github", "GitHub cannot find the item.", { status: 404 });
  }
}

/** A transfer gives the item new ids, so under its old ones it is gone just as if it were deleted. */
function noticeGone(context: Context, rung: Rung[]): void {
  const { store } = context;
  const missingFor = Date.now() - (store.item.get().missingSince ?? Infinity);
  if (missingFor < MISSING_FOR && !rung.some(({ kind }) => kind === "gone")) throw new ItemMissing();
  for (const round of store.rounds.open()) endRound(context, round, { state: "cancelled", cause: "gone" });
  store.doorbells.remove(store.doorbells.all());
  store.item.update({ hasMore: false, waiting: {} });
  concludeFromAbsence(context, Infinity, new Set());
}
