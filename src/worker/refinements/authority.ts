// Which comments carry authority over an item's body.

import type { Token } from "markdown-it";
import type { DropReason, Refinements } from "../../api/refinements.ts";
import { isKnown, type Person } from "../../rules/eligibility.ts";
import type { Keywords } from "../../rules/text/keywords.ts";
import { markdownParser, parseHead, widened } from "../../rules/text/markdown.ts";
import { ENVELOPE_START, SELF_MARKER } from "../../rules/text/markers.ts";
import { headerLength, type Line, MASK, readProse } from "../../rules/text/prose.ts";
import { Asked, isCommandLine, withoutAnswerBoxes } from "./commands.ts";
import { type Home, readDeclarations } from "./declarations.ts";
import { visibleText } from "./hidden.ts";

export interface ThreadComment {
  id: number;
  url: string;
  author: Person | null;
  createdAt: string;
  editedAt: string | null;
  /** Who edited it last. Null on an edited comment means that GitHub no longer knows. */
  editor: Person | null;
  minimized: boolean;
  body: string;
  /** Set once its text is found to be no refinement. The text is then gone. */
  dropped?: DropReason;
}

export interface Vocabulary {
  keywords: Keywords;
  agentMarkers: string[];
}

export interface Thread extends Home {
  workItem: string;
  title: string;
  author: string | null;
  body: string;
  comments: ThreadComment[];
}

/** Whether a person has write access now; undefined if that could not be asked, or has not been. */
export type Access = (person: Person) => boolean | undefined;

type Weight = { counts: Person } | { dropped: DropReason } | { ask: Person };

/** Whether a comment counts, or whose access must be known before that can be said. */
export function weigh({ dropped, author, minimized, editedAt, editor }: ThreadComment, access: Access): Weight {
  if (!isKnown(author)) return { dropped: "no-author" };
  if (author.bot) return { dropped: "bot" };
  if (dropped || minimized) return { dropped: dropped ?? "minimized" };
  const authorWrites = access(author);
  if (authorWrites === undefined) return { ask: author };
  if (!authorWrites) return { dropped: "no-write-access" };
  if (editedAt === null && editor === null) return { counts: author };
  if (!isKnown(editor) || editor.bot) return { dropped: "edited-by-untrusted" };
  const editorWrites = access(editor);
  if (editorWrites === undefined) return { ask: editor };
  return editorWrites ? { counts: author } : { dropped: "edited-by-untrusted" };
}

/** For a thread's comments in order, once access is known. It reads those that may count, and lets go of all other text. */
export function screener(access: Access, vocabulary: Vocabulary): (comment: ThreadComment) => ThreadComment {
  const asked = new Asked();
  return (comment) => {
    const { author, body } = comment;
    // A stranger's copy of a gate's comment could turn a writer's words into an answer.
    if (author && (author.bot || access(author))) asked.note(body);
    if (!("counts" in weigh(comment, access))) return { ...comment, body: "" };
    const dropped = faultOfText(body, vocabulary, asked);
    return dropped ? { ...comment, body: "", dropped } : comment;
  };
}

/** Null if there were people to ask about and none resolved: an empty list would then pass for "no refinements". */
export function selectRefinements(thread: Thread, access: Access): Refinements | null {
  const refinements: Refinements["refinements"] = [];
  const dropped: Refinements["dropped"] = [];
  const unresolved = new Set<string>();
  // An edited comment keeps its place, so that fixing a typo cannot overturn a later correction.
  const inOrder = thread.comments.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt) || a.id - b.id);
  for (const comment of inOrder) {
    const { createdAt, editedAt, url, body } = comment;
    const weight = weigh(comment, access);
    if ("counts" in weight) {
      refinements.push({ author: weight.counts.login, createdAt, editedAt, url, body });
      continue;
    }
    if ("ask" in weight) unresolved.add(weight.ask.login);
    const author = isKnown(comment.author) ? comment.author.login : null;
    dropped.push({ url, author, reason: "ask" in weight ? "permission-unknown" : weight.dropped });
  }
  const resolved = inOrder.some(({ author }) => author && !author.bot && access(author) !== undefined);
  if (unresolved.size > 0 && !resolved) return null;
  const { workItem, title, author, body } = thread;
  const declarations = readDeclarations(body, thread);
  return { workItem, title, author, body, declarations, refinements, dropped, unresolvedAuthors: [...unresolved] };
}

const parser = markdownParser({ html: true });

/** The reason to drop a comment that lies in its text. Parsing can take seconds, so only a writer's comment comes here. */
export function faultOfText(body: string, vocabulary: Vocabulary, asked: Asked): DropReason | null {
  const prose = readProse(body);
  if ([SELF_MARKER, ENVELOPE_START, ...vocabulary.agentMarkers].some(prose.carries)) return "own-comment";
  const { text } = visibleText(body);
  const all = (text === body ? prose : readProse(text)).lines.filter((line) => line.text !== MASK);
  const lines = withoutAnswerBoxes(all, vocabulary.keywords, asked);
  const firstProse = lines.findIndex((line) => !isCommandLine(line, vocabulary.keywords, asked));
  const isAnswered = firstProse > 0 || lines.length < all.length;
  if (firstProse >= 0) return isAnswered && startsMailedCopy(lines.slice(firstProse)) ? "command-only" : null;
  // A comment that was not parsed to its end may say anything.
  const { tokens, rest } = parseHead(parser, text);
  if (rest || hasExhibit(text, tokens) || (text !== body && parseHead(parser, body).rest)) return null;
  return all.length === 0 ? "empty" : "command-only";
}

/** Some mail programs copy the message answered without quoting it, below a line that names its sender. */
function startsMailedCopy(lines: Line[]): boolean {
  return [1, 2].some((length) => {
    const header = lines.slice(0, length).map(({ literal }) => literal);
    // A date and a colon alone could be the author's: "Decided on 2026-11-03 at 10:00:".
    return headerLength(header) === length && /[\w*<]@|\[bot\]|\bwrote:$/.test(header.join(" "));
  });
}

/** Code and pictures answer no gate, so they are not among a comment's lines. They can still correct a plan. */
function hasExhibit(text: string, tokens: Token[]): boolean {
  let [quoted, line] = [0, 0];
  const first = tokens.find((token) => {
    if (token.tag === "blockquote") quoted += token.nesting;
    line = token.map?.[0] ?? line;
    return !quoted && isExhibit(token);
  });
  if (!first) return false;
  // It is the author's own if a word in its place would be, and not part of a mail program's trailer.
  const above = text.split("\n").slice(0, line).join("\n");
  return readProse(`${above}\n\nexhibit`).lines.at(-1)?.text === "exhibit";
}

function isExhibit({ type, content, children, level }: Token): boolean {
  if (type === "image") return true;
  if (type === "fence" || type === "code_block") return /[^\s\p{C}]/u.test(widened(content));
  if (type === "html_block" || type === "html_inline") return /<(?:pre|code|img|video)\b/i.test(content);
  // A span in a plain paragraph is read as a line. One in a list or a table is not, unless it is beside a box.
  return (children ?? []).some(
    (child) => isExhibit(child) || (child.type === "code_inline" && level > 1 && !/^\[[ x]\]/i.test(content)),
  );
}
