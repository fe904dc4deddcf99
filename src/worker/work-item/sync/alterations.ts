// Notes on each round that somebody changed its comment's words, and has them put back.
import { alterationIn, widened, wordingOf } from "../../../rules/history.ts";
import { hasChecklist } from "../../../rules/kinds.ts";

import { canReopen, commentOf, isOpen, type Round } from "../../../rules/round.ts";
import type { GateComment, Thread } from "../../github/thread.ts";
import { MAX_RESTORES } from "../state/views.ts";
import { commentEntry, commentKey } from "../store/entries.ts";
import type { Tables } from "../store/store.ts";
import type { Plan } from "./plan.ts";

type Store = Tables<"rounds" | "writes" | "outbox">;

/** A history of one post and one tick is the usual case, and is not worth a write to remember. */
const SHORT_HISTORY = 2;

/** A checklist is left alone: a rewrite would clear its ticks, and a signature is checked against its history. */
const isWatched = (round: Round): boolean => !hasChecklist(round.question) && (isOpen(round) || canReopen(round));

/** Call it before the read's acts are judged. */
export function noticeAlterations(store: Store, plan: Plan, thread: Thread): void {
  for (const round of plan.rounds.map((id) => store.rounds.get(id)).filter(isWatched)) {
    const comment = thread.gates.find(({ id }) => id === commentOf(round)?.id);
    if (comment) checkComment(store, round, comment, thread.hidesEdits);
  }
  noticeInDeletedComments(store, plan, thread);
}

function checkComment({ rounds, writes, outbox }: Store, round: Round, comment: GateComment, isWithheld: boolean) {
  const { body, revisions } = comment;
  const { posting } = round;
  const written = writes.wordings(commentKey(round));
  const alteration = alterationIn({ ...comment, written, isWithheld }, posting.alteration, posting.checkedEdit);
  const checkedEdit = isWithheld || revisions.length <= SHORT_HISTORY ? posting.checkedEdit : revisions.at(-1)?.id;
  const isSame = alteration?.from === posting.alteration?.from && alteration?.until === posting.alteration?.until;
  const needsWarning = alteration && !posting.alteration;
  const { restores = 0 } = posting;
  const isRestored = (needsWarning || !written.has(wordingOf(body))) && restores < MAX_RESTORES;
  if (!isSame || isRestored || checkedEdit !== posting.checkedEdit)
    rounds.updatePosting(round, { alteration, checkedEdit, restores: restores + Number(isRestored) });
  if (isRestored) outbox.enqueue(commentEntry(round));
}

/** A deleted comment takes its history along, so only a delivery can tell that it had been changed. */
function noticeInDeletedComments({ rounds, writes, outbox }: Store, plan: Plan, thread: Thread): void {
  for (const doorbell of plan.pending) {
    if (doorbell.kind !== "written" || thread.gates.some(({ id }) => id === doorbell.commentId)) continue;
    const purpose = writes.purposeOf(doorbell.commentId);
    const round = purpose?.type === "round" && rounds.get(purpose);
    if (!round || !isWatched(round) || writes.wordings(commentKey(round)).has(doorbell.wording ?? doorbell.hash))
      continue;
    const { posting } = round;
    rounds.updatePosting(round, {
      alteration: widened(posting.alteration, { from: doorbell.at, until: doorbell.rungAt }),
    });
    if (!posting.alteration) outbox.enqueue(commentEntry(round));
  }
}
