import type { Reply } from "../../github/thread.ts";
import { hashOf } from "../../rules/comment.ts";
import { holds as holdsAccount, type Person, type Standing } from "../../rules/identity.ts";
import { SELF_MARKER } from "../../rules/markers.ts";
import { type Line, readProse } from "../../rules/prose.ts";
import { type Reading, readReply, roundsOf } from "../../rules/reply.ts";
import type { Written } from "../../rules/timeline.ts";
import { timeOf } from "../../slack/inbound.ts";
import { iso } from "../../time.ts";
import { linesOf } from "../hear-slack.ts";
import { explainOutranked, ignore, type Origin, refuse } from "../refusals.ts";
import type { SlackRecord } from "../store/records.ts";
import type { Round } from "../store/rounds.ts";
import { type Pass, takeAnswer } from "./answers.ts";

/** A person's words, whether typed on GitHub or carried from Slack by a record. */
interface Words extends Origin {
  person: Person | null;
  standing: Standing;
  text: string;
  written: Written;
  reading: Reading<Round>;
  forInbox: boolean;
  /** Notes that they have been dealt with. */
  close(counted: boolean): void;
}

export async function takeReply(pass: Pass, reply: Reply): Promise<void> {
  const subject = pass.store.writes.subjectOf(reply.id);
  const record = subject && pass.store.records.find(subject);
  const words = record ? await recordedWords(pass, reply, record) : subject ? null : await typedWords(pass, reply);
  if (words) await takeWords(pass, reply, words);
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
  const reading = read(pass, prose.lines, editedAt === null ? written : { at: editedAt, commentId: Infinity });
  if (editedAt !== null) {
    // The edit may have made an answer, or unmade one that was never read.
    const original = earlier ? [] : read(pass, readProse(reply.firstBody).lines, written).attempts;
    const lostCommand = earlier && reading.command !== null && reading.command !== earlier.command;
    const attempt = reading.attempts[0] ?? original[0];
    reading.attempts = attempt || lostCommand ? [{ rounds: attempt ? roundsOf(attempt) : [], refused: "edited" }] : [];
    reading.outranked = [];
  }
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

async function takeWords(pass: Pass, reply: Reply, words: Words): Promise<void> {
  const { store, lookups, holds } = pass;
  const { person, standing, text, written, heard } = words;
  const { command, attempts, outranked } = words.reading;
  const eligibility = new Map<Round, Standing>();
  for (const attempt of attempts) {
    if ("round" in attempt) eligibility.set(attempt.round, await lookups.eligibility(person, attempt.round));
  }
  const lookupFailed = [standing, ...eligibility.values()].includes("lookup-failed");
  const act = { key: `reply ${reply.id}`, commentId: reply.id, at: reply.createdAt, isTick: false };
  if (holds.postpones(act, [...eligibility.keys()], lookupFailed)) return;

  store.transaction(() => {
    if (standing !== "eligible" || !person) {
      refuse(pass, attempts.flatMap(roundsOf), words, standing === "eligible" ? "unknown-actor" : standing);
      return words.close(false);
    }
    const common = { text, comment: reply.url };
    if (words.forInbox) {
      const kind = command ? "command" : "reply";
      store.messages.add({
        at: iso(reply.createdAt),
        kind,
        command,
        actor: person.login,
        source: heard ? "slack" : "github",
        ...common,
      });
    }
    for (const round of outranked) explainOutranked(pass, round, words);
    const counted = attempts.map((attempt) => {
      const refused = "refused" in attempt ? attempt.refused : (eligibility.get(attempt.round) ?? "lookup-failed");
      if (refused !== "eligible") return refuse(pass, roundsOf(attempt), words, refused);
      const timing = { at: reply.createdAt, actedAt: written.at, typed: heard?.press ? null : written };
      return (
        "round" in attempt && takeAnswer(pass, attempt.round, { ...words, ...attempt, ...common, ...timing, person })
      );
    });
    words.close(counted.includes(true));
  });
}
