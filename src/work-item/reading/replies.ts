import type { Person, Standing } from "../../gates/eligibility.ts";
import { roundsOf } from "../../gates/reply.ts";
import type { Reply } from "../../github/thread.ts";
import { iso } from "../../time.ts";
import { explainOutranked, refuse } from "../refusals.ts";
import type { Round } from "../store/rounds.ts";
import { type Pass, takeAnswer } from "./answers.ts";
import { type Words, wordsOf } from "./words.ts";

/** Delivers a reply to the inbox and judges what it answers, in one transaction; or puts it off. */
export async function takeReply(pass: Pass, reply: Reply): Promise<void> {
  const { store, lookups, holds } = pass;
  const words = await wordsOf(pass, reply);
  if (!words) return;
  const { person, standing, reading } = words;
  const eligibility = new Map<Round, Standing>();
  for (const attempt of reading.attempts) {
    if ("round" in attempt) eligibility.set(attempt.round, await lookups.eligibility(person, attempt.round));
  }
  const lookupFailed = [standing, ...eligibility.values()].includes("lookup-failed");
  const act = { key: replyKey(reply), commentId: reply.id, at: reply.createdAt, isTick: false };
  if (holds.postpones(act, [...eligibility.keys()], lookupFailed)) return;

  store.transaction(() => {
    if (person && standing === "eligible") {
      if (words.forInbox) deliver(pass, reply, words, person);
      words.close(judgeAttempts(pass, reply, { ...words, person }, eligibility));
    } else {
      refuse(pass, reading.attempts.flatMap(roundsOf), words, standing === "eligible" ? "unknown-actor" : standing);
      words.close(false);
    }
  });
}

export const replyKey = ({ id }: Reply): string => `reply ${id}`;

function deliver({ store }: Pass, { createdAt, url }: Reply, { reading, heard, text }: Words, { login }: Person): void {
  const { command } = reading;
  const [kind, source] = [command ? "command" : "reply", heard ? "slack" : "github"] as const;
  store.messages.add({ at: iso(createdAt), kind, command, actor: login, source, text, comment: url });
}

/** Returns whether any of them counted. */
function judgeAttempts(
  pass: Pass,
  reply: Reply,
  words: Words & { person: Person },
  eligibility: Map<Round, Standing>,
): boolean {
  const { reading, written, heard } = words;
  const offer = {
    ...words,
    comment: reply.url,
    at: reply.createdAt,
    actedAt: written.at,
    typed: heard?.press ? null : written,
  };
  for (const round of reading.outranked) explainOutranked(pass, round, words);
  let counted = false;
  for (const attempt of reading.attempts) {
    if ("refused" in attempt) {
      refuse(pass, attempt.rounds, words, attempt.refused);
      continue;
    }
    const standing = eligibility.get(attempt.round) ?? "lookup-failed";
    if (standing !== "eligible") refuse(pass, [attempt.round], words, standing);
    else if (takeAnswer(pass, attempt.round, { ...offer, ...attempt })) counted = true;
  }
  return counted;
}
