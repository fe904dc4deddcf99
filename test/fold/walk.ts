// Plays every history up to a length, cut into reads in every way, and holds each read against the reference.
import { describeAct, FIRST_VIEW, nextActs, reviewsStanding, viewAfter } from "./acts.ts";
import { after, begin, passes } from "./reference.ts";
import { approversOf, objectorsOf, read, request, stateOf } from "./service.ts";

const QUORUMS = [1, 2];

/** From this length on, a history is played only if each of its reviews is dismissed. Otherwise a reply does as well. */
const LONG = 4;

/** The fields that hold a time or a running number. */
const WHEN = new Set([
  ...["at", "openedAt", "attestedAt", "shownAt", "createdAt", "updatedAt", "expiresAt"],
  ...["id", "seq", "inboxSeq", "message", "newestCommentId"],
]);

/**
 * Returns the number of reads, the most acts played, and how often each property failed, with its shortest history.
 * With `only`, it plays just the history whose acts are described so.
 */
export function walk(mostActs, only) {
  const failures = {};
  const visited = new Set();
  let [reads, longest] = [0, 0];

  /** `expected` is the reference as of the last read, and `cuts` are the history's lengths at each read. */
  function visit(node) {
    const { quorum, history, cuts } = node;
    if (history.length === mostActs) return;
    const wasUnread = history.slice(cuts.at(-1) ?? 0);
    for (const act of nextActs(history, wasUnread, node.view)) {
      if (only && describeAct(act) !== only[history.length]) continue;
      const longer = [...history, act];
      if (longer.length >= LONG && reviewsStanding(longer).length > mostActs - longer.length) continue;
      const unread = [...wasUnread, act];
      const view = viewAfter(node.view, act);
      const stored = act.type === "request" ? request(node.stored, act, view, quorum) : node.stored;
      const next = { quorum, history: longer, cuts, view, stored, expected: node.expected };

      const seen = read(stored, longer, unread, view);
      const isPrompt = cuts.length === history.length;
      const { expected, failed } = check(node.expected, unread, seen, isPrompt);
      const afterRead = { ...next, cuts: [...cuts, longer.length], stored: seen.stored, expected };
      reads++;
      longest = Math.max(longest, longer.length);
      if (failed) note(failed, afterRead);
      else if (longer.length < mostActs && isNew(afterRead)) visit(afterRead);
      // A read that finds only a request changes nothing, so leaving it out gives no new history.
      if (unread.length > 1 || act.type !== "request") visit(next);
    }
  }

  function isNew(node) {
    const key = keyOf(node);
    return !visited.has(key) && visited.add(key);
  }

  function note(property, node) {
    const { times = 0, length = Infinity } = failures[property] ?? {};
    const example = node.history.length < length && { length: node.history.length, example: describe(node) };
    failures[property] = { ...failures[property], ...example, times: times + 1 };
  }

  for (const quorum of QUORUMS) {
    const stored = request(undefined, { at: 0 }, FIRST_VIEW, quorum);
    visit({ quorum, history: [], cuts: [], view: FIRST_VIEW, stored, expected: begin(quorum, FIRST_VIEW.head) });
  }
  return { reads, longest, failures };
}

/** Moves the reference over the acts of one read, and names the first property that the service fails. */
function check(before, unread, { stored, passing, refused }, isPrompt) {
  let expected = before;
  for (const act of unread) {
    const wasErased = unread.some(({ review }) => review === act.id);
    expected = after(expected, act, { wasRefused: !isPrompt && refused.includes(act.id), wasErased });
    // Callers hear of a pass even if a later act of the same read undoes it.
    if (passing.includes(act.id) && !passes(expected)) return { failed: "no-false-pass" };
  }
  const isGreen = stateOf(stored, expected.head) === "success";
  const stands = ({ who, commit }) =>
    objectorsOf(stored, commit).includes(who) && stateOf(stored, commit) === "failure";
  const stillApproves = (approver) => expected.approvals.some(({ who }) => who === approver);

  if (isGreen && !passes(expected)) return { failed: "no-false-pass" };
  if (!expected.objections.every(stands) || !approversOf(stored).every(stillApproves)) return { failed: "no-lost-no" };
  if (isPrompt && passes(expected) && !isGreen) return { failed: "no-lost-pass" };
  return { expected };
}

/** After a read, everything stored is earlier than any act to come. So two histories go on as one if they leave
 * the same round, objections and reference, whenever those came about. */
function keyOf({ history, cuts, view, stored, expected }) {
  const next = nextActs(history, [], view);
  const state = [
    history.length,
    cuts.length === history.length,
    next,
    stored.rounds.at(-1),
    stored.standing.objections,
    expected,
  ];
  return JSON.stringify(state, (field, value) => (WHEN.has(field) ? undefined : value));
}

function describe({ quorum, history, cuts }) {
  const steps = history.flatMap((act) => [describeAct(act), ...(cuts.includes(act.id) ? ["READ"] : [])]);
  return `quorum ${quorum}; ${steps.join(", ")}`;
}
