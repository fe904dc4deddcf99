// When each reason for a refusal is true. Without this, a service that refused everything would pass.
import { SECOND } from "../../../src/time.ts";
import { checklistAt, erasureOf, isRecordSpoilt, runAround } from "./edits.ts";
import { addresses, isTyped, second } from "./facts.ts";
import { alwaysMay } from "./people.ts";
import { isSettling, laggedPast, lastReadBefore, maybeInTime, outlagged, TRYING, wasTroubled } from "./timing.ts";

const REASONS = {
  "unauthorized-actor": ({ facts, act, at }) =>
    act.via === "tick" &&
    runAround(facts, act.comment, act.revision).onward.some(({ editor }) => !alwaysMay(facts, editor, act.at, at)),

  "not-eligible": ({ facts, act, round, at }) => !alwaysMay(facts, act.who, act.at, at, round.request),

  "comment-altered"({ facts, act, round }) {
    if (act.via === "tick") {
      const { onward, isIntact } = runAround(facts, act.comment, act.revision);
      return !onward.every(isIntact) || !!erasureOf(facts, act);
    }
    if (round.kind !== "selection") return false;
    const { comment, signed, late } = checklistAt(round, act);
    const isAltered = (revision) => !runAround(facts, comment, revision).isIntact(revision);
    const wasLagging = (revision) => revision.visibleAt > revision.at;
    const undone = comment && wasLagging(signed) ? comment.revisions : [];
    return !!comment && (comment.deleted || [signed, ...late, ...undone].some(isAltered));
  },

  "history-unreadable": ({ act, round }) =>
    (act.via === "tick" || round.kind === "selection") &&
    round.posts.some(({ comment }) => comment.revisions.some(({ deletedAt }) => deletedAt !== null)),

  edited: ({ facts, act }) => (act.ts ? isRecordSpoilt(facts, act) : isTyped(act) && act.comment.revisions.length > 1),

  "changed-after-signing"({ facts, act, round }) {
    const { comment, late } = checklistAt(round, act);
    const byOthers = late.some((edit) => facts.byPeople.has(edit) && edit.editor !== act.who);
    const wasMissing = !comment || comment.deleted || second(comment.original.at) >= second(act.at);
    return round.kind === "selection" && (byOthers || wasMissing || round.posts.some(outlagged));
  },

  "stale-round"({ facts, act, round, at }) {
    // A writer goes on reading the old question until the new one is posted.
    const postedAt = Math.min(...round.posts.map(({ call }) => call.answeredAt));
    const known = round.posts.find(({ call }) => call.confirmed)?.call.answeredAt ?? postedAt;
    if (isSettling(facts, act, round, known + SECOND)) return true;
    const wasWithdrawn = round.state === "stale" || round.ending?.cause === "request";
    if (wasWithdrawn || act.via === "slack") return round.endedAt <= at;
    // Otherwise an answer given in time counts, unless the service could not see it before the round ended.
    const readAt = lastReadBefore(facts, round.endedAt);
    const gaveUp = round.endedAt - act.at >= TRYING && wasTroubled(facts, act.at, round.endedAt);
    return round.endedAt <= at && (gaveUp || laggedPast(facts, act.revision, readAt));
  },

  ambiguous: ({ facts, act, round }) =>
    isTyped(act) &&
    facts.rounds.some((other) => other.name !== round.name && addresses(act, other) && wasAround(facts, act, other)),

  "not-decisive": ({ act }) => isTyped(act) && !act.phrase.outcome,

  "already-answered": ({ act, round, at }) =>
    round.answers.some(({ actorId, countedAt }) => actorId === act.who.id && countedAt <= at),

  "lookup-failed": ({ facts, act, at }) => at - act.at >= TRYING - SECOND && lookupFailed(facts, act.at, at),
};

/** Open, if perhaps not yet posted. */
const wasAround = (facts, act, round) =>
  maybeInTime(facts, act, round) || (round.openedAt <= act.at + SECOND && act.at <= round.endedAt);

export const lookupFailed = ({ calls }, from, until) =>
  calls.some(
    ({ service, confirmed, sentAt }) => service === "github" && !confirmed && from <= sentAt && sentAt <= until,
  );

export const isTrue = ({ reason, at }, facts, act, round) => !!REASONS[reason]?.({ facts, act, round, at });
