// What the run's event is about.
import type { Context } from "../cli/context.ts";
import { EXIT } from "../cli/exit.ts";
import { readText } from "../cli/files.ts";

interface Payload {
  issue?: { number: number };
  pull_request?: { number: number; head?: { sha: string } };
  merge_group?: { head_ref?: string };
  workflow_run?: { head_sha: string };
  check_run?: { head_sha: string };
  check_suite?: { head_sha: string };
}

export interface RunEvent {
  /** Of its issue or pull request. */
  number?: number;
  /** Whether that pull request is being tested in a merge queue. */
  queued: boolean;
  /** The commit that the payload names. For these events GITHUB_SHA is another one. */
  commit?: string;
}

/** A merge group names its pull request only in its branch. */
const QUEUE_BRANCH = /^(?:refs\/heads\/)?gh-readonly-queue\/.+\/pr-(\d+)-[0-9a-f]+$/;

export async function eventOf({ GITHUB_EVENT_PATH: path }: Context["env"]): Promise<RunEvent> {
  const payload: Payload = path ? JSON.parse(await readText(path, EXIT.usage)) : {};
  const { issue, pull_request, merge_group, workflow_run, check_run, check_suite } = payload;
  const queued = QUEUE_BRANCH.exec(merge_group?.head_ref ?? "")?.[1];
  return {
    number: queued ? Number(queued) : (pull_request ?? issue)?.number,
    queued: queued !== undefined,
    commit: pull_request?.head?.sha ?? (workflow_run ?? check_run ?? check_suite)?.head_sha,
  };
}
