import type { GitHub } from "../../github/client.ts";
import type { Reply, Thread } from "../../github/thread.ts";
import { SECOND } from "../../time.ts";
import type { Budget } from "../../upstream.ts";
import type { Context } from "../context.ts";
import { noteFailure } from "../failures.ts";
import { findLostPosts } from "../own-comments.ts";
import { LAG_LIMIT } from "../schedule.ts";
import type { Rung } from "../store/doorbells.ts";
import type { Round } from "../store/rounds.ts";
import type { Pass } from "./answers.ts";
import { type Plan, unseenIn } from "./doorbells.ts";
import { Holds } from "./holds.ts";
import { Lookups } from "./lookups.ts";
import { replyKey, takeReply } from "./replies.ts";
import { findTicks, takeTick } from "./ticks.ts";
import { concludeFromAbsence, followItem, noticeDeletions } from "./upkeep.ts";

/** How long later answers wait for a change that a delivery announced and reads do not show. */
const HOLD_FOR_LAG = 10 * SECOND;

interface Read {
  thread: Thread;
  plan: Plan;
  live: Round[];
  startedAt: number;
  github: GitHub;
  budget: Budget;
}

/** Judges what one read brought. Returns whether an answer counted. */
export async function judgeThread(context: Context, read: Read): Promise<boolean> {
  const { store } = context;
  const { thread, plan, startedAt, github } = read;
  const replies = [...thread.older, ...thread.page.map(({ node }) => node)].sort((a, b) => a.id - b.id);
  github.repository = thread.repository;
  const mustReadAgain = store.transaction(() => {
    const hasMore = findLostPosts(context, replies, thread.selfId);
    const { repository, url } = thread;
    store.item.update({ repository, url, installationId: github.installationId, ...(hasMore && { hasMore }) });
    followItem(context, thread, read.live);
    return hasMore;
  });
  if (mustReadAgain) return false;

  const item = store.item.get();
  const unseen = unseenIn(thread, plan.doorbells);
  const last = thread.page.at(-1)?.node;
  const fresh = unseen.filter(({ rungAt }) => startedAt - rungAt < HOLD_FOR_LAG);
  const pass: Pass = {
    ...context,
    thread,
    lookups: new Lookups(context, github, read.budget),
    holds: new Holds(item.waiting, fresh, thread.hasMore && last ? last.createdAt : Infinity),
    newestId: last?.id ?? item.cursorId,
    counted: false,
  };
  await judgeInOrder(pass, replies, plan.rounds);
  store.transaction(() => finish(pass, read, unseen));
  return pass.counted;
}

/** Replies go by id. A tick takes its place by time, after the replies of its own second, since those can say no. */
async function judgeInOrder(pass: Pass, replies: Reply[], rounds: Round[]): Promise<void> {
  const ticks = rounds.flatMap((round) => findTicks(pass, round)).sort((a, b) => a.at - b.at);
  const takeTicksBefore = async (time: number) => {
    const later = ticks.findIndex(({ at }) => at >= time);
    for (const tick of ticks.splice(0, later < 0 ? ticks.length : later)) await takeTick(pass, tick);
  };
  for (const reply of replies) {
    await takeTicksBefore(reply.createdAt);
    await takeReply(pass, reply);
  }
  await takeTicksBefore(Infinity);
}

function finish(pass: Pass, { plan, startedAt }: Read, unseen: Rung[]): void {
  const { store, thread, holds, lookups } = pass;
  // The cursor stops before a reply that must wait, so the next read brings it again.
  const stop = thread.page.findIndex(({ node }) => replyKey(node) in holds.waiting);
  const reached = thread.page[(stop < 0 ? thread.page.length : stop) - 1];

  const stillLagging = new Set(unseen.filter(({ rungAt }) => thread.hasMore || startedAt - rungAt < LAG_LIMIT));
  const kept = (doorbell: Rung) => stillLagging.has(doorbell) || holds.comments.has(doorbell.commentId);
  noticeDeletions(pass, thread, plan.rounds, plan.doorbells);
  store.doorbells.markTried(plan.doorbells.filter(kept));
  store.doorbells.remove(plan.doorbells.filter((doorbell) => !kept(doorbell)));

  let streak = store.item.get().lookupFailure;
  for (const error of lookups.failures) streak = noteFailure(store, "lookup", error, streak);
  store.item.update({
    ...(reached && { cursor: reached.cursor, cursorId: reached.node.id }),
    hasMore: thread.hasMore && stop < 0,
    waiting: holds.waiting,
    lookupFailure: lookups.failures.length ? streak : null,
    missingSince: null,
  });
  if (!thread.hasMore) concludeFromAbsence(pass, startedAt, holds.gates);
}
