import type { Eligibility, Person } from "../../../gates/eligibility.ts";
import { hashOf } from "../../../gates/history.ts";
import { LOOKUP_RETRY_WINDOW } from "../../../gates/holds.ts";
import { roundsOf } from "../../../gates/kinds/kind.ts";
import { keywordsOf, NO_READING, type Reading, takesAnyWords } from "../../../gates/reply.ts";
import { commentsOf, type Reply } from "../../../github/thread.ts";
import type { Line } from "../../../text/line.ts";
import { mayBeAnswer } from "../../../text/parse-reply.ts";
import { readProse } from "../../../text/prose.ts";
import { readLines } from "../../reading.ts";
import { ignore } from "../../refusals.ts";
import type { JudgedReply } from "../../store/replies.ts";
import { type Activity, activityOf, type Read, reasonToIgnore, type Source } from "./source.ts";

export const replyKey = ({ id }: Reply): string => `reply ${id}`;

/** Comments that people typed on GitHub. */
export const replies: Source = async (read) => {
  const { store, config } = read;
  const comments = commentsOf(read.thread).filter((reply) => isUnread(read, reply));
  const open = comments.length ? store.rounds.open() : [];
  const keywords = keywordsOf({ rounds: open, keywords: config.keywords });
  const mayAnswer = ({ body, firstBody }: Reply) =>
    open.some(takesAnyWords) || [...new Set([body, firstBody])].some((text) => mayBeAnswer(text, keywords));

  const activities: Activity[] = [];
  for (const reply of comments) {
    const { author } = reply;
    if (!author) continue;
    const authorization = await (mayAnswer(reply)
      ? read.lookups.authorization(author)
      : authorizeRemark(read, reply, author));
    const activity = authorization && activityIn(read, reply, author, authorization);
    if (activity) activities.push(activity);
    else if (authorization) store.remarks.remove(reply.id);
  }
  return activities;
};

/** False for ours, a bot's, one from before tracking, and one that has been read as it stands. */
function isUnread({ store }: Read, { id, author, body, editedAt }: Reply): boolean {
  const earlier = store.replies.find(id);
  const isRead = earlier && (earlier.counted || editedAt === null || earlier.hash === hashOf(body));
  if (author && !author.bot && !isRead && id > store.item.get().trackedAfter && !store.writes.purposeOf(id))
    return true;
  store.remarks.remove(id);
  return false;
}

/** Null if it is left for a later read. A remark answers nothing, so no answer needs to wait for it. */
async function authorizeRemark(
  { store, lookups }: Read,
  { id, nodeId }: Reply,
  author: Person,
): Promise<Eligibility | null> {
  const authorization = await lookups.authorizationForRemark(author);
  const mayRetry = () => Date.now() - (store.remarks.since(id) ?? Date.now()) < LOOKUP_RETRY_WINDOW;
  if (authorization !== "later" && !(authorization === "lookup-failed" && mayRetry())) return authorization;
  store.remarks.add(id, nodeId);
  return null;
}

/** Null for a comment that is not to be read. A stranger's is never even parsed. */
function activityIn(read: Read, reply: Reply, person: Person, authorization: Eligibility): Activity | null {
  const { store } = read;
  const { id, nodeId, body, createdAt: at, editedAt } = reply;
  if (authorization !== "eligible" && authorization !== "lookup-failed") {
    ignore(store, person.login, "unauthorized-actor");
    return null;
  }
  const earlier = store.replies.find(id);
  const prose = readProse(body);
  const written = { at, commentId: id };
  const reading =
    editedAt === null ? readLines(read, prose.lines, written) : readEdited(read, reply, prose.lines, earlier);
  const ignored = reasonToIgnore(read, reply, prose, reading);
  if (ignored) {
    ignore(store, person.login, ignored);
    return null;
  }
  const waitedOut = Date.now() - (store.remarks.since(id) ?? Date.now()) >= LOOKUP_RETRY_WINDOW;
  const activity = activityOf(read, {
    origin: { actor: person.login, via: "reply", slack: null },
    person,
    authorization,
    text: body,
    editedAt: reply.editedByOther ? null : editedAt,
    reading,
    forInbox: !earlier && !reply.editedByOther,
    at,
    actedAt: at,
    written,
    comment: reply.url,
    evidence: { type: "comment", id, nodeId },
  });
  return {
    ...activity,
    key: replyKey(reply),
    commentId: id,
    lookupFailed: activity.lookupFailed && !(waitedOut && activity.gates.length === 0),
    markJudged(counted) {
      store.replies.put(id, { hash: hashOf(body), command: reading.command, counted });
      store.remarks.remove(id);
    },
  };
}

/** An edit may have made an answer or a command, or unmade one that was never read. Either is refused, not lost. */
function readEdited(read: Read, reply: Reply, lines: Line[], earlier: JudgedReply | undefined): Reading {
  const now = readLines(read, lines, { at: reply.updatedAt, commentId: Infinity });
  const unread = earlier
    ? null
    : readLines(read, readProse(reply.firstBody).lines, { at: reply.createdAt, commentId: reply.id });
  // Correcting an old remark is no try at a question that has been asked since.
  const attempt = now.attempts.find((each) => each.named || !roundsOf(each).some(takesAnyWords)) ?? unread?.attempts[0];
  const delivered = earlier ? earlier.command : reply.editedByOther ? null : now.command;
  const lostCommand = [now.command, reply.editedByOther && unread?.command].some(
    (command) => command && command !== delivered,
  );
  const refusal = { rounds: attempt ? roundsOf(attempt) : [], named: false, refused: "edited" } as const;
  // A withdrawal can only stop a pass, so no edit by somebody else undoes one, and the author's own edit can make one.
  const withdrawals = [...(unread?.withdrawals ?? []), ...(reply.editedByOther ? [] : now.withdrawals)];
  return {
    ...NO_READING,
    command: now.command,
    hasCopy: now.hasCopy,
    withdrawals,
    attempts: attempt || lostCommand ? [refusal] : [],
  };
}
