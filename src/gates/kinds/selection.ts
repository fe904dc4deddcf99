import { choicesIn } from "../../text/checklist.ts";
import { code, plain } from "../../text/inert.ts";
import { aimedAt, type KindRules } from "./kind.ts";

/** Any writer ticks options, and a person signs them with the `execute` keyword. */
export const selection: KindRules = {
  title: "Selection",
  ownFields: ["options"],
  faultIn({ quorum }, { execute }) {
    if (quorum > 1) return "quorum: a selection has one signer.";
    return execute ? null : "kind: CONFIG.keywords turns off execute, which signs a selection.";
  },

  ticks: { are: "options" },
  read({ lines, command }, rounds) {
    if (command?.name !== "execute") return [];
    const word = /^\s+([a-z0-9-]+)/.exec(command.rest.toLowerCase())?.[1];
    const named = rounds.filter(({ name }) => name === word);
    return aimedAt(named.length ? named : rounds, (round) => ({
      round,
      outcome: "selected",
      choices: choicesIn(lines, round.question.options ?? []),
    }));
  },
  passing: ["selected"],
  decisionFields: ({ selected }) => ({ selected }),

  boxes: (_, { options = [] }) =>
    options.map(({ id, label, checked }) => `- [${checked ? "x" : " "}] ${code(id)}: ${plain(label)}`),
  howToAnswer: (_, { execute = "" }) =>
    `Tick the options that you want, then reply **${plain(execute)}** to sign. Ticks alone decide nothing.`,
  howToAnswerInSlack: (_, { execute }) => `Tick the options on GitHub, then reply “${execute}”.`,
  buttons: [],
};
