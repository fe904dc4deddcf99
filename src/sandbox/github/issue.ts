import { createHash } from "node:crypto";
import type { Account } from "./accounts.ts";
import { Comment } from "./comment.ts";
import { issuePayload, pullRequestPayload, repositoryPayload } from "./payloads.ts";
import type { Repository } from "./repository.ts";

export interface IssueFields {
  author: Account | null;
  title?: string;
  body?: string;
  pullRequest?: boolean;
}

/** An issue, or a pull request when it has a `head`. */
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
  head: string | null;
  updatedAt: number;
  closedAt: number | null = null;
  locked = false;
  /** Transferred or deleted: its number and ids no longer resolve. */
  gone = false;

  constructor(repository: Repository, number: number, fields: IssueFields) {
    this.repository = repository;
    this.number = number;
    this.id = repository.github.nextId();
    this.nodeId = repository.nodeIdFor(fields.pullRequest ? "PR" : "I", this.id);
    this.author = fields.author;
    this.title = fields.title ?? "Cache the widget index";
    this.body = fields.body ?? "";
    this.head = fields.pullRequest ? this.#newCommit() : null;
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

  close(by: Account): void {
    this.closedAt = this.repository.github.now();
    this.#announce("closed", by);
  }

  reopen(by: Account): void {
    this.closedAt = null;
    this.#announce("reopened", by);
  }

  lock(by: Account): void {
    this.locked = true;
    this.#announce("locked", by);
  }

  unlock(by: Account): void {
    this.locked = false;
    this.#announce("unlocked", by);
  }

  /** Moves a pull request's head, to a new commit unless one is given, and returns it. */
  push(by: Account, after: string = this.#newCommit()): string {
    const before = this.head;
    if (!before) throw new TypeError(`${this.reference} is not a pull request.`);
    this.head = after;
    this.#announce("synchronize", by, { before, after });
    return after;
  }

  /** Returns the issue as it arrives, with a new number and new ids. */
  transfer(by: Account, destination: Repository): Issue {
    const moved = destination.addIssue({ author: this.author, title: this.title, body: this.body });
    for (const { author, body } of this.comments) moved.seed(author, body);
    this.gone = true;
    const changes = { new_issue: issuePayload(moved), new_repository: repositoryPayload(destination) };
    this.#announce("transferred", by, { changes });
    return moved;
  }

  delete(by: Account): void {
    this.gone = true;
    this.#announce("deleted", by);
  }

  #announce(action: string, sender: Account, extra: object = {}): void {
    this.updatedAt = this.repository.github.now();
    const subject = this.head
      ? { number: this.number, pull_request: pullRequestPayload(this) }
      : { issue: issuePayload(this) };
    this.repository.deliver(this.head ? "pull_request" : "issues", sender, { action, ...subject, ...extra });
  }

  #newCommit(): string {
    return createHash("sha1").update(String(this.repository.github.nextId())).digest("hex");
  }
}
