// What happens once, happens exactly once.
import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "../../../src/time.ts";
import { isMarked, ledgerCommentOf, retiredAt, spoilingsOf } from "./edits.ts";
import { breach, LAG_LIMIT, outlagged } from "./excuses.ts";
import { describe, isTyped, isVerdict, NEVER, second } from "./facts.ts";
import { hasGrant, isListed, may, standingChanged } from "./people.ts";

/** A remark's writer may be remembered as unauthorized for so long. */
const CACHED_NO = 5 * MINUTE;

export function* unchanged({ probes, decisions, rounds }) {
  const lasting = ({ contested, stopped, ...decision } = {}) => decision;
  const isSame = (earlier, index) =>
    isDeepStrictEqual({ ...lasting(decisions.history[index]), ...lasting(earlier) }, lasting(decisions.history[index]));
  if (!probes.every(({ history }) => history.every(isSame))) yield breach("A decision in history changed.");
  const decided = rounds.filter(({ decision }) => decision).sort((a, b) => a.ending.seq - b.ending.seq);
  const holds = ({ passed, overturnedAt, contested, stopped }) => !passed || !(overturnedAt || contested || stopped);
  const current = decided.filter(({ isCurrent, decision }) => isCurrent && holds(decision));
  if (
    !isDeepStrictEqual(
      decisions.history.map(lasting),
      decided.map(({ decision }) => lasting(decision)),
    )
  )
    yield breach("The history differs from the gates' decisions.");
  if (
    !isDeepStrictEqual(decisions.decisions, Object.fromEntries(current.map(({ name, decision }) => [name, decision])))
  )
    yield breach("The decisions differ from their gates'.");
}

export function* notDoubled(facts) {
  /** Each post after the first needs a cause: all before it were deleted, or no read showed the last. */
  function* copies(posts, what) {
    const sent = posts.toSorted((a, b) => a.call.sentAt - b.call.sentAt);
    for (const [index, { call }] of [...sent.entries()].slice(1)) {
      const isGone = ({ comment }) =>
        Math.min(facts.deletedAt.get(comment) ?? NEVER, retiredAt(comment)) <= call.sentAt;
      if (!sent.slice(0, index).every(isGone))
        yield breach(`${what} was posted twice.`, sent.slice(0, index).some(wasHidden) && "lag");
    }
  }
  /** Without its reply or its delivery, a post is looked for only briefly. */
  function wasHidden({ comment: { original }, call }) {
    const isKnown = call.confirmed || facts.heardAt.get(original) < call.sentAt + 5 * SECOND;
    return original.visibleAt - call.sentAt >= (isKnown ? LAG_LIMIT : 5 * SECOND);
  }

  for (const round of facts.rounds) {
    const { label, state, announcements, answers, standing } = round;
    const logged = (type) => round.events.filter((event) => event.type === type).length;
    yield* copies(round.posts, label);
    if (logged("gate.opened") !== 1 || logged(`gate.${state}`) !== (state === "open" ? 0 : 1))
      yield breach(`${label} did not open once and end once.`);
    // Someone who approved may still ask for changes.
    const votes = new Set(answers.map(({ actorId, outcome }) => `${actorId} ${outcome === "changes-requested"}`));
    if (votes.size !== standing.length) yield breach(`${label} counted someone twice.`);
    const wasReplyLost = announcements.filter(({ call }) => call.confirmed).length <= 1;
    if (announcements.length > 1) yield breach(`${label} was announced twice.`, wasReplyLost && "slack-told-twice");
    if (logged("gate.reminded") > 1) yield breach(`${label} reminded people twice.`);
  }
  for (const act of facts.acts) {
    const uses = facts.rounds.filter(({ standing }) => standing.some(({ acts }) => acts.includes(act)));
    const most = isVerdict(act) || act.is === "no" ? new Set(uses.map(({ name }) => name)).size : 1;
    if (uses.length > most) yield breach(`${describe(act)} was counted in ${uses.length} rounds.`);
    if (act.ts)
      yield* copies(
        facts.posts.filter(({ ts }) => ts === act.ts),
        `The record of ${describe(act)}`,
      );
  }
  const refusals = facts.events.filter(({ type, via }) => type === "answer.refused" && via !== "tick");
  for (const same of Object.values(Object.groupBy(refusals, ({ actor, via, name }) => `${actor} ${via} ${name}`))) {
    const [{ actor, via }] = same;
    const acts = facts.acts.filter((act) => act.via === via && act.who.login === actor);
    // A review's verdict and its body are each read, and so is every edit.
    const partsOf = (act) => (isVerdict(act) && act.revision.body ? 2 : 1) + spoilingsOf(facts, act).length;
    const chances = acts.reduce((sum, act) => sum + partsOf(act), 0);
    if (same.length > chances) yield breach(`${actor} was refused ${same.length} times for ${chances} acts by ${via}.`);
  }

  const logged = (pattern) => facts.events.filter(({ type }) => pattern.test(type)).length;
  const said = facts.acts.filter((act) => act.ts && isListed(act) && !ledgerCommentOf(facts, act));
  const causes = {
    notice:
      logged(/^(answer\.(refused|withdrawn)|reply\.ignored|item\.|gate\.overturned)/) + logged(/^answer\.counted/),
    reminder: logged(/^gate\.reminded/),
    notRerun: logged(/^run\.not_rerun/),
    plainRecord: said.length,
  };
  for (const [role, most] of Object.entries(causes)) {
    const posts = facts.posts.filter((post) => post.role === role && post.call.sentAt < facts.end);
    const excuse = posts.filter((post) => !wasHidden(post)).length <= most && "lag";
    if (posts.length > most) yield breach(`There are ${posts.length} of the ${role}s, and cause for ${most}.`, excuse);
  }
  const recorded = [...new Set(facts.posts.flatMap(({ ts }) => ts ?? []))];
  const cameFirst = (a, b) => a < b && facts.heardAt.get(a) < facts.heardAt.get(b);
  if (recorded.some((ts, index) => recorded.slice(index).some((later) => cameFirst(later, ts))))
    yield breach("Slack records are out of the order of their deliveries.");
}

/** Each authorized reply arrives once, as its writer's own words, and nothing else does. */
export function* inbox(facts) {
  const unexplained = new Set(facts.messages);
  const take = (fits) => [...unexplained].filter((message) => fits(message) && unexplained.delete(message));
  // The inbox starts when the service first meets the item. A caller names the first at once, unless a policy is to find it.
  const { settings, issue, rounds } = facts;
  const wasTracked = ({ at }) =>
    (issue.number === 1 && !settings.autoOpen && !settings.keys) || rounds[0]?.openedAt < second(at);
  const wasGivenUp = ({ who }) =>
    facts.events.some(({ reason, actor }) => reason === "lookup-failed" && actor === who.login);

  for (const act of facts.acts.filter(({ via }) => via === "reply" || via === "review")) {
    const { comment, who, at } = act;
    const arrived = take((message) => message.comment === comment.url);
    const isOwn = ({ text, actor }) =>
      actor === who.login &&
      !isMarked(text) &&
      comment.revisions.some(({ editor, body }) => editor === who && body === text);
    const changed = standingChanged(facts, who, at - CACHED_NO, NEVER);
    if (arrived.length > 1 || !arrived.every(isOwn)) yield breach(`${describe(act)} arrived twice, or in other words.`);
    if (arrived.length && !may(facts, who, at)) yield breach(`${describe(act)} arrived unauthorized.`, changed);
    if (arrived.length || !may(facts, who, at) || !act.revision.body || act.unread || !wasTracked(act)) continue;
    const excuse = changed ?? (spoilingsOf(facts, act).length ? "undone" : wasGivenUp(act) && "outage");
    yield breach(`${describe(act)} never arrived.`, excuse);
  }
  const said = facts.acts.filter((act) => act.ts && isListed(act));
  // Those that were delivered choose first, since a plain reply is known only by its words.
  for (const act of said.toSorted((a, b) => facts.heardAt.has(b.ts) - facts.heardAt.has(a.ts))) {
    const records = facts.posts.filter(({ ts }) => ts === act.ts);
    const isIts = ({ comment, text }) =>
      records.length ? records.some((post) => post.comment.url === comment) : comment === null && text === act.text;
    const arrived = [...unexplained].find((message) => message.actor === act.who.login && isIts(message));
    if (unexplained.delete(arrived) || !isTyped(act) || (!hasGrant(facts, act) && (act.command || act.is))) continue;
    const excuse = facts.heardAt.has(act.ts)
      ? (records.some(outlagged) && "lag") || (spoilingsOf(facts, act).length && "undone")
      : "slack-late";
    yield breach(`${describe(act)} never arrived.`, excuse || (wasGivenUp(act) && "outage"));
  }
  for (const { actor, text } of unexplained)
    yield breach(`${actor} never said ${JSON.stringify(text)}, or not so often.`);
}
