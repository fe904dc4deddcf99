import { describeEnd } from "../../gates/explanations.ts";
import { commentOf, decisionOf, endingOf } from "../../gates/round.ts";
import { postStatus } from "../../github/writes.ts";
import type { JobOf } from "../store/outbox.ts";
import type { Effect } from "./effect.ts";

/** Expiry and cancellation leave the commit pending: nobody refused it. */
export const status: Effect<JobOf<"status">> = {
  send({ store, github }, job) {
    const round = store.rounds.get(job);
    const [ending, decision] = [endingOf(round), decisionOf(round)];
    const { repositoryId, url } = store.item.get();
    return postStatus(github, repositoryId, {
      sha: job.sha,
      context: `tickmark/${job.name}`,
      state: decision ? (decision.passed ? "success" : "failure") : "pending",
      description: ending
        ? describeEnd(ending, String)
        : `Waiting: ${round.answers.length} of ${round.question.quorum} answers`,
      target_url: commentOf(round)?.url ?? url,
    });
  },
};
