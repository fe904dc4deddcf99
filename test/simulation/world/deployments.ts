// The run that a key is named after, and its jobs that wait on environments.
import { ENVIRONMENTS } from "../script.ts";

export function deploymentsIn({ keyedRun: run, truth, clock, repository }) {
  const waiting = () => truth.waits.filter(({ endedAt }) => !endedAt);
  return {
    /** Once an environment has had its answer, this is the attempt's next job. */
    waitOn({ gate }) {
      if (waiting().some((wait) => wait.gate === gate)) return;
      const environment = ENVIRONMENTS[gate];
      truth.waits.push({
        gate,
        environment,
        run: run.id,
        attempt: run.attempt,
        at: clock.now,
        visibleAt: repository.visibleAt(),
      });
      run.waitOn(environment);
    },
    /** Somebody cancels the run and starts it again. */
    nextAttempt() {
      for (const wait of waiting()) wait.endedAt = clock.now;
      run.finish("cancelled");
      run.rerun();
    },
  };
}

/** Records the answer that a call which has just been served gave, if GitHub accepted it. */
export function noteReview({ keyedRun: run, truth, clock, repository }, call) {
  const review = run.reviews[truth.waits.filter(({ state }) => state).length];
  if (!review) return;
  const wait = truth.waits.findLast(({ environment }) => environment === review.environment_name);
  Object.assign(wait, {
    state: review.state,
    comment: review.comment,
    call,
    endedAt: clock.now,
    answerVisibleAt: repository.visibleAt(),
  });
}
