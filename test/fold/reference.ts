// What a gate that follows the head must make of a history: whose approval counts, and what stands against each commit.
// It knows the true order of everything, has no rounds and no reads, and shares no code with the service.

/** `approvals` and `objections` hold the acts that made them. An objection also names its commit. */
export const begin = (quorum, head) => ({ quorum, head, excluded: null, approvals: [], objections: [] });

export const passes = ({ approvals, quorum }) => approvals.length >= quorum;

/**
 * Reading late may cost a yes in two ways, and the reference is told of both. With `wasRefused`, its person was told that
 * it did not count. With `wasErased`, this review was dismissed before it was read, so it may have been a no.
 */
export function after(before, act, { wasRefused, wasErased }) {
  const state = wasErased && act.who !== before.excluded ? askAgain(before) : before;
  const isOwn = ({ who }) => who === act.who;
  const isOwnToHead = (objection) => isOwn(objection) && objection.commit === state.head;
  const isDismissed = ({ id }) => id === act.review;
  switch (act.type) {
    case "yes":
      return approve(endObjections(state, isOwnToHead), act, wasRefused || wasErased);
    case "no":
      if (act.who === state.excluded) return state;
      return { ...askAgain(state), objections: [...state.objections, { ...act, commit: state.head }] };
    case "withdraw":
      return endApproval(endObjections(state, isOwnToHead), isOwn);
    case "dismiss":
      return endApproval(endObjections(state, isDismissed), isDismissed);
    case "push":
      return { ...askAgain(state), head: act.commit };
    case "reopen":
      return askAgain(state);
    case "request":
      return { ...askAgain(state), excluded: act.exclude ?? null };
  }
}

/** Approvals are for one asking. Objections outlast it. */
const askAgain = (state) => ({ ...state, approvals: [] });

/** A yes that cannot count now is not kept for later. */
function approve(state, act, isVoid) {
  const isBlocked = state.objections.some(({ commit }) => commit === state.head);
  const isNeedless = passes(state) || state.approvals.some(({ who }) => who === act.who);
  if (isVoid || isBlocked || isNeedless || act.who === state.excluded) return state;
  return { ...state, approvals: [...state.approvals, act] };
}

/** A pass that loses one of its approvals is asked again from the start. */
function endApproval(state, isEnded) {
  if (passes(state) && state.approvals.some(isEnded)) return askAgain(state);
  return { ...state, approvals: state.approvals.filter((approval) => !isEnded(approval)) };
}

function endObjections(state, isEnded) {
  return { ...state, objections: state.objections.filter((objection) => !isEnded(objection)) };
}
