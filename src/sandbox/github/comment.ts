import type { Account } from "./accounts.ts";
import type { Issue } from "./issue.ts";
import { commentPayload } from "./payloads.ts";
import { Post } from "./post.ts";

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
}
