// Until a round is decided, an answer counts only while its reply or review stands as it was.
import type { Withdrawal } from "../../api/events.ts";
import { withdraw } from "../../gates/decide.ts";
import { type Evidence, isOpen } from "../../gates/round.ts";
import type { GitHub } from "../../github/client.ts";
import { findCommentNodeId } from "../../github/find.ts";
import type { EvidenceState, Thread } from "../../github/thread.ts";
import { type Budget, UpstreamError } from "../../upstream.ts";
import { explainWithdrawal } from "../refusals.ts";
import { commit } from "../state/commit.ts";
import type { Context } from "../state/context.ts";
import type { Tables } from "../store/store.ts";
import type { Plan } from "./plan.ts";

/** Every read looks at the evidence again, so a lost delivery cannot leave an edited approval counting. */
export function withdrawChangedAnswers(context: Context, { live }: Plan, thread: Thread): void {
  const { store } = context;
  for (const id of live.filter(({ answers }) => answers.length)) {
    let round = store.rounds.get(id);
    for (const answer of isOpen(round) ? round.answers : []) {
      const cause = answer.evidence && changeOf(answer.evidence, thread.evidence.get(answer.evidence.nodeId ?? ""));
      if (!cause) continue;
      round = commit(context, withdraw(round, answer, cause));
      explainWithdrawal(store, round, answer, cause);
    }
  }
}

function changeOf({ type }: Evidence, now: EvidenceState | undefined): Withdrawal | null {
  if (!now) return "deleted";
  if (now.state === "DISMISSED") return "dismissed";
  return type !== "verdict" && (now.lastEditedAt !== null || now.isMinimized) ? "edited" : null;
}

/** Release 0.1.0 kept only a reply's address, and the query needs its node id. Adds those that it finds to the plan. */
export async function findEvidenceIds(
  { rounds }: Tables<"rounds">,
  { live, query }: Plan,
  github: GitHub,
  budget: Budget,
): Promise<void> {
  for (const round of live.filter(isOpen)) {
    for (const { evidence } of round.answers) {
      if (!evidence || evidence.nodeId) continue;
      if (budget.spent) throw new UpstreamError("github", "Earlier answers are still being looked up.");
      evidence.nodeId = await findCommentNodeId(github, evidence.id);
      if (!evidence.nodeId) continue;
      query.evidence.push(evidence.nodeId);
      rounds.update(round, { answers: round.answers });
    }
  }
}
