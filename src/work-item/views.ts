import type { Decisions, Gate } from "../api/gate.ts";
import { canonical, type Grantee, isAccount } from "../gates/eligibility.ts";
import { type Ending, endingOfDecision } from "../gates/explanations.ts";
import { iso } from "../time.ts";
import type { Context } from "./context.ts";
import type { Owed } from "./store/outbox.ts";
import type { Round } from "./store/rounds.ts";

export const MAX_REPOSTS = 3;

export function gateOf(context: Context, round: Round): Gate {
  const { name, question, state, answers, decision } = round;
  return {
    name,
    kind: question.kind,
    round: round.round,
    digest: question.digest ?? null,
    statement: question.statement ?? null,
    openedAt: iso(round.openedAt),
    expiresAt: round.expiresAt === null ? null : iso(round.expiresAt),
    state,
    comment: round.comment?.url ?? null,
    blocked: blockOn(context, round),
    request: question,
    waitingFor: state === "open" ? waitingFor(context, round) : [],
    answers,
    decision,
  };
}

export function decisionsOf({ store }: Context, askedAs: string): Decisions {
  const workItem = store.item.find() && canonical(store.workItem) === canonical(askedAs) ? store.workItem : askedAs;
  const decisions = (rounds: Round[]) => rounds.flatMap(({ decision }) => decision ?? []);
  const decided = store.rounds.decided();
  const standing = decisions(decided.filter(({ current }) => current));
  return {
    workItem,
    decisions: Object.fromEntries(standing.map((decision) => [decision.gate, decision])),
    history: decisions(decided),
  };
}

/** Null while the round is open. */
export function endingOf({ state, decision, cause }: Round): Ending | null {
  if (decision) return endingOfDecision(decision);
  if (cause) return { without: cause };
  return state === "stale" || state === "expired" ? { without: state } : null;
}

function blockOn({ store }: Context, { name, round, state, deletions }: Round): string | null {
  const concernsIt = ({ job }: Owed) =>
    "round" in job ? job.name === name && job.round === round : job.type === "record" && state === "open";
  const jobs = store.outbox.heads().filter(concernsIt);
  const failures = [state === "open" ? store.item.get().failure : null, ...jobs.map(({ failure }) => failure)];
  const refusal = failures.find((failure) => failure?.refused);
  if (refusal) return refusal.detail;
  return state === "open" && deletions > MAX_REPOSTS
    ? `The comment was deleted ${deletions} times, and is not posted again.`
    : null;
}

function waitingFor({ store, config }: Context, { question, answers }: Round): string[] {
  const authorized = config.authorizedUsers.map(nameOf);
  const listsEveryone = config.authorizedUsers.every(isAccount);
  const approvers = question.approvers
    ?.map(canonical)
    .filter((name) => !listsEveryone || name.includes("/") || authorized.includes(name));
  const author = question.excludeAuthor ? [store.item.get().author?.login ?? ""] : [];
  const done = [...(question.exclude ?? []), ...author, ...answers.map(({ actor }) => actor)].map(canonical);
  return [...new Set(approvers ?? authorized)].filter((name) => !done.includes(name));
}

function nameOf(grantee: Grantee): string {
  return isAccount(grantee)
    ? grantee.github
    : "team" in grantee
      ? grantee.team
      : `anyone with ${grantee.permission} access`;
}
