// The commit status is what protects a branch, so it is `success` only when nothing is in doubt.
import { faultOfRound, type ItemHolds, isContested } from "./holds.ts";
import { decisionOf, endingOf, objectorsOf, type Round, type Standing } from "./round.ts";
import { describeEnd } from "./wording.ts";

export type CommitState = "pending" | "success" | "failure";

export interface CommitStatus {
  state: CommitState;
  description: string;
}

/** What a pull request knows that can keep its pass, or its exemption, from showing. */
interface PullRequestHolds extends ItemHolds {
  /** `CONFIG.repositories` still has the repository. */
  isConfigured: boolean;
  /** A delivery has announced another base, or the commit is a merge queue's for one. */
  hasOtherBase: boolean;
}

const pending = (description: string): CommitStatus => ({ state: "pending", description });

/** What one pull request's gate says of a commit. Expiry and cancellation leave it pending: nobody refused it. */
export function statusOf(
  round: Round | undefined,
  standing: Standing,
  sha: string,
  holds: PullRequestHolds,
  at: number,
): CommitStatus {
  const own = statusOfRound(round, standing, sha, at);
  if (own.state !== "success") return own;
  if (isContested(holds, standing.name, true)) return pending("An answer waits to be judged");
  if (!holds.isConfigured) return pending("The repository is no longer configured");
  return holds.hasOtherBase ? pending("The base branch has changed") : own;
}

function statusOfRound(round: Round | undefined, standing: Standing, sha: string, at: number): CommitStatus {
  const by = objectorsOf(standing);
  if (by.length) return { state: "failure", description: describeEnd({ outcome: "changes-requested", by }, String) };
  if (standing.exemption?.head === sha)
    return { state: "success", description: "Not needed: no changed file is in the gate's paths" };
  if (!round) return pending("Not decided for this commit");

  const { question, answers, current } = round;
  const [ending, decision] = [endingOf(round), decisionOf(round)];
  const isAboutIt = question.followHead && question.digest === sha;
  if (!isAboutIt || (decision?.passed && !current)) return pending(describeEnd({ without: "stale" }, String));
  if (!ending) return pending(`Waiting: ${answers.length} of ${question.quorum} answers`);
  const description = describeEnd(ending, String);
  if (!decision) return pending(description);
  const fault = faultOfRound(round, {}, { at, digest: sha });
  if (!fault || fault === "rejected") return { state: fault ? "failure" : "success", description };
  return pending(`The approval is ${fault}. Ask again`);
}

const TWIN_SAYS = { failure: "Changes were requested", pending: "Not passed yet", success: "Passed or not needed" };

/** Pull requests with one head share its status, so it shows the worst that any of the open ones says. */
export function sharedStatus(
  own: CommitStatus,
  number: number,
  all: { number: number; state: CommitState }[],
): CommitStatus {
  const worst = all.find(({ state }) => state === "failure") ?? all.find(({ state }) => state === "pending") ?? all[0];
  if (!worst || all.some((each) => each.number === number && each.state === worst.state)) return own;
  return { state: worst.state, description: `${TWIN_SAYS[worst.state]} on #${worst.number}, which has this commit` };
}
