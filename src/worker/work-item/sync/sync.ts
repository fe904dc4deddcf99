// One sync of a work item with GitHub: read, follow the item, judge each act in order, and note how far that got.
import { coversRepository } from "../../../common/config/config.ts";
import { apply } from "../../../rules/apply.ts";
import { READERS } from "../../../rules/eligibility.ts";
import { stakeOfAct } from "../../../rules/meaning.ts";
import type { ChangedFiles } from "../../../rules/pull-request.ts";
import { refusedAs } from "../../../rules/signed.ts";
import type { Facts, Lookup, Result } from "../../../rules/state.ts";
import { LAG_LIMIT } from "../../github/delivery.ts";
import { commentsOf, type Thread } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import type { Budget, UpstreamError } from "../../upstream.ts";
import { MISSING_FOR } from "../effects/comment.ts";
import { closingByPerson, noteClosing } from "../effects/issue-state.ts";

import { commit, dispatch, stateOf } from "../state/commit.ts";
import { noteContested, storedAnswers } from "../state/contested.ts";
import { type Calling, type Context, githubOf } from "../state/context.ts";
import { asUpstream, noteMove } from "../state/failures.ts";
import { Lookups } from "../state/lookups.ts";
import { listUnder } from "../state/track.ts";
import { commentKey } from "../store/entries.ts";
import { finishUpgrade } from "../store/migrations/upgrade.ts";
import { type Backlog, backlogFor, inOrder, type LookupState } from "./backlog.ts";
import { followPullRequest, followQueue, recheckTwins } from "./follow.ts";
import { ItemMissing, noteFailedRead, noteProgress, noteRead } from "./progress.ts";
import { commentIn, type Plan, planRead, readWithFiles } from "./read.ts";
import {
  findLostPosts,
  noticeAlterations,
  noticeDamagedComments,
  noticeDeletedRecords,
  retryUnconfirmedPosts,
} from "./recovery.ts";
import type { SyncContext } from "./sources.ts";
import { findActs, keepNo } from "./waiting-noes.ts";

/** Reads one page of the thread and judges what is new. Only one sync runs at a time. Returns its failure, if any. */
export async function sync(context: Context, budget: Budget): Promise<UpstreamError | null> {
  const { store, config } = context;
  const github = githubOf(context, budget);
  const plan = planRead(store);
  try {
    if (plan.item.needsUpgrade) return await finishUpgrade(context, github, budget).then(() => sync(context, budget));
    const calling = { ...context, github, budget };
    const lookups = new Lookups(calling);
    // Whoever signed is waiting on the page, so they are looked up beside the read.
    const [{ thread, files }] = await Promise.all([
      readWithFiles(calling, plan),
      plan.signed[0] && lookups.signer(plan.signed[0].holder),
    ]);
    if (thread?.missesEdits) {
      store.item.update({ stamps: {} });
      return sync(context, budget);
    }
    const isCurrent = thread !== null && store.transaction(() => catchUp(calling, plan, thread, files));
    const counted = isCurrent && (await judgeThread({ ...calling, plan, thread, lookups }));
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
function catchUp(context: Calling, plan: Plan, thread: Thread, files: ChangedFiles): boolean {
  const { store, config, github } = context;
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

/**
 * Judges what the read has found, act by act, and asks GitHub for the facts that the rules turn out to need.
 * Returns what must wait for a later read, and whether anything counted.
 */
async function judgeActs(sync: SyncContext): Promise<{ backlog: Backlog; counted: boolean }> {
  const { store, plan, thread, lookups } = sync;
  const found = await findActs(sync);
  const unjudged = inOrder(found.map((each) => ({ ...each, ...stakeOfAct(stateOf(sync), each.act) })));
  const unread = () => storedAnswers(sync).filter(({ key }) => !found.some(({ storedAs }) => storedAs === key));
  const backlog = backlogFor(plan, thread, unread);
  const facts = factsOf(sync);
  const lookupIn = ({ refusals }: Result): LookupState =>
    !refusals.some(({ reason }) => reason === "lookup-failed") ? "done" : lookups.unfinished ? "unfinished" : "failed";

  // Nothing passes ahead of a no that cannot be judged yet, so each no is tried first, and the result thrown away. So
  // are the acts before it, or a lookup for one of them would come between a pass and the no that undoes it.
  const noes = unjudged.filter(({ takesBack }) => takesBack);
  const upToLastNo = unjudged.slice(0, unjudged.findLastIndex(({ takesBack }) => takesBack) + 1);
  for (const sighting of new Set([...noes, ...upToLastNo])) {
    const attempt = () => apply(stateOf(sync), { type: "act", act: sighting.act }, facts);
    let result = attempt();
    for (; result.missing; result = attempt()) await lookups.make(result.missing, thread.head);
    if (sighting.takesBack) backlog.foresee(sighting, lookupIn(result));
  }

  let counted = false;
  const judgeUntilLookup = (): Lookup | null => {
    for (let next = unjudged[0]; next; unjudged.shift(), next = unjudged[0]) {
      const result = apply(stateOf(sync), { type: "act", act: next.act }, facts);
      if (result.missing) return result.missing;
      if (backlog.postpones(next, lookupIn(result))) {
        if (next.takesBack) keepNo(sync, next);
        continue;
      }
      commit(sync, result.changes);
      next.markJudged(result);
      counted ||= result.counted.size > 0;
    }
    if (backlog.gates.size) return null;
    const { changes, missing } = apply(stateOf(sync), { type: "objectors" }, facts);
    if (!missing) commit(sync, changes);
    return missing;
  };
  for (;;) {
    // One transaction, so that nobody sees a pass which the very next act undoes.
    const missing = store.transaction(() => {
      const lookup = judgeUntilLookup();
      noteContested(sync, [...backlog.contested, ...unjudged.flatMap((each) => (each.takesBack ? each.gates : []))]);
      return lookup;
    });
    if (!missing) return { backlog, counted };
    await lookups.make(missing, thread.head);
  }
}

function factsOf({ store, thread, lookups }: SyncContext): Facts {
  return {
    account: (id) => lookups.users.get(id),
    logins: (person) => lookups.logins(person),
    membership(person, group) {
      // Nobody is asked about on a public repository, nor anyone who has just been found to write to this one.
      const isReader = () => !thread.isPrivate || lookups.membership(person, { permission: "write" }) === true;
      return (group === READERS && isReader()) || lookups.membership(person, group);
    },
    contributors: () => lookups.contributors,
    reviewCommit: (reviewId) => lookups.reviewCommits.get(reviewId),
    checklist(round) {
      const comment = commentIn(thread, round);
      if (!comment) return undefined;
      const position = { type: "comment", at: comment.createdAt, id: comment.id } as const;
      return { ...comment, position, written: store.writes.wordings(commentKey(round)) };
    },
    isCommentBehind: (round) => store.outbox.find(commentKey(round)) !== undefined,
  };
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
  item.update({ hasMore: false, waiting: {}, remarksDueAt: null });
  if (cause === "gone") item.update({ keyed: undefined });
  else if (item.get().contested?.length) item.update({ heldWhileDelisted: true });
}
