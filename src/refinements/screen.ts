// The reasons to drop a comment that need no permission lookup.
import type { DropReason } from "../api/refinements.ts";
import { isKnown, type Person } from "../gates/eligibility.ts";
import { type Keywords, replaceKeywords } from "../text/keywords.ts";
import { ENVELOPE_START, SELF_MARKER } from "../text/markers.ts";
import { readProse, withoutInvisible } from "../text/prose.ts";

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
}

export interface Screened extends ThreadComment {
  /** Set if the comment cannot count, whoever has access. Its text is then gone. */
  dropped?: DropReason;
}

export interface Vocabulary {
  keywords: Keywords;
  agentMarkers: string[];
}

const SLASH_WORD = /^\/[a-z][\w:-]*$/i;
const FLAG_OR_REFERENCE = /^(?:--?[a-z]\S*|@[\w./-]+,?|(?:[\w.-]+\/[\w.-]+)?#\d+,?)$/i;
/** What may stand around a bare keyword: emphasis, a code span, a slash, a full stop. */
const DECORATION = /^[\s*_`/.!]*$/;

export function screen(comment: ThreadComment, vocabulary: Vocabulary): Screened {
  const reason = reasonToDrop(comment, vocabulary);
  return reason ? { ...comment, body: "", dropped: reason } : comment;
}

function reasonToDrop({ author, body, minimized }: ThreadComment, vocabulary: Vocabulary): DropReason | null {
  if (!isKnown(author)) return "no-author";
  if (author.bot) return "bot";
  if ([SELF_MARKER, ENVELOPE_START, ...vocabulary.agentMarkers].some(readProse(body).carries)) return "own-comment";
  if (minimized) return "minimized";
  const lines = withoutInvisible(body)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 0) return "empty";
  return lines.every((line) => isSlashCommand(line) || isBareKeyword(line, vocabulary.keywords))
    ? "command-only"
    : null;
}

function isSlashCommand(line: string): boolean {
  const [word = "", ...rest] = line.split(/\s+/);
  return SLASH_WORD.test(word) && (rest.length <= 1 || rest.every((argument) => FLAG_OR_REFERENCE.test(argument)));
}

function isBareKeyword(line: string, keywords: Keywords): boolean {
  const rest = replaceKeywords(line, keywords, () => "");
  return rest !== line && DECORATION.test(rest);
}
