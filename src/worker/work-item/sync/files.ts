// A read of the thread, with the changed files if a gate's `paths` must be checked.

import { hasPaths } from "../../../rules/policy.ts";
import { type ChangedFiles, type Listed, type PullView, trustedFiles } from "../../../rules/pull-request.ts";
import type { GitHub } from "../../github/client.ts";
import { listFiles } from "../../github/pulls.ts";
import { readThread, type Thread } from "../../github/thread.ts";
import type { Budget } from "../../upstream.ts";
import { needsFiles } from "../pull-request/follow.ts";
import type { Context } from "../state/context.ts";
import { asUpstream, noteFailure } from "../state/failures.ts";
import { emptyThread } from "../threadless.ts";
import type { Plan } from "./plan.ts";

/** A pull request that changes during this many lists has its gates opened. */
const MOST_LISTS = 3;

export async function readWithFiles(
  context: Context,
  plan: Plan,
  github: GitHub,
  budget: Budget,
): Promise<{ thread: Thread | null; files: ChangedFiles }> {
  if (plan.item.key) return { thread: await emptyThread(context), files: "unreadable" };
  const withFileCount = hasPaths(context.config.policies, plan.item);
  // A new delivery serves as the look before, which saves a read.
  const announced = plan.doorbells.flatMap((each) => ("head" in each && !each.tried ? [each] : [])).at(-1);
  let before: (PullView & { head: string }) | undefined =
    withFileCount && announced ? { ...announced, updatedAt: announced.at } : undefined;
  for (let lists = 0; ; ) {
    const listed = before && (await list(context, github, before.head, budget));
    const thread = await readThread(github, { ...plan.query, withFileCount });
    if (!thread?.head || !needsFiles(context, { known: plan.live, item: thread, announced: plan.doorbells }))
      return { thread, files: "unreadable" };
    // The list may lag as the view does.
    if (context.store.doorbells.announceOtherBase(thread)) return { thread, files: "moved" };
    const files = before && listed ? trustedFiles(before, listed, thread) : "moved";
    if (listed) lists++;
    if (files !== "moved" || lists === MOST_LISTS || (listed && budget.spent)) return { thread, files };
    before = { ...thread, head: thread.head };
  }
}

async function list({ store }: Context, github: GitHub, head: string, budget: Budget): Promise<Listed> {
  const { repositoryId, number } = store.item.get();
  try {
    return await listFiles(github, { repositoryId, number, head }, budget);
  } catch (error) {
    store.transaction(() => noteFailure(store, "files", asUpstream("github", error), null));
    return "unreadable";
  }
}
