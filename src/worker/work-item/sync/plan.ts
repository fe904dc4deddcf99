// What the next read asks GitHub for, and what it turned out not to show.
import { hashOf } from "../../../rules/history.ts";
import { revocableIn } from "../../../rules/no.ts";
import { canReopen, commentOf, isOpen, type Round } from "../../../rules/round.ts";
import { iso, SECOND } from "../../../time.ts";
import { type Doorbell, lagsBehind } from "../../github/delivery.ts";
import { commentsOf, type GateComment, type Reply, type Thread, type ThreadQuery } from "../../github/thread.ts";
import { closingByPerson } from "../state/keyed.ts";
import { hasStatus } from "../state/statuses.ts";
import type { PendingDoorbell } from "../store/doorbells.ts";
import type { Item } from "../store/item.ts";
import type { Remark } from "../store/replies.ts";
import type { ReceivedAnswer } from "../store/signed-answers.ts";
import type { Tables } from "../store/store.ts";
import { Backlog, type Unseen } from "./backlog.ts";
import { stampsToCheck } from "./stamps.ts";

/** A small first page keeps the query's cost at one point. */
const PAGE = { usual: 25, full: 100 };
const MAX_OLDER = 50;
const MAX_REMARKS = 25;
const MAX_ENDED = 10;
/** How long later answers wait for a change that a delivery announced and reads do not show. */
const HOLD_FOR_LAG = 10 * SECOND;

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
export function isWorthReading(
  store: Tables<"item" | "writes" | "doorbells" | "rounds" | "standings">,
  doorbell: Doorbell,
  mayOpenGate: boolean,
): boolean {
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
      return rounds.open().length > 0;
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
export function planRead(
  store: Tables<"item" | "rounds" | "doorbells" | "writes" | "remarks" | "standings" | "signedAnswers">,
): Plan {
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
  return {
    query,
    startedAt: Date.now(),
    item,
    live,
    watched,
    rounds: [...rounds.values()],
    remarks,
    signed,
    pending,
    doorbells,
  };
}

/** An exempt gate still shows its last round, so what that rests on matters too. */
const watchedIn = ({ rounds, standings }: Tables<"rounds" | "standings">, live: Round[]): Round[] => [
  ...live,
  ...standings.exempt().flatMap(({ name }) => rounds.current(name) ?? []),
];

/** What a round's yeses rest on while they can be taken back, and the reviews whose dismissal would end an objection. */
function evidenceOf({ standings }: Tables<"standings">, round: Round): string[] {
  const objections = standings.get(round.name).objections.filter(({ via }) => via === "review");
  return [...revocableIn(round), ...objections].flatMap(({ evidence }) => evidence?.nodeId ?? []);
}

/** What later answers must wait for: Slack records, changes that the read lags behind, and its later pages. */
export function backlogFor({ item, doorbells, startedAt }: Plan, thread: Thread, stored: Unseen["stored"]): Backlog {
  const fresh = unseenIn(thread, doorbells).filter(
    ({ kind, rungAt }) => kind !== "queued" && startedAt - rungAt < HOLD_FOR_LAG,
  );
  const changes = fresh.map((doorbell) => ({
    at: doorbell.at,
    commentId: "commentId" in doorbell ? doorbell.commentId : null,
  }));
  const last = thread.hasMore && thread.page.at(-1)?.node;
  const lastComment = last ? ({ type: "comment", at: last.createdAt, id: last.id } as const) : null;
  return new Backlog(item.waiting, { changes, stored, lastComment, hasMoreReviews: thread.moreReviews !== null });
}

/** The doorbells whose change the read does not show: it lags, or they are on a later page. */
export function unseenIn(thread: Thread, doorbells: PendingDoorbell[]): PendingDoorbell[] {
  const comments = new Map([...commentsOf(thread), ...thread.gates].map((comment) => [comment.id, comment]));
  const deleted = new Set(doorbells.flatMap((doorbell) => (doorbell.kind === "deleted" ? [doorbell.commentId] : [])));
  const isUnseen = (doorbell: Doorbell): boolean => {
    if ("commentId" in doorbell && deleted.has(doorbell.commentId)) return comments.has(doorbell.commentId);
    if (doorbell.kind === "written") return !shows(comments.get(doorbell.commentId), doorbell.hash, doorbell.at);
    if (doorbell.kind === "queued") return thread.queueCommit !== doorbell.commit && !thread.queueNeeds;
    if (!("reviewId" in doorbell)) return lagsBehind(thread, doorbell);
    const review = thread.reviews.find(({ id }) => id === doorbell.reviewId);
    return !review || (doorbell.kind === "dismissed" && review.state !== "DISMISSED");
  };
  return doorbells.filter(isUnseen);
}

function shows(comment: Reply | GateComment | undefined, hash: string, at: number): boolean {
  if (!comment) return false;
  if (comment.updatedAt !== at) return comment.updatedAt > at;
  const earlier = "revisions" in comment ? comment.revisions.map(({ body }) => body) : [comment.firstBody];
  return [comment.body, ...earlier.reverse()].some((body) => body !== null && hashOf(body) === hash);
}
