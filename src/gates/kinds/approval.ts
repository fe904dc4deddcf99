import { code } from "../../text/inert.ts";
import { readApproval } from "../../text/phrases.ts";
import { aimedAt, type KindRules } from "./kind.ts";

/** A person approves, or asks for changes. */
export const approval: KindRules = {
  title: "Approval",
  ownFields: [],
  faultIn: () => null,

  ticks: { are: "answers", outcome: "approved" },
  read({ lines, command }, rounds) {
    const phrase = command
      ? null
      : readApproval(
          lines,
          rounds.map(({ name }) => name),
        );
    if (!phrase || !rounds.length) return [];
    const { outcome, gate } = phrase;
    const meant = rounds.filter(({ name }) => gate === null || name === gate);
    return outcome ? aimedAt(meant, (round) => ({ round, outcome })) : [{ rounds: meant, refused: "not-decisive" }];
  },
  passing: ["approved", "approved-with-comments"],
  decisionFields({ answers, passed }) {
    if (!passed) return { approvedBy: [] };
    const commented = answers.some(({ outcome }) => outcome === "approved-with-comments");
    return {
      outcome: commented ? "approved-with-comments" : "approved",
      approvedBy: answers.map(({ actor }) => actor),
    };
  },

  boxes: (name) => [`- [ ] Approve ${code(name)}`],
  howToAnswer: (name) =>
    `Tick the box, or reply ${code(`approve ${name}`)}. To ask for changes, reply ${code(`reject ${name}:`)} and say which.`,
  howToAnswerInSlack: () => "Answer here or on GitHub.",
  buttons: [
    { label: "Approve", style: "primary", outcome: "approved", words: ({ name }) => `approve ${name}` },
    {
      label: "Request changes",
      style: "danger",
      outcome: "changes-requested",
      words: ({ name }) => `request changes ${name}`,
    },
  ],
};
