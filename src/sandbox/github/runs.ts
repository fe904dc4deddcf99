import { DAY } from "../../time.ts";
import type { Account } from "./accounts.ts";
import { accountPayload, timestamp } from "./payloads.ts";
import type { Repository } from "./repository.ts";

const RERUN_WITHIN = 30 * DAY;
const MOST_RERUNS = 50;

interface RunState {
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  run_attempt: number;
  triggering_actor?: object;
  updated_at?: string;
  /** The environments that wait for the App's word. */
  waiting: string[];
}

/** What started a run. */
export interface RunOrigin {
  actor?: Account;
  event?: string;
  branch?: string;
  sha?: string;
}

export interface DeploymentReview {
  environment_name: string;
  state: "approved" | "rejected";
  comment: string;
}

/** A workflow run. It has no jobs: a test plays those, and says when the run ends. */
export class Run {
  readonly id: number;
  readonly createdAt: number;
  /** How many re-runs the API has accepted. */
  reruns = 0;
  /** The App's answers that the API has accepted. */
  readonly reviews: DeploymentReview[] = [];
  readonly #repository: Repository;
  readonly #origin: RunOrigin;
  readonly #history: { state: RunState; visibleAt: number }[] = [];
  #state: RunState;

  constructor(repository: Repository, id: number, attempt: number, origin: RunOrigin) {
    this.id = id;
    this.#origin = origin;
    this.createdAt = repository.github.now();
    this.#repository = repository;
    this.#state = { status: "in_progress", conclusion: null, run_attempt: attempt, waiting: [] };
    this.#history.push({ state: this.#state, visibleAt: this.createdAt });
  }

  get attempt(): number {
    return this.#state.run_attempt;
  }

  finish(conclusion = "failure"): void {
    this.#become({ ...this.#state, status: "completed", conclusion, waiting: [] });
  }

  /** Starts the next attempt, as a person's button does. */
  rerun(by?: Account): void {
    const triggering_actor = by && accountPayload(by);
    this.#become({ status: "queued", conclusion: null, run_attempt: this.attempt + 1, triggering_actor, waiting: [] });
  }

  /** A job reaches an environment that has the App as a protection rule. */
  waitOn(environment: string): void {
    this.#become({ ...this.#state, waiting: [...new Set(this.#state.waiting).add(environment)] });
    this.#repository.deliver("deployment_protection_rule", this.#origin.actor ?? null, {
      action: "requested",
      environment,
      deployment_callback_url: `${this.#url}/deployment_protection_rule`,
    });
  }

  /** False if no job waits on that environment. */
  review(review: DeploymentReview): boolean {
    const waiting = this.#state.waiting.filter((name) => name !== review.environment_name);
    if (waiting.length === this.#state.waiting.length) return false;
    this.reviews.push(review);
    this.#become({ ...this.#state, waiting });
    return true;
  }

  /** Why the API would not re-run its failed jobs now. */
  get refusal(): string | undefined {
    if (this.#state.status !== "completed") return "This workflow is already running";
    if (this.#repository.github.now() - this.createdAt > RERUN_WITHIN)
      return "Unable to retry this workflow run because it was created over a month ago";
    if (this.attempt > MOST_RERUNS || this.#state.conclusion === "success")
      return "This workflow run cannot be retried";
    return undefined;
  }

  get payload(): object {
    const { waiting, ...state } = this.#shown;
    const { actor, event = "push", branch = "main", sha = "c0ffee".padEnd(40, "0") } = this.#origin;
    return {
      id: this.id,
      created_at: new Date(this.createdAt).toISOString(),
      html_url: this.#url,
      name: "Deploy",
      path: ".github/workflows/deploy.yml",
      event,
      repository: { full_name: this.#repository.fullName },
      head_branch: branch,
      head_sha: sha,
      actor: actor && accountPayload(actor),
      ...state,
      ...(waiting.length > 0 && { status: "waiting" }),
    };
  }

  get pendingDeployments(): object[] {
    return this.#shown.waiting.map((name) => ({ environment: { name } }));
  }

  /** As a read shows it, which lags by the repository's `lagMs`. */
  get #shown(): RunState {
    return this.#history.findLast(({ visibleAt }) => visibleAt <= this.#repository.github.now())?.state ?? this.#state;
  }

  get #url(): string {
    return `${this.#repository.url}/actions/runs/${this.id}`;
  }

  #become(changed: RunState): void {
    const state = { ...changed, updated_at: timestamp(this.#repository.github.now()) ?? undefined };
    this.#state = state;
    this.#history.push({ state, visibleAt: this.#repository.visibleAt() });
  }
}

/** A repository's workflow runs. */
export class Runs {
  readonly #repository: Repository;
  readonly #runs = new Map<number, Run>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  start(fields: RunOrigin & { id?: number; attempt?: number } = {}): Run {
    const { id = this.#repository.github.nextId(), attempt = 1, ...origin } = fields;
    const run = new Run(this.#repository, id, attempt, origin);
    this.#runs.set(id, run);
    return run;
  }

  find(id: number): Run | undefined {
    return this.#runs.get(id);
  }
}
