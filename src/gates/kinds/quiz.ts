import { lineTicking } from "../../text/checklist.ts";
import { plain } from "../../text/inert.ts";
import type { Round } from "../round.ts";
import { aimedAt, type KindRules } from "./kind.ts";

/** A person says that one sentence is true of them. */
export const quiz: KindRules = {
  title: "Quiz",
  ownFields: ["statement"],
  faultIn: () => null,

  ticks: { are: "answers", outcome: "attested" },
  read({ lines, command }, rounds) {
    if (command) return [];
    const byLine = new Map<number, Round[]>();
    for (const round of rounds) {
      const line = lineTicking(lines, round.question.statement ?? "");
      if (line >= 0) byLine.set(line, [...(byLine.get(line) ?? []), round]);
    }
    return [...byLine.values()].flatMap((same) => aimedAt(same, (round) => ({ round, outcome: "attested" })));
  },
  passing: ["attested"],
  decisionFields: () => ({}),

  boxes: (_, { statement = "" }) => [`- [ ] ${plain(statement)}`],
  howToAnswer: () => "Tick the box, or reply with `- [x]` and that sentence.",
  howToAnswerInSlack: () => "Answer here or on GitHub.",
  buttons: [
    {
      label: "I confirm this",
      style: "primary",
      outcome: "attested",
      words: ({ question }) => `- [x] ${question.statement}`,
    },
  ],
};
