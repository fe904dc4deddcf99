// One sync of a work item with GitHub: fetch, collect, order, authorize, decide, commit.
import type { Candidate } from "../gates/candidate.ts";
import { decide } from "../gates/decide.ts";
import type { Eligibility } from "../gates/eligibility.ts";
import { type Holds, inOrder } from "../gates/order.ts";
import type { GitHub } from "../github/client.ts";
import { commentsOf, readThread, type Thread } from "../github/thread.ts";
import type { Budget, UpstreamError } from "../upstream.ts";
import { type Context, githubOf } from "./context.ts";
import { commentKey } from "./effects/entries.ts";
import { findLostPosts, noticeDeletedComments, retryUnconfirmedPosts } from "./effects/recovery.ts";
import { asUpstream } from "./failures.ts";
import { expireRounds, followItem, noticeGone } from "./item-changes.ts";
import { Lookups } from "./lookups.ts";
import { holdsFor, type Plan, planRead } from "./read-plan.ts";
import { noteFailedRead, noteProgress, noteRead } from "./read-progress.ts";
import { explainOutranked, refuse } from "./refusals.ts";
import { commit } from "./rounds.ts";
import { replies } from "./sources/replies.ts";
import { refuseMissingRecords, slackRecords } from "./sources/slack.ts";
import type { Activity, Read, Source } from "./sources/source.ts";
import { ticks } from "./sources/ticks.ts";

const SOURCES: Source[] = [ticks, slackRecords, replies];

/** Reads one page of the thread and judges what is new. Only one sync runs at a time. Returns its failure, if any. */
export async function sync(context: Context, budget: Budget): Promise<UpstreamError | null> {
  const { store } = context;
  const plan = planRead(store);
  const github = githubOf(context, budget);
  try {
    const thread = await readThread(github, plan.query);
    const counted = thread !== null && (await judgeThread(context, plan, thread, github, budget));
    store.transaction(() => {
      if (noticeGone(context, plan, thread)) finishWholeThread(context, Infinity, new Set());
      noteRead(store, plan, counted);
    });
    return null;
  } catch (thrown) {
    const error = asUpstream("github", thrown);
    store.transaction(() => noteFailedRead(store, plan, error));
    return error;
  }
}

/** Returns whether an answer counted. */
async function judgeThread(
  context: Context,
  plan: Plan,
  thread: Thread,
  github: GitHub,
  budget: Budget,
): Promise<boolean> {
  const { store } = context;
  github.repository = thread.repository;

  // A push or a closing is applied first, so that no answer is judged against a round that it has ended.
  const foundLostPost = store.transaction(() => {
    const hasMore = findLostPosts(store, commentsOf(thread), thread.selfId);
    const { repository, url } = thread;
    store.item.update({ repository, url, installationId: github.installationId, ...(hasMore && { hasMore }) });
    followItem(context, thread, plan.live);
    return hasMore;
  });
  if (foundLostPost) return false;

  const read: Read = { ...context, thread, rounds: plan.rounds, lookups: new Lookups(context, github, budget) };
  const activities: Activity[] = [];
  for (const source of SOURCES) activities.push(...(await source(read)));

  const holds = holdsFor(plan, thread);
  let counted = false;
  for (const activity of inOrder(activities)) {
    const eligibility = await authorize(read, activity);
    const lookupFailed = activity.lookupFailed || [...eligibility.values()].includes("lookup-failed");
    if (holds.postpones(activity, activity.gates, lookupFailed, Date.now())) continue;
    if (store.transaction(() => judge(read, activity, eligibility))) counted = true;
  }

  store.transaction(() => finishPage(read, plan, holds));
  return counted;
}

async function authorize({ store, lookups }: Read, { candidates }: Activity): Promise<Map<Candidate, Eligibility>> {
  const eligibility = new Map<Candidate, Eligibility>();
  for (const candidate of candidates) {
    eligibility.set(candidate, await lookups.eligibility(candidate.person, store.rounds.get(candidate.round)));
  }
  return eligibility;
}

/** Delivers an activity's words, and counts or refuses what it answers. Returns whether anything counted. */
function judge(read: Read, activity: Activity, candidates: Map<Candidate, Eligibility>): boolean {
  const { store, config, thread } = read;
  const { origin } = activity;
  const message = activity.message && store.messages.add(activity.message);
  for (const round of activity.outranked) explainOutranked(store, round, origin);
  for (const { rounds, reason } of activity.refusals) refuse(store, rounds, origin, reason);

  let counted = false;
  for (const [candidate, eligibility] of candidates) {
    // The round is read anew: a request may have changed it while GitHub was being asked.
    const round = store.rounds.get(candidate.round);
    const verdict = decide(round, candidate, {
      eligibility,
      message,
      now: store.events.now(),
      workItem: store.workItem,
      credential: config.github.credential.mode,
      settleSeconds: config.settleSeconds,
      newestCommentId: thread.page.at(-1)?.node.id ?? store.item.get().cursorId,
      commentIsBehind: store.outbox.find(commentKey(round)) !== undefined,
    });
    if ("refused" in verdict) refuse(store, [round], origin, verdict.refused);
    else {
      commit(read, verdict);
      counted = true;
    }
  }
  activity.markJudged(counted);
  return counted;
}

function finishPage(read: Read, plan: Plan, holds: Holds): void {
  const { store, thread, lookups } = read;
  noticeDeletedComments(store, thread, plan.rounds, plan.doorbells);
  noteProgress(store, plan, thread, holds, lookups.failures);
  if (!thread.hasMore) finishWholeThread(read, plan.startedAt, holds.gates);
}

/** What follows from something not being on the thread, and so only after all of it has been read. */
function finishWholeThread(context: Context, readAt: number, heldGates: Set<string>): void {
  retryUnconfirmedPosts(context.store, readAt);
  refuseMissingRecords(context);
  expireRounds(context, readAt, heldGates);
}
