// Any writer can edit a gate's comment. Its edit history shows who ticked, what a signature froze, and whether the
// words were changed.
import { hash } from "node:crypto";
import type { Reason } from "../api/events.ts";
import { wholeSecond } from "../time.ts";
import { type AnswerAct, compare, type Position } from "./act.ts";
import type { Eligibility, Person } from "./eligibility.ts";
import { kindOf } from "./kinds.ts";
import { type Alteration, isPostedBefore, type Round } from "./round.ts";

export interface Revision {
  id: string;
  editor: Person | null;
  at: number;
  /** The whole body after the edit; null if the revision was deleted. */
  body: string | null;
}

/** One of the service's comments, as GitHub holds it now. */
export interface History {
  author: Person | null;
  body: string;
  /** Oldest first. Empty until the first edit; after that the first entry is the creation. */
  revisions: Revision[];
}

/** GitHub keeps the creation and the latest 99 edits. */
export const KEPT_REVISIONS = 100;

const BOX = /^([ \t]*[-*+] \[)([ xX])(?=\])/gm;

/** Browsers change line ends and trailing blanks when they save. */
function tidy(body: string): string {
  return body
    .split(/\r\n|\r|\n/)
    .map((line) => line.trimEnd())
    .join("\n")
    .trimEnd();
}

const sha256 = (text: string): string => hash("sha256", text, "base64url");

export const hashOf = (body: string): string => sha256(tidy(body));

/** The same for two bodies that differ only in their ticks. */
export const wordingOf = (body: string): string => sha256(tidy(body).replace(BOX, "$1 "));

/** Whether each box is ticked, in order. */
export const boxesIn = (body: string): boolean[] => [...body.matchAll(BOX)].map((match) => match[2] !== " ");

const isTicked = (body: string): boolean => boxesIn(body).includes(true);

/** In token mode our account is a person's too, so only an App's revision is known to be ours by its editor. */
const isOurApp = (editor: Person | null, author: Person | null) =>
  author?.bot && editor?.bot && editor.id === author.id;

/** One turning on of the box, with the edits that then left it on. */
export interface Tick {
  /** To be remembered once it is judged, so that it is judged once. */
  ids: string[];
  ticker: Person | null;
  at: number;
  lastEditor: Person | null;
  flaw: "history-unreadable" | "comment-altered" | null;
  /** Somebody else turned the box off again. */
  erased: boolean;
}

interface Streak {
  edits: Revision[];
  /** Edits just before it are missing from the history. */
  afterGap: boolean;
  untick?: Revision;
}

/** The ticks on a gate's comment that have not been judged. `written` holds the wording of every body that we sent. */
export function ticksIn(history: History, written: Set<string>, judged: Set<string>, now: number): Tick[] {
  const revisions = withKnownBodies(history);
  const streaks = streaksIn(revisions, ownRevisions(revisions, history.author, written));
  const newest = revisions.at(-1);
  const accountedFor = newest && (newest.body === null || hashOf(newest.body) === hashOf(history.body));
  // The history does not lead to the body, so it cannot speak for the box as it stands.
  const doubted = !accountedFor && streaks.at(-1)?.edits.at(-1) === newest ? streaks.pop() : undefined;

  const ticks = streaks.flatMap((streak) => tickOf(streak, written, judged) ?? []);
  if (!accountedFor && isTicked(history.body) && !judged.has(hashOf(history.body))) {
    const ids = [hashOf(history.body), ...(doubted?.edits ?? []).map(({ id }) => id)];
    ticks.push({ ids, ticker: null, at: now, lastEditor: null, flaw: "history-unreadable", erased: false });
  }
  return ticks;
}

/** Why a tick does not count, and whose doing that is; null if it counts. */
export function faultOf(
  tick: Tick,
  ticker: Eligibility,
  lastEditor: Eligibility,
): { reason: Reason; actor: string | null } | null {
  const actor = tick.ticker?.login ?? null;
  if (tick.flaw === "history-unreadable") return { reason: tick.flaw, actor };
  if (ticker !== "eligible") return { reason: ticker, actor };
  if (tick.erased) return { reason: "comment-altered", actor };
  if (lastEditor !== "eligible") return { reason: lastEditor, actor: tick.lastEditor?.login ?? null };
  return tick.flaw && { reason: tick.flaw, actor };
}

/** A deleted newest revision hides no tick when the body has none. */
function withKnownBodies({ revisions, body }: History): Revision[] {
  const newest = revisions.at(-1);
  return newest?.body === null && !isTicked(body) ? revisions.with(-1, { ...newest, body }) : revisions;
}

/**
 * In token mode the editor proves nothing, and the owner's untick restores our text byte for byte.
 * But every body that we send has a fresh nonce, so the first revision with its wording is ours.
 */
function ownRevisions(revisions: Revision[], author: Person | null, written: Set<string>): Set<Revision> {
  const unseen = new Set(written);
  return new Set(
    revisions.filter(({ body, editor }, at) => {
      const isFirstAppearance = body !== null && unseen.delete(wordingOf(body)) && !isTicked(body);
      return isFirstAppearance || at === 0 || isOurApp(editor, author);
    }),
  );
}

/** People's consecutive edits that show, or may hide, a ticked box. Our rewrite ends a streak without undoing it. */
function streaksIn(revisions: Revision[], own: Set<Revision>): Streak[] {
  const streaks: Streak[] = [];
  let current: Streak | undefined;
  for (const [at, revision] of revisions.entries()) {
    if (!own.has(revision) && (revision.body === null || isTicked(revision.body))) {
      if (!current) {
        current = { edits: [], afterGap: at === 1 && revisions.length >= KEPT_REVISIONS };
        streaks.push(current);
      }
      current.edits.push(revision);
    } else {
      if (current && !own.has(revision)) current.untick = revision;
      current = undefined;
    }
  }
  return streaks;
}

function tickOf({ edits, afterGap, untick }: Streak, written: Set<string>, judged: Set<string>): Tick | null {
  const [first, last] = [edits[0], edits.at(-1)];
  if (!first || !last || judged.has(last.id)) return null;
  const hidden = afterGap || edits.some(({ body }) => body === null);
  // Where the history has a hole, any of the editors may have ticked, and nobody can take back another's tick.
  const tickers = hidden ? edits : [first];
  const withdrawn = tickers.every(({ editor }) => editor && editor.id === untick?.editor?.id);
  if (withdrawn || (judged.has(first.id) && !hidden)) return null;
  const altered = [first, last].some(({ body }) => !written.has(wordingOf(body ?? "")));
  return {
    ids: edits.map(({ id }) => id),
    ticker: hidden && edits.length > 1 ? null : first.editor,
    at: first.at,
    lastEditor: last.editor,
    flaw: hidden ? "history-unreadable" : altered ? "comment-altered" : null,
    erased: untick !== undefined,
  };
}

/** A selection's comment. `written` holds the wording of every body that we sent for it. */
export type Checklist = History & { position: Position; edited: boolean; written: Set<string> };

interface Signature {
  person: Person;
  act: { position: Position };
  /** The signing reply's own checklist. */
  choices?: Record<string, boolean>;
}

/** The options that a signature freezes: the checklist as it stood then, overridden by the reply's own. */
export function freezeSelection(
  round: Round,
  checklist: Checklist | undefined,
  { person, act: { position }, choices = {} }: Signature,
): { selected: string[] } | { refused: Reason } {
  const { question, posting } = round;
  // The signer may have seen a checklist that has been deleted since, an earlier round's, or only an announcement.
  const isLate =
    posting.deletions > 0 || !isPostedBefore(round, position) || (posting.shownAt ?? 0) < (checklist?.position.at ?? 0);
  if (!checklist || (isLate && compare(checklist.position, position) >= 0)) return { refused: "changed-after-signing" };
  const { body, revisions, edited, written } = checklist;
  if (!written.has(wordingOf(body))) return { refused: "comment-altered" };

  // GitHub's times are whole seconds, so an edit in the reply's second may have come after it.
  const second = wholeSecond(position.at);
  const edits = revisions.slice(1);
  if (edits.some((edit) => edit.at >= second && (edit.editor?.id !== person.id || edit.editor.bot))) {
    return { refused: "changed-after-signing" };
  }
  const newest = revisions.at(-1);
  const incomplete = newest ? newest.body !== null && hashOf(newest.body) !== hashOf(body) : edited;
  const overflowed = revisions.length >= KEPT_REVISIONS && edits.every((edit) => edit.at >= second);
  const atSigning = edits.findLast((edit) => edit.at <= second) ?? revisions[0];
  const signed = atSigning === newest ? body : atSigning?.body;
  if (incomplete || overflowed || !signed) return { refused: "history-unreadable" };
  if (!written.has(wordingOf(signed))) return { refused: "comment-altered" };

  const ticked = boxesIn(signed);
  const ids = question.options?.map(({ id }) => id) ?? [];
  return { selected: ids.filter((id, index) => (Object.hasOwn(choices, id) ? choices[id] : ticked[index])) };
}

// A tick carries the words that it was made on, but a typed answer does not.

/** A round's comment, as one read shows it. */
interface Reading extends History {
  updatedAt: number;
  /** The wording of every body that we sent. */
  written: Set<string>;
  /** GitHub holds back some of the history, so a revision without a body need not have been deleted. */
  isWithheld: boolean;
}

/** `known`, widened by whatever the comment shows, or may hide, after the revision `checked`. */
export function alterationIn(comment: Reading, known?: Alteration, checked?: string): Alteration | undefined {
  const { revisions, body, written, updatedAt } = comment;
  const edits = revisions.slice(1);
  const unchecked = edits.slice(edits.findIndex(({ id }) => id === checked) + 1);
  const hasGap = revisions.length >= KEPT_REVISIONS && unchecked.length === edits.length;

  let found = hasGap ? widened(known, { from: revisions[0]?.at ?? 0, until: null }) : known;
  for (const edit of unchecked) {
    if (mayAlter(edit, comment)) found = { from: Math.min(found?.from ?? edit.at, edit.at), until: null };
    else if (found?.until === null && edit.at >= found.from) found = { ...found, until: edit.at };
  }
  // The body has the last word, since the history can lag behind it.
  if (!written.has(wordingOf(body))) return widened(found, { from: found?.from ?? updatedAt, until: null });
  return found?.until === null && updatedAt >= found.from ? { ...found, until: updatedAt } : found;
}

const mayAlter = ({ body, editor }: Revision, { author, written, isWithheld }: Reading): boolean =>
  body === null ? !isWithheld && !isOurApp(editor, author) : !written.has(wordingOf(body));

export function widened(known: Alteration | undefined, more: Alteration): Alteration {
  if (!known) return more;
  const until = known.until === null || more.until === null ? null : Math.max(known.until, more.until);
  return { from: Math.min(known.from, more.from), until };
}

/** Nobody knows when a person read the comment. So where a box can stand in for a reply, replies are out for good. */
export const takesNoReplies = ({ posting, question }: Round): boolean =>
  posting.alteration !== undefined && kindOf(question).ticks.are === "answers";

/** Whether an answer was given on GitHub by someone who may have read other words than the round's. */
export function mayAnswerOtherWords(
  round: Round,
  { act, isVerdict }: { act: AnswerAct; isVerdict?: boolean },
): boolean {
  if ((act.via !== "reply" && act.via !== "review") || !round.posting.alteration) return false;
  const { from, until } = round.posting.alteration;
  // A review's verdict is about the code, so it is doubted only while the wrong words were up.
  return (takesNoReplies(round) && !isVerdict) || (act.at >= from && act.position.at <= (until ?? Infinity));
}
