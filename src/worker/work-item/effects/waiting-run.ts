// An environment's protection rule: a run that waits gets a gate.
import type { Requester } from "../../../api/gate.ts";
import { Problem, resultOf } from "../../../api/problem.ts";
import { questionOf } from "../../../rules/question.ts";
import { RULE_CALLER } from "../../../rules/requester.ts";
import { gateNameOf, LONGEST_WAIT, requestFor } from "../../../rules/waiting-runs.ts";
import { LAG_LIMIT } from "../../github/delivery.ts";
import { findItem } from "../../github/find.ts";
import { answerDeployment, type Run, readRun, waitingEnvironments } from "../../github/runs.ts";
import { itemKey, repositoryDirectory, workItem } from "../../objects.ts";
import { learnName } from "../../repository-names.ts";
import { UpstreamError } from "../../upstream.ts";
import type { JobOf } from "../store/entries.ts";
import type { Sender, Sending } from "./sender.ts";

type Waiting = JobOf<"waiting-run">;

/** It runs in an object of the run's own, since the run has no issue yet. With no environment, `sync` asked for it. */
export const waitingRun: Sender<"waiting-run"> = {
  lifetime: LONGEST_WAIT,
  async send(sending, job) {
    const { github, entry, store } = sending;
    const { environment, repositoryId, run: id } = job;
    const waiting = await waitingEnvironments(github, { repositoryId, id }).catch((error: unknown) => {
      // Most runs with a key use the Action, and their App may not read runs at all.
      if (!environment && error instanceof UpstreamError && error.cause.refused) return [];
      throw error;
    });
    const wanted = waiting.filter((name) => !environment || name.toLowerCase() === environment.toLowerCase());
    if (wanted.length) {
      const run = await readRun(github, { repositoryId, id });
      // The repository may have been renamed since the delivery.
      github.repository = run.repository?.full_name ?? job.repository;
      for (const name of wanted) await openGate(sending, { ...job, repository: github.repository }, run, name);
    } else if (environment && Date.now() - entry.since < LAG_LIMIT)
      throw new UpstreamError("github", "GitHub does not show the run waiting yet.");
    else store.deliveries.forget([job]);
  },
};

async function openGate(
  { env, config, github, entry }: Sending,
  job: Waiting,
  run: Run,
  environment: string,
): Promise<void> {
  const { repository, repositoryId } = job;
  const name = gateNameOf(environment);
  const rerunBy = run.run_attempt > 1 ? run.triggering_actor?.login : undefined;
  const [request, requestedBy] = [requestFor(environment, run.html_url, rerunBy), requesterOf(job, run, environment)];
  const knownAs = await learnName(env, { id: repositoryId, name: repository });
  const place = { repository, formerNames: knownAs, author: null, head: null };

  // A request that the policy refuses opens no issue.
  let result = await resultOf<unknown>(() => questionOf({ name, request, requestedBy, item: place }, config));
  if ("value" in result) {
    const key = `run-${job.run}`;
    const inDirectory = repositoryDirectory(env, repositoryId);
    const missing = entry.failure && (await inDirectory((directory) => directory.numberOf(key)));
    const wanted = { key, title: `${run.name ?? "Workflow"}, run ${job.run}`, missing, isSpent: false };
    const opened = await inDirectory((directory) => directory.issueFor({ id: repositoryId, name: repository }, wanted));
    if ("value" in opened) {
      const found = await findItem(github, opened.value);
      if (!("repository" in found) || found.repositoryId !== repositoryId)
        throw new UpstreamError("github", "GitHub does not show the run's issue yet.");
      const asked = { item: { ...found, knownAs, isKeyed: true }, name, request, requestedBy };
      const item = workItem(env, itemKey(repositoryId, found.number));
      result = await item((stub) => stub.askForDeployment(asked, job.environment !== undefined));
    } else result = opened;
  }
  if ("value" in result) return;
  // A round that opened meanwhile, as under a new policy, is no reason to reject the job.
  const isTemporary = result.code === "round-conflict" || new Problem(result.code, "").status >= 500;
  if (isTemporary) throw new UpstreamError("github", result.detail);
  const comment = `tickmark could not ask about ${name}. ${result.detail}`;
  await answerDeployment(github, { repositoryId, id: job.run }, { environment, state: "rejected", comment });
}

/** All of it is GitHub's own word for the run, and none the delivery's. */
function requesterOf({ repository, run: id }: Waiting, run: Run, environment: string): Requester {
  // GitHub does not say whether it is a branch or a tag. A pull request's may be a fork's, which anybody can name main.
  const ref = (!run.event?.startsWith("pull_request") && run.head_branch) || undefined;
  return {
    caller: RULE_CALLER,
    actor: run.actor?.login ?? null,
    actorId: run.actor?.id ?? null,
    run: id,
    sha: run.head_sha,
    ref,
    workflow: run.path && `${repository}/${run.path.replace(/@.*/, "")}@${ref ?? run.head_sha}`,
    event: run.event,
    deployment: { environment, attempt: run.run_attempt },
  };
}
