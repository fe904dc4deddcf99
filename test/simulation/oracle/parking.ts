// A run is re-run once for each attempt that parked, only on a pass, and always then. `noes.ts` checks that the pass held.
import { breach, HOLD, lastReadBefore, TRANSIT } from "./excuses.ts";
import { NEVER, roundNamed, statesOver } from "./facts.ts";
import { decidedAt, VOUCHED_FOR } from "./noes.ts";
import { isTightenedAt, wasDisabled } from "./people.ts";

const isSameStep = (a, b) => ["run", "attempt", "gate", "round"].every((field) => a[field] === b[field]);

export function* parking(facts, count) {
  const parks = facts.parkings.filter(({ method, isParked }) => method === "PUT" && isParked !== false);
  for (const call of facts.calls.filter(({ kind }) => kind === "rerun")) {
    const own = parks.filter(({ run, at }) => run.id === call.runId && at <= call.sentAt);
    const flaws = own.map((park) => flawOf(facts, park, decidedAt(facts, call)));
    if (flaws.every(Boolean))
      yield breach(`Run ${call.runId} was re-run, but ${flaws.at(-1) ?? "it never parked here"}.`);
  }
  for (const { run, attempt, call } of facts.runChanges.filter(({ call }) => call?.item === facts.item)) {
    count("parking", "re-run");
    if (parks.some((park) => park.run === run && park.attempt === attempt - 1)) continue;
    yield breach(
      `Attempt ${attempt - 1} of run ${run.id} did not park, and was re-run.`,
      whyRaced(facts, run, attempt - 1, call),
    );
  }
  for (const park of parks.filter((each) => each.isParked && isOwed(facts, each))) {
    const { label, endedAt } = roundOf(facts, park);
    const excuse = wasDisabled(facts, lastReadBefore(facts, endedAt), NEVER)
      ? "settings-changed"
      : whyInDoubt(facts, park);
    yield breach(`${label} passed, and run ${park.run.id} is still parked.`, excuse);
  }
}

/** The round that a step parked on, or the one to which a tightened policy has carried it over. */
function roundOf(facts, park) {
  let round = roundNamed(facts, park.gate, park.round);
  const isCarried = ({ state, next }) =>
    state === "stale" &&
    next &&
    !next.opening.by &&
    isTightenedAt(facts, round, next.openedAt) &&
    next.digest === round.digest;
  while (isCarried(round)) round = round.next;
  return round;
}

/** Why the round that a step parked on gave no grounds for a re-run at that time. */
function flawOf(facts, park, at) {
  const { label, decision, endedAt, next, retiredAt, overturning, request, digest, base } = roundOf(facts, park);
  const calls = facts.parkings.filter((each) => isSameStep(each, park) && each.at < at);
  const last = calls.at(-1);
  // A call to park that was still on its way may have come after the one to unpark.
  const isOvertaken = calls.some(({ method, answeredAt }) => method === "PUT" && answeredAt >= last.at);
  if (last?.method === "DELETE" && last.isParked === false && !isOvertaken) return "its step had unparked";
  if (!decision?.passed || at < endedAt) return `${label} had not passed`;
  if (Math.min(next?.openedAt ?? NEVER, retiredAt, overturning?.at ?? NEVER) < at)
    return `the pass of ${label} no longer held`;
  const hasMoved = (state) => state.head !== digest || state.base !== base;
  return (
    request.followHead &&
    statesOver(facts, at - VOUCHED_FOR - TRANSIT, at).every(hasMoved) &&
    "the pull request had moved on"
  );
}

/** GitHub's call names no attempt. A person started this one, and the service's last read of the run did not show it. */
function whyRaced({ runChanges, calls }, run, attempt, { sentAt }) {
  const start = runChanges.find((change) => change.run === run && change.attempt === attempt);
  const read = calls.findLast(
    ({ kind, runId, answeredAt }) => kind === "run" && runId === run.id && answeredAt <= sentAt,
  );
  return start.byHand && read?.servedAt <= start.visibleAt && "in-flight";
}

/** The pass holds to the end and was never stopped, and the attempt failed and is still the run's last. */
function isOwed(facts, park) {
  const { endedAt, request } = roundNamed(facts, park.gate, park.round);
  const { passed, round } = facts.decisions.decisions[park.gate] ?? {};
  const last = facts.runChanges.findLast(({ run }) => run === park.run);
  // A step that asks to park once the round is over takes the result itself.
  const unparks = ({ method, isParked, answeredAt }) => method === "DELETE" || (!isParked && endedAt <= answeredAt);
  const isUnparked = facts.parkings.some(
    (each) => unparks(each) && isSameStep(each, park) && each.answeredAt >= park.at,
  );
  const wasStopped =
    !request.followHead && facts.events.some(({ type, at }) => type === "item.stopped" && at >= endedAt);
  return (
    passed &&
    round === park.round &&
    !wasStopped &&
    !isUnparked &&
    last.attempt === park.attempt &&
    last.conclusion === "failure"
  );
}

/** A call may have landed, for all that the service knows, so it is not made again. The log and the thread must say so. */
function whyInDoubt(facts, { run }) {
  const isLogged = facts.events.some((event) => event.cause === "unconfirmed" && event.run === String(run.id));
  const isTold = facts.posts.some(({ role, comment }) => role === "notRerun" && comment.original.body.includes(run.id));
  const restarts = facts.troubles.filter(({ kind }) => kind === "restart");
  const isInDoubt = ({ kind, runId, confirmed, answeredAt }) =>
    runId === run.id &&
    (kind === "rerun" ? !confirmed : restarts.some(({ from }) => answeredAt <= from && from <= answeredAt + HOLD));
  return isLogged && isTold && [facts, ...facts.twins].some(({ calls }) => calls.some(isInDoubt)) && "rerun-in-doubt";
}
