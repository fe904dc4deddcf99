import type { Account } from "./accounts.ts";
import { issuePayload, pullRequestPayload } from "./payloads.ts";
import { Comment, Review, type Verdict } from "./posts.ts";
import type { Repository } from "./repository.ts";

export const MOST_COMMENTS = 2500;

export interface IssueFields {
  author: Account | null;
  title?: string;
  body?: string;
}

/** An issue, and what a pull request has in common with one. */
export class Issue {
  readonly repository: Repository;
  readonly number: number;
  readonly id: number;
  readonly nodeId: string;
  readonly author: Account | null;
  readonly createdAt: number;
  /** Oldest first, which is also the order of their ids. */
  readonly comments: Comment[] = [];
  title: string;
  body: string;
  /** Null unless it is a pull request. */
  head: string | null;
  updatedAt: number;
  closedAt: number | null = null;
  locked = false;
  /** Transferred or deleted: its number and ids no longer resolve. */
  gone = false;
  /** REST redirects its old number there. */
  movedTo: Issue | null = null;

  constructor(repository: Repository, number: number, fields: IssueFields, head: string | null = null) {
    this.repository = repository;
    this.number = number;
    this.id = repository.github.nextId();
    this.nodeId = repository.nodeIdFor(head ? "PR" : "I", this.id);
    this.author = fields.author;
    this.title = fields.title ?? "Cache the widget index";
    this.body = fields.body ?? "";
    this.head = head;
    this.createdAt = this.updatedAt = repository.github.now();
  }

  get url(): string {
    return `${this.repository.url}/${this.head ? "pull" : "issues"}/${this.number}`;
  }

  /** `owner/repo#12`. */
  get reference(): string {
    return `${this.repository.fullName}#${this.number}`;
  }

  reply(author: Account | null, body: string): Comment {
    const comment = this.seed(author, body);
    comment.announce("created", author);
    return comment;
  }

  /** Adds a comment without a delivery, as if it had been there all along. */
  seed(author: Account | null, body: string): Comment {
    const visibleAt = Math.max(this.repository.visibleAt(), this.comments.at(-1)?.original.visibleAt ?? 0);
    const comment = new Comment(this, author, body, visibleAt);
    this.comments.push(comment);
    this.repository.github.nodes.set(comment.nodeId, comment);
    return comment;
  }

  /** Adds comments until GitHub takes no more. */
  fill(author: Account): void {
    while (this.comments.length < MOST_COMMENTS) this.seed(author, "+1");
  }

  close(by: Account): void {
    this.closedAt = this.repository.github.now();
    this.announce("closed", by);
  }

  reopen(by: Account): void {
    this.closedAt = null;
    this.announce("reopened", by);
  }

  lock(by: Account): void {
    this.locked = true;
    this.announce("locked", by);
  }

  unlock(by: Account): void {
    this.locked = false;
    this.announce("unlocked", by);
  }

  /** Returns the issue as it arrives, with a new number and new ids. */
  transfer(by: Account, destination: Repository): Issue {
    const moved = destination.addIssue({ author: this.author, title: this.title, body: this.body });
    for (const { author, body } of this.comments) moved.seed(author, body);
    this.gone = true;
    this.movedTo = moved;
    this.announce("transferred", by);
    return moved;
  }

  delete(by: Account): void {
    this.gone = true;
    this.announce("deleted", by);
  }

  announce(action: string, sender: Account | null): void {
    this.updatedAt = this.repository.github.now();
    this.repository.deliver("issues", sender, { action, issue: issuePayload(this) });
  }
}

export interface PullRequestFields extends IssueFields {
  /** Another pull request's, to make a twin. By default a new commit. */
  head?: string;
  base?: string;
  draft?: boolean;
  files?: ChangedFile[];
}

export interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status?: "added" | "modified" | "removed" | "renamed";
  /** Null for a submodule. */
  blob_url?: null;
}

/** Its people are whoever has its e-mail addresses, if anyone. */
export interface Commit {
  sha: string;
  author: Account | null;
  committer: Account | null;
}

export class PullRequest extends Issue {
  declare head: string;
  base: string;
  draft: boolean;
  /** What the head changes against the base. Set it before the push or the change of base that brings it. */
  files: ChangedFile[];
  /** Oldest first. */
  commits: Commit[];
  /** In the order of their ids, which is the order in which their drafts were started. */
  readonly reviews: Review[] = [];
  /** The commit that the merge queue made for this pull request, while it is queued. */
  queueCommit: string | null = null;

  constructor(repository: Repository, number: number, fields: PullRequestFields) {
    super(repository, number, fields, fields.head ?? repository.newCommit());
    this.base = fields.base ?? "main";
    this.draft = fields.draft ?? false;
    this.files = fields.files ?? [{ filename: "README.md" }];
    this.commits = [{ sha: this.head, author: this.author, committer: this.author }];
  }

  /** Moves the head, to a new commit unless one is given, and returns it. The pusher wrote it, unless `people` differ. */
  push(by: Account, after: string = this.repository.newCommit(), people: Partial<Omit<Commit, "sha">> = {}): string {
    const before = this.head;
    const kept = this.commits.slice(0, this.commits.findIndex(({ sha }) => sha === after) + 1);
    this.commits = kept.length ? kept : [...this.commits, { sha: after, author: by, committer: by, ...people }];
    this.head = after;
    this.dequeue(by);
    this.announce("synchronize", by, { before, after });
    return after;
  }

  /** A push after which GitHub shows the earlier approvals as being of the new head. */
  updateBranch(by: Account): string {
    const head = this.repository.newCommit();
    for (const review of this.reviews) if (review.state === "APPROVED") review.commit = head;
    return this.push(by, head);
  }

  retarget(by: Account, base: string): void {
    const changes = { base: { ref: { from: this.base } } };
    this.base = base;
    this.dequeue(by);
    this.announce("edited", by, { changes });
  }

  markReady(by: Account): void {
    this.draft = false;
    this.announce("ready_for_review", by);
  }

  convertToDraft(by: Account): void {
    this.draft = true;
    this.announce("converted_to_draft", by);
  }

  override close(by: Account): void {
    this.dequeue(by);
    super.close(by);
  }

  /** A pending review, which only its author can see. */
  startReview(author: Account | null): Review {
    const review = new Review(this, author);
    this.reviews.push(review);
    this.repository.github.nodes.set(review.nodeId, review);
    return review;
  }

  review(author: Account | null, verdict: Verdict, body = "", commit = this.head): Review {
    return Object.assign(this.startReview(author), { commit }).submit(verdict, body);
  }

  /** Returns the queue's commit. Its delivery names the pull request only in the branch's name. */
  enqueue(by: Account): string {
    const [base_sha, head_sha] = [this.repository.newCommit(), this.repository.newCommit()];
    const head_ref = `refs/heads/gh-readonly-queue/${this.base}/pr-${this.number}-${base_sha}`;
    this.queueCommit = head_sha;
    this.announce("enqueued", by);
    this.repository.deliver("merge_group", by, { action: "checks_requested", merge_group: { head_sha, head_ref } });
    return head_sha;
  }

  dequeue(by: Account): void {
    if (!this.queueCommit) return;
    this.queueCommit = null;
    this.announce("dequeued", by);
  }

  override announce(action: string, sender: Account | null, extra: object = {}): void {
    this.updatedAt = this.repository.github.now();
    this.repository.deliver("pull_request", sender, { action, pull_request: pullRequestPayload(this), ...extra });
  }
}
