import type { Account } from "./accounts.ts";
import type { Issue } from "./issue.ts";

export interface Revision {
  id: string;
  body: string;
  editor: Account | null;
  at: number;
  /** When reads begin to show it, which is later than `at` while the repository lags. */
  visibleAt: number;
  deletedAt: number | null;
}

const REVISIONS_KEPT = 100;

/** What comments and reviews share: a body with a history. No method checks access, so that a test can stage any history. */
export abstract class Post {
  readonly issue: Issue;
  readonly id: number;
  readonly nodeId: string;
  readonly author: Account | null;
  readonly original: Revision;
  /** Oldest first, starting with the original. */
  readonly revisions: Revision[] = [];
  minimized = false;
  deleted = false;
  #revisionCount = 0;

  constructor(prefix: string, issue: Issue, author: Account | null, body: string, visibleAt: number) {
    const { repository } = issue;
    this.issue = issue;
    this.id = repository.github.nextId();
    this.nodeId = repository.nodeIdFor(prefix, this.id);
    this.author = author;
    this.original = this.#revise(author, body, visibleAt);
  }

  abstract get url(): string;

  abstract announce(action: string, sender: Account | null, extra?: object): void;

  get latest(): Revision {
    return this.revisions.at(-1) ?? this.original;
  }

  get body(): string {
    return this.latest.body;
  }

  /** Saves a new body. An identical one leaves no trace. */
  edit(editor: Account | null, body: string): void {
    const { body: from, visibleAt } = this.latest;
    if (body === from) return;
    this.#revise(editor, body, Math.max(visibleAt, this.issue.repository.visibleAt()));
    this.announce("edited", editor, { changes: { body: { from } } });
  }

  /** Deletes an entry of the edit history; 0 is the original and -1 the latest. No delivery tells of it. */
  deleteRevision(index: number): void {
    const revision = this.revisions.at(index);
    if (!revision) throw new RangeError(`There is no revision ${index}.`);
    revision.deletedAt = this.issue.repository.github.now();
  }

  /** Hiding has no action of its own, and arrives as an edit without changes. */
  minimize(by: Account): void {
    this.minimized = true;
    this.announce("edited", by);
  }

  #revise(editor: Account | null, body: string, visibleAt: number): Revision {
    const { github } = this.issue.repository;
    const id = `UCE_${this.id}_${++this.#revisionCount}`;
    const revision = { id, body, editor, at: github.now(), visibleAt, deletedAt: null };
    if (this.revisions.push(revision) > REVISIONS_KEPT) this.revisions.splice(1, 1);
    return revision;
  }
}
