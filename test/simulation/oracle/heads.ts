// Which commit was the pull request's head when someone acted.
import { NEVER, second } from "./facts.ts";
import { maybeRead } from "./timing.ts";

const pushesOf = ({ itemChanges }) => itemChanges.filter(({ type }) => type === "synchronize");

export function headAt(facts, at) {
  const pushes = pushesOf(facts);
  return pushes.findLast((push) => push.at < at)?.head ?? pushes[0]?.before ?? facts.issue.head;
}

/** Only its delivery dates a push, to the second and for the next read. Without a date, an act may be on either side of it. */
export function mayHaveBeenHead(facts, commit, { at }, readAt) {
  const isUndated = (push) =>
    second(push.at) === second(at) ||
    (facts.heardAt.get(`synchronize ${push.at}`) ?? NEVER) >= readAt ||
    (at < push.at && maybeRead(facts, push.at, readAt - 1));
  const mayHaveMoved = (push) => push.at <= readAt && [push.before, push.head].includes(commit) && isUndated(push);
  return headAt(facts, at) === commit || pushesOf(facts).some(mayHaveMoved);
}
