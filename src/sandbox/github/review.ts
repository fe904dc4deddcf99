import type { Account } from "./accounts.ts";
import { reviewPayload } from "./payloads.ts";
import { Post } from "./post.ts";
import type { PullRequest } from "./pull-request.ts";

export type Verdict = "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED";
export type ReviewState = Verdict | "PENDING" | "DISMISSED";

/** A pull request's review. It gets its id when the draft starts, so ids are not in the order of submission. */
export class Review extends Post {
  declare readonly issue: PullRequest;
  /** The head when the draft started, until GitHub re-points it. */
  commit: string;
  submittedAt: number | null = null;
  readonly #states: { state: ReviewState; at: number; visibleAt: number }[] = [];

  constructor(pull: PullRequest, author: Account | null) {
    super("PRR", pull, author, "", pull.repository.visibleAt());
    this.commit = pull.head;
  }

  get url(): string {
    return `${this.issue.url}#pullrequestreview-${this.id}`;
  }

  get state(): ReviewState {
    return this.stateAsOf(Number.POSITIVE_INFINITY).state;
  }

  /** The state that a read at that time finds, and when it was reached. */
  stateAsOf(time: number): { state: ReviewState; at: number } {
    return this.#states.findLast(({ visibleAt }) => visibleAt <= time) ?? { state: "PENDING", at: this.original.at };
  }

  submit(verdict: Verdict, body = ""): this {
    this.original.body = body;
    this.submittedAt = this.issue.repository.github.now();
    this.#become(verdict);
    this.announce("submitted", this.author);
    return this;
  }

  /** Replaces the verdict, so that no read shows what it was. */
  dismiss(by: Account): void {
    this.#become("DISMISSED");
    this.announce("dismissed", by);
  }

  announce(action: string, sender: Account | null, extra: object = {}): void {
    const { repository } = this.issue;
    this.issue.updatedAt = repository.github.now();
    repository.deliver("pull_request_review", sender, { action, ...reviewPayload(this), ...extra });
  }

  #become(state: ReviewState): void {
    const { repository } = this.issue;
    const visibleAt = Math.max(repository.visibleAt(), this.#states.at(-1)?.visibleAt ?? 0);
    this.#states.push({ state, at: repository.github.now(), visibleAt });
  }
}
