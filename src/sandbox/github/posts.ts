// Comments and reviews, with their edit histories.
import type { Account } from "./accounts.ts";
import type { Issue, PullRequest } from "./issue.ts";
import { commentPayload, reviewPayload } from "./payloads.ts";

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

  abstract announce(action: string, sender: Account | null): void;

  get latest(): Revision {
    return this.revisions.at(-1) ?? this.original;
  }

  get body(): string {
    return this.latest.body;
  }

  /** Saves a new body. An identical one leaves no trace. */
  edit(editor: Account | null, body: string): void {
    if (body === this.body) return;
    this.#revise(editor, body, Math.max(this.latest.visibleAt, this.issue.repository.visibleAt()));
    this.announce("edited", editor);
  }

  /** Deletes an entry of the edit history; 0 is the original and -1 the latest. No delivery tells of it. */
  deleteRevision(index: number): void {
    const revision = this.revisions.at(index);
    if (!revision) throw new RangeError(`There is no revision ${index}.`);
    revision.deletedAt = this.issue.repository.github.now();
  }

  /** Hiding has no action of its own, and arrives as an edit. */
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

export interface Box {
  line: number;
  label: string;
  checked: boolean;
}

const TASK = /^(\s*(?:>\s*)*(?:[-*+]|\d+[.)])\s+\[)([ xX])(\]\s+)(.*?)\s*$/;
const FENCE = /^\s*(?:>\s*)*(`{3,}|~{3,})(.*)/;

const quoteDepth = (line: string): number => /^[\s>]*/.exec(line)?.[0].replace(/\s/g, "").length ?? 0;

/** A comment on an issue or a pull request. */
export class Comment extends Post {
  constructor(issue: Issue, author: Account | null, body: string, visibleAt: number) {
    super("IC", issue, author, body, visibleAt);
  }

  get url(): string {
    return `${this.issue.url}#issuecomment-${this.id}`;
  }

  /** The task list items that GitHub would make clickable: none in a code fence. */
  get boxes(): Box[] {
    let fence = "";
    let fenceDepth = 0;
    return this.body.split("\n").flatMap((text, line) => {
      // The end of a quote closes a fence that was opened inside it.
      if (quoteDepth(text) < fenceDepth) fence = "";
      const [, marks, rest] = FENCE.exec(text) ?? [];
      if (marks && !fence) [fence, fenceDepth] = [marks, quoteDepth(text)];
      else if (marks?.startsWith(fence) && !rest?.trim()) fence = "";
      const task = fence ? null : TASK.exec(text);
      return task ? [{ line, label: task[4] ?? "", checked: task[2] !== " " }] : [];
    });
  }

  /** `box` is its position, or words from its label. */
  tick(editor: Account | null, box: number | string = 0): void {
    this.#mark(editor, box, "x");
  }

  untick(editor: Account | null, box: number | string = 0): void {
    this.#mark(editor, box, " ");
  }

  delete(by: Account): void {
    if (this.deleted) return;
    this.deleted = true;
    this.issue.comments.splice(this.issue.comments.indexOf(this), 1);
    this.announce("deleted", by);
  }

  announce(action: string, sender: Account | null): void {
    this.issue.updatedAt = this.issue.repository.github.now();
    this.issue.repository.deliver("issue_comment", sender, { action, ...commentPayload(this) });
  }

  #mark(editor: Account | null, box: number | string, mark: string): void {
    const found = typeof box === "number" ? this.boxes[box] : this.boxes.find(({ label }) => label.includes(box));
    if (!found) throw new RangeError(`The comment has no box ${JSON.stringify(box)}:\n${this.body}`);
    const lines = this.body.split("\n");
    this.edit(
      editor,
      lines.map((text, i) => (i === found.line ? text.replace(/\[[ xX]\]/, `[${mark}]`) : text)).join("\n"),
    );
  }
}

export type Verdict = "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED";
export type ReviewState = Verdict | "PENDING" | "DISMISSED";

export class InlineComment extends Post {
  get url(): string {
    return `${this.issue.url}#discussion_r${this.id}`;
  }

  /** It has an event of its own, to which the App does not subscribe. */
  announce(): void {}
}

/** A pull request's review. It gets its id when the draft starts, so ids are not in the order of submission. */
export class Review extends Post {
  declare readonly issue: PullRequest;
  /** The head when the draft started, until GitHub re-points it. */
  commit: string;
  submittedAt: number | null = null;
  readonly inline: InlineComment[] = [];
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

  /** Adds a comment on a line of code to the draft. */
  comment(body: string): this {
    this.inline.push(new InlineComment("PRRC", this.issue, this.author, body, 0));
    return this;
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

  announce(action: string, sender: Account | null): void {
    const { repository } = this.issue;
    this.issue.updatedAt = repository.github.now();
    repository.deliver("pull_request_review", sender, { action, ...reviewPayload(this) });
  }

  #become(state: ReviewState): void {
    const { repository } = this.issue;
    const visibleAt = Math.max(repository.visibleAt(), this.#states.at(-1)?.visibleAt ?? 0);
    this.#states.push({ state, at: repository.github.now(), visibleAt });
  }
}
