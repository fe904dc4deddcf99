// Where the service cannot know of an attempt, or has nowhere to answer it. Each is listed in docs/simulation.md.
import { erasureOf, withdrawnAt } from "./edits.ts";
import { NEVER } from "./facts.ts";
import { laggedPast, lastReadBefore, outlagged, surelyRead } from "./timing.ts";

/** For an attempt that was neither counted nor refused. */
export function excuseForUnjudged(facts, act, rounds) {
  if (act.via === "slack") return undefined;
  const goneUnread = (time) => time < NEVER && !surelyRead(facts, act.revision, time);
  if (act.via === "reply") {
    if (goneUnread(withdrawnAt(facts, act.comment))) return "reply gone before it was read";
  } else {
    const erasure = erasureOf(facts, act);
    if (erasure?.editor === act.who && goneUnread(erasure.at)) return "tick withdrawn by its author";
    if (goneUnread(facts.deletedAt.get(act.comment))) return "comment deleted before its tick was read";
    const post = facts.posts.find(({ comment }) => comment === act.comment);
    const isRetired = act.comment.revisions.some(({ body }) => body.startsWith("This was a second copy"));
    if (isRetired || outlagged(post)) return "tick on a post that lag had doubled";
  }
  const endedUnseen = ({ endedAt }) =>
    endedAt < NEVER && laggedPast(facts, act.revision, lastReadBefore(facts, endedAt));
  return rounds.every(endedUnseen) ? "hidden by lag until the round had ended" : undefined;
}

/** Whether the write served at that time was one that the service had given up on, and a later one had overtaken. */
export function landedLate({ calls }, kind, servedAt) {
  const writes = calls.filter((call) => call.kind === kind && call.servedAt);
  const wasOvertaken = (late) => writes.some((other) => other.sentAt > late.sentAt && other.servedAt <= late.servedAt);
  return writes.some((write) => write.servedAt === servedAt && !write.confirmed && wasOvertaken(write));
}

/** For a refusal that is in the event log and on no comment. */
export function excuseForUnshown({ rounds }, { name, round: number, at }, { who }) {
  const own = rounds.filter((round) => round.name === name && round.round >= number && round.endedAt >= at);
  const isMadeGood = ({ actorId, countedAt }) => actorId === who.id && countedAt >= at;
  if (own.some(({ answers }) => answers.some(isMadeGood))) return "refusal overtaken by its author's next answer";
  const { state, posts } = rounds.find((round) => round.name === name && round.round === number) ?? {};
  const isDeleted = state !== "open" && posts?.length > 0 && posts.every(({ comment }) => comment.deleted);
  return isDeleted ? "refusal on an ended round whose comment was deleted" : undefined;
}
