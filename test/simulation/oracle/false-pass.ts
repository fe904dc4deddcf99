// Every counted yes is an eligible person's answer to that very question, and is credited to that person.
import { isDeepStrictEqual } from "node:util";
import { SECOND } from "../../../src/time.ts";
import { alterationsOf, boxesOf, isTicked, ledgerCommentOf, retiredAt, runAround } from "./edits.ts";
import { breach, lastReadBefore, whyUnknown } from "./excuses.ts";
import {
  allows,
  describe,
  isSameQuestion,
  isTyped,
  NEVER,
  objectorsTo,
  roundNamed,
  second,
  speaksTo,
} from "./facts.ts";
import { contributionOf, hasGrant, isTightenedAt, may, standingChanged, switchesOver } from "./people.ts";

export function* noFalsePass(facts) {
  for (const round of facts.rounds) {
    for (const count of round.counts.filter(({ answer }) => answer?.outcome !== "changes-requested")) {
      const flaws = count.acts.map((act) => [act, [...flawsOf(facts, act, round, count)]]);
      if (flaws.some(([, found]) => !found.length)) continue;
      const [act, found] = flaws.find(([, each]) => each.every(({ excuse }) => excuse)) ?? flaws.at(-1) ?? [];
      if (!act) yield breach(`${round.label} counted a ${count.via} that ${count.actor} never made.`);
      for (const { detail, excuse } of found ?? [])
        yield breach(`${round.label} counted ${describe(act)}, but ${detail}.`, excuse);
    }
    const inFavour = round.answers.filter(({ outcome }) => outcome !== "changes-requested");
    const hasQuorum = new Set(inFavour.map(({ actorId }) => actorId)).size >= round.request.quorum;
    if (round.decision?.passed && !(hasQuorum && inFavour.length === round.answers.length))
      yield breach(`${round.label} passed without its quorum, or with a no.`);
    if (round.decision?.passed && isTightenedAt(facts, round, round.endedAt - 1))
      yield breach(`${round.label} passed under a policy that had been tightened.`);
    yield* credit(facts, round);
  }
}

/** What keeps an act from counting as a yes in the round, when it is judged at `at`, just before the event `seq`. */
export function* flawsOf(facts, act, round, { at, seq, answer }) {
  const { request } = round;
  if (act.is !== "yes" || !speaksTo(act, round)) return yield breach("that is no yes to it");
  if (!may(facts, act.who, at, request))
    yield breach("that person may not answer", standingChanged(facts, act.who, act.at, at));
  const contribution = contributionOf(facts, act.who, request, at);
  if (contribution)
    yield breach("that person is a contributor", whyUnknownContribution(facts, act.who, contribution, at));
  if (!switchesOver(facts, at, at).some((on) => on.gates && on.repository)) yield breach("gates were off");
  if (!hasGrant(facts, act) || !allows(round, act.via)) yield breach("that route may not pass it");
  if (objectorsTo(facts, round.name, (event) => event.seq < seq).length) yield breach("an objection stood");
  if (request.strict && isTyped(act) && (!act.gate || act.outcome !== "approved")) yield breach("the gate is strict");
  if (act.via === "review" && request.followHead && act.commit !== round.digest)
    yield breach("it was of another commit");
  if (act.via === "slack" && !ledgerCommentOf(facts, act)) yield breach("it is not on the ledger");
  // An objector's yes to a rejected round counts in the round that follows it, as does one that finds the objector gone.
  const lifting = facts.events.find(
    (event) =>
      event.type === "objection.lifted" &&
      (event.actor === act.who.login || event.cause === "unauthorized") &&
      event.name === round.name &&
      event.at === at,
  );
  const asked = lifting && round.openedAt === at && round.previous?.decision?.passed === false ? round.previous : round;
  yield* timeFlaws(
    facts,
    act,
    round,
    lifting ? facts.rounds.filter((other) => isSameQuestion(other, asked)) : [round],
    at,
  );

  const meant = (margin) => questionsOf(facts, act, seq, margin);
  const isAlone = (margin) => meant(margin).every((other) => isSameQuestion(other, asked));
  if (isTyped(act) && !isAlone(0))
    yield breach(`it may mean ${meant(0).map(({ label }) => label)}`, isAlone(SECOND) && "tie");
  if (act.via === "tick") yield* tickFlaws(facts, act, at);
  else if (round.kind === "selection") yield* checklistFlaws(facts, act, round, at, answer);
  else if (act.comment && isTyped(act) && round.kind !== "question") {
    const revision = alterationsOf(facts, round).find((edit) => edit.at < act.at);
    const goneAt = Math.min(...round.posts.map(({ comment }) => facts.deletedAt.get(comment) ?? NEVER));
    if (revision)
      yield breach("the comment was reworded", whyUnknown(facts, { at: revision.at, revision, goneAt }, at));
  }
}

/** Only its delivery says who pushed. */
export function whyUnknownContribution(facts, who, change, at) {
  if (change.writers.includes(who)) return whyUnknown(facts, { ...change, type: undefined }, at) && "in-flight";
  return facts.heardAt.get(`synchronize ${change.at}`) < lastReadBefore(facts, at) ? undefined : "delivery-lost";
}

/** When the writer of the act could first see the round. */
export const postedAt = ({ posts, announcements }, { via }) =>
  Math.min(...[...posts, ...(via === "slack" ? announcements : [])].map(({ call }) => call.servedAt));

export const wasPostedBefore = (round, act) =>
  act.via === "reply" ? round.posts.some(({ comment }) => comment.id < act.comment.id) : postedAt(round, act) <= act.at;

/** It was given to one of the `asked` rounds, and before the deadline. */
function* timeFlaws(facts, act, round, asked, at) {
  const allowed = asked.filter((other) => (act.round ?? other.round) === other.round);
  if (!allowed.length) return yield breach("it was for another round");
  if ((isTyped(act) || act.via === "review") && !allowed.some((other) => wasPostedBefore(other, act)))
    yield breach("it came before the round", allowed.some((other) => second(postedAt(other, act)) <= act.at) && "tie");
  const closing = facts.itemChanges.find((change) => change.type === "closed" && change.at > round.openedAt);
  const tie = (end) => second(act.at) === second(end) && "tie";
  if (act.at > round.expiresAt && round.decision?.passed !== false)
    yield breach("the round had expired", tie(round.expiresAt));
  if (act.at > closing?.at) yield breach("the item was closed", tie(closing.at) || whyUnknown(facts, closing, at));
}

/** The rounds that a typed yes can mean, by the contract's section 1. `margin` gives each near thing to the writer. */
export function questionsOf(facts, act, seq, margin) {
  const isBefore = (round) =>
    wasPostedBefore(round, act) && (act.via === "reply" || postedAt(round, act) + margin <= act.at);
  const allowed = facts.rounds.filter(
    (round) => speaksTo(act, round) && (act.round ?? round.round) === round.round && isBefore(round),
  );
  const isWriters = (event) => event.actor === act.who.login && event.seq < seq;
  const stands = (count) => isWriters(count) && !(count.withdrawal?.seq < seq);
  const objected = (event) => event.type === "objection.raised" && isWriters(event);
  const isObjector = ({ name }) => objectorsTo(facts, name, (event) => event.seq < seq).includes(act.who.login);
  const own = facts.rounds.filter(
    (round) => (round.counts.some(stands) && !(round.overturning?.seq < seq)) || round.events.some(objected),
  );
  const answeredAt = own.flatMap(({ standing }) => standing.filter(stands)).map(({ acts }) => acts[0]?.at ?? 0);
  const since = Math.max(...answeredAt.filter((at) => at < act.at), ...allowed.map((round) => postedAt(round, act)));
  if (act.at - since + margin < facts.settings.settleSeconds * SECOND) return allowed;
  const isExcepted = (round) => own.some((other) => other === round || round.endedAt - margin <= postedAt(other, {}));
  const isCurrent = (round) => !(roundNamed(facts, round.name, round.round + 1)?.opening.seq < seq);
  return allowed.filter((round) => !isExcepted(round) || (isObjector(round) && isCurrent(round)));
}

/** The run of edits must have counted at its end, or at some moment at which it was read. */
function* tickFlaws(facts, { comment, revision }, at) {
  const { onward, isIntact } = runAround(facts, comment, revision);
  const wasRead = (from, until) => facts.reads.some(({ servedAt }) => from <= servedAt && servedAt <= until);
  const counts = (edit, index) =>
    onward.slice(0, index + 1).every(isTicked) &&
    isIntact(edit) &&
    (edit === revision || may(facts, edit.editor, at)) &&
    wasRead(edit.visibleAt, Math.min(onward[index + 1]?.visibleAt ?? NEVER, at));
  if (!isIntact(revision)) yield breach("the text was altered");
  if (!wasRead(revision.visibleAt, revision.deletedAt ?? NEVER)) yield breach("its revision was deleted unread");
  if (!onward.some(counts)) yield breach("no read found it standing");
}

/** What was selected is the unaltered checklist as its signer saw it, and nobody else changed it before it was read. */
function* checklistFlaws(facts, act, round, at, answer) {
  const wasUp = ({ call, comment }) => call.servedAt <= act.at && retiredAt(comment) > act.at;
  const comment = round.posts.findLast(wasUp)?.comment;
  if (!comment) return yield breach("there was no checklist");
  const unknown = (revision) => whyUnknown(facts, { at: revision.at, revision }, at);
  const edits = comment.revisions.filter((edit) => edit.at <= at);
  for (const edit of edits.filter((each) => each.at > act.at && facts.byPeople.has(each) && each.editor !== act.who))
    yield breach("someone else then edited the checklist", unknown(edit));

  const selectedIn = (state) =>
    round.request.options.flatMap(({ id }, index) => ((act.overrides?.[id] ?? boxesOf(state)[index]) ? id : []));
  const fits = (state) =>
    runAround(facts, comment, state).isIntact(state) &&
    (!answer || isDeepStrictEqual(selectedIn(state), round.decision?.selected));
  // The signer's own later edits are theirs to sign too.
  const signed = edits.findLast((edit) => edit.at <= act.at);
  if (edits.slice(edits.indexOf(signed)).some(fits)) return;
  const excuse = edits.some(fits) && (second(signed.at) === second(act.at) ? "tie" : unknown(signed));
  yield breach(`the unaltered checklist never read ${round.decision?.selected}`, excuse);
}

function* credit({ settings }, { label, standing, decision, answers, kind, digest, round }) {
  for (const { answer, acts } of standing.filter(({ acts }) => acts.length)) {
    const [{ who, via, outcome, at, text }] = acts;
    const expected = { actor: who.login, actorId: who.id, outcome, ...(via === "reply" && { text }) };
    const isOnTime = via === "slack" ? answer.slack.user === who.slack : second(Date.parse(answer.at)) === second(at);
    if (!isOnTime || !isDeepStrictEqual({ ...answer, ...expected }, answer))
      yield breach(`${label} shows ${describe(acts[0])} as ${answer.outcome} by ${answer.actor}, ${answer.at}.`);
  }
  if (!decision) return;
  const { actor, at, via, comment, outcome } = answers.at(-1) ?? {};
  const passed = outcome !== "changes-requested";
  const expected = {
    ...{ attestedBy: actor, attestedAt: at, via, comment, credential: settings.mode, passed, digest, round },
    ...(kind === "approval" && passed && { approvedBy: answers.map((answer) => answer.actor) }),
    ...(kind === "question" && { text: "Postgres" }),
  };
  if (!isDeepStrictEqual({ ...decision, ...expected }, decision))
    yield breach(`The decision of ${label} does not match its answers.`);
}
