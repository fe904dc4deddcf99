// Workflow runs. They are named by their repository's id, since its name may be another repository's by now.
import * as z from "zod";
import { DAY } from "../../time.ts";
import { UpstreamError } from "../upstream.ts";
import type { GitHub } from "./client.ts";
import { hasStatus } from "./failure.ts";
import { Time } from "./fields.ts";

/** GitHub re-runs a run for this long after it began, and this often. */
export const RERUN_LIMITS = { age: 30 * DAY, times: 50 };

export type RunRef = { repositoryId: number; id: string };

const Account = z.object({ login: z.string(), id: z.number() }).nullish();

const Run = z.object({
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  run_attempt: z.int(),
  created_at: Time.optional(),
  updated_at: Time.optional(),
  name: z.string().nullish(),
  path: z.string().optional(),
  event: z.string().optional(),
  html_url: z.url().optional(),
  head_sha: z.string().optional(),
  head_branch: z.string().nullish(),
  actor: Account,
  triggering_actor: Account,
  repository: z.object({ full_name: z.string() }).optional(),
});
export type Run = z.infer<typeof Run>;

export const readRun = (github: GitHub, run: RunRef): Promise<Run> =>
  github.rest(Run, "GET /repositories/{repositoryId}/actions/runs/{id}", run);

/** It takes no attempt, so GitHub cannot tell a repeated call from a new one. */
export async function rerunFailedJobs(github: GitHub, run: RunRef): Promise<void> {
  await github.rest(z.unknown(), "POST /repositories/{repositoryId}/actions/runs/{id}/rerun-failed-jobs", run);
}

const Pending = z.array(z.object({ environment: z.object({ name: z.string() }) }));

export async function waitingEnvironments(github: GitHub, run: RunRef): Promise<string[]> {
  const route = "GET /repositories/{repositoryId}/actions/runs/{id}/pending_deployments";
  return (await github.rest(Pending, route, run)).map(({ environment }) => environment.name);
}

/** False if the run does not wait for the App's word on that environment, as after a call whose reply was lost. */
export async function answerDeployment(
  github: GitHub,
  run: RunRef,
  { environment, state, comment }: { environment: string; state: "approved" | "rejected"; comment: string },
): Promise<boolean> {
  const route = "POST /repositories/{repositoryId}/actions/runs/{id}/deployment_protection_rule";
  const answer = { ...run, environment_name: environment, state, comment: comment.slice(0, 1000) };
  try {
    await github.rest(z.unknown(), route, answer);
    return true;
  } catch (error) {
    if (!(error instanceof UpstreamError && error.cause.refused)) throw error;
    if (hasStatus(error, 422)) return false;
    throw new UpstreamError("github", `${error.message}. An environment's rule needs Deployments: write.`, error.cause);
  }
}

const Installation = z.object({ permissions: z.record(z.string(), z.string()) });

/** Asks the installation, whose owner may not yet have accepted all that the App asks for. */
export async function mayRerun(github: GitHub): Promise<boolean> {
  const route = "GET /repos/{owner}/{repo}/installation";
  return (await github.asApp(Installation, route, github.coordinates)).permissions.actions === "write";
}
