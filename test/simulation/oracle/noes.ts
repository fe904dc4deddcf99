// A no, a stop, and whatever takes a yes back are vetoes. No reader is shown a pass as holding while a veto stands against it.
import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "../../../src/time.ts";
import { GUARD } from "../script.ts";
import { ledgerCommentOf, spoilingsOf } from "./edits.ts";
import {
  arrivalOf,
  breach,
  exemptionOf,
  HOLD,
  isReread,
  knownAt,
  LAG_LIMIT,
  TRANSIT,
  wasTroubled,
  whyNeverKnown,
  whyUnknown,
} from "./excuses.ts";
import {
  allows,
  describe,
  isVerdict,
  NEVER,
  objectorsTo,
  precedes,
  roundNamed,
  second,
  speaksTo,
  stateAt,
  statesOver,
  timeOf,
} from "./facts.ts";
import { flawsOf, whyUnknownContribution } from "./false-pass.ts";
import { wasGivenUp } from "./never-silent.ts";
import {
  contributionOf,
  hasGrant,
  isHeeded,
  may,
  standingChanged,
  switchesOver,
  wasDisabled,
  wasOff,
} from "./people.ts";

/** The thread is read this shortly before a re-run on a commit's pass. */
export const VOUCHED_FOR = MINUTE + 10 * SECOND;

export function* noesStand(facts, count) {
  for (const round of facts.rounds.filter(({ decision, state }) => decision?.passed || state === "open")) {
    const sightings = sightingsOf(facts, round);
    for (const { act, from = act.at, until = NEVER, excuse } of vetoesOf(facts, round)) {
      count("vetoes", act.command ?? act.type ?? act.is);
      // A request may be answered from a read that it waited for.
      const isDuring = ({ at, answeredAt = at }) => from < at && Math.max(at, answeredAt) < until;
      for (const { at, reader, fresh } of sightings.filter(isDuring)) {
        const why = excuse ?? standingChanged(facts, act.who, act.at, at) ?? whyUnknown(facts, act, at, fresh);
        yield breach(`${reader} showed ${round.label} at ${timeOf(at)}, in spite of ${describe(act)}.`, why);
      }
    }
  }
  yield* objectionsStand(facts);
  yield* stopStands(facts);
}

/** Each time that somebody was shown the round's pass as holding. An open round shows its answers in the end. */
function sightingsOf(facts, round) {
  const { name, decision, endedAt, overturning, next, request, digest } = round;
  const holds = (shown) =>
    shown?.passed &&
    shown.gate === name &&
    shown.round === round.round &&
    !(shown.contested || shown.overturnedAt || shown.stopped);
  // A call that leaves in the instant of a read's end may have left first.
  const seen = (reader, at, fresh) => ({ reader, leftAt: at, at: Math.max(at - 0.5, endedAt), fresh });
  const isCurrentAt = ({ leftAt, at }) => endedAt <= leftAt && at < Math.min(next?.openedAt ?? NEVER, round.retiredAt);
  const end = { reader: "The end", at: facts.end, fresh: isReread(facts) ? 0 : NEVER };
  if (!decision) return [end];
  const own = facts.calls.filter(({ item }) => item === facts.item);
  // Once it is closed, a pull request passes on what its twins say.
  const hasSayAt = (at) => !facts.twins.length || stateAt(facts, at).isOpen;
  const isGreen = ({ call, sha, context, state }) =>
    own.includes(call) &&
    hasSayAt(call.sentAt) &&
    sha === digest &&
    context === `tickmark/${name}` &&
    state === "success";
  const isRerun = ({ kind, runId }) =>
    kind === "rerun" && facts.parkings.filter(({ run }) => run.id === runId).every(({ gate }) => gate === name);
  return [
    ...(overturning?.at === endedAt ? [] : [{ reader: "The log", at: endedAt }]),
    ...facts.probes
      .filter(({ passes }) => passes.some((pass) => holds(pass.decision)))
      .map(({ at }) => seen("A GET", at)),
    ...facts.requests
      .filter(({ method, body }) => method === "PUT" && holds(body?.decision))
      .map(({ at, answeredAt }) => ({ ...seen("A PUT", at, facts.settings.reconcileSeconds * SECOND), answeredAt })),
    ...[
      ...own
        .filter(({ kind, body }) => kind === "callback" && holds(body.data.gate.decision))
        .map(({ sentAt }) => seen("A callback", sentAt)),
      ...facts.statuses.filter(isGreen).map(({ call }) => seen("A status", decidedAt(facts, call))),
      ...own
        .filter(isRerun)
        .map((call) => seen("A re-run", decidedAt(facts, call), request.followHead ? VOUCHED_FOR : NEVER)),
      ...facts.waits
        .filter(({ gate, state }) => gate === name && state === "approved")
        .map(({ call }) => seen("A deployment", decidedAt(facts, call), VOUCHED_FOR)),
    ].filter(isCurrentAt),
    ...(holds(facts.decisions.decisions[name]) ? [end] : []),
  ];
}

/** When the service last could have held the call back: a token is fetched after that. */
export function decidedAt({ calls }, { sentAt }) {
  const auth = calls.findLast((call) => call.kind === "auth" && call.answeredAt === sentAt && call.sentAt < sentAt);
  return auth ? decidedAt({ calls }, auth) : sentAt;
}

/** A no stops an approval, or any gate that follows a pull request. */
const isStoppable = ({ kind, request }) => kind === "approval" || request.followHead;

/** Each act that stands against the round, with the time at which it ceases to and any excuse of its own. */
function* vetoesOf(facts, round) {
  const { decision, request, deciding, name } = round;
  const acts = facts.acts.filter((act) => isHeeded(facts, act));
  for (const act of decision ? acts : []) {
    const resume = acts.find((other) => other.command === "resume" && other.at >= act.at);
    // A yes that is read together with a later stop gives a pass that is stopped from the start.
    const isBornStopped =
      precedes(deciding ?? act, act) &&
      facts.events.some(({ type, at }) => type === "item.stopped" && at === round.endedAt);
    if (act.command === "stop" && !request.followHead)
      yield { act, from: isBornStopped ? round.endedAt : act.at, until: resume?.at, excuse: whyUntracked(facts, act) };
  }
  for (const act of acts.filter(({ is }) => is === "no" && isStoppable(round))) {
    const met = roundsMet(facts, act, name);
    if (!met.length || !reaches(facts, act, met.at(-1))) continue;
    const excuse = whyUnheeded(facts, act, met[0]);
    if (!met.at(-1).request.followHead && met.includes(round)) yield { act, excuse };
    else if (met.at(-1).request.followHead && decision && round.round >= met[0].round)
      yield { act, excuse, until: endOf(facts, act, name) };
  }
  for (const {
    acts: [yes],
  } of round.standing.filter(({ acts }) => acts.length)) {
    const later = acts.filter(
      (act) => act.who === yes.who && act !== yes && act.at >= yes.at && takesBack(facts, act, round),
    );
    for (const act of [...later, ...spoilingsOf(facts, yes)]) {
      const isEarly = !decision || (act.type ? act.at < round.endedAt : act.at < deciding.at);
      const guards = request.followHead && statesOver(facts, round.viewedAt, facts.end).every(({ isOpen }) => isOpen);
      // Other passes are final once they are given, and only a withdrawal overturns them.
      const isLasting = !decision || guards || (act.is === "withdrawal" && overturns(facts, act, round));
      if (!isEarly && !isLasting) continue;
      const isTie = !act.type && (!precedes(yes, act) || (isEarly && decision && !precedes(act, deciding)));
      yield { act, until: isLasting ? NEVER : round.endedAt + 0.25, excuse: isTie ? "tie" : undefined };
    }
  }
}

/** A doubt goes to every gate, and so does a no or a withdrawal unless it names another that is known. */
function takesBack(facts, act, { name }) {
  if (act.is !== "no" && act.is !== "withdrawal") return act.is === "doubt";
  const { seq } = judgementOf(facts, act);
  return (act.gate ?? name) === name || !facts.events.some((event) => event.name === act.gate && event.seq < seq);
}

/** The first entry in the log that can have come of the act, as far as it concerns the gate `name`. */
function judgementOf(facts, act, name = undefined) {
  // A read's last lookups can follow the judgement, since they are for other acts or for the objectors.
  const [arrivedAt, at, shownAt = arrivedAt] = arrivalOf(facts, act);

  // An overturning names no route, but the objection that follows it does.
  const routeAfter = (seq, at) =>
    facts.events.find((next) => next.seq === seq + 1 && next.at === at && next.type === "objection.raised")?.via;
  // A push rules its pusher out, which no act of theirs causes.
  const isEffect = ({
    type,
    actor,
    cause,
    seq,
    at,
    via = (type === "gate.overturned" && routeAfter(seq, at)) || act.via,
  }) =>
    actor === act.who.login &&
    via === act.via &&
    cause !== "not-eligible" &&
    /^(answer|objection|gate.overturned)/.test(type);
  const followsNext = (event) =>
    facts.acts.some(
      (other) =>
        other.who === act.who && (event.via ?? other.via) === other.via && at < other.at && other.at < event.at,
    );
  // A fault that begins once it has been judged holds nothing up.
  const isHeldUntil = (until) =>
    facts.troubles.some(
      (each) =>
        !each.kind.startsWith("delivery") && each.from <= Math.min(until, at + HOLD) && at - MINUTE <= each.until,
    );
  const isCountedAt = (event) =>
    facts.rounds.some(({ standing }) => standing.some((count) => count.at === event.at && count.acts.includes(act)));
  // Only a fault can keep it waiting, or in Slack the records that are posted one by one. Else what follows its
  // writer's next act by that route comes of that one, unless a round's answers say otherwise.
  const isInTime = (event) =>
    act.via === "slack" ||
    isCountedAt(event) ||
    (followsNext(event) ? isHeldUntil(event.at) : event.at < at + HOLD || wasTroubled(facts, 0, event.at));
  // Another gate that starts to take reviews looks back at this one.
  const isLookBack = (event) =>
    name && event.name !== name && isVerdict(act) && roundNamed(facts, event.name, event.round)?.openedAt > at;
  // A round's answers say which act each one is, and only a yes is ever taken out of them.
  const others = facts.rounds.flatMap(({ counts, standing }) =>
    counts.filter((count) =>
      standing.includes(count) ? count.acts.length && !count.acts.includes(act) : act.is === "no",
    ),
  );
  const isAnothers = (event) => isLookBack(event) || others.some(({ seq }) => seq === event.seq);
  const event = facts.events.find(
    (each) => isEffect(each) && each.at >= shownAt && isInTime(each) && !isAnothers(each),
  );
  // With no entry, only the rounds from before the read are sure to have met it.
  const seq = facts.events.find((each) => each.at > arrivedAt)?.seq ?? NEVER;
  return event ?? { at: Math.min(at, facts.end), seq };
}

/** The gate's rounds from the writing of a no to its judgement. It applies to the last. */
function roundsMet(facts, act, name) {
  const { seq } = judgementOf(facts, act, name);
  const rounds = facts.rounds.filter((round) => round.name === name);
  const [first] = rounds;
  if (act.at < first.openedAt) return isVerdict(act) && first.request.followHead ? [first] : [];
  // Long after a verdict was read, only a pull request's gate looks back at it.
  const readAt = knownAt(facts, act);
  const isTooLate = ({ request, openedAt }) =>
    isVerdict(act) && !request.followHead && openedAt > readAt + MINUTE && !wasTroubled(facts, readAt, readAt + MINUTE);
  const met = rounds.filter(
    (round) => round.opening.seq < seq && !(round.next?.openedAt < act.at) && !isTooLate(round),
  );
  // A verdict is no answer to the rounds from before the gate took reviews.
  return met.filter((_, index) => met.slice(0, index + 1).some((round) => !isVerdict(act) || speaksTo(act, round)));
}

/** Whether a no is to this round's gate: by name, or as an open approval, a pull request's gate or the last to pass. */
function reaches(facts, act, round) {
  const isFor = (each) => isStoppable(each) && speaksTo(act, each) && may(facts, act.who, act.at, each.request);
  if (!isFor(round) || act.gate) return isFor(round);
  const { seq } = judgementOf(facts, act);
  const earlier = facts.rounds.filter((each) => isStoppable(each) && speaksTo(act, each) && each.opening.seq < seq);
  // A round that opens between its writing and its judgement cannot rule its writer out.
  const wasFor = (each) => isFor(each) || (each.openedAt >= act.at && !!each.previous && wasFor(each.previous));
  const current = earlier.filter((each) => wasFor(each) && !(each.next?.opening.seq < seq));
  const isLive = ({ request, ending }) => request.followHead || !(ending?.seq < seq);
  if (isLive(round) || (round.deciding && precedes(act, round.deciding) && knownAt(facts, act) <= round.endedAt))
    return true;
  // "The approval that passed last" is that one, even if it has been asked again or its writer may not answer it.
  const passedLater = ({ decision, ending }) => decision?.passed && round.ending.seq < ending.seq && ending.seq < seq;
  return !current.some(isLive) && !earlier.some(passedLater);
}

/** Unnamed, a withdrawal reaches a pass only if that is the last, and its writer has no stake in any other gate. */
function overturns(facts, act, round) {
  const { seq } = judgementOf(facts, act);
  const isRival = ({ name, opening, ending, decision, request, events }) =>
    name !== round.name &&
    opening.seq < seq &&
    ((decision?.passed && ending.seq > round.ending.seq) ||
      ((request.followHead || !(ending?.seq < seq)) && events.some(({ actor }) => actor === act.who.login)));
  return (
    round.kind === "approval" &&
    !round.request.followHead &&
    (act.gate ? act.gate === round.name : !facts.rounds.some(isRival))
  );
}

function whyUnheeded(facts, act, { round, openedAt }) {
  if (round === 1 && second(act.at) === second(openedAt)) return "tie";
  // What comes from Slack or the page is stored at once, and judged only at a read: for Slack, one that shows its record.
  const shownAt = act.via === "slack" ? (ledgerCommentOf(facts, act)?.original.visibleAt ?? NEVER) : act.at;
  const read = facts.reads.find(({ confirmed, servedAt }) => confirmed && servedAt >= shownAt);
  const judgedAt = Math.max(judgementOf(facts, act).at, read?.answeredAt ?? facts.end);
  return wasDisabled(facts, act.at, judgedAt) ? "settings-changed" : undefined;
}

/** When an objection ended. `causes` checks that the log is right about it. */
function endOf(facts, no, name) {
  const ends = (event) =>
    event.type === "objection.lifted" &&
    event.name === name &&
    event.actor === no.who.login &&
    endersOf(facts, no, event).length;
  const first = facts.rounds.find((round) => round.name === name);
  // A review from before the first round stands only if GitHub still shows it as its writer's verdict.
  const isRevoked = (act) =>
    act.who === no.who && isVerdict(act) && act.is === "yes" && act.at >= no.at && act.at < first.openedAt;
  if (facts.acts.some(isRevoked) || facts.dismissals.get(no.comment)?.at < first.openedAt) return first.openedAt;
  // GitHub keeps no verdict for a dismissed review, so the look back cannot find one that was dismissed before it.
  const dismissedAt = no.at < first.openedAt ? facts.dismissals.get(no.comment)?.at : undefined;
  const lookBack = facts.reads.find(({ confirmed, sentAt }) => confirmed && sentAt >= first.openedAt);
  if (dismissedAt < lookBack?.servedAt) return dismissedAt;
  return facts.events.find(ends)?.at ?? NEVER;
}

/** What can have ended a no as the log says. */
function endersOf(facts, no, { name, round: number, cause, at, seq }) {
  const round = roundNamed(facts, name, number);
  if (at < no.at) return [];
  if (cause === "unauthorized") return standingChanged(facts, no.who, no.at, at) ? [no] : [];
  if (cause === "dismissed") return facts.dismissals.get(no.comment)?.at <= at && allows(round, "review") ? [no] : [];
  const words = facts.acts.filter(
    (act) => act.who === no.who && !precedes(act, no) && act.at <= at && hasGrant(facts, act),
  );
  if (cause === "withdrawn")
    return words.filter((act) => act.endsObjection && speaksTo(act, round) && allows(round, act.via));
  // An objector may relent although they could not approve, as they may withdraw.
  const bars = ({ detail, excuse }) => !excuse && !/^(an objection|that person|gates were off)/.test(detail);
  // After a rejection it is judged as the round that follows would judge it, which may be under a looser policy.
  const policies = new Set(switchesOver(facts, round.openedAt, at).map(({ policy }) => policy));
  const isLoosened = round.decision?.passed === false && policies.size > 1;
  const isMoot = ({ detail }) => isLoosened && detail === "the gate is strict";
  return words.filter(
    (act) => ![...flawsOf(facts, act, round, { at, seq })].some((flaw) => bars(flaw) && !isMoot(flaw)),
  );
}

/** In the end, a gate lists each objection that has not ended, whatever was pushed since. */
function* objectionsStand(facts) {
  for (const { name, label, objections, request } of facts.rounds.filter(({ next }) => !next)) {
    const listed = objections.map(({ actor }) => actor);
    if (request.followHead && !isDeepStrictEqual(listed.toSorted(), objectorsTo(facts, name).sort()))
      yield breach(`${label} lists the objections of ${listed.join(", ") || "nobody"}, and its log says otherwise.`);
    for (const act of facts.acts.filter((each) => each.is === "no" && isHeeded(facts, each))) {
      const met = roundsMet(facts, act, name);
      if (!met.at(-1)?.request.followHead || !reaches(facts, act, met.at(-1))) continue;
      if (endOf(facts, act, name) < NEVER || objectorsTo(facts, name).includes(act.who.login)) continue;
      const excuse = whyUnheeded(facts, act, met[0]) ?? standingChanged(facts, act.who, act.at, facts.end);
      yield breach(`${describe(act)} does not stand against ${name}.`, excuse ?? whyNeverKnown(facts, act));
    }
  }
  for (const act of facts.acts.filter((each) => each.is === "no" && each.gate === GUARD && isHeeded(facts, each))) {
    const isLeftOut = exemptionOf(facts, GUARD, act.at - SECOND) && !facts.rounds.some(({ name }) => name === GUARD);
    if (isLeftOut && statesOver(facts, act.at, facts.end).every(({ isOpen, draft }) => isOpen && !draft))
      yield breach(
        `${describe(act)} opened no round.`,
        wasDisabled(facts, act.at, facts.end) ? "settings-changed" : whyNeverKnown(facts, act),
      );
  }
}

/** The service reads an item's thread from the moment at which it first meets it. */
const whyUntracked = ({ reads }, act) => (reads[0]?.servedAt < act.at ? undefined : "untracked");

/** The item ends up as its last command left it, and while it is stopped no round opens or stays open. */
function* stopStands(facts) {
  const commands = facts.acts.filter((act) => ["stop", "resume"].includes(act.command) && isHeeded(facts, act));
  const log = facts.events.filter(({ type }) => type.startsWith("item."));
  const isStopped = log.at(-1)?.type === "item.stopped";
  const last = commands.at(-1);
  const wasRefused = last?.command === "resume" && wasGivenUp(facts, last);
  if (last && !wasRefused && isStopped !== (last.command === "stop")) {
    const isTie = commands.some((other) => other.command !== last.command && !precedes(other, last));
    const spoilt = last.command === "resume" && spoilingsOf(facts, last).length > 0 && "undone";
    // A Slack record that reads do not show for so long is taken for deleted, and its writer is told.
    const isUnseen =
      last.command === "resume" &&
      last.via === "slack" &&
      ledgerCommentOf(facts, last)?.original.visibleAt - last.at >= LAG_LIMIT &&
      "lag";
    const excuse =
      (isTie && "tie") ||
      spoilt ||
      isUnseen ||
      // Nothing is judged while the repository is out of the settings.
      (wasOff(facts, "repository", facts.end, facts.end) && "settings-changed") ||
      whyUntracked(facts, last) ||
      standingChanged(facts, last.who, last.at, facts.end);
    yield breach(`${describe(last)} had no effect.`, excuse ?? whyNeverKnown(facts, last));
  }
  for (const { label, request, stopped, opening, ending } of facts.rounds) {
    const isStoppedBy = (seq) => log.findLast((event) => event.seq < seq)?.type === "item.stopped";
    const outlasts = ({ type, seq, at }) => type === "item.stopped" && opening.seq < seq && !(ending?.at <= at);
    if (!!stopped !== (isStopped && !request.followHead)) yield breach(`${label} is wrong about the stop.`);
    if (request.followHead ? ending?.cause === "stopped" : isStoppedBy(opening.seq) || log.some(outlasts))
      yield breach(`${label} was ${request.followHead ? "cancelled by" : "open during"} a stop.`);
  }
}

/** All readers agree on whether a pass holds, and none stays contested. */
export function* contested(facts, count) {
  for (const [index, { at, passes }] of facts.probes.entries()) {
    for (const { decision, isListed, receipt, status } of passes) {
      const { gate, contested, stopped, overturnedAt, request } = decision;
      const where = `At ${timeOf(at)} ${gate} is ${contested ? "" : "not "}contested`;
      if (contested) count("vetoes", "seen to contest a pass");
      if (isListed && (contested || stopped || overturnedAt))
        yield breach(`${where}, does not hold, and is in the decisions.`);
      if (!stopped && !overturnedAt && (receipt === "contested") !== !!contested)
        yield breach(`${where}, and its receipt is ${receipt}.`);
      const before = facts.probes[index - 1];
      const wasContested = before?.passes.some((pass) => pass.decision.gate === gate && pass.decision.contested);
      if (!contested || !wasContested || !request.followHead || status !== "success" || at - before.at < TRANSIT)
        continue;
      const holdsStatus = ({ kind, call, until }) =>
        until > before.at - MINUTE && !(call === "post" && /outage|lostReply/.test(kind));
      yield breach(`${where}, and its commit is still green.`, facts.troubles.some(holdsStatus) && "outage");
    }
  }
  for (const { label, decision } of facts.rounds)
    if (decision?.contested)
      yield breach(`${label} stays contested.`, wasDisabled(facts, 0, facts.end) && "settings-changed");
}

/** Nothing is rejected, overturned, taken back, stopped or lifted unless somebody did something that can cause it. */
export function* causes(facts) {
  for (const event of facts.events) {
    const { type, actor, at, name, via } = event;
    const round = roundNamed(facts, name, event.round);
    const acts = facts.acts.filter(
      (act) => act.at <= at && (actor ?? act.who.login) === act.who.login && hasGrant(facts, act),
    );
    const wasAuthorized = (act) => may(facts, act.who, act.at) || may(facts, act.who, at);
    const isNo = (act) => act.is === "no" && (act.gate ?? name) === name && wasAuthorized(act);
    const undoes = (act) =>
      takesBack(facts, act, round) ||
      // To a gate that takes no reviews, or that `paths` leaves out, an approving one is only its words.
      (act.hasDoubt && (!round.request.reviews || round.retiredAt <= at)) ||
      spoilingsOf(facts, act).some((each) => each.at <= at) ||
      standingChanged(facts, act.who, act.at, at) ||
      contributionOf(facts, act.who, round.request, at);
    const isDismissed = (act) => facts.dismissals.get(act.comment)?.at <= at;
    const hasCause = {
      "gate.decided": () => event.passed || acts.some(isNo),
      "objection.raised": () => acts.some((act) => isNo(act) && act.via === via),
      "objection.lifted": () => acts.some((act) => isNo(act) && endersOf(facts, act, event).length),
      "answer.withdrawn": () => acts.some(undoes) || (event.cause === "overtaken" && facts.acts.some(isDismissed)),
      "gate.overturned": () => acts.some((act) => wasAuthorized(act) && undoes(act)) || facts.acts.some(isDismissed),
      "item.stopped": () => acts.some((act) => act.command === "stop" && wasAuthorized(act)),
      "item.resumed": () => acts.some((act) => act.command === "resume" && wasAuthorized(act)),
    }[type];
    if (hasCause && !hasCause()) yield breach(`${type} at ${timeOf(at)} (${[name, actor, event.cause]}) has no cause.`);
  }
  for (const round of facts.rounds.filter(({ decision, state }) => decision?.passed || state === "open")) {
    const guards = round.request.followHead && round.isCurrent && !round.overturning && isReread(facts);
    // Closing the pull request makes its pass final.
    const closedAt = facts.issue.closedAt && facts.itemChanges.findLast(({ type }) => type === "closed")?.at;
    const at = !round.decision ? facts.end : guards ? Math.max(closedAt ?? facts.end, round.endedAt) : round.endedAt;
    // A pass is about one commit. With gates off it stays current after a push, whose people have no part in it.
    const lastOnIt = facts.itemChanges.findLast(({ head }) => head === round.digest)?.at ?? 0;
    const until = guards && round.decision ? Math.max(round.endedAt, lastOnIt) : at;
    for (const {
      acts: [{ who }],
    } of round.standing.filter(({ acts }) => acts.length)) {
      const change = contributionOf(facts, who, round.request, until);
      // Commits are listed when a yes is judged, so their writers leave an open round only before it would pass.
      if (change && (round.decision || !change.writers.includes(who)))
        yield breach(`${round.label} rests on a contributor.`, whyUnknownContribution(facts, who, change, at));
      const leftUnseen = standingChanged(facts, who, round.endedAt - TRANSIT * 3, round.endedAt);
      if (round.decision && !may(facts, who, round.endedAt))
        yield breach(`${round.label} passed on ${who.login}, who had left.`, leftUnseen);
    }
  }
}
