import { describeEnd } from "../../gates/explanations.ts";
import type { GitHub } from "../../github/client.ts";
import { duplicateComment, gateComment, recordComment, refusalComment, withNonce } from "../../github/comments.ts";
import { postComment, postStatus, rewriteComment } from "../../github/writes.ts";
import { asMarkdown } from "../../slack/text.ts";
import { SECOND } from "../../time.ts";
import { CALL_TIMEOUT, UpstreamError } from "../../upstream.ts";
import type { Context } from "../context.ts";
import { adopt, lookAt, replaceComment } from "../own-comments.ts";
import { overdueAt } from "../schedule.ts";
import { commentKey, type JobOf, type Owed } from "../store/outbox.ts";
import { endingOf, gateOf, MAX_REPOSTS } from "../views.ts";

/** After a post of unknown fate, reads get this long to catch up before their not showing it means anything. */
const DOUBT = 5 * SECOND;
/** How often a rewrite is tried on a comment that GitHub cannot find, since that may be lag. */
const TRIES_ON_MISSING = 5;

export interface Sending extends Context {
  github: GitHub;
  owed: Owed;
}

export async function sendComment(sending: Sending, job: JobOf<"comment">): Promise<void> {
  const { store, config } = sending;
  const round = store.rounds.get(job);
  const { comment, state, refusals, deletions } = round;
  const body = gateComment(gateOf(sending, round), {
    refusals,
    ending: endingOf(round),
    reposted: deletions > 0,
    keywords: config.keywords,
  });
  if (!comment) {
    const hasNews = state === "open" || state === "decided" || refusals.length > 0;
    if (hasNews && deletions <= MAX_REPOSTS) await post(sending, body);
    return;
  }
  if (state === "open" && round.question.kind === "selection") return;
  const found = await rewrite(sending, commentKey(job), comment, body);
  if (state === "open" && !found && Date.now() >= overdueAt(round)) return replaceComment(sending, job);
  if (state === "open" && !found) store.doorbells.add(lookAt(comment));
  if (state !== "open" && state !== "decided" && !round.lastLook) {
    // An answer whose delivery was lost would otherwise never be refused. A decided round is spared the call.
    store.doorbells.add(lookAt(comment));
    store.rounds.update(job, { lastLook: true });
  }
  if (!found) giveLagTime(sending);
}

export function sendExplanation(sending: Sending, job: JobOf<"explanation">): Promise<void> {
  return post(sending, refusalComment(gateOf(sending, sending.store.rounds.get(job)), job.refusal));
}

export async function sendDuplicate(sending: Sending, job: JobOf<"duplicate">): Promise<void> {
  const body = duplicateComment(gateOf(sending, sending.store.rounds.get(job)));
  if (!(await rewrite(sending, commentKey(job), { id: job.commentId, nodeId: job.nodeId }, body))) giveLagTime(sending);
}

export async function sendRecord(sending: Sending, job: JobOf<"record">): Promise<void> {
  const record = sending.store.records.find(job.record);
  if (!record) return;
  await post(
    sending,
    recordComment({ ...record, login: record.account.github }, asMarkdown(record.text), sending.config.keywords),
  );
}

/** Expiry and cancellation leave the commit pending: nobody refused it. */
export function sendStatus({ store, github }: Sending, job: JobOf<"status">): Promise<void> {
  const round = store.rounds.get(job);
  const ending = endingOf(round);
  const { repositoryId, url } = store.item.get();
  return postStatus(github, repositoryId, {
    sha: job.sha,
    context: `tickmark/${job.name}`,
    state: round.decision ? (round.decision.passed ? "success" : "failure") : "pending",
    description: ending
      ? describeEnd(ending, String)
      : `Waiting: ${round.answers.length} of ${round.question.quorum} answers`,
    target_url: round.comment?.url ?? url,
  });
}

async function post(sending: Sending, text: string): Promise<void> {
  const { store, github } = sending;
  const { key, version } = sending.owed;
  const body = withNonce(text);
  // Stored first, so that a crash during the call leaves the post in doubt and not forgotten.
  const hash = store.transaction(() => {
    store.outbox.update(key, { doubtUntil: Date.now() + CALL_TIMEOUT });
    return store.writes.add(key, body, null);
  });
  const posted = await postComment(github, store.item.get().nodeId, body).catch((error: unknown) => {
    const landed = !(error instanceof UpstreamError) || error.mayHaveLanded;
    store.outbox.update(key, { doubtUntil: landed ? Date.now() + DOUBT : null });
    if (!landed) store.writes.remove(hash);
    throw error;
  });
  store.transaction(() => {
    adopt(sending, { hash, subject: key }, posted);
    store.outbox.settle(key, version);
  });
}

function rewrite(
  { store, github }: Sending,
  subject: string,
  comment: { id: number; nodeId: string },
  text: string,
): Promise<boolean> {
  const body = withNonce(text);
  store.writes.add(subject, body, comment.id);
  return rewriteComment(github, comment.nodeId, body);
}

function giveLagTime({ owed }: Sending): void {
  const tries = (owed.failure?.count ?? 0) + 1;
  if (tries < TRIES_ON_MISSING) throw new UpstreamError("github", "GitHub cannot find the comment.", { status: 404 });
}
