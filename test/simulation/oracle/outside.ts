// Once faults stop, comments, Slack, statuses and callbacks are true, and the object rests.
import { isDeepStrictEqual } from "node:util";
import { buttonsOf } from "../../../src/sandbox/slack/messages.ts";
import { asksForAnswer } from "../script.ts";
import { boxesOf, isTicked } from "./edits.ts";
import { breach, exemptionOf, isReread, lastReadBefore, outlagged } from "./excuses.ts";
import { allows, objectorsTo, stateAt, statesOver } from "./facts.ts";
import { whyUnheeded } from "./life-cycle.ts";
import { decidedAt } from "./noes.ts";
import { wasDisabled } from "./people.ts";

const MOST_REPOSTS = 3;
/** A round is hours old by the time it is watched, so it is read a few times an hour. */
const MOST_IDLE_READS = 6;
const WORST_FIRST = ["failure", "pending", "success"];

export function* outside(facts) {
  const lastWrite = ({ revisions }) => revisions.findLast((edit) => !facts.byPeople.has(edit) && edit.at < facts.end);
  for (const round of facts.rounds) {
    const { name, label, state, kind, posts, announcements } = round;
    const live = posts.filter(
      ({ comment }) => !comment.deleted && asksForAnswer(lastWrite(comment) ?? comment.original),
    );
    const isGivenUp = !live.length && posts.filter(({ comment }) => comment.deleted).length > MOST_REPOSTS;
    if (
      !isGivenUp &&
      !isDeepStrictEqual(
        live.map(({ comment }) => comment.url),
        state === "open" ? [round.comment] : [],
      )
    )
      yield breach(
        `${label} is ${state}, and has ${live.length} comments that ask for an answer.`,
        posts.some(outlagged) && "lag",
      );
    for (const post of live.filter(({ comment }) => kind !== "selection" && isTicked(comment.latest)))
      yield breach(`${label} is left with its box ticked.`, outlagged(post) && "lag");

    const hasYesButton = ({ message }) => buttonsOf(message).length > (kind === "approval" ? 1 : 0);
    const hasBox = ({ comment }) => boxesOf(comment.original).length > 0;
    if ((!allows(round, "tick") && posts.some(hasBox)) || (!allows(round, "slack") && announcements.some(hasYesButton)))
      yield breach(`${label} offers a route that it does not take.`);
    const isEndTold = facts.slackPosts.some(({ message }) => message.text.startsWith(`${name}, round ${round.round}:`));
    if (round.request.slackChannel && (state === "open" ? !announcements.length : announcements.length && !isEndTold))
      yield breach(`Slack was not told of ${label}.`);
    if (facts.settings.callback && !isCalledBack(facts, round))
      yield breach(`The callback for ${label} is wrong.`, round.decision?.contested && "settings-changed");
  }
}

function isCalledBack({ calls, end }, { name, round, state, decision }) {
  const own = calls.filter(
    ({ body, sentAt }) => sentAt < end && body?.data?.gate.name === name && body.data.gate.round === round,
  );
  if (state === "open") return own.length === 0;
  const types = [`gate.${state}`, ...(decision?.overturnedAt ? ["gate.overturned"] : [])];
  const ids = new Set(own.map(({ headers }) => headers["webhook-id"]));
  const arrived = (type) => own.some(({ body, failed }) => body.type === type && !failed);
  return types.every(arrived) && ids.size === types.length && own.every(({ body }) => types.includes(body.type));
}

/** A draft that was never asked loses its exemption with its base, and has no gate until it is ready. */
function standingExemption(facts, name) {
  const exemption = exemptionOf(facts, name);
  const isUnasked = facts.issue.draft && !facts.rounds.some((round) => round.name === name);
  const isRetargeted = facts.itemChanges.some(({ type, at }) => type === "edited" && at > exemption?.at);
  return isUnasked && isRetargeted ? undefined : exemption;
}

/** What one pull request's gate makes of a commit in the end; nothing if it has no such gate. */
function verdictOn(facts, name, commit) {
  const rounds = facts.rounds.filter((round) => round.name === name);
  const { request, digest, decision } = rounds.find(({ isCurrent }) => isCurrent) ?? {};
  const exemption = standingExemption(facts, name);
  // A draft that was never asked has no gate on a commit that it has moved to.
  const hasSay = exemption && (exemption.commit === commit || !facts.issue.draft);
  if (!hasSay && !rounds.some((round) => round.request.followHead)) return undefined;
  if (objectorsTo(facts, name).length) return "failure";
  if (exemption?.commit === commit) return "success";
  if (!request?.followHead || digest !== commit || !decision || decision.overturnedAt || decision.contested)
    return "pending";
  return decision.passed ? "success" : "failure";
}

/** Why the service has not acted on the last changes to one of the pull requests. */
function whyBehind(pulls) {
  const unread = (pull) => pull.itemChanges.filter(({ at }) => at >= lastReadBefore(pull, pull.end));
  if (pulls.some((pull) => wasDisabled(pull, 0, pull.end))) return "settings-changed";
  return pulls.flatMap((pull) => unread(pull).map((change) => whyUnheeded(pull, change))).find(Boolean);
}

/** A commit turns green only on a pass or an exemption, and ends up showing the worst that its open pull requests say. */
export function* statuses(facts) {
  const { issue, twins, statuses } = facts;
  const pulls = [facts, ...twins];
  const shownOn = (name, commit) =>
    statuses.findLast(({ sha, context }) => sha === commit && context === `tickmark/${name}`);
  for (const status of statuses.filter(({ state, call }) => state === "success" && call.item === facts.item)) {
    const [name, at] = [status.context.slice("tickmark/".length), decidedAt(facts, status.call)];
    const queued = pulls
      .flatMap(({ itemChanges }) => itemChanges)
      .find(({ queueCommit }) => queueCommit === status.sha);
    const commit = queued?.head ?? status.sha;
    const where = `${name} on ${queued ? "the queue's commit for " : ""}${commit.slice(0, 7)}`;
    const isOnIt = (round) => round.name === name && round.request.followHead && round.digest === commit;
    const hasPassed = (pull) =>
      pull.rounds.some((round) => isOnIt(round) && round.decision?.passed && round.endedAt <= status.call.sentAt);
    const wasExempt = ({ events }) =>
      events.some((event) => event.found === "none" && event.commit === commit && event.at <= at);
    if (!pulls.some((pull) => hasPassed(pull) || wasExempt(pull))) yield breach(`${where} was green before a pass.`);
    for (const twin of twins) {
      const open = twin.rounds.find((round) => isOnIt(round) && round.openedAt < at && at < round.endedAt);
      if (!open || !statesOver(twin, open.viewedAt, at).every(({ isOpen }) => isOpen)) continue;
      yield breach(
        `${where} turned green while a twin's round was open on it.`,
        at - open.openedAt < 1000 && "in-flight",
      );
    }
    // A commit that has left the queue is thrown away, and a closed pull request keeps its status.
    const isKept = !queued || pulls.some((pull) => pull.issue.queueCommit === status.sha);
    const keepsIt = (pull) =>
      verdictOn(pull, name, commit) === "success" ||
      (wasExempt(pull) && pull.itemChanges.some(({ type, head }) => type === "closed" && head === commit));
    if (shownOn(name, status.sha) === status && isKept && !pulls.some(keepsIt))
      yield breach(`${where} is green, and no current round passed for it.`, whyBehind(pulls));
  }

  const { head, isOpen, isGuarded } = stateAt(facts, facts.end);
  // Leaving the queue is not among the changes.
  const { queueCommit } = issue;
  const onHead = pulls.filter((pull) => pull.issue.closedAt === null && pull.issue.head === head);
  for (const name of new Set(isOpen ? facts.events.flatMap((event) => event.name ?? []) : [])) {
    const current = facts.rounds.find((round) => round.name === name && round.isCurrent);
    const exemption = standingExemption(facts, name);
    const shown = shownOn(name, head)?.state;
    if (exemption?.commit === head && isGuarded && shown === "success")
      yield breach(`${name} is green on a change to a guarded file.`, whyBehind(pulls));
    if ((exemption?.commit ?? (current?.request.followHead && current.digest)) !== head) continue;
    const expected = WORST_FIRST.find((state) => onHead.some((pull) => verdictOn(pull, name, head) === state));
    // A draft that was never asked is not looked at again until it is ready.
    if (shown !== expected && !(exemption && issue.draft && shown === "pending"))
      yield breach(`${name} should be ${expected}, and its commit shows ${shown}.`, whyBehind(pulls));
    const entry = queueCommit && facts.itemChanges.find((change) => change.queueCommit === queueCommit);
    if (entry && current?.decision && shownOn(name, queueCommit)?.state !== expected)
      yield breach(`${name} should be ${expected} on the queue's commit.`, whyBehind(pulls));
  }
}

export function* quiet(facts) {
  const { rounds, calls, errors, twins, events } = facts;
  const { from, until, alarmAt } = facts.quiet;
  yield* errors.map((error) => breach(error));
  // Only a lookup can show that an objector has left the authorized users.
  const isObjectedTo = rounds.some(({ name }) => objectorsTo(facts, name).length > 0);
  const withEachRead = ["auth", ...(isObjectedTo ? ["team", "permission"] : [])];
  const made = calls.filter(({ sentAt, kind }) => from <= sentAt && sentAt < until && !withEachRead.includes(kind));
  // No round follows such a reopening, and the last one is not watched again.
  const wasReopenedWhileOff = facts.itemChanges.some(
    ({ type, at }) => type === "reopened" && wasDisabled(facts, at, facts.end),
  );
  const mayWatch = isReread(facts) || events.some(({ name }) => exemptionOf(facts, name));
  if (alarmAt === null ? isReread(facts) : !mayWatch)
    yield breach(
      `An alarm is ${alarmAt ? "left set" : "missing"}.`,
      !alarmAt && wasReopenedWhileOff && "settings-changed",
    );
  // Each look at a pass also has the twins that hold it back read again.
  const least = rounds.some(({ state }) => state === "open") ? 1 : 0;
  const most = (mayWatch + twins.length) * MOST_IDLE_READS;
  if (made.some(({ kind }) => kind !== "read") || made.length < least || made.length > most)
    yield breach(`In an idle hour the calls were: ${made.map(({ kind }) => kind).join(", ") || "none"}.`);
}
