// Whether to read the thread, what to ask GitHub for, and the read itself.
import { hasChecklist } from "../../../rules/kinds.ts";
import { hasPaths } from "../../../rules/policy.ts";
import { type ChangedFiles, type Listed, type PullView, trustedFiles } from "../../../rules/pull-request.ts";
import { canReopen, commentOf, isOpen, type Round } from "../../../rules/round.ts";
import { revocableIn } from "../../../rules/withdrawal.ts";
import { iso } from "../../../time.ts";
import type { Doorbell } from "../../github/delivery.ts";
import { listFiles } from "../../github/pulls.ts";
import { type GateComment, readThread, type Thread, type ThreadQuery } from "../../github/thread.ts";
import { closingByPerson } from "../effects/issue-state.ts";
import type { Calling } from "../state/context.ts";
import { asUpstream, noteFailure } from "../state/failures.ts";
import { hasStatus } from "../state/statuses.ts";
import type { Remark } from "../store/comments.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import type { Item, Stamps } from "../store/item.ts";
import type { Store } from "../store/store.ts";
import type { ReceivedAnswer } from "../store/unjudged.ts";
import { emptyThread } from "../threadless.ts";
import { needsFiles } from "./follow.ts";

/** A small first page keeps the query's cost at one point. */
const PAGE = { usual: 25, full: 100 };
const MAX_OLDER = 50;
const MAX_REMARKS = 25;
const MAX_ENDED = 10;
/** A pull request that changes during this many lists has its gates opened. */
const MOST_LISTS = 3;

/** The query, and the state that it was made from. A read says nothing of what came later. */
export interface Plan {
  query: ThreadQuery;
  startedAt: number;
  item: Item;
  live: Round[];
  /** The rounds whose evidence it reads. */
  watched: Round[];
  /** The rounds whose comments it reads whole. */
  rounds: Round[];
  remarks: Remark[];
  signed: ReceivedAnswer[];
  pending: PendingDoorbell[];
  /** The pending doorbells that it looks for. The rest must wait for the next read. */
  doorbells: PendingDoorbell[];
}

/** The echo of our own write is not worth a read, nor is a change that no gate depends on. */
export function isWorthReading(store: Store, doorbell: Doorbell, mayOpenGate: boolean): boolean {
  const { writes, doorbells, rounds } = store;
  switch (doorbell.kind) {
    case "written":
      return writes.find(doorbell.hash)?.commentId !== doorbell.commentId;
    case "deleted": {
      const { commentId } = doorbell;
      const isEvidence = watchedIn(store, rounds.live())
        .flatMap(revocableIn)
        .some(({ evidence }) => evidence?.id === commentId);
      return isEvidence || writes.purposeOf(commentId) !== undefined || doorbells.about(commentId).length > 0;
    }
    case "pushed":
    case "reopened":
    case "retargeted":
      return mayOpenGate || hasStatus(store) || rounds.open().some(({ question }) => question.excludeContributors);
    case "queued":
      return hasStatus(store);
    case "closed":
      return closingByPerson(store.item.get(), doorbell.at) !== null && (rounds.live().length > 0 || hasStatus(store));
    case "gone":
      return rounds.open().length > 0 || Object.keys(store.item.get().waiting).length > 0;
    case "reviewed":
    case "dismissed":
    case "look":
    case "twin":
    case "first-round":
    case "unlocked":
      return true;
  }
}

/** One query for the new comments, every open round's comment, and whatever else the doorbells name. */
export function planRead(store: Store): Plan {
  const [item, live, pending] = [store.item.get(), store.rounds.live(), store.doorbells.all()];
  const rounds = new Map<number, Round>();
  const stamped = stampsToCheck(item, live, pending);
  // A decided gate still takes reviews, which are refused until a read shows that its words are back.
  const awaitsRestoring = (round: Round) => canReopen(round) && round.posting.alteration?.until === null;
  for (const round of live.filter((each) => isOpen(each) || awaitsRestoring(each))) {
    const { comment } = round.posting;
    if (comment.state !== "unsent" && !(comment.nodeId in stamped)) rounds.set(comment.id, round);
  }
  const isWaiting = Object.keys(item.waiting).length > 0;
  const room = rounds.size + MAX_ENDED;
  const older = new Map<number, string>();
  const reviews = new Set<string>();
  const doorbells = pending.filter((doorbell) => {
    if ("reviewId" in doorbell) return reviews.size < MAX_OLDER && reviews.add(doorbell.nodeId);
    if (!("commentId" in doorbell)) return true;
    const { commentId, nodeId } = doorbell;
    if (rounds.has(commentId) || older.has(commentId)) return true;
    const purpose = store.writes.purposeOf(commentId);
    const round = purpose?.type === "round" && store.rounds.get(purpose);
    if (round && commentOf(round)?.id === commentId) return rounds.size < room && rounds.set(commentId, round);
    // The cursor can be stopped at a reply that waits for this very record.
    const isAhead = commentId > item.cursorId && !(purpose?.type === "record" && isWaiting);
    return isAhead || (older.size < MAX_OLDER && older.set(commentId, nodeId));
  });
  const remarks = item.remarksDueAt === null ? [] : store.remarks.oldest(MAX_REMARKS);
  const watched = watchedIn(store, live);
  const lookBacks = pending.filter(({ kind }) => kind === "first-round");
  const query = {
    repository: item.repositoryNodeId,
    item: item.nodeId,
    first: item.hasMore || pending.length > PAGE.usual || isWaiting || lookBacks.length ? PAGE.full : PAGE.usual,
    after: item.cursor,
    gates: [...rounds.values()].flatMap((round) => commentOf(round)?.nodeId ?? []),
    stamped,
    older: [...new Set([...older.values(), ...remarks.map(({ nodeId }) => nodeId)])],
    reviewsSince: iso(lookBacks.length ? 0 : item.reviews.since),
    reviewsAfter: lookBacks.some(({ tried }) => !tried) ? null : item.reviews.cursor,
    namedReviews: [...reviews],
    withQueue: hasStatus(store),
    evidence: [...new Set(watched.flatMap((round) => evidenceOf(store, round)))],
  };
  const signed = store.signedAnswers.pending();
  const startedAt = Date.now();
  return { query, startedAt, item, live, watched, rounds: [...rounds.values()], remarks, signed, pending, doorbells };
}

/** An exempt gate still shows its last round, so what that rests on matters too. */
const watchedIn = ({ rounds, standings }: Store, live: Round[]): Round[] => [
  ...live,
  ...standings.exempt().flatMap(({ name }) => rounds.current(name) ?? []),
];

/** What a round's yeses rest on while they can be taken back, and the reviews whose dismissal would end an objection. */
function evidenceOf({ standings }: Store, round: Round): string[] {
  const objections = standings.get(round.name).objections.filter(({ via }) => via === "review");
  return [...revocableIn(round), ...objections].flatMap(({ evidence }) => evidence?.nodeId ?? []);
}

// A history holds the whole body for each edit, which can come to megabytes. So once a long one has been judged, reads
// only fetch the comment's stamp, to see that it is still as it was then.

/** A shorter history is always read whole, so that a tick on it whose delivery was lost costs no second call. */
const LONG_HISTORY = 10;

/** The comments of open rounds that there is no reason to think have changed. */
function stampsToCheck({ stamps = {} }: Item, live: Round[], doorbells: PendingDoorbell[]): Stamps {
  const named = new Set(doorbells.map((doorbell) => "commentId" in doorbell && doorbell.commentId));
  return Object.fromEntries(
    live.filter(isOpen).flatMap(({ posting: { comment } }) => {
      if (comment.state !== "posted" || named.has(comment.id)) return [];
      const stamp = stamps[comment.nodeId];
      return stamp ? [[comment.nodeId, stamp]] : [];
    }),
  );
}

/** `unjudged` has the comments on which a tick must wait. A checklist gets no stamp, since a signature needs its history. */
export function stampsAfter({ query, rounds }: Plan, thread: Thread, unjudged: Set<number | null>): Stamps {
  const stamps = { ...query.stamped };
  for (const round of rounds) {
    const posted = commentOf(round);
    const comment = commentIn(thread, round);
    if (!posted || !comment || hasChecklist(round.question) || unjudged.has(comment.id)) continue;
    if (comment.revisions.length >= LONG_HISTORY) stamps[posted.nodeId] = comment.stamp;
  }
  return stamps;
}

/** A read of the thread, with the changed files if a gate's `paths` must be checked. */
export async function readWithFiles(
  context: Calling,
  plan: Plan,
): Promise<{ thread: Thread | null; files: ChangedFiles }> {
  const { github, budget } = context;
  if (plan.item.key) return { thread: await emptyThread(context), files: "unreadable" };
  const withFileCount = hasPaths(context.config.policies, plan.item);
  // A new delivery serves as the look before, which saves a read.
  const announced = plan.doorbells.flatMap((each) => ("head" in each && !each.tried ? [each] : [])).at(-1);
  let before: (PullView & { head: string }) | undefined =
    withFileCount && announced ? { ...announced, updatedAt: announced.at } : undefined;
  for (let lists = 0; ; ) {
    const listed = before && (await list(context, before.head));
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

async function list({ store, github, budget }: Calling, head: string): Promise<Listed> {
  const { repositoryId, number } = store.item.get();
  try {
    return await listFiles(github, { repositoryId, number, head }, budget);
  } catch (error) {
    store.transaction(() => noteFailure(store, "files", asUpstream("github", error), null));
    return "unreadable";
  }
}

/** A round's comment, if the read shows it whole. */
export const commentIn = ({ gates }: Thread, round: Round): GateComment | undefined =>
  gates.find(({ id }) => id === commentOf(round)?.id);
