// What happens to rounds when things change under them: a closing, a push, a new base, a reopening, a tighter policy.
import { wholeSecond } from "../time.ts";
import { askAgain, byPolicy, cancelAll, endRound, isOutdated, overturn, voidedBy } from "./gate.ts";
import { marksOn } from "./holds.ts";
import { askUnlessExempt, type ChangedFiles, followExemptions } from "./paths.ts";
import { autoOpenGates, isLooser, policyFor } from "./policy.ts";
import { by, closedAtOf, type ItemView, isOpen, type Round, type RoundId, reopensOnPush, yesesIn } from "./round.ts";
import type { Draft, State } from "./state.ts";
import { revoke } from "./withdrawals.ts";

/** A change that a delivery announced. It may have been undone before any read showed it. */
export interface Announced {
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
