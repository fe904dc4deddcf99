// One sync of a work item with GitHub: fetch, collect, order, authorize, decide, commit.
import { coversRepository } from "../../config/config.ts";
import { inOrder } from "../../gates/holds.ts";
import type { GitHub } from "../../github/client.ts";
import { commentsOf, readThread, type Thread } from "../../github/thread.ts";
import type { Budget, UpstreamError } from "../../upstream.ts";
import { authorize, judge } from "../judge.ts";
import { LAG_LIMIT } from "../schedule.ts";
import { type Context, githubOf } from "../state/context.ts";
import { asUpstream, noteMove } from "../state/failures.ts";
import { Lookups } from "../state/lookups.ts";
import { listUnder } from "../state/track.ts";
import { expireRounds, followItem, noticeGone, sendReminders, stopReading } from "./endings.ts";
import { findEvidenceIds, withdrawChangedAnswers } from "./evidence.ts";
import { holdsFor, type Plan, planRead } from "./plan.ts";
import { noteFailedRead, noteProgress, noteRead } from "./progress.ts";
import { findLostPosts, noticeDeletedComments, retryUnconfirmedPosts } from "./recovery.ts";
import { replies } from "./sources/replies.ts";
import { reviews } from "./sources/reviews.ts";
import { refuseMissingRecords, slackRecords, unrecordedAnswers } from "./sources/slack.ts";
import type { Activity, Read, Source } from "./sources/source.ts";
import { ticks } from "./sources/ticks.ts";

const SOURCES: Source[] = [ticks, slackRecords, reviews, replies];

/** Reads one page of the thread and judges what is new. Only one sync runs at a time. Returns its failure, if any. */
export async function sync(context: Context, budget: Budget): Promise<UpstreamError | null> {
  const { store, config } = context;
  const github = githubOf(context, budget);
  const plan = planRead(store);
  try {
    await findEvidenceIds(store, plan, github, budget);
    const thread = await readThread(github, plan.query);
    if (thread?.missesEdits) {
      store.item.update({ stamps: {} });
      return sync(context, budget);
    }
    const isCurrent = thread !== null && store.transaction(() => catchUp(context, plan, thread, github));
    const read = isCurrent && {
      ...context,
      thread,
      rounds: plan.rounds,
      lookups: new Lookups(context, github, budget),
    };
    const counted = read && (await judgeThread(read, plan));
    store.transaction(() => {
      if (noticeGone(context, plan, thread)) finishWholeThread(context, Infinity, new Set());
      noteRead(store, plan, counted);
    });
    return null;
  } catch (thrown) {
    const error = asUpstream("github", thrown);
    store.transaction(() => {
      noteFailedRead(store, plan, error);
      noteMove(store, github, error);
      if (error.cause.refused && !coversRepository(config, plan.item.repository)) stopReading(context, "disabled");
    });
    return error;
  }
}

/** Applies what has changed around the answers, so that none is judged against a round that is over. False if none may be judged. */
function catchUp(context: Context, plan: Plan, thread: Thread, github: GitHub): boolean {
  const { store, config } = context;
  const { repository, url } = thread;
  github.repository = repository;
  const foundLostPost = findLostPosts(store, commentsOf(thread), thread.selfId);
  const appLogin = config.github.credential.mode === "app" ? thread.selfLogin : null;
  store.item.update({
    repository,
    url,
    appLogin,
    installationId: github.installationId,
    ...(foundLostPost && { hasMore: true }),
  });
  listUnder(store, repository);
  // By the name that GitHub gives now, since the settings may have followed a rename that the item had not heard of.
  if (!coversRepository(config, repository)) {
    stopReading(context, "disabled");
    // Its deliveries are ignored now, so only time can tell a post that failed from one that lags.
    retryUnconfirmedPosts(store, plan.startedAt - LAG_LIMIT);
    return false;
  }
  followItem(context, plan, thread);
  withdrawChangedAnswers(context, plan, thread);
  return !foundLostPost;
}

/** Returns whether an answer counted. */
async function judgeThread(read: Read, plan: Plan): Promise<boolean> {
  const { store, thread, lookups } = read;
  const activities: Activity[] = [];
  for (const source of SOURCES) activities.push(...(await source(read)));

  const holds = holdsFor(plan, thread, () => unrecordedAnswers(read, activities));
  let counted = false;
  for (const activity of inOrder(activities)) {
    const authorized = await authorize(read, activity);
    const failed = activity.lookupFailed || authorized.some(({ eligibility }) => eligibility === "lookup-failed");
    const lookup = !failed ? "done" : lookups.unfinished ? "unfinished" : "failed";
    if (holds.postpones(activity, activity.gates, lookup, Date.now())) continue;
    if (store.transaction(() => judge(read, activity, authorized))) counted = true;
  }

  store.transaction(() => {
    noticeDeletedComments(store, thread, plan.rounds, plan.doorbells);
    noteProgress(store, plan, thread, holds, lookups);
    if (!thread.hasMore && !thread.moreReviews) finishWholeThread(read, plan.startedAt, holds.gates);
  });
  return counted;
}

/** What follows from something not being on the thread, and so only after all of it has been read. */
function finishWholeThread(context: Context, readAt: number, heldGates: Set<string>): void {
  retryUnconfirmedPosts(context.store, readAt);
  refuseMissingRecords(context.store);
  expireRounds(context, readAt, heldGates);
  sendReminders(context, readAt, heldGates);
}
