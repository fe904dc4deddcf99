// A job that waits on an environment is approved only on a pass of the rule's own round, which approves no other, and every
// other end rejects it. `noes.ts` checks that no unread no stood against the pass.
import { breach, LAG_LIMIT } from "./excuses.ts";
import { NEVER, timeOf } from "./facts.ts";
import { decidedAt } from "./noes.ts";
import { wasDisabled } from "./people.ts";

export function* deployments(facts, count) {
  const spent = new Set();
  for (const wait of facts.waits) {
    const { environment, attempt, state, call, comment } = wait;
    const job = `The job that waited on ${environment} from ${timeOf(wait.at)}`;
    const at = call ? decidedAt(facts, call) : facts.end;
    const isOwn = ({ requestedBy: { deployment }, openedAt }) =>
      deployment?.environment === environment && deployment.attempt === attempt && openedAt <= at;
    const own = facts.rounds.filter(isOwn);
    // A no rejects the job, whatever is asked before GitHub hears of it. Other ends leave it to a later round.
    const isNo = (each) => each.decision?.passed === false && wait.at <= each.endedAt && each.endedAt <= at;
    const last = own.find(isNo) ?? own.at(-1);
    const round = spent.has(last) ? undefined : last;
    count("jobs", state ?? (wait.endedAt ? "cancelled" : "waiting"));

    if (state === "approved") {
      if (!round) yield breach(`${job} was approved on no round of its own.`, whyMistaken(facts, wait));
      else if (!holds(facts, round, at - 0.5) && !holds(facts, round, at))
        yield breach(`${job} was approved, and no pass of ${round.label} held.`);
      else if (!comment.includes(round.decision.attestedBy) || !comment.includes(`/issues/${facts.issue.number}`))
        yield breach(`${job} was not told who approved it, and where.`);
    } else if (state === "rejected") {
      const isBarred = wasDisabled(facts, wait.at, at) || wasStopped(facts, wait.at, at);
      if (!isBarred && !round) yield breach(`${job} was rejected unasked.`, whyMistaken(facts, wait));
      else if (!isBarred && (at < round.endedAt || holds(facts, round, at)))
        yield breach(
          `${job} was rejected, though ${round.label} was open or had passed.`,
          whyMistaken(facts, wait, true),
        );
    } else if (!wait.endedAt && round?.state !== "open")
      yield breach(`${job} is left waiting, with no round open.`, whyUnasked(facts, wait, round));
    // An answer that was meant for an earlier job uses up no round of this one.
    for (const each of own) if (state && each.endedAt <= at) spent.add(each);
  }
}

const holds = (facts, { decision, endedAt, overturning, next }, at) =>
  decision?.passed &&
  endedAt <= at &&
  at < Math.min(overturning?.at ?? NEVER, next?.openedAt ?? NEVER) &&
  !wasStopped(facts, at, at);

function wasStopped({ events }, from, until) {
  const log = events.filter(({ type, at }) => type.startsWith("item.") && at <= until);
  return log.some(({ type }, index) => type === "item.stopped" && !(log[index + 1]?.at < from));
}

/** GitHub's call names no job, so an answer to the one before can reach the next. */
function whyMistaken({ waits, calls }, wait, isAsked = false) {
  const before = waits.findLast((each) => each.gate === wait.gate && each.at < wait.at);
  const read = calls.findLast(({ kind, answeredAt }) => kind === "run" && answeredAt <= wait.call.sentAt);
  if (!before) return undefined;
  if (before.attempt < wait.attempt) return read?.servedAt <= wait.visibleAt && "job-in-doubt";
  if (before.call.confirmed) return undefined;
  // An approval is repeated only while the run shows no change, and a rejection until GitHub confirms it.
  if (wait.state === "approved") return read.servedAt <= before.answerVisibleAt && "job-in-doubt";
  return (before.state === "rejected" || !isAsked) && "job-in-doubt";
}

function whyUnasked(facts, { gate, attempt, at, visibleAt, heardAt }, round) {
  if (wasDisabled(facts, at, facts.end)) return "settings-changed";
  // A round that had ended before the job began to wait was not about it.
  if (round?.endedAt >= at) return undefined;
  // Reads still showed the attempt before. Its round is open, and this one is asked when that ends.
  const isBefore = ({ name, state, requestedBy }) =>
    name === gate && state === "open" && requestedBy.deployment?.attempt < attempt;
  if (visibleAt > heardAt && facts.rounds.some(isBefore)) return "lag";
  const isSync = (request) => request.method === "POST" && request.status === 200 && request.at > visibleAt;
  if (facts.requests.some(isSync)) return undefined;
  return heardAt ? visibleAt - at >= LAG_LIMIT && "lag" : "delivery-lost";
}
