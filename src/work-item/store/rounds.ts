import type { Database } from "../../database.ts";
import { followsHead, isOpen, type Round, type RoundId, type RoundLog } from "../../gates/round.ts";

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
    return this.live().filter(isOpen);
  }

  /** Every round that a reply written at this time could concern, oldest first. Empty only if there never was one. */
  around(at: number): Round[] {
    const ended = this.#select(
      "WHERE ended_at >= min(?, (SELECT max(ended_at) FROM rounds WHERE ended_at IS NOT NULL))",
      at,
    );
    return [...ended, ...this.open()].sort((a, b) => a.opening.seq - b.opening.seq);
  }

  decided(): Round[] {
    return this.#select("WHERE data ->> '$.life.state' = 'decided' ORDER BY data ->> '$.life.seq'");
  }

  put(round: Round): Round {
    const { name, life } = round;
    const live = Number(isOpen(round) || followsHead(round));
    const values = [name, round.round, live, life.state === "open" ? null : life.at, JSON.stringify(round)];
    this.#db.run("INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?)", ...values);
    return round;
  }

  update(id: RoundId, changes: Partial<Round>): Round {
    return this.put({ ...this.get(id), ...changes });
  }

  updateLog(id: RoundId, change: (log: RoundLog) => Partial<RoundLog>): Round {
    const round = this.get(id);
    return this.put({ ...round, log: { ...round.log, ...change(round.log) } });
  }

  #select(clauses: string, ...values: SqlStorageValue[]): Round[] {
    return this.#db.documents<Round>(`SELECT data FROM rounds ${clauses}`, ...values);
  }
}
