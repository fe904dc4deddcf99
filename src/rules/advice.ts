// How a gate stands, and the exact words to type next. It follows every refusal, on GitHub and in Slack.
import { takesNoReplies } from "./history.ts";
import type { Medium } from "./kinds.ts";
import { allows, byPasskey, byReply, either, kindOf } from "./kinds.ts";
import { canReopen, decisionOf, endingOf, hasPassed, isOpen, type Round, takesNo, takesOverride } from "./round.ts";
import { OWN_WORDS } from "./text/reply.ts";
import { describeEnd } from "./wording.ts";

/** Empty unless the policy has overriders, and the round can be overridden in this medium. */
export function howToOverride(round: Round, medium: Medium): string {
  const { name, question, round: number } = round;
  if (!question.overriders || !takesOverride(round)) return "";
  const words = `${medium.quote(`override ${name}${number > 1 ? ` round ${number}` : ""}:`)} and give the reason`;
  const ways = either([byPasskey(question, medium), !takesNoReplies(round) && byReply(question, medium, words)]);
  return `In an emergency ${question.overriders.map(medium.quote).join(" or ")} can pass it alone. To override, ${ways}.`;
}

export const howToAnswer = (round: Round, medium: Medium): string =>
  `${OWN_WORDS.howToAnswer}, ${kindOf(round.question).howToAnswer(round, medium)}`;

/** Follows the gate's name. `round` is its current one. */
export function adviceOn(round: Round, objectors: string[], medium: Medium): string {
  const { quote } = medium;
  const ending = endingOf(round);
  if (objectors.length)
    return `has objections by ${objectors.map(quote).join(", ")}. ${howToEndObjections(round, medium)} ${howToOverride(round, medium)}`.trim();
  if (!ending) return `is open. ${howToAnswer(round, medium)} ${howToOverride(round, medium)}`.trim();

  const end = describeEnd(ending, quote);
  if (round.current && hasPassed(round) && takesNo(round))
    return `has passed: ${end}. To overturn that, reply ${quote(`reject ${round.name}:`)} and say why.`;
  const state = decisionOf(round)?.overturnedAt ? "had passed, and was overturned" : `has ended: ${end}`;
  return `${state}. There is nothing to type until it is asked again.`;
}

/** Ending an objection takes a route that could pass the gate. */
export function howToEndObjections(round: Round, medium: Medium): string {
  const { name, question } = round;
  const inSlack = medium.where === "slack";
  if (!allows(question, inSlack ? "slack" : "reply"))
    return `It cannot pass until each of them answers it. ${howToAnswer(round, medium)}`;
  const takesYes = (isOpen(round) || (canReopen(round) && decisionOf(round))) && (inSlack || !takesNoReplies(round));
  const ways = [...(takesYes ? [kindOf(question).words(round)] : []), `withdraw ${name}`];
  return `It cannot pass until each of them replies ${ways.map(medium.quote).join(" or ")}.`;
}
