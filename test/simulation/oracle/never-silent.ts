// Every authorized attempt is counted, or refused for a true reason where its author can see it.
import { runAround } from "./edits.ts";
import { excuseForUnjudged, excuseForUnshown } from "./excuses.ts";
import { addresses, describe, isTyped, NEVER } from "./facts.ts";
import { alwaysMay, channelMayAnswer, isListed } from "./people.ts";
import { isTrue } from "./reasons.ts";
import { surelyInTime } from "./timing.ts";

export function* neverSilent(facts, count) {
  /** By person: the attempt that each refusal has been set against. */
  const claims = new Map();
  const owed = facts.acts
    .map((act) => ({ act, rounds: roundsOwedTo(facts, act) }))
    .filter(({ rounds }) => rounds.length > 0)
    .map(({ act, rounds }) => ({ act, rounds, excuse: excuseForUnjudged(facts, act, rounds) }));
  // An attempt that could be excused must not take the refusal of one that could not.
  for (const { act, rounds, excuse } of owed.sort((a, b) => !!a.excuse - !!b.excuse)) {
    count("attempts", "owed an outcome");
    if (isCounted(facts, act, rounds)) continue;
    if (act.via === "slack" && !channelMayAnswer(facts)) {
      if (!toldInSlack(facts, act.who.login, act.at)) yield `${describe(act)} lacked a grant, and nobody said so.`;
      continue;
    }
    const logged = facts.refusals.filter((refusal) => mayConcern(facts, refusal, act));
    const attempt = { act, refusals: logged.filter((refusal) => isTrueOfAny(facts, refusal, act, rounds)) };
    if (!claims.has(act.who)) claims.set(act.who, new Map());
    if (claim(facts, attempt, claims.get(act.who))) {
      if (attempt.refusals.some((refusal) => isShown(facts, refusal))) continue;
      const unshown = attempt.refusals.map((refusal) => excuseForUnshown(facts, refusal, act)).find(Boolean);
      if (unshown) count("excused", unshown);
      else yield `${describe(act)} was refused as ${attempt.refusals[0].reason}, but nowhere that its author can see.`;
      continue;
    }
    const untrue = logged.filter((refusal) => !attempt.refusals.includes(refusal)).map(({ reason }) => reason);
    if (excuse) count("excused", excuse);
    else yield `${describe(act)} on ${rounds[0].label} was neither counted nor truly refused (logged: ${untrue}).`;
  }
}

function roundsOwedTo(facts, act) {
  if (!alwaysMay(facts, act.who, act.at, NEVER)) return [];
  const addressed = facts.rounds.filter((round) => addresses(act, round));
  if (act.via !== "slack") return addressed.filter((round) => surelyInTime(facts, act, round));
  // A Slack message exists for the service from its delivery, and meets the gate as it is then.
  const heardAt = facts.heardAt.get(act.ts);
  if (!isListed(act) || heardAt === undefined) return [];
  return addressed.filter((round) => !isTyped(act) || (surelyInTime(facts, act, round) && heardAt < round.endedAt));
}

/** A tick that was erased and made again is one attempt. */
function isCounted(facts, act, rounds) {
  const answers = (isTyped(act) ? facts.rounds : rounds).flatMap((round) => round.answers);
  return answers.some(({ acts }) => acts.some((counted) => isSameAttempt(facts, counted, act)));
}

function isSameAttempt(facts, a, b) {
  const runOf = ({ comment, revision }) => runAround(facts, comment, revision).written;
  return a === b || (a.via === "tick" && b.via === "tick" && a.who === b.who && runOf(a) === runOf(b));
}

/** A refused run of edits may be put down to whoever spoilt it. */
function mayConcern(facts, refusal, act) {
  if (refusal.via !== act.via || refusal.at < act.at) return false;
  if (act.via !== "tick") return refusal.actor === act.who.login;
  const editors = runAround(facts, act.comment, act.revision).onward.map(({ editor }) => editor.login);
  return [null, ...editors].includes(refusal.actor);
}

/** Typed words may be refused on the round that took the place of theirs; edited ones on whatever they now address. */
function isTrueOfAny(facts, refusal, act, rounds) {
  const isOn = (round) => refusal.name === round.name && refusal.round === round.round && addresses(act, round);
  const isPlaced = refusal.reason === "edited" || facts.rounds.some(isOn) || (act.ts && refusal.name === null);
  return isPlaced && rounds.some((round) => isTrue(refusal, facts, act, round));
}

/** Finds the attempt a refusal of its own, moving other attempts to other refusals if need be. */
function claim(facts, attempt, claims, tried = new Set()) {
  return attempt.refusals.some((refusal) => {
    if (tried.has(refusal)) return false;
    tried.add(refusal);
    const holder = claims.get(refusal);
    if (holder && isSameAttempt(facts, holder.act, attempt.act)) return true;
    return (!holder || claim(facts, holder, claims, tried)) && claims.set(refusal, attempt);
  });
}

function toldInSlack({ slackPosts }, login, since) {
  return slackPosts.some(({ call, message }) => call.servedAt >= since && message.text.includes(login));
}

function isShown(facts, refusal) {
  if (refusal.via === "slack") return toldInSlack(facts, refusal.actor, refusal.at);
  const says = (revision) =>
    !facts.byPeople.has(revision) &&
    revision.at >= refusal.at &&
    revision.body.split("\n").some((line) => line.startsWith("⚠️") && line.includes(refusal.actor ?? ""));
  return facts.posts.some(({ comment }) => comment.revisions.some(says));
}
