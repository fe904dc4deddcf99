// One sync of a work item with GitHub: read, follow the item, judge each act in order, and note how far that got.
import { coversRepository } from "../../../common/config/config.ts";
import type { ChangedFiles } from "../../../rules/pull-request.ts";
import { refusedAs } from "../../../rules/signed.ts";
import type { GitHub } from "../../github/client.ts";
import { LAG_LIMIT } from "../../github/delivery.ts";
import { commentsOf, type Thread } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import type { Budget, UpstreamError } from "../../upstream.ts";
import { MISSING_FOR } from "../effects/comment.ts";
import { followPullRequest, followQueue, recheckTwins } from "../pull-request/follow.ts";
import { dispatch } from "../state/commit.ts";
import { type Context, githubOf } from "../state/context.ts";
import { asUpstream, noteMove } from "../state/failures.ts";
import { closingByPerson, noteClosing } from "../state/keyed.ts";
import { Lookups } from "../state/lookups.ts";
import { listUnder } from "../state/track.ts";
import { finishUpgrade } from "../store/migrations/upgrade.ts";
import { noticeAlterations } from "./alterations.ts";
import { readWithFiles } from "./files.ts";
import { judgeActs } from "./fold.ts";
import { type Plan, planRead } from "./plan.ts";
import { ItemMissing, noteFailedRead, noteProgress, noteRead } from "./progress.ts";
import { findLostPosts, noticeDamagedComments, noticeDeletedRecords, retryUnconfirmedPosts } from "./recovery.ts";
import type { SyncContext } from "./sources.ts";

/** Reads one page of the thread and judges what is new. Only one sync runs at a time. Returns its failure, if any. */
export async function sync(context: Context, budget: Budget): Promise<UpstreamError | null> {
  const { store, config } = context;
  const github = githubOf(context, budget);
  const plan = planRead(store);
  try {
    if (plan.item.needsUpgrade) return await finishUpgrade(context, github, budget).then(() => sync(context, budget));
    const lookups = new Lookups(context, github, budget);
    // Whoever signed is waiting on the page, so they are looked up beside the read.
    const [{ thread, files }] = await Promise.all([
      readWithFiles(context, plan, github, budget),
      plan.signed[0] && lookups.signer(plan.signed[0].holder),
    ]);
    if (thread?.missesEdits) {
      store.item.update({ stamps: {} });
      return sync(context, budget);
    }
    const isCurrent = thread !== null && store.transaction(() => catchUp(context, plan, thread, files, github));
    const counted = isCurrent && (await judgeThread({ ...context, github, plan, thread, lookups }));
    store.transaction(() => {
      if (isGone(context, plan, thread)) {
        stopReading(context, "gone");
        retryUnconfirmedPosts(store, Infinity);
      }
      noteRead(store, plan, counted);
    });
    return null;
  } catch (thrown) {
    const error = asUpstream("github", thrown);
    store.transaction(() => {
      noteFailedRead(store, plan, error);
      noteMove(store, github, error);
      if (error.cause.refused && !coversRepository(config, plan.item.repository)) stopReading(context, "disabled");
      // A deleted repository has no installation, so GitHub refuses the read that would show it gone.
      else if (error.cause.refused && isAnnouncedGone(plan)) stopReading(context, "gone");
    });
    return error;
  }
}

/** Applies what has changed around the answers, so that none is judged against a round that is over. False if none may be judged. */
function catchUp(context: Context, plan: Plan, thread: Thread, files: ChangedFiles, github: GitHub): boolean {
  const { store, config } = context;
  const { repository, isPrivate, url } = thread;
  github.repository = repository;
  const foundLostPost = findLostPosts(store, commentsOf(thread), thread.selfId);
  const appLogin = config.github.credential.mode === "app" ? thread.selfLogin : null;
  const { installationId } = github;
  store.item.update({ repository, isPrivate, url, appLogin, installationId, ...(foundLostPost && { hasMore: true }) });
  listUnder(store, repository);

  // By the name that GitHub gives now, since the settings may have followed a rename that the item had not heard of.
  if (!coversRepository(config, repository)) {
    stopReading(context, "disabled");
    // Its deliveries are ignored now, so only time can tell a post that failed from one that lags.
    retryUnconfirmedPosts(store, plan.startedAt - LAG_LIMIT);
    return false;
  }

  const closedAt = closingByPerson(store.item.get(), thread.closedAt);
  followPullRequest(context, { known: plan.live, item: { ...thread, closedAt }, announced: plan.doorbells, files });
  if (closedAt !== null) noteClosing(store, closedAt);
  noticeAlterations(store, plan, thread);
  // Every read looks at the evidence again, so a lost delivery cannot leave an edited approval counting.
  dispatch(context, { type: "evidence", rounds: plan.watched, evidence: thread.evidence });
  return !foundLostPost;
}

/** Returns whether an answer counted. */
async function judgeThread(sync: SyncContext): Promise<boolean> {
  const { store, plan, thread, lookups } = sync;
  const { backlog, counted } = await judgeActs(sync);
  store.transaction(() => {
    noticeDamagedComments(store, thread, plan.rounds, plan.doorbells);
    noteProgress(store, plan, thread, backlog, lookups);
    // The rest follows from something not being on the thread, and so needs all of it.
    if (thread.hasMore || thread.moreReviews) return;
    followQueue(sync, thread, plan.pending);
    recheckTwins(sync, plan.live, plan.pending);
    retryUnconfirmedPosts(store, plan.startedAt);
    noticeDeletedRecords(store);
    dispatch(sync, { type: "time", readAt: plan.startedAt, held: backlog.gates, unreadSince: unreadSince(sync) });
  });
  return counted;
}

/** When the earliest answer was given that is stored or announced, and still to be read. */
function unreadSince({ store: { records, signedAnswers, doorbells } }: Context): number {
  return Math.min(
    ...records.pending().flatMap(({ kind, ts }) => (kind === "work-item.reply" ? [] : timeOf(ts))),
    ...signedAnswers.pending().map(({ at }) => at),
    ...doorbells.all().flatMap(({ kind, at }) => (kind === "written" || kind === "reviewed" ? at : [])),
  );
}

const isAnnouncedGone = ({ pending }: Plan): boolean => pending.some(({ kind }) => kind === "gone");

/** Under its old ids, an item that was transferred looks deleted. One that is only missing may be lagging. */
function isGone({ store }: Context, plan: Plan, thread: Thread | null): boolean {
  if (isAnnouncedGone(plan)) return true;
  if (!thread && Date.now() - (store.item.get().missingSince ?? Infinity) < MISSING_FOR) throw new ItemMissing();
  return !thread;
}

function stopReading(context: Context, cause: "gone" | "disabled"): void {
  const { doorbells, deliveries, remarks, signedAnswers, item } = context.store;
  // A no waits for the repository to come back, as one that is written on the thread does.
  for (const answer of signedAnswers.pending())
    if (cause === "gone" || answer.proof.statement.outcome !== "changes-requested")
      signedAnswers.settle(answer, refusedAs("stale-round"));
  dispatch(context, { type: cause });
  deliveries.forget(doorbells.all());
  doorbells.remove(doorbells.all());
  remarks.clear();
  item.update({ hasMore: false, waiting: {}, remarksDueAt: null, ...(cause === "gone" && { keyed: undefined }) });
}
