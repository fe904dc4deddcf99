// Each source turns what a read shows into the acts that have not been judged yet. It never says what they mean.
import { instant, type Post, type ReviewAct, type ReviewVerdict, second } from "../../../rules/act.ts";
import type { Eligibility, Person } from "../../../rules/eligibility.ts";
import { heedsReviews } from "../../../rules/gate.ts";
import { hashOf, KEPT_REVISIONS, ticksIn } from "../../../rules/history.ts";
import { kindOf } from "../../../rules/kinds.ts";
import { keywordsOf } from "../../../rules/meaning.ts";
import { idOf } from "../../../rules/round.ts";
import { isRevoked, resultOfSigning } from "../../../rules/signed.ts";
import type { Result } from "../../../rules/state.ts";
import { readProse } from "../../../rules/text/prose.ts";
import { mayBeAnswer } from "../../../rules/text/reply.ts";
import { wholeSecond } from "../../../time.ts";
import { commentsOf, isOnlyInline, type Reply, type Review, readInline, type Thread } from "../../github/thread.ts";
import { timeOf, wordsOf } from "../../slack/inbound.ts";
import { dispatch } from "../state/commit.ts";
import type { Calling } from "../state/context.ts";
import type { Lookups } from "../state/lookups.ts";
import { commentKey } from "../store/entries.ts";
import { signedKey } from "../store/unjudged.ts";
import { LOOKUP_RETRY_WINDOW, type Sighting } from "./backlog.ts";
import { commentIn, type Plan } from "./read.ts";

/** One read of the thread. */
export interface SyncContext extends Calling {
  plan: Plan;
  thread: Thread;
  lookups: Lookups;
}

export interface FoundAct extends Pick<Sighting, "act" | "key" | "commentId" | "waitingSince"> {
  /** The key of the Slack record or signed answer that it is. */
  storedAs?: string;
  /** Runs in the transaction that stores the result, so that the act is judged once. */
  markJudged(result: Result): void;
}

type Source = (sync: SyncContext) => FoundAct[] | Promise<FoundAct[]>;

export const replyKey = ({ id }: { id: number }): string => `reply ${id}`;
export const reviewKey = ({ id }: { id: number }): string => `review ${id}`;

/** Ticks on the rounds' own comments, from their edit histories. */
const ticks: Source = ({ store, thread, plan }) =>
  plan.rounds.flatMap((round) => {
    const comment = commentIn(thread, round);
    if (!comment || kindOf(round.question).ticks.are !== "answers") return [];
    const written = store.writes.wordings(commentKey(round));
    return ticksIn(comment, written, new Set(round.posting.judgedEdits), Date.now()).map((tick): FoundAct => {
      const { ticker: person, at, ids } = tick;
      return {
        key: `tick ${ids[0]}`,
        commentId: comment.id,
        act: { via: "tick", person, position: second(at), at, url: comment.url, round: idOf(round), tick },
        markJudged() {
          const judged = new Set([...store.rounds.get(round).posting.judgedEdits, ...ids]);
          store.rounds.updatePosting(round, { judgedEdits: [...judged].slice(-2 * KEPT_REVISIONS) });
        },
      };
    });
  });

/** Slack messages whose records are on the ledger. The words and the person come from our own row, never from GitHub. */
const slackRecords: Source = async ({ store, thread, lookups }) => {
  const found: FoundAct[] = [];
  const deleted = store.records.pending().flatMap(({ deleted, commentId: id, ts }) => {
    const url = `${thread.url}#issuecomment-${id}`;
    return deleted && id ? { id, nodeId: "", url, createdAt: timeOf(ts), editedAt: null, isMinimized: false } : [];
  });
  for (const comment of [...commentsOf(thread), ...deleted]) {
    const { id, nodeId, url, createdAt: at, editedAt, isMinimized } = comment;
    const purpose = store.writes.purposeOf(id);
    const record = purpose?.type === "record" && store.records.find(purpose.record);
    // A record that was posted twice is judged once.
    if (!record || found.some(({ storedAs }) => storedAs === record.key)) continue;
    const person = await lookups.user(record.account);
    found.push({
      key: replyKey(comment),
      commentId: id,
      storedAs: record.key,
      act: {
        ...wordsOf(record),
        via: "slack",
        person: person === "failed" ? null : person,
        lookupFailed: person === "failed",
        login: record.account.github,
        at,
        url,
        record: { id, nodeId, isIntact: editedAt === null && !isMinimized && !record.deleted },
      },
      markJudged: () => store.records.close(record.key),
    });
  }
  return found;
};

export const mayBeAuthorized = (found: Eligibility | null): boolean =>
  found === "eligible" || found === "lookup-failed";

const ignoreStranger = (sync: SyncContext, { login }: Person): void =>
  void dispatch(sync, { type: "ignored", actor: login, reason: "unauthorized-actor" });

function postOf(post: Reply, person: Person, isEdited: boolean, wasRead: boolean): Post {
  const { id, nodeId, url, body: text, firstBody, hasFirstBody, editedByOther: byOther, isMinimized } = post;
  const original = isEdited && hasFirstBody ? { text: firstBody, prose: readProse(firstBody) } : null;
  const edit = isEdited ? { byOther, original, wasRead } : null;
  return { person, url, id, nodeId, text, prose: readProse(text), isMinimized, edit };
}

const VERDICTS: Record<string, ReviewVerdict> = {
  APPROVED: "approves",
  CHANGES_REQUESTED: "objects",
  DISMISSED: "dismissed",
};

function actOfReview(review: Review, person: Person, comments: Reply[] = []): ReviewAct {
  const { id, submittedAt: at, createdAt: begunAt, state } = review;
  // A draft is edited freely. Only what was changed after it was submitted is an edit.
  const partOf = (part: Reply) =>
    postOf(part, person, part.editedAt !== null && (part.editedByOther || part.editedAt > at), false);
  return {
    ...partOf(review),
    via: "review",
    position: { type: "review", at, id },
    at,
    begunAt,
    verdict: VERDICTS[state] ?? null,
    inline: comments.map(partOf),
  };
}

/** Tells cheaply, with no parsing, which posts may hold an answer or a command. */
function answerFilter({ store, config }: SyncContext, posts: Reply[]): (post: Reply) => boolean {
  const keywords = keywordsOf(posts.length ? store.rounds.open() : [], config.keywords);
  return ({ body, firstBody }) => [...new Set([body, firstBody])].some((text) => mayBeAnswer(text, keywords));
}

/** A stranger's is never even parsed. */
async function unreadReviews(sync: SyncContext): Promise<(Review & { author: Person })[]> {
  const { store, thread, lookups } = sync;
  const { trackedAt } = store.item.get().reviews;
  const unread: (Review & { author: Person })[] = [];
  for (const review of thread.reviews) {
    const { id, author, submittedAt } = review;
    if (!author || author.bot || submittedAt < trackedAt || store.replies.hasReview(id)) continue;
    if (mayBeAuthorized(await lookups.authorization(author))) unread.push({ ...review, author });
    else {
      if (!isOnlyInline(review)) ignoreStranger(sync, author);
      store.replies.addReview(id);
    }
  }
  return unread;
}

const foundReview = ({ store }: SyncContext, review: Review & { author: Person }, inline: Reply[] = []): FoundAct => ({
  key: reviewKey(review),
  commentId: null,
  act: actOfReview(review, review.author, inline),
  markJudged: () => store.replies.addReview(review.id),
});

/** As much of them as shows while their inline comments cannot be read. */
export const bareReviews: Source = async (sync) => (await unreadReviews(sync)).map((each) => foundReview(sync, each));

/** Submitted reviews, with their inline comments. */
const reviews: Source = async (sync) => {
  const { store, github, thread } = sync;
  const unread = await unreadReviews(sync);
  const comments = await readInline(github, thread.mayHaveInline ? unread.map(({ nodeId }) => nodeId) : []);
  const attempts = comments.filter(answerFilter(sync, comments));
  return unread.flatMap((review): FoundAct[] => {
    const inline = attempts.filter((comment) => comment.review === review.nodeId);
    if (inline.length || !isOnlyInline(review)) return [foundReview(sync, review, inline)];
    // An empty review has inline comments. If none showed, the read lags, and the next one looks again.
    if (comments.some((comment) => comment.review === review.nodeId)) store.replies.addReview(review.id);
    return [];
  });
};

/** Requests for changes that still stood when a gate first opened. */
const earlierReviews: Source = async ({ store, plan, thread, lookups }) => {
  const lookBacks = plan.doorbells.flatMap((each) => (each.kind === "first-round" ? each : []));
  const firstRounds = () =>
    plan.live
      .filter(({ name }) => store.rounds.all(name).some(heedsReviews))
      .map(({ name }) => ({ name, at: store.rounds.get({ name, round: 1 }).opening.at }));
  const found: FoundAct[] = [];
  for (const review of thread.reviews.filter(({ state }) => state === "CHANGES_REQUESTED")) {
    const { id, author, submittedAt } = review;
    // Reads can lag, so one may first show after a gate has looked back.
    const isNew = submittedAt >= plan.item.reviews.trackedAt && !store.replies.hasReview(id);
    const openings = isNew ? firstRounds() : lookBacks;
    const approvals = thread.reviews.filter((each) => each.state === "APPROVED" && each.author?.id === author?.id);
    const stoodAt = (at: number) =>
      submittedAt < at && !approvals.some((each) => each.submittedAt > submittedAt && each.submittedAt < at);
    // One from the opening's own second is left to `reviews`, unless that has judged it already.
    const precedes = openings.flatMap(({ name, at }) => (stoodAt(isNew ? wholeSecond(at) : at) ? name : []));
    if (!author || author.bot || !precedes.length || !mayBeAuthorized(await lookups.authorization(author))) continue;
    const act = { ...actOfReview(review, author), precedes };
    found.push({ key: reviewKey(review), commentId: null, act, markJudged() {} });
  }
  return found;
};

/** Comments that people typed on GitHub. A stranger's is never even parsed. */
const replies: Source = async (sync) => {
  const { store, lookups } = sync;
  const comments = commentsOf(sync.thread).filter((reply) => isUnread(sync, reply));
  const mayAnswer = answerFilter(sync, comments);

  // All at once, so that a crowd costs no more time than one person.
  const authors = new Map(comments.flatMap(({ author }) => (author ? [[author.id, author]] : [])));
  await Promise.all([...authors.values()].map((author) => lookups.identify(author)));

  const found: FoundAct[] = [];
  for (const reply of comments) {
    const { id, author, body, createdAt: at, editedAt } = reply;
    if (!author) continue;
    const authorization = await (mayAnswer(reply)
      ? lookups.authorization(author)
      : authorizeRemark(sync, reply, author));
    if (mayBeAuthorized(authorization)) {
      const post = postOf(reply, author, editedAt !== null, store.replies.hashOf(id) !== undefined);
      found.push({
        key: replyKey(reply),
        commentId: id,
        waitingSince: store.remarks.since(id),
        act: { ...post, via: "reply", position: { type: "comment", at, id }, at },
        markJudged({ isIgnored }) {
          if (!isIgnored) store.replies.put(id, hashOf(body));
          store.remarks.remove(id);
        },
      });
    } else if (authorization) {
      ignoreStranger(sync, author);
      store.remarks.remove(id);
    }
  }
  return found;
};

/** False for ours, a bot's, one from before tracking, and one that has been read as it stands. */
function isUnread({ store }: SyncContext, { id, author, body, editedAt }: Reply): boolean {
  const readAs = store.replies.hashOf(id);
  const isRead = readAs !== undefined && (editedAt === null || readAs === hashOf(body));
  if (author && !author.bot && !isRead && id > store.item.get().trackedAfter && !store.writes.purposeOf(id))
    return true;
  store.remarks.remove(id);
  return false;
}

/** Null if it is left for a later read. A remark answers nothing, so no answer needs to wait for it. */
async function authorizeRemark(
  { store, lookups }: SyncContext,
  { id, nodeId }: Reply,
  author: Person,
): Promise<Eligibility | null> {
  const authorization = await lookups.authorizationForRemark(author);
  const mayRetry = () => Date.now() - (store.remarks.since(id) ?? Date.now()) < LOOKUP_RETRY_WINDOW;
  if (authorization !== "later" && !(authorization === "lookup-failed" && mayRetry())) return authorization;
  store.remarks.add(id, nodeId);
  return null;
}

/** Signed answers from before the read began. Only such a read shows every no that came earlier. */
const signedAnswers: Source = async ({ store, config, plan, lookups }) => {
  const found: FoundAct[] = [];
  const planned = new Set(plan.signed.map(signedKey));
  for (const answer of planned.size ? store.signedAnswers.pending() : []) {
    const key = signedKey(answer);
    if (!planned.has(key)) continue;
    const { holder, words, proof, at, url } = answer;
    const account = await lookups.user(holder);
    found.push({
      key,
      commentId: null,
      storedAs: key,
      act: {
        via: "passkey",
        person: account === "failed" || isRevoked(config, proof) ? null : account,
        lookupFailed: account === "failed",
        login: holder.github,
        position: instant(at),
        at,
        url,
        words,
        proof,
      },
      markJudged: (result) => store.signedAnswers.settle(answer, resultOfSigning(result)),
    });
  }
  return found;
};

/** Reviews that an answer or an objection rests on, and that are dismissed now. Judging one twice changes nothing. */
const dismissals: Source = ({ thread }) =>
  [...thread.evidence].flatMap(([nodeId, { isDismissed, updatedAt }]) =>
    isDismissed ? dismissalOf(nodeId, updatedAt) : [],
  );

export const dismissalOf = (nodeId: string, at: number): FoundAct => ({
  key: `dismissal ${nodeId}`,
  commentId: null,
  act: { via: "dismissal", nodeId, position: second(at) },
  markJudged() {},
});

/** Reviews come last, since their second query can fail. */
export const SOURCES = [ticks, slackRecords, replies, earlierReviews, signedAnswers, dismissals, reviews];
