import { commandsIn, type Keywords } from "../text/keywords.ts";
import type { Line } from "../text/prose.ts";
import { KINDS } from "./kinds/index.ts";
import type { Attempt, ParsedReply } from "./kinds/kind.ts";
import type { Round } from "./round.ts";
import { roundsInView, roundsMissed, type Written } from "./timeline.ts";

export interface Reading {
  command: string | null;
  attempts: Attempt[];
  /** Rounds that it would have answered, had it held no keyword. */
  outranked: Round[];
}

/** What a reply means, typed on GitHub or in Slack: a keyword first, then an answer, else nothing but its words. */
export function readReply(lines: Line[], written: Written, rounds: Round[], keywords: Keywords): Reading {
  const inView = roundsInView(rounds, written);
  const [command, another] = commandsIn(
    lines.map(({ text }) => text),
    keywords,
  );
  if (another) return { command: null, attempts: [{ rounds: inView, refused: "ambiguous" }], outranked: [] };

  const plain = { lines, command: null };
  const attempts = attemptsOn(inView, plain);
  if (command) {
    const outranked = attempts.flatMap((attempt) => ("round" in attempt ? [attempt.round] : []));
    return { command: command.name, attempts: attemptsOn(inView, { lines, command }), outranked };
  }
  if (attempts.length) return { command: null, attempts, outranked: [] };
  const missed = roundsMissed(rounds, written).find((round) =>
    attemptsOn([round], plain).some((attempt) => "round" in attempt),
  );
  return { command: null, attempts: missed ? [{ rounds: [missed], refused: "stale-round" }] : [], outranked: [] };
}

function attemptsOn(rounds: Round[], reply: ParsedReply): Attempt[] {
  return Object.entries(KINDS).flatMap(([kind, rules]) =>
    rules.read(
      reply,
      rounds.filter(({ question }) => question.kind === kind),
    ),
  );
}
