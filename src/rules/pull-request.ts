// What happens to rounds when things change under them: a closing, a push, a new base, a reopening, a tighter policy.
import type { PathsFinding } from "../api/events.ts";
import { wholeSecond } from "../time.ts";
import { type Asker, askAgain, byPolicy, cancelAll, endRound, isOutdated, overturn, voidedBy } from "./gate.ts";
import { marksOn } from "./holds.ts";
import { autoOpenGates, isLooser, policyFor } from "./policy.ts";
import { by, closedAtOf, type ItemView, isOpen, type Round, type RoundId, reopensOnPush, yesesIn } from "./round.ts";
import type { Draft, State } from "./state.ts";
import { pathFilter } from "./text/path-filter.ts";
import { revoke } from "./withdrawal.ts";

/** A change that a delivery announced. It may have been undone before any read showed it. */
interface Announced {
  kind: string;
  /** GitHub's time for it. */
  at: number;
  rungAt: number;
  head?: string;
  /** The head that a push replaced. */
  before?: string;
  pusherId?: number;
}

export interface ItemNews {
  /** The rounds that were live when the read began. It says nothing of later ones. */
  known: RoundId[];
  item: ItemView & { draft: boolean };
  announced: Announced[];
  /** Left out until the result says that they are needed, since listing them costs calls. */
  files?: ChangedFiles;
}

export function followItem(draft: Draft, news: ItemNews): void {
  const { known, item, announced } = news;
  const moves = announced.filter(({ head, at }) => head && at <= item.updatedAt);
  followExemptions(draft, item, Math.max(...moves.map(({ at }) => at)));
  for (const id of known) {
    const round = draft.round(id);
    if (round.current && item.updatedAt >= round.opening.item.updatedAt) followRound(draft, round, news);
    followPolicy(draft, draft.round(id), item);
    for (const { pusherId } of announced) if (pusherId) ruleOutPusher(draft, draft.round(id), pusherId);
  }
  autoOpen(draft, news);
}

export const isUnderOldPolicy = ({ settings, item }: State, round: Round): boolean =>
  isOpen(round) && isLooser(round.question, policyFor(settings.policies, item, round.name));

/** Every read comes here before it judges an answer, so no round passes under a policy that has been tightened since. */
function followPolicy(draft: Draft, round: Round, item: ItemView): void {
  if (!isUnderOldPolicy(draft.state, round)) return;
  if (closedAtOf(round) === null) askAgain(draft, round, item, "policy");
  else endRound(draft, round, { state: "cancelled", cause: "closed" });
}

/** The item was deleted or transferred, so it has no say on any commit from now on. */
export function loseItem(draft: Draft): void {
  cancelAll(draft, "gone");
  // What contests a pass can never be judged now, so it is taken at its word.
  for (const round of draft.state.rounds.all()) if (marksOn(round, draft.state.item).contested) overturn(draft, round);
  for (const round of draft.state.rounds.live().map((id) => draft.round(id)))
    draft.put({ ...round, itemClosed: round.itemClosed ?? { updatedAt: round.opening.item.updatedAt } });
  for (const gate of draft.state.standings.exempt()) draft.putStanding({ ...gate, exemption: undefined });
}

/** The delivery of a push can come after its pusher's approval was counted. */
function ruleOutPusher(draft: Draft, round: Round, id: number): void {
  const yes = round.current && round.question.excludeContributors && yesesIn(round).find(by({ id }));
  if (yes && yes.outcome !== "overridden") revoke(draft, round, yes, "not-eligible");
}

function followRound(draft: Draft, before: Round, { item, announced, files }: ItemNews): void {
  const { life, opening, question } = before;
  const closedAt = item.closedAt === opening.item.closedAt ? null : item.closedAt;
  if (life.state === "open" && closedAt !== null && life.closedAt === null)
    draft.put({ ...before, life: { ...life, closedAt } });
  if (!reopensOnPush(before)) return;
  if (item.closedAt !== null && !before.itemClosed)
    draft.put({ ...draft.round(before), itemClosed: { updatedAt: item.updatedAt } }, isOpen(before) ? [] : ["twins"]);

  if (!isOutdated(before, item) && !wasRestarted(before, item, announced)) return;
  if (closedAt !== null) endRound(draft, before, { state: "cancelled", cause: "closed" });
  // With gates off, a new commit simply has no status. The gate goes on following it once they are back on.
  else if (draft.state.settings.gates.enabled) askUnlessExempt(draft, before, item, files);
  else if (item.head === question.digest) askAgain(draft, before, item);
}

/** A closing, a push or a new base can be undone before any read shows it. Asking again on a delivery's word passes nothing. */
function wasRestarted({ opening, question }: Round, item: ItemView, announced: Announced[]): boolean {
  // A push back shows that the head was away, even if the delivery of the push away was lost.
  const wasAway = ({ head, before = head, at }: Announced) =>
    head !== question.digest || (before !== question.digest && at > opening.item.updatedAt);
  const restarts = announced.filter(
    (change) =>
      change.kind === "reopened" || change.kind === "retargeted" || (change.kind === "pushed" && wasAway(change)),
  );
  // If a caller asked in the same second, the change is news only if its delivery came after the request.
  const isNews = ({ at, rungAt }: Announced) =>
    at > opening.item.updatedAt ||
    (at === opening.item.updatedAt &&
      opening.cause === "request" &&
      at === wholeSecond(opening.at) &&
      rungAt >= opening.at);
  return restarts.some((change) => isNews(change) && change.at <= item.updatedAt);
}

/** Opens the gates that a policy puts on every pull request. It goes by state, so any read makes up for a lost delivery. */
function autoOpen(draft: Draft, { item, announced, files }: ItemNews): void {
  const { settings, item: known } = draft.state;
  if (!item.head || item.closedAt !== null || !settings.gates.enabled || !known.isConfigured) return;
  for (const name of autoOpenGates(settings.policies, known)) {
    if (draft.standing(name).exemption) continue;
    const last = draft.current(name);
    // A gate that has been asked follows a draft's head too, even after an exemption took its last round out of force.
    if (item.draft && last?.current !== false) continue;
    const isFollowing = last?.current && last.question.followHead;
    // No caller is there to ask again when a pass lapses.
    const hasLapsed = isFollowing && voidedBy(last, draft.now.at) === "lapsed";
    if (last && ((reopensOnPush(last) && !hasLapsed) || item.updatedAt < last.opening.item.updatedAt)) continue;

    // A cancelled gate stays cancelled until the pull request changes.
    const hasChanged = !isFollowing || isOutdated(last, item) || wasRestarted(last, item, announced);
    const wasDisabled = last?.life.state === "cancelled" && last.life.cause === "disabled";
    if (hasLapsed) askAgain(draft, last, item);
    else if (hasChanged || wasDisabled) askUnlessExempt(draft, byPolicy(name), item, files);
  }
}

// `paths` exempts a commit that changes none of them. It is the only success without an answer, so any doubt asks.

/** Every name, old or new, that the pull request changes at its present head and base, or why they are not all known. */
export type ChangedFiles = string[] | Exclude<PathsFinding, "none" | "match">;

export type Listed = { names: string[]; count: number } | Extract<ChangedFiles, string>;

export interface PullView {
  head: string | null;
  base?: string | null;
  updatedAt: number;
  changedFiles?: number;
}

/** A list says nothing of the base, so it counts only if the pull request was the same before it and after it. */
export function trustedFiles(before: PullView, listed: Listed, after: PullView): ChangedFiles {
  if (before.head !== after.head || before.base !== after.base) return "moved";
  if (typeof listed === "string") return listed;
  // The base can have been changed and changed back, which leaves only a later time.
  return before.updatedAt === after.updatedAt && listed.count === after.changedFiles ? listed.names : "moved";
}

const pathsOf = ({ state: { settings, item } }: Draft, name: string): string[] | undefined =>
  policyFor(settings.policies, item, name)?.paths;

/** A gate that a caller asked for, or that someone objects to, asks whatever the files are. */
function askUnlessExempt(draft: Draft, asker: Asker, item: ItemView, files: ChangedFiles | undefined): void {
  const { name } = asker;
  const { head, base, updatedAt } = item;
  const paths = pathsOf(draft, name);
  const standing = draft.standing(name);
  if (paths && head && asker.requestedBy.caller === null && standing.objections.length === 0) {
    draft.needsFiles ||= !files;
    const file = Array.isArray(files) ? files.find(pathFilter(paths)) : undefined;
    const found = !Array.isArray(files) ? (files ?? "unreadable") : file === undefined ? "none" : "match";
    draft.log({ type: "paths.checked", name, commit: head, found, file });
    if (found === "none") {
      const exemption = { head, base, updatedAt, paths, previousHead: headBefore(draft, name, head), at: draft.now.at };
      retire(draft, name);
      draft.putStanding({ ...standing, exemption }, [head]);
      return;
    }
  }
  askAgain(draft, asker, item);
}

/** Ends a gate's last round, and takes it out of force, with none to follow. */
function retire(draft: Draft, name: string): void {
  const last = draft.current(name);
  if (last?.current)
    draft.put({ ...endRound(draft, last, { state: "stale", cause: "exempt" }), current: false }, ["status"]);
}

function headBefore({ state: { standings, rounds } }: Draft, name: string, head: string): string | undefined {
  const { exemption } = standings.get(name);
  const known = exemption ? [exemption.head, exemption.previousHead] : [rounds.current(name)?.question.digest];
  return known.find((commit) => commit !== head);
}

/** Ends the exemptions that were given for something else. `changedAt` is the latest change that a delivery announced. */
function followExemptions(draft: Draft, item: ItemView, changedAt: number): void {
  for (const { name, exemption } of draft.state.standings.exempt()) {
    if (item.updatedAt < exemption.updatedAt) continue;
    const isElsewhere = item.head !== exemption.head || item.base !== exemption.base;
    const hasMoved = isElsewhere || changedAt >= exemption.updatedAt;
    const hasOtherPaths = JSON.stringify(pathsOf(draft, name)) !== JSON.stringify(exemption.paths);
    const standing = { ...draft.standing(name), exemption: undefined };
    // A pull request that is merged or closed keeps its status, as one that passed does.
    if (item.closedAt !== null) draft.putStanding(standing, isElsewhere ? [exemption.head] : []);
    else if (hasMoved || hasOtherPaths) draft.putStanding(standing, [exemption.head]);
  }
}
