// Everything that differs between kinds of gate, and between the routes by which one is answered.
import type { Outcome } from "../api/gate.ts";
import { type Kind, type Question, Via } from "../api/gate-request.ts";
import type { CountedAnswer, Round, RoundId, StoredDecision } from "./round.ts";
import { code, defused, plain, quotedPrompt } from "./text/inert.ts";
import type { Keywords } from "./text/keywords.ts";

/** Nothing has a default, so a new kind cannot pass by accident. */
interface KindRules {
  title: string;
  /** The fields that this kind needs, and that no other kind may have. */
  ownFields: (typeof OWN_FIELDS)[number][];
  /** Why a question of this kind could never be answered; null if it can. */
  faultIn(question: Question, keywords: Keywords): string | null;
  /** What its boxes are: the answer itself, or options that only a reply decides. */
  ticks: { are: "answers"; outcome: Outcome } | { are: "options" } | { are: "absent" };
  /** The outcomes that count toward a pass. Any other ends the round at once, and does not pass. */
  passing: Outcome[];
  decisionFields(result: {
    answers: Pick<CountedAnswer, "actor" | "outcome">[];
    passed: boolean;
    selected?: string[];
  }): Partial<StoredDecision>;
  /** Its checklist on GitHub, as Markdown. Where a tick could lead to nothing, it has no boxes. */
  boxes(name: string, question: Question): string[];
  /** The reply that passes this round, whatever else is open. */
  words(round: Round): string;
  /** Follows "To answer this gate, ". It names only the routes that can pass the round. */
  howToAnswer(round: Round, medium: Medium): string;
  buttons: Button[];
}

export const OWN_FIELDS = ["statement", "options"] as const;

interface Button {
  label: string;
  style: "primary" | "danger";
  outcome: Outcome;
  /** The outcome when the member has typed a reason beside it. Null if it takes none. */
  withReason: Outcome | null;
  /** The reply that a press stands for. */
  words(round: Round): string;
}

/** A first round has no other to be mistaken for. */
const numbered = (words: string, { round }: Round): string => (round > 1 ? `${words} round ${round}` : words);

/** Once somebody has changed the comment's words, a reply on GitHub may be to those. */
const isAltered = ({ posting }: Round, { where }: Medium): boolean => !!posting.alteration && where !== "slack";

/** A person approves, or asks for changes. */
const approval: KindRules = {
  title: "Approval",
  ownFields: [],
  faultIn: () => null,
  ticks: { are: "answers", outcome: "approved" },
  passing: ["approved", "approved-with-comments", "overridden"],
  decisionFields({ answers, passed }) {
    if (!passed) return { approvedBy: [] };
    const commented = answers.some(({ outcome }) => outcome === "approved-with-comments");
    return {
      ...(commented && { outcome: "approved-with-comments" }),
      approvedBy: answers.map(({ actor }) => actor),
    };
  },
  boxes: (name, question) => (allows(question, "tick") ? [`- [ ] Approve ${code(name)}`] : []),
  // Without its quotes, `approve cancel` takes a yes back.
  words: (round) => numbered(`approve ${round.name === "cancel" ? '"cancel"' : round.name}`, round),
  howToAnswer(round, medium) {
    const { name, question } = round;
    const altered = isAltered(round, medium);
    const words = `${medium.quote(approval.words(round))} and nothing else`;
    const typed = altered ? bySlack(question) : byReply(question, medium, words);
    const ways = oneOf([byPasskey(question, medium), byTick(question, medium), byReview(question), typed]);
    return `${ways}.${altered ? ` ${REPLIES_ARE_OUT}` : ""} To ask for changes, reply ${medium.quote(`reject ${name}:`)} and say which.`;
  },
  buttons: [
    {
      label: "Approve",
      style: "primary",
      outcome: "approved",
      withReason: "approved-with-comments",
      words: ({ name }) => `approve ${name}`,
    },
    {
      label: "Request changes",
      style: "danger",
      outcome: "changes-requested",
      withReason: "changes-requested",
      words: ({ name }) => `request changes ${name}`,
    },
  ],
};

/** A person says that one sentence is true of them. */
const quiz: KindRules = {
  title: "Quiz",
  ownFields: ["statement"],
  faultIn: () => null,
  ticks: { are: "answers", outcome: "attested" },
  passing: ["attested"],
  decisionFields: () => ({}),
  boxes(_, question) {
    const statement = plain(question.statement ?? "");
    return [allows(question, "tick") ? `- [ ] ${statement}` : `“${statement}”`];
  },
  words: (round) => numbered(`- [x] ${defused(round.question.statement ?? "")}`, round),
  howToAnswer(round, medium) {
    const { question } = round;
    const altered = isAltered(round, medium);
    const typed = altered ? bySlack(question) : byReply(question, medium, medium.quote(quiz.words(round)));
    return `${either([byPasskey(question, medium), byTick(question, medium), typed])}.${altered ? ` ${REPLIES_ARE_OUT}` : ""}`;
  },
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

/** Any writer ticks options, and a person signs them with the `execute` keyword. */
const selection: KindRules = {
  title: "Selection",
  ownFields: ["options"],
  faultIn({ quorum }, { execute }) {
    if (quorum > 1) return "quorum: a selection has one signer.";
    return execute ? null : "kind: CONFIG.keywords turns off execute, which signs a selection.";
  },
  ticks: { are: "options" },
  passing: ["selected"],
  decisionFields: ({ selected }) => ({ selected }),
  boxes: (_, question) =>
    (question.options ?? []).map(({ id, label, checked }) => {
      const box = takesWords(question) ? `[${checked ? "x" : " "}] ` : "";
      return `- ${box}${code(id)}: ${plain(label)}`;
    }),
  words: (round) => numbered(`${round.keyword} ${round.name}`, round),
  howToAnswer(round, medium) {
    const { question } = round;
    const { quote } = medium;
    const sign = byReply(question, medium, quote(selection.words(round)));
    const byChecklist =
      sign &&
      `tick the options that you want ${placeOfBoxes(medium)}, then ${sign}. ` +
        `Where you cannot tick, add a line for each change: ${quote("[x]")} or ${quote("[ ]")}, and the option's id. Ticks alone decide nothing`;
    return `${either([byPasskey(question, medium), byChecklist])}.`;
  },
  buttons: [],
};

/** A person answers in their own words. */
const question: KindRules = {
  title: "Question",
  ownFields: [],
  faultIn({ prompt, quorum, followHead, strict }) {
    if (!prompt?.trim()) return "prompt: a question needs it.";
    if (quorum > 1) return "quorum: a question has one answer.";
    if (followHead) return "followHead: any words answer a question, so it cannot guard a commit.";
    return strict ? "strict: any words answer a question." : null;
  },
  ticks: { are: "absent" },
  passing: ["answered"],
  decisionFields: () => ({}),
  boxes: () => [],
  words: (round) => `${numbered(`answer ${round.name}`, round)}:`,
  howToAnswer(round, medium) {
    const typed = byReply(round.question, medium, `${medium.quote(question.words(round))} and your own words`);
    return `${either([byPasskey(round.question, medium), typed])}.`;
  },
  buttons: [],
};

/** A kind that is added to the schema does not compile until it has an entry here. */
export const KINDS: Record<Kind, KindRules> = { quiz, approval, selection, question };

export const kindOf = ({ kind }: { kind: Kind }): KindRules => KINDS[kind];

/** A rewrite would erase the ticks on its options, so its comment is left alone while it is open. */
export const hasChecklist = (asked: Pick<Question, "kind" | "via">): boolean =>
  kindOf(asked).ticks.are === "options" && takesWords(asked);

// The ways in which a pass may be given. A no counts by every one.

/** GitHub takes 65,536 characters, and the rest is for the service's own words. */
const COMMENT_ROOM = 61_000;

export const allows = ({ via }: Pick<Question, "via">, route: Via): boolean => via?.includes(route) ?? true;

/** Whether the place where a route's answers are given shows the round's attachment, which it does whole or not at all. */
export function showsAttachment({ question, request }: Pick<Round, "question" | "request">, route: Via): boolean {
  const { inComment = Infinity, fitsSlack = false } = request.attachment ?? {};
  const { prompt = "", options, link, slackChannel } = question;
  if (route === "passkey" || question.private) return route === "passkey";
  if (route === "slack") return fitsSlack && !!slackChannel;
  return inComment + quotedPrompt(prompt).length + JSON.stringify([options, link]).length <= COMMENT_ROOM;
}

/** The routes that a question allows, that its kind has, and that the deployment offers. */
export function usableRoutes(question: Question, offered: { reply: boolean; slack: boolean; passkey: boolean }): Via[] {
  const exists = { ...offered, tick: kindOf(question).ticks.are === "answers", review: !!question.reviews };
  return Via.options.filter((route) => allows(question, route) && exists[route]);
}

/** Where a round is on the approvers' page. It goes by the repository's id, so it outlasts a rename and names nothing. */
export function pageOf(
  publicUrl: string | undefined,
  { repositoryId, number }: { repositoryId: number; number: number },
  { name, round }: RoundId,
): string | null {
  return publicUrl ? `${publicUrl}/gates/${repositoryId}/${number}/${name}/${round}` : null;
}

// The parts of the instructions that name a route. Each is false where the gate does not allow that route.

/** Where instructions are read, and in which markup. */
export interface Medium {
  where: "comment" | "thread" | "slack";
  /** Sets apart the words to type. */
  quote(words: string): string;
  /** What to call the round's page, with its link; null if there is none. */
  page: string | null;
}

type Way = string | false | null | undefined;

const placeOfBoxes = ({ where }: Medium): string => (where === "comment" ? "below" : "in its comment");

const byTick = (question: Question, medium: Medium): Way =>
  allows(question, "tick") && `tick the box ${placeOfBoxes(medium)}`;

const byReview = (question: Question): Way => question.reviews && allows(question, "review") && "submit a review";

export const byPasskey = (question: Question, { page }: Medium): Way =>
  page && allows(question, "passkey") && `use your passkey on ${page}`;

/** For when replies on GitHub are out. Slack is named only where the gate names it, as it may be off. */
const bySlack = ({ via }: Question): Way => via?.includes("slack") && "answer in Slack";

const takesWords = (question: Pick<Question, "via">): boolean => allows(question, "reply") || allows(question, "slack");

/** `words` follow "reply". It says where, if a reply in the reader's own place would not count. */
export function byReply(question: Question, { where }: Medium, words: string): Way {
  const [onGitHub, inSlack] = [allows(question, "reply"), allows(question, "slack")];
  if (where === "slack" ? inSlack : onGitHub) return `reply ${words}`;
  return (onGitHub && `reply on GitHub ${words}`) || (inSlack && `reply in Slack ${words}`);
}

const NO_WAY = "have it asked again, as nothing can pass this round";

/** "a or b", and "a, b, or c". */
function oneOf(ways: Way[]): string {
  const named = ways.filter(Boolean);
  return named.length > 2 ? `${named.slice(0, -1).join(", ")}, or ${named.at(-1)}` : named.join(" or ") || NO_WAY;
}

/** For ways that are too long to do without a comma. */
export const either = (ways: Way[]): string => ways.filter(Boolean).join(", or ") || NO_WAY;

const REPLIES_ARE_OUT = "The comment was changed, so a reply cannot pass this round.";
