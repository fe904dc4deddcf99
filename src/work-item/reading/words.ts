import { holdsAccount, type Person, type Standing } from "../../gates/eligibility.ts";
import { hashOf } from "../../gates/history.ts";
import { type Reading, readReply, roundsOf } from "../../gates/reply.ts";
import type { Written } from "../../gates/timeline.ts";
import type { Reply } from "../../github/thread.ts";
import { timeOf } from "../../slack/inbound.ts";
import { SELF_MARKER } from "../../text/markers.ts";
import { type Line, readProse } from "../../text/prose.ts";
import { linesOf } from "../hear-slack.ts";
import { ignore, type Origin } from "../refusals.ts";
import type { SlackRecord } from "../store/records.ts";
import type { Round } from "../store/rounds.ts";
import type { ReadReply } from "../store/store.ts";
import type { Pass } from "./answers.ts";

/** A person's words, whether typed on GitHub or carried from Slack by a record. */
export interface Words extends Origin {
  person: Person | null;
  standing: Standing;
  text: string;
  written: Written;
  reading: Reading<Round>;
  forInbox: boolean;
  /** Notes that they have been dealt with. */
  close(counted: boolean): void;
}

/** Null for a comment that is not to be read: ours, a stranger's, or one that has been read as it stands. */
export async function wordsOf(pass: Pass, reply: Reply): Promise<Words | null> {
  const subject = pass.store.writes.subjectOf(reply.id);
  if (!subject) return typedWords(pass, reply);
  const record = pass.store.records.find(subject);
  return record ? recordedWords(pass, reply, record) : null;
}

async function typedWords(pass: Pass, reply: Reply): Promise<Words | null> {
  const { store, config, lookups } = pass;
  const { id, author, body, editedAt } = reply;
  if (!author || author.bot || id <= store.item.get().trackedAfter) return null;
  const earlier = store.findReply(id);
  if (earlier && (earlier.counted || editedAt === null || earlier.hash === hashOf(body))) return null;

  const standing = await lookups.authorization(author);
  const prose = (standing === "eligible" || standing === "lookup-failed") && readProse(body);
  const marked = prose && [SELF_MARKER, ...config.agentMarkers].some(prose.carries);
  if (!prose || marked || reply.isMinimized) {
    ignore(pass, author.login, !prose ? "unauthorized-actor" : marked ? "marked" : "minimized");
    return null;
  }

  const written = { at: reply.createdAt, commentId: id };
  const reading = editedAt === null ? read(pass, prose.lines, written) : readEdited(pass, reply, prose.lines, earlier);
  return {
    actor: author.login,
    via: "reply",
    heard: null,
    person: author,
    standing,
    text: body,
    written,
    reading,
    forInbox: !earlier && !reply.editedByOther,
    close: (counted) => store.putReply(id, { hash: hashOf(body), command: reading.command, counted }),
  };
}

/** An edit may have made an answer or a command, or unmade one that was never read. Either is refused, not lost. */
function readEdited(pass: Pass, reply: Reply, lines: Line[], earlier: ReadReply | undefined): Reading<Round> {
  const now = read(pass, lines, { at: reply.updatedAt, commentId: Infinity });
  const unread = earlier
    ? null
    : read(pass, readProse(reply.firstBody).lines, { at: reply.createdAt, commentId: reply.id });
  const attempt = now.attempts[0] ?? unread?.attempts[0];
  const delivered = earlier ? earlier.command : reply.editedByOther ? null : now.command;
  const lostCommand = [now.command, reply.editedByOther && unread?.command].some(
    (command) => command && command !== delivered,
  );
  const refusal = { rounds: attempt ? roundsOf(attempt) : [], refused: "edited" } as const;
  return { command: now.command, attempts: attempt || lostCommand ? [refusal] : [], outranked: [] };
}

async function recordedWords(pass: Pass, reply: Reply, record: SlackRecord): Promise<Words> {
  const { store, lookups } = pass;
  const { account, press } = record;
  const found = await lookups.user(account.github);
  const person = found === "failed" ? null : found;
  const impostor = person && !holdsAccount(person, account);
  const standing =
    found === "failed" ? "lookup-failed" : impostor ? "unauthorized-actor" : await lookups.authorization(person);

  const written = { at: timeOf(record.ts), commentId: null };
  const reading: Reading<Round> = press
    ? { command: null, attempts: [{ round: store.rounds.get(press), outcome: press.outcome }], outranked: [] }
    : read(pass, linesOf(record), written);
  const intact = reply.editedAt === null && !reply.isMinimized;
  if (!intact) reading.attempts = [{ rounds: reading.attempts.flatMap(roundsOf), refused: "edited" }];
  return {
    actor: person?.login ?? account.github,
    via: "slack",
    heard: record,
    person,
    standing,
    text: record.text,
    written,
    reading,
    forInbox: intact,
    close: () => store.records.close(record.key),
  };
}

function read({ store, config }: Pass, lines: Line[], written: Written): Reading<Round> {
  return readReply(lines, written, store.rounds.around(written.at), config.keywords);
}
