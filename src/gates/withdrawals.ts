// How a counted answer stops counting: its person takes it back, or the reply or review that it rests on changes.
import type { Withdrawal } from "../api/events.ts";
import type { Act } from "./act.ts";
import { type Draft, SHOW } from "./draft.ts";
import type { Person } from "./eligibility.ts";
import { compare, type Position, second } from "./position.ts";
import { originOf, refuse } from "./refusals.ts";
import { type CountedAnswer, decisionOf, type Evidence, idOf, isOpen, positionOf, type RoundId } from "./round.ts";

/** Takes an answer out of an open round, and tells its person unless they asked for that. */
export function withdraw(draft: Draft, id: RoundId, answer: CountedAnswer, cause: Withdrawal): void {
  const { actor, actorId, via, slack } = answer;
  const round = draft.round(id);
  draft.put({ ...round, answers: round.answers.filter((each) => each.actorId !== actorId) }, SHOW);
  draft.log({ type: "answer.withdrawn", ...idOf(id), actor, cause });
  if (cause !== "request")
    draft.tell({ gates: [id.name], actor, via, withdrawn: cause }, slack && { channel: slack.channel, threadTs: null });
}

/** A person's own withdrawal. It takes back what they answered before it, in whatever order the two arrive. */
export function takeBack(draft: Draft, id: RoundId, act: Act, person: Person): void {
  const round = draft.round(id);
  const answer = round.answers.find(({ actorId }) => actorId === person.id);
  if (!isOpen(round)) {
    if (answer && decisionOf(round)) refuse(draft, [round], originOf(act), "stale-round");
    return;
  }
  const position = lastTouchOf(act);
  const known = round.log.withdrawals?.[person.id];
  const latest = known && compare(known, position) > 0 ? known : position;
  draft.put({ ...round, log: { ...round.log, withdrawals: { ...round.log.withdrawals, [person.id]: latest } } });
  if (answer && compare(position, positionOf(answer)) >= 0) withdraw(draft, round, answer, "request");
}

/** An author's own edit can make a withdrawal of a comment that was none. */
function lastTouchOf(act: Act): Position {
  const edit = "edit" in act && act.edit;
  return edit && !edit.byOther && edit.at >= act.at ? second(edit.at) : act.position;
}

/** How a counted answer's reply or review stands now. */
export interface EvidenceState {
  lastEditedAt: number | null;
  isMinimized: boolean;
  isDismissed: boolean;
}

/** Until a round is decided, an answer counts only while its evidence stands as it was. `now` is by node id. */
export function withdrawChangedAnswers(draft: Draft, id: RoundId, now: Map<string, EvidenceState>): void {
  const round = draft.round(id);
  for (const answer of isOpen(round) ? round.answers : []) {
    const cause = answer.evidence && changeOf(answer.evidence, now.get(answer.evidence.nodeId ?? ""));
    if (cause) withdraw(draft, round, answer, cause);
  }
}

function changeOf({ type }: Evidence, now: EvidenceState | undefined): Withdrawal | null {
  if (!now) return "deleted";
  if (now.isDismissed) return "dismissed";
  return type !== "verdict" && (now.lastEditedAt !== null || now.isMinimized) ? "edited" : null;
}
