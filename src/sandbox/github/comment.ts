import type { Account } from "./accounts.ts";
import type { Issue } from "./issue.ts";
import { commentPayload } from "./payloads.ts";

export interface Revision {
  id: string;
  body: string;
  editor: Account | null;
  at: number;
  /** When reads begin to show it, which is later than `at` while the repository lags. */
  visibleAt: number;
  deletedAt: number | null;
}

export interface Box {
  line: number;
  label: string;
  checked: boolean;
}

const REVISIONS_KEPT = 100;
const TASK = /^(\s*(?:>\s*)*(?:[-*+]|\d+[.)])\s+\[)([ xX])(\]\s+)(.*?)\s*$/;
const FENCE = /^\s*(?:>\s*)*(`{3,}|~{3,})(.*)/;

const quoteDepth = (line: string): number => /^[\s>]*/.exec(line)?.[0].replace(/\s/g, "").length ?? 0;

/** An issue comment. Its methods do not check access, so that a test can stage any history. */
export class Comment {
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

  constructor(issue: Issue, author: Account | null, body: string, visibleAt: number) {
    this.issue = issue;
    this.id = issue.repository.github.nextId();
    this.nodeId = issue.repository.nodeIdFor("IC", this.id);
    this.author = author;
    this.original = this.#revise(author, body, visibleAt);
  }

  get url(): string {
    return `${this.issue.url}#issuecomment-${this.id}`;
  }

  get latest(): Revision {
    return this.revisions.at(-1) ?? this.original;
  }

  get body(): string {
    return this.latest.body;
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

  /** Saves a new body. An identical one leaves no trace. */
  edit(editor: Account | null, body: string): void {
    const { body: from, visibleAt } = this.latest;
    if (body === from) return;
    this.#revise(editor, body, Math.max(visibleAt, this.issue.repository.visibleAt()));
    this.announce("edited", editor, { changes: { body: { from } } });
  }

  /** `box` is its position, or words from its label. */
  tick(editor: Account | null, box: number | string = 0): void {
    this.#mark(editor, box, "x");
  }

  untick(editor: Account | null, box: number | string = 0): void {
    this.#mark(editor, box, " ");
  }

  /** Deletes an entry of the edit history; 0 is the original and -1 the latest. No delivery tells of it. */
  deleteRevision(index: number): void {
    const revision = this.revisions.at(index);
    if (!revision) throw new RangeError(`The comment has no revision ${index}.`);
    revision.deletedAt = this.issue.repository.github.now();
  }

  /** Hiding has no action of its own, and arrives as an edit without changes. */
  minimize(by: Account): void {
    this.minimized = true;
    this.announce("edited", by);
  }

  delete(by: Account): void {
    if (this.deleted) return;
    this.deleted = true;
    this.issue.comments.splice(this.issue.comments.indexOf(this), 1);
    this.announce("deleted", by);
  }

  announce(action: string, sender: Account | null, extra: object = {}): void {
    this.issue.updatedAt = this.issue.repository.github.now();
    this.issue.repository.deliver("issue_comment", sender, { action, ...commentPayload(this), ...extra });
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

  #revise(editor: Account | null, body: string, visibleAt: number): Revision {
    const { github } = this.issue.repository;
    const id = `UCE_${this.id}_${++this.#revisionCount}`;
    const revision = { id, body, editor, at: github.now(), visibleAt, deletedAt: null };
    if (this.revisions.push(revision) > REVISIONS_KEPT) this.revisions.splice(1, 1);
    return revision;
  }
}
