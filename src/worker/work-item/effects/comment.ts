// A round's comment: posting it, keeping it up to date, and replacing it when it is deleted. Then the notes beside it.
import { mentionsOf } from "../../../rules/eligibility.ts";
import { hasChecklist } from "../../../rules/kinds.ts";
import {
  type CommentRef,
  commentOf,
  idOf,
  isOpen,
  objectorsOf,
  type Round,
  type RoundId,
  shownBy,
} from "../../../rules/round.ts";
import { SECOND } from "../../../time.ts";
import {
  duplicateComment,
  explanationComment,
  gateComment,
  notRerunComment,
  reminderComment,
} from "../../github/comments.ts";
import { type Doorbell, LAG_LIMIT } from "../../github/delivery.ts";
import type { Posted } from "../../github/writes.ts";
import { UpstreamError } from "../../upstream.ts";
import { audienceOf, MAX_REPOSTS, pageFor, peopleOf } from "../state/views.ts";
import type { SentBody } from "../store/comments.ts";
import { announcementEntry, commentEntry, commentKey, duplicateEntry, indexEntry } from "../store/entries.ts";
import type { Store } from "../store/store.ts";
import { post, rewrite } from "./posting.ts";
import type { Sender, Sending } from "./sender.ts";

/** How often a rewrite is tried on a comment that GitHub cannot find, since that may be lag. */
const TRIES_ON_MISSING = 5;

/** How long something must stay out of sight before it is suspected of being deleted. */
export const MISSING_FOR = 10 * SECOND;

/** When a round's comment has been missing too long. A checklist cannot be probed by a rewrite, so it gets longer. */
export function overdueAt({ posting: { comment }, question }: Round): number {
  return comment.state === "missing" ? comment.since + (hasChecklist(question) ? LAG_LIMIT : MISSING_FOR) : Infinity;
}

export const comment: Sender<"comment"> = {
  async send(sending, job) {
    const { store } = sending;
    const round = store.rounds.get(job);
    const { deletions, firstPost } = round.posting;
    const posted = commentOf(round);
    const people = peopleOf(sending, round);
    const mentions = isOpen(round) && !firstPost ? people.mentions : [];
    const body = gateComment(round, { ...people, mentions }, pageFor(sending, round), store.attachments.of(round));
    if (posted) return update(sending, round, posted, body);
    const hasNews = isOpen(round) || round.life.state === "decided" || round.log.refusals.length > 0;
    if (hasNews && deletions <= MAX_REPOSTS) {
      await post(sending, body, ownerOf(job).purpose, (arrived) => attachComment(store, job, arrived));
    }
  },
  onBlocked({ store }, job) {
    const { question, posting } = store.rounds.get(job);
    if (question.slackChannel && posting.announcement.state === "unsent")
      store.outbox.enqueue(announcementEntry(job, question.slackChannel));
  },
};

async function update(sending: Sending, round: Round, posted: CommentRef, body: string): Promise<void> {
  const { store } = sending;
  if (isOpen(round) && hasChecklist(round.question)) return;
  const found = await rewrite(sending, posted, body, ownerOf(round));
  if (isOpen(round) && !found) {
    if (Date.now() >= overdueAt(round)) return replaceComment(store, round);
    store.doorbells.add(lookAt(posted));
  }
  if (!isOpen(round) && round.life.state !== "decided" && !round.posting.readAfterEnd) {
    // An answer whose delivery was lost would otherwise never be refused. A decided round is spared the call.
    store.doorbells.add(lookAt(posted));
    store.rounds.updatePosting(round, { readAfterEnd: true });
  }
  if (!found) retryWhileItMayBeLag(sending);
}

/** A post that was sent again, and then turned out to have arrived the first time. */
export const duplicate: Sender<"duplicate"> = {
  async send(sending, job) {
    const body = duplicateComment(sending.store.rounds.get(job));
    const found = await rewrite(sending, { id: job.commentId, nodeId: job.nodeId }, body, ownerOf(job));
    if (!found) retryWhileItMayBeLag(sending);
  },
};

/** Makes a comment the round's own; or retires it, if the round has one already. */
export function attachComment(store: Store, id: RoundId, { createdAt, ...posted }: Posted): void {
  const round = store.rounds.get(id);
  const { comment, firstPost, announcement } = round.posting;
  const isFirst = comment.state === "unsent";
  store.rounds.updatePosting(id, {
    shownAt: shownBy(round, Math.min(Date.now(), createdAt + SECOND)),
    comment: isFirst ? { state: "posted", ...posted } : comment,
    firstPost: firstPost && firstPost.id < posted.id ? firstPost : { id: posted.id, createdAt },
  });
  if (!isFirst) {
    store.outbox.enqueue(duplicateEntry(id, posted));
    return;
  }
  store.events.add({ type: "gate.posted", ...idOf(id) });
  // These link to the comment, and may have gone out before it had an address, or have waited for its checklist.
  const { slackChannel } = round.question;
  store.outbox.enqueue(indexEntry(id));
  if (slackChannel && (announcement.state !== "unsent" || hasChecklist(round.question)))
    store.outbox.enqueue(announcementEntry(id, slackChannel));
}

/** The open round's comment was deleted. */
export function replaceComment({ rounds, outbox }: Store, id: RoundId): void {
  const { alteration: known, deletions } = rounds.get(id).posting;
  // Changed words are gone with it.
  const alteration = known && { ...known, until: known.until ?? Date.now() };
  rounds.updatePosting(id, { comment: { state: "unsent" }, alteration, deletions: deletions + 1 });
  outbox.enqueue(commentEntry(id));
}

const ownerOf = (id: RoundId): Pick<SentBody, "subject" | "purpose"> => ({
  subject: commentKey(id),
  purpose: { type: "round", ...idOf(id) },
});

const lookAt = ({ id, nodeId }: CommentRef): Doorbell => ({ kind: "look", commentId: id, nodeId, at: 0 });

function retryWhileItMayBeLag({ entry }: Sending): void {
  const tries = (entry.failure?.count ?? 0) + 1;
  if (tries < TRIES_ON_MISSING) throw new UpstreamError("github", "GitHub cannot find the comment.", { status: 404 });
}

// Notes are comments whose purpose is to notify somebody, which an edit would not do.

export const explanation: Sender<"explanation"> = {
  send(sending, { notes }) {
    const { rounds, standings } = sending.store;
    const names = new Set(
      notes.flatMap((note) => ("notice" in note && note.notice === "still-counts" ? [] : note.gates)),
    );
    const gates = [...names]
      .flatMap((name) => rounds.current(name) ?? [])
      .map((round) => ({
        round,
        objectors: objectorsOf(standings.get(round.name)),
        page: pageFor(sending, round),
      }));
    const body = explanationComment(notes, gates);
    return post(sending, body, { type: "note" });
  },
};

export const notRerun: Sender<"not-rerun"> = {
  send(sending, job) {
    const { rounds, item } = sending.store;
    return post(sending, notRerunComment(rounds.get(job), job.run, job.cause, item.get().url), { type: "note" });
  },
};

export const reminder: Sender<"reminder"> = {
  async send(sending, job) {
    const round = sending.store.rounds.get(job);
    if (!isOpen(round)) return;
    const body = reminderComment(round, mentionsOf(round, audienceOf(sending)), pageFor(sending, round));
    await post(sending, body, { type: "note" });
  },
};
