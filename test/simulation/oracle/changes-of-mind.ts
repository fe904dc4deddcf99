// A "no" is never overtaken, and an answer counts only while it stands.
import { PHRASES } from "../script.ts";
import { excuseForUnjudged } from "./excuses.ts";
import { addresses, describe, ledgerCommentOf, NEVER, objects, precedes, takesBack } from "./facts.ts";
import { readableUntil } from "./fail-closed.ts";
import { isToldInSlack, isToldOnGitHub } from "./never-silent.ts";
import { alwaysMay, channelMayAnswer, everMay, isListed } from "./people.ts";
import { isTrueOnItsMerits } from "./reasons.ts";
import { lastReadBefore, surelyInTime } from "./timing.ts";

/** No approval overtakes an earlier request for changes, or the withdrawal of an answer that it rests on. */
export function* order(facts, excuse) {
  for (const round of facts.rounds.filter(({ decision, state }) => decision?.passed || state === "open")) {
    for (const act of facts.acts) {
      const answer = takesBack(act, round) && answerBefore(round, act);
      if (!answer && !(round.decision && objects(act) && addresses(act, round))) continue;
      if (!surelyInTime(facts, act, round) || !alwaysMay(facts, act.who, act.at, round.endedAt, round.request))
        continue;
      if (act.via === "slack" && !(isListed(act) && channelMayAnswer(facts))) continue;
      if (wasRefusedOnItsMerits(facts, act, round)) continue;
      const reason = excuseForOvertaking(facts, act, round);
      if (reason) excuse(reason);
      else yield `${round.label} ${round.decision ? "passed" : "counts an answer"} in spite of ${describe(act)}.`;
    }
  }
}

const answerBefore = ({ answers }, act) =>
  answers.find(({ acts }) => acts.length > 0 && acts.every((given) => given.who === act.who && precedes(given, act)));

const wasRefusedOnItsMerits = (facts, act, round) =>
  facts.refusals.some(
    (refusal) =>
      refusal.actor === act.who.login &&
      refusal.via === act.via &&
      refusal.at >= act.at &&
      isTrueOnItsMerits(refusal, facts, act, round),
  );

function excuseForOvertaking(facts, act, round) {
  if (act.via === "slack" && !(facts.heardAt.get(act.ts) < round.endedAt)) return "slack-told-us-late";
  return excuseForUnjudged(facts, act, [round]);
}

/** An answer is withdrawn when it no longer stands, only then, and never behind its author's back. */
export function* withdrawals(facts) {
  for (const round of facts.rounds) {
    const lastReadAt = lastReadBefore(facts, Math.min(round.endedAt, facts.quiet.until));
    for (const { acts, comment: url } of round.decision?.passed || round.state === "open" ? round.answers : []) {
      const [act] = acts;
      if (!act) continue;
      const evidence =
        act.via !== "tick" && (act.comment ?? facts.posts.find((post) => post.comment.url === url)?.comment);
      if (evidence && readableUntil(facts, evidence) < lastReadAt) {
        yield `${round.label} still counts ${describe(act)}, which was edited, dismissed or deleted.`;
      }
      if (round.decision && !everMay(facts, act.who, lastReadAt, round.endedAt, round.request)) {
        yield `${round.label} passed on ${describe(act)}, who could no longer answer.`;
      }
    }
    for (const answer of round.withdrawn) {
      const { actor, at, cause } = answer.withdrawal;
      if (!answer.acts.some((act) => CAUSES[cause]?.(facts, act, round, at))) {
        yield `${round.label} withdrew the answer of ${actor} as ${cause}, which is untrue.`;
      }
      const isTold = (answer.via === "slack" ? isToldInSlack : isToldOnGitHub)(facts, actor, at);
      if (cause !== "request" && !isTold) yield `${round.label} withdrew the answer of ${actor} in silence.`;
    }
  }
}

const recordsOf = (facts, act) =>
  act.ts ? facts.posts.filter(({ ts }) => ts === act.ts).map(({ comment }) => comment) : [ledgerCommentOf(act, facts)];

const CAUSES = {
  request: (facts, given, round, at) =>
    facts.acts.some(
      (act) =>
        act.who === given.who && act.at <= at && !precedes(lastVersionOf(act), given) && withdraws(facts, act, round),
    ),
  edited: (facts, act, _, at) =>
    recordsOf(facts, act).some(
      (comment) => Math.min(comment.revisions[1]?.at ?? NEVER, facts.hiddenAt.get(comment) ?? NEVER) <= at,
    ),
  deleted: (facts, act, _, at) => facts.deletedAt.get(act.comment) <= at,
  dismissed: (facts, act, _, at) => facts.dismissals.get(act.comment)?.at <= at,
  "not-eligible": (facts, act, round, at) => !alwaysMay(facts, act.who, act.at, at, round.request),
};

/** Its author may also edit a reply into a withdrawal. A word that is no gate's name narrows nothing. */
function withdraws({ rounds }, act, round) {
  const edits = act.comment?.revisions.filter(({ editor }) => editor === act.who).map(({ body }) => body) ?? [];
  const isGate = (gate) => rounds.some(({ name, openedAt }) => name === gate && openedAt < act.at);
  return Object.values(PHRASES)
    .filter((phrase) => phrase.withdraws && (phrase === act.phrase || edits.includes(phrase.text)))
    .some((phrase) => takesBack({ phrase }, round) || !isGate(phrase.gate));
}

const lastVersionOf = (act) => (act.comment?.revisions.length > 1 ? { at: act.comment.latest.at } : act);
