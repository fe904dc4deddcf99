import type { Answer, Decision } from "../../api/gate.ts";
import type { Question } from "../../api/gate-request.ts";
import type { Database } from "../../database.ts";
import type { Contest } from "../../gates/decide.ts";
import type { Cause, Refusal } from "../../gates/explanations.ts";

export interface RoundId {
  name: string;
  round: number;
}

export interface Round extends Contest {
  question: Question;
  answers: Answer[];
  decision: Decision | null;
  cause: Cause | null;
  /** False once the gate has a later round. */
  current: boolean;
  /** The item as it was when the round opened, to tell a later change from an older or lagging view. */
  openedOn: { closedAt: number | null; updatedAt: number };
  comment: { id: number; nodeId: string; url: string } | null;
  /** Since when reads have not found the comment. */
  missingSince: number | null;
  deletions: number;
  /** Edits of the comment that have been judged. */
  judged: string[];
  /** The latest few, which the comment explains. */
  refusals: Refusal[];
  /** `login:reason` of replies whose being ignored has been logged. */
  ignored: string[];
  /** It has been read once more after it ended without a decision. */
  lastLook: boolean;
  announcementTs: string | null;
}

export const idOf = ({ name, round }: RoundId): RoundId => ({ name, round });

export const followsHead = ({ question, current, state }: Round): boolean =>
  question.followHead && current && state !== "cancelled";

export class Rounds {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  find({ name, round }: RoundId): Round | undefined {
    return this.#select("WHERE name = ? AND round = ?", name, round)[0];
  }

  get(id: RoundId): Round {
    const round = this.find(id);
    if (!round) throw new Error(`There is no round ${id.round} of ${id.name}.`);
    return round;
  }

  current(name: string): Round | undefined {
    return this.#select("WHERE name = ? ORDER BY round DESC LIMIT 1", name)[0];
  }

  /** Open rounds, and ended ones that a push would follow with another. */
  live(): Round[] {
    return this.#select("INDEXED BY live_rounds WHERE live = 1");
  }

  open(): Round[] {
    return this.live().filter(({ state }) => state === "open");
  }

  /** Every round that a reply written at this time could concern, oldest first. Empty only if there never was one. */
  around(at: number): Round[] {
    const ended = this.#select(
      "WHERE ended_at >= min(?, (SELECT max(ended_at) FROM rounds WHERE ended_at IS NOT NULL))",
      at,
    );
    return [...ended, ...this.open()].sort((a, b) => a.openedSeq - b.openedSeq);
  }

  decided(): Round[] {
    return this.#select("WHERE data ->> 'state' = 'decided' ORDER BY data ->> 'endedSeq'");
  }

  put(round: Round): Round {
    const live = Number(round.state === "open" || followsHead(round));
    const values = [round.name, round.round, live, round.endedAt, JSON.stringify(round)];
    this.#db.run("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?)", ...values);
    return round;
  }

  update(id: RoundId, changes: Partial<Round>): Round {
    return this.put({ ...this.get(id), ...changes });
  }

  #select(clauses: string, ...values: SqlStorageValue[]): Round[] {
    return this.#db.documents<Round>(`SELECT data FROM rounds ${clauses}`, ...values);
  }
}
