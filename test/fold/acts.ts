// The acts that histories are made of, and what GitHub shows after each.
export const APPROVERS = ["alice", "bob"];
export const COMMITS = ["a", "b"];

/** Far enough apart that no two acts tie, and that a round which was posted after one has settled by the next. */
export const PACE = 60_000;

export const FIRST_VIEW = { head: COMMITS[0], base: "main", closedAt: null, updatedAt: 0 };

export function viewAfter(view, act) {
  if (act.type === "request") return view;
  return { ...view, head: act.commit ?? view.head, updatedAt: act.at };
}

export const reviewsStanding = (history) =>
  history.filter(({ via, id }) => via === "review" && !history.some(({ review }) => review === id));

/** Everything that can happen next. `unread` is the end of the history that no read has shown yet. */
export function nextActs(history, unread, { head }) {
  // The approvers are alike, so whoever speaks first is called Alice.
  const speakers = history.some(({ who }) => who) ? APPROVERS : APPROVERS.slice(0, 1);
  const objectors = APPROVERS.filter((who) => history.some((act) => act.who === who && act.type === "no"));
  const push = { type: "push", before: head, commit: COMMITS.find((commit) => commit !== head) };
  const acts = [
    ...speakers.flatMap((who) => [
      ...["yes", "no", "withdraw"].map((type) => ({ type, who, via: "reply" })),
      ...["yes", "no"].map((type) => ({ type, who, via: "review" })),
    ]),
    ...reviewsStanding(history).map(({ id }) => ({ type: "dismiss", review: id })),
    push,
    ...(isHeadUnknown(unread) ? [] : [{ ...push, isLost: true }]),
    { type: "reopen" },
    { type: "request" },
    ...objectors.map((exclude) => ({ type: "request", exclude })),
  ];
  const id = history.length + 1;
  return acts.map((act) => ({ id, at: id * PACE, ...act }));
}

/** If the push away from such a head is lost too, nothing is left to show that the commit was ever there. */
const isHeadUnknown = (unread) => unread.findLast(({ type }) => ["push", "reopen", "request"].includes(type))?.isLost;

export function describeAct({ type, who, via, review, commit, isLost, exclude }) {
  if (who) return `${who}: ${type}${via === "review" ? " by review" : ""}`;
  if (type === "dismiss") return `dismiss act ${review}`;
  if (type === "push") return `push ${commit}${isLost ? " (delivery lost)" : ""}`;
  return exclude ? `request without ${exclude}` : type;
}
