import type { Ignored, Reason } from "../../../api/events.ts";
import type { Candidate } from "../../../gates/candidate.ts";
import type { Eligibility, Person } from "../../../gates/eligibility.ts";
import type { Place } from "../../../gates/holds.ts";
import { kindOf } from "../../../gates/kinds/index.ts";
import { type Answering, roundsOf } from "../../../gates/kinds/kind.ts";
import type { Reading } from "../../../gates/reply.ts";
import { commentOf, type Round, type RoundId } from "../../../gates/round.ts";
import { freezeSelection } from "../../../gates/signature.ts";
import type { Reply, Thread } from "../../../github/thread.ts";
import { hasOwnSelfMarker, SELF_MARKER } from "../../../text/markers.ts";
import type { Prose } from "../../../text/prose.ts";
import { iso, SECOND } from "../../../time.ts";
import type { Origin } from "../../refusals.ts";
import type { Context } from "../../state/context.ts";
import type { Lookups } from "../../state/lookups.ts";
import { commentKey } from "../../store/entries.ts";
import type { NewMessage } from "../../store/messages.ts";

/** One read of the thread. */
export interface Read extends Context {
  thread: Thread;
  /** The rounds whose comments it brought. */
  rounds: Round[];
  lookups: Lookups;
}

/** Turns what a read shows into what people did. It stores no verdict: that is for the sync. */
export type Source = (read: Read) => Promise<Activity[]>;

/** One thing that a person did, such as a tick or a reply. All of it is committed together, or none. */
export interface Activity extends Place {
  origin: Origin;
  candidates: Candidate[];
  /** `at` is when its words were last changed, since an edit can make a withdrawal. */
  withdrawals: { round: RoundId; personId: number; at: number }[];
  /** What cannot count, whatever the round's state. */
  refusals: { rounds: RoundId[]; reason: Reason }[];
  /** Rounds that it would have answered, had it held no keyword. */
  outranked: RoundId[];
  message: NewMessage | null;
  /** The gates whose later answers must wait while this does. */
  gates: string[];
  /** GitHub could not say whether someone involved is authorized. */
  lookupFailed: boolean;
  markJudged(counted: boolean): void;
}

/** A person's words, wherever they were written. */
export interface Words extends Pick<Candidate, "at" | "actedAt" | "written" | "comment" | "evidence"> {
  origin: Origin;
  person: Person | null;
  authorization: Eligibility;
  text: string;
  /** When their author last changed them. */
  editedAt?: number | null;
  reading: Reading;
  forInbox: boolean;
}

/** Why an authorized person's comment or review is not read at all; null if it is. */
export function reasonToIgnore(
  { config }: Read,
  { body, isMinimized }: Reply,
  prose: Prose,
  { hasCopy }: Reading,
): Ignored | null {
  // A mail program's copy of one of our comments brings our marker along.
  const isSelfMarked = prose.carries(SELF_MARKER) && (!(hasCopy || prose.hasTrailer) || hasOwnSelfMarker(body));
  if (isSelfMarked || config.agentMarkers.some(prose.carries)) return "marked";
  return isMinimized ? "minimized" : null;
}

/** The gates whose outcome a reading could change. */
export function gatesOf({ attempts, withdrawals }: Reading): string[] {
  return [...attempts.flatMap((attempt) => ("round" in attempt ? [attempt.round] : [])), ...withdrawals].map(
    ({ name }) => name,
  );
}

/** What words amount to. Nothing comes of a stranger's but a refusal. */
export function activityOf(read: Read, words: Words): Omit<Activity, "key" | "commentId" | "markJudged"> {
  const { origin, person, authorization, reading, text, comment } = words;
  const { attempts, command, outranked, withdrawals } = reading;
  const answers = attempts.filter((attempt) => "round" in attempt);
  const objects =
    withdrawals.length > 0 || answers.some(({ round, outcome }) => !kindOf(round.question).passing.includes(outcome));
  const common = {
    origin,
    via: origin.via,
    at: words.actedAt,
    objects,
    gates: gatesOf(reading),
    lookupFailed: authorization === "lookup-failed",
  };
  if (!person || authorization !== "eligible") {
    const refusal = {
      rounds: [...attempts.flatMap(roundsOf), ...withdrawals],
      reason: authorization === "eligible" ? ("unknown-actor" as const) : authorization,
    };
    return { ...common, candidates: [], withdrawals: [], refusals: [refusal], outranked: [], message: null };
  }
  const changedAt = Math.max(words.actedAt, words.editedAt ?? 0);
  const [kind, source] = [command ? "command" : "reply", origin.slack ? "slack" : "github"] as const;
  return {
    ...common,
    candidates: answers.map((attempt) => candidateOf(read, { ...words, person }, attempt)),
    withdrawals: withdrawals.map((round) => ({ round, personId: person.id, at: changedAt })),
    refusals: attempts.flatMap((attempt) =>
      "refused" in attempt ? [{ rounds: attempt.rounds, reason: attempt.refused }] : [],
    ),
    outranked,
    message: words.forInbox ? { at: iso(words.at), kind, command, actor: person.login, source, text, comment } : null,
  };
}

function candidateOf(
  read: Read,
  words: Words & { person: Person },
  { round, outcome, named, loose = false, choices }: Answering,
): Candidate {
  const { person, at, actedAt, written, comment, evidence, origin } = words;
  const slack = origin.slack && { user: origin.slack.user, channel: origin.slack.channel, ts: origin.slack.ts };
  const names = !written ? "round" : named ? "gate" : "nothing";
  const candidate: Candidate = {
    round,
    person,
    outcome,
    via: origin.via,
    at,
    actedAt,
    names,
    written,
    loose,
    flaw: null,
    comment,
    slack,
    evidence,
  };
  return choices ? { ...candidate, ...signedOptions(read, round, candidate, choices) } : candidate;
}

function signedOptions(
  { store, thread }: Read,
  round: Round,
  { person, actedAt, written }: Candidate,
  choices: Record<string, boolean>,
): { selected: string[] } | { flaw: Reason } {
  const checklist = thread.gates.find(({ id }) => id === commentOf(round)?.id);
  if (!checklist) return { flaw: "changed-after-signing" };
  const followsIt = written?.commentId ? written.commentId > checklist.id : actedAt >= checklist.createdAt + SECOND;
  // The checklist that the signer saw has been deleted and posted again since.
  if (round.log.deletions > 0 && !followsIt) return { flaw: "changed-after-signing" };
  const ids = round.question.options?.map(({ id }) => id) ?? [];
  const signature = { signerId: person.id, at: actedAt, choices };
  const frozen = freezeSelection(checklist, store.writes.wordings(commentKey(round)), ids, signature);
  return "refused" in frozen ? { flaw: frozen.refused } : frozen;
}
