// What the rules are given, and what they give back. They change nothing themselves: they list changes to be stored.
import type { Message, NewEvent, Reason } from "../api/events.ts";
import type { Stop } from "../api/gate.ts";
import { DAY } from "../time.ts";
import { compare, instant, type Position, type SlackOrigin } from "./act.ts";
import {
  type Eligibility,
  eligibilityOf,
  type Group,
  type Narrowing,
  narrowingOf,
  type Person,
  READERS,
} from "./eligibility.ts";
import type { Checklist } from "./history.ts";
import { autoOpenGates } from "./policy.ts";
import type { Settings } from "./question.ts";
import {
  type ExemptGate,
  isOpen,
  type Moment,
  openedBefore,
  type Round,
  type RoundId,
  type Standing,
} from "./round.ts";
import type { Note, Refusal } from "./wording.ts";

/** An item's rounds, as they are stored. */
export interface Rounds {
  find(id: RoundId): Round | undefined;
  /** A gate's latest round, however long ago it ended. */
  current(name: string): Round | undefined;
  /** Open rounds, and the current round of each gate that follows the head. */
  live(): Round[];
  /** Every round of one gate, or of all, in the order of their opening. */
  all(name?: string | null): Round[];
  /** The live rounds, and at least those that ended from this time on. */
  around(at: number): Round[];
  /** The last few approvals that passed from this time on, the latest first. */
  passedSince(at: number): Round[];
}

/** The latest stop, or with `by: null` the latest resume. */
export interface StopState {
  by: Stop | null;
  position: Position;
}

export interface State {
  rounds: Rounds;
  standings: { get(name: string): Standing; exempt(): ExemptGate[] };
  settings: Settings & {
    settleSeconds: number;
    agentMarkers: string[];
    github: { credential: { mode: "app" | "token" } };
    slack: { channels: Record<string, { publish: string[] }>; members: Record<string, string> };
  };
  item: {
    workItem: string;
    repositoryId: number;
    number: number;
    repository: string;
    formerNames?: string[];
    /** `CONFIG.repositories` has it. */
    isConfigured: boolean;
    author: { login: string; id: number } | null;
    appLogin: string | null;
    stop?: StopState;
    contested?: string[];
  };
  now: number;
  /** The `seq` of the item's latest event, inbox message and decision. */
  last: { event: number; message: number; decision: number };
}

/** The current round of each approval that passed within the day before, the latest pass first. */
const recentlyPassed = ({ rounds }: Pick<State, "rounds">, { at }: Position): Round[] =>
  rounds.passedSince(at - DAY).flatMap((round) => (round.current ? round : (rounds.current(round.name) ?? [])));

/** The first of those that had opened by this position, and has had a round since then that `fits`. */
export const passedLast = (
  state: Pick<State, "rounds">,
  position: Position,
  fits: (round: Round) => boolean = () => true,
): Round[] =>
  recentlyPassed(state, position)
    .filter((round) => roundsSeenAt(state, round, position).some(fits))
    .slice(0, 1);

/** The gates that took reviews and have ended since one was submitted. Its writer is owed that news. */
export const endedSinceReview = ({ rounds }: Pick<State, "rounds">, at: number): Round[] =>
  rounds
    .around(at)
    .filter(
      ({ question, opening, life }) => question.reviews && opening.at < at && life.state !== "open" && life.at > at,
    );

/** From the earliest round that may have been current at this position, to now. None if the gate had not opened by then. */
export function roundsSeenAt({ rounds }: Pick<State, "rounds">, current: Round, position: Position): Round[] {
  const isSurelyEarlier = ({ opening }: Round) => compare(instant(opening.at), position) < 0;
  if (isSurelyEarlier(current)) return [current];
  const all = rounds.all(current.name);
  const seen = all.slice(Math.max(all.findLastIndex(isSurelyEarlier), 0));
  return seen.some((round) => openedBefore(round, position)) ? seen : [];
}

/** The gates that words with no name are for: the open ones, and the pull request's, even if `paths` has ended their last round. */
export const gatesAtHand = ({ rounds, settings, item }: State): Round[] => [
  ...rounds.live(),
  ...autoOpenGates(settings.policies, item)
    .flatMap((name) => rounds.current(name) ?? [])
    .filter(({ current }) => !current),
];

/** Of a gate at hand: it is open, or its pull request is. A closing ends an exemption. */
export const isInPlay = ({ standings }: State, round: Round): boolean =>
  isOpen(round) || (round.current ? !round.itemClosed : !!standings.get(round.name).exemption);

/** The open rounds and an open pull request's gates, or else an approval that passed within a day. */
export function hintedRounds(
  state: State,
  position: Position,
  isWanted: (round: Round) => boolean = () => true,
): Round[] {
  const atHand = gatesAtHand(state).filter((round) => isInPlay(state, round) && isWanted(round));
  return atHand.length ? atHand : [recentlyPassed(state, position).find(isWanted) ?? []].flat();
}

/** For someone whose words found no gate: the approval that passed last, however long ago, and the gates at hand. */
export const gatesToOffer = (state: State): Round[] => [
  ...state.rounds.passedSince(0).slice(0, 1),
  ...gatesAtHand(state),
];

/** What GitHub has said during one read. A fact is undefined until it has been looked up. */
export interface Facts {
  /** The logins that mean this account. */
  logins(person: Person): string[] | "failed" | undefined;
  membership(person: Person, group: Group): boolean | "failed" | undefined;
  reviewCommit(reviewId: number): { commit: string | null } | "failed" | undefined;
  /** Null if the account is gone. */
  account(id: number): Person | null | "failed" | undefined;
  /** The ids of those who wrote, committed or pushed to the pull request. */
  contributors(): number[] | "failed" | undefined;
  /** A selection's comment, if the read brought it. */
  checklist(round: Round): Checklist | undefined;
  /** The round's comment has yet to show its latest refusals. */
  isCommentBehind(round: Round): boolean;
}

export type Lookup = { person: Person; group?: Group } | { reviewId: number } | { accountId: number } | "contributors";

/** Somewhere outside that must learn of a change to a round. */
export type Effect =
  | "status"
  | "twins"
  | "comment"
  | "announcement"
  | "index"
  | "listing"
  | "opening-notice"
  | "ending-notice"
  | "callback"
  | "rerun"
  | "deployment"
  | "reminder"
  | "teams"
  | "earlier-reviews";

/** Every place that shows the round. */
export const SHOW: Effect[] = ["status", "comment", "announcement", "index"];

/** Where in Slack a note goes. A null `threadTs` is the item's thread in that channel. */
export type SlackAddress = SlackOrigin | { channel: string; threadTs: null };

/**
 * `actorId` is for erasing. It is unknown for a plain Slack reply, and for what earlier releases stored.
 * Words about a private tool call may quote it, so they are as private and as short-lived. `call` is its hash.
 */
export type NewMessage = Omit<Message, "seq"> & { actorId?: number; call?: string };

export type Change =
  | { round: Round; effects: Effect[] }
  /** `commits` are those whose status it changes. */
  | { standing: Standing; commits: string[] }
  | { stop: StopState }
  | { event: NewEvent }
  | { message: NewMessage }
  | { note: Note; slack: SlackAddress | null };

/** What one input comes to. */
export type Result = Pick<Draft, "changes" | "missing" | "needsFiles" | "isIgnored" | "counted" | "refusals">;

/**
 * A result in the making, and a view of the gates as they will be once it is stored. The rules never wait: a draft
 * notes the first fact that it lacks, and goes on as if that lookup had failed.
 */
export class Draft {
  readonly state: State;
  readonly facts: Partial<Facts>;
  readonly changes: Change[] = [];
  /** Something to ask GitHub first. The changes are then void, and the input must be applied again. */
  missing: Lookup | null = null;
  /** The same for the pull request's changed files. */
  needsFiles = false;
  /** The act was not read, as a hidden comment is not. */
  isIgnored = false;
  /** The gates on which an answer counted. */
  readonly counted = new Set<string>();
  readonly refusals: (Refusal & { reason: Reason })[] = [];
  readonly #standings = new Map<string, Standing>();
  readonly #rounds: Round[] = [];
  readonly #last: State["last"];

  constructor(state: State, facts: Partial<Facts>) {
    this.state = state;
    this.facts = facts;
    this.#last = { ...state.last };
  }

  round(id: RoundId): Round {
    const found = this.#drafted(id) ?? this.state.rounds.find(id);
    if (!found) throw new Error(`There is no round ${id.round} of ${id.name}.`);
    return found;
  }

  current(name: string): Round | undefined {
    const last = this.#rounds.findLast((each) => each.name === name && each.current) ?? this.state.rounds.current(name);
    return last && (this.#drafted(last) ?? last);
  }

  /** The current round of this round's gate. */
  latest(round: Round): Round {
    return this.current(round.name) ?? round;
  }

  #drafted({ name, round }: RoundId): Round | undefined {
    return this.#rounds.findLast((each) => each.name === name && each.round === round);
  }

  standing(name: string): Standing {
    return this.#standings.get(name) ?? this.state.standings.get(name);
  }

  /** The time, and the `seq` that the next event will get. */
  get now(): Moment {
    return { at: this.state.now, seq: this.#last.event + 1 };
  }

  nextDecisionSeq(): number {
    return ++this.#last.decision;
  }

  put(round: Round, effects: Effect[] = []): Round {
    this.#rounds.push(round);
    this.changes.push({ round, effects });
    return round;
  }

  putStanding(standing: Standing, commits: string[] = []): void {
    this.#standings.set(standing.name, standing);
    this.changes.push({ standing, commits });
  }

  log(event: NewEvent): void {
    this.#last.event++;
    this.changes.push({ event });
  }

  get inboxSeq(): number {
    return this.#last.message;
  }

  /** Puts words in the agent's inbox, and returns their `seq`. */
  deliver(message: NewMessage): number {
    this.changes.push({ message });
    return ++this.#last.message;
  }

  tell(note: Note, slack: SlackAddress | null): void {
    this.changes.push({ note, slack });
  }

  /** A fact, or "failed" while it has yet to be looked up. */
  require<T>(fact: T | undefined, lookup: Lookup): T | "failed" {
    if (fact === undefined) this.missing ??= lookup;
    return fact === undefined ? "failed" : fact;
  }

  /** Whether a person is among the authorized users, and within `narrowing`. */
  authorization(person: Person | null, narrowing: Narrowing = {}): Eligibility {
    if (!person) return "unknown-actor";
    const logins = this.require(this.facts.logins?.(person), { person });
    if (logins === "failed") return "lookup-failed";
    const membership = (group: Group) => this.facts.membership?.(person, group);
    const found = eligibilityOf({ ...person, logins }, this.state.settings.authorizedUsers, narrowing, membership);
    if (typeof found === "string") return found;
    this.missing ??= { person, group: found.ask };
    return "lookup-failed";
  }

  /** Whether a person can still see the repository. */
  access(person: Person): Eligibility {
    const reads = this.require(this.facts.membership?.(person, READERS), { person, group: READERS });
    return reads === "failed" ? "lookup-failed" : reads ? "eligible" : "unauthorized-actor";
  }

  /** Whether a person may answer this round. */
  eligibility(person: Person, round: Pick<Round, "question" | "requestedBy"> & Partial<Round>): Eligibility {
    // An override sets the exclusions aside, so they do not keep its writer from saying no to it.
    const hasOverridden = round.answers?.some((each) => each.actorId === person.id && each.outcome === "overridden");
    return this.authorization(person, hasOverridden ? {} : narrowingOf(round, this.state.item.author));
  }
}
