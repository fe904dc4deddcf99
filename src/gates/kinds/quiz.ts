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
  replies: "phrases",
  read({ lines }, rounds) {
    const byLine = new Map<number, Round[]>();
    for (const round of rounds) {
      const line = lineTicking(lines, round.question.statement ?? "");
      if (line >= 0) byLine.set(line, [...(byLine.get(line) ?? []), round]);
    }
    // Two gates can share a statement, so typing it does not name one.
    return [...byLine.values()].flatMap((same) => aimedAt(same, false, () => ({ outcome: "attested" })));
  },
  review: null,
  passing: ["attested"],
  decisionFields: () => ({}),
  decisionText: null,

  boxes: (_, { statement = "" }) => [`- [ ] ${plain(statement)}`],
  howToAnswer: (_, where, quote) =>
    `tick the box ${where === "comment" ? "below" : "in its comment"}, or reply with ${quote("- [x]")} and the sentence beside it.`,
  howToAnswerAltered: (_, where) =>
    `tick the box ${where === "comment" ? "below" : "in its comment"}. The comment was changed, so a reply cannot pass this round.`,
  buttons: [
    {
      label: "I confirm this",
      style: "primary",
      outcome: "attested",
      withReason: null,
      words: ({ question }) => `- [x] ${question.statement}`,
    },
  ],
};
