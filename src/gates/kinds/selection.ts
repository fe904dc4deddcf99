import { choicesIn } from "../../text/checklist.ts";
import { code, plain } from "../../text/inert.ts";
import { aimedAt, type KindRules, meantBy, refusing } from "./kind.ts";

/** Any writer ticks options, and a person signs them with the `execute` keyword. */
export const selection: KindRules = {
  title: "Selection",
  ownFields: ["options"],
  faultIn({ quorum }, { execute }) {
    if (quorum > 1) return "quorum: a selection has one signer.";
    return execute ? null : "kind: CONFIG.keywords turns off execute, which signs a selection.";
  },

  ticks: { are: "options" },
  replies: "keyword",
  read({ lines, signature }, rounds) {
    if (signature === "in-a-sentence") return refusing(rounds, false, "not-decisive");
    const [gate, ...others] = signature?.gates ?? [];
    if (gate === undefined) return [];
    if (others.length) return refusing(rounds, true, "ambiguous");
    return aimedAt(meantBy(gate, rounds), gate !== null, ({ question }) => {
      const choices = choicesIn(lines, question.options ?? []);
      return choices ? { outcome: "selected", choices } : "not-decisive";
    });
  },
  review: null,
  passing: ["selected"],
  decisionFields: ({ selected }) => ({ selected }),
  decisionText: null,

  boxes: (_, { options = [] }) =>
    options.map(({ id, label, checked }) => `- [${checked ? "x" : " "}] ${code(id)}: ${plain(label)}`),
  howToAnswer: ({ name, keyword }, where, quote) =>
    `tick the options that you want ${where === "comment" ? "below" : "in its comment"}, then reply ${quote(`${keyword} ${name}`)} on a line of its own. ` +
    `Where you cannot tick, add a line for each change: ${quote("[x]")} or ${quote("[ ]")}, and the option's id. Ticks alone decide nothing.`,
  howToAnswerAltered: null,
  buttons: [],
};
