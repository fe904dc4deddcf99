import { CALL_ATTACHMENT } from "../../../api/constants.ts";
import {
  blankStanding,
  byOpening,
  decisionOf,
  type ExemptGate,
  isOpen,
  type Posting,
  type Round,
  type RoundId,
  type Standing,
  type StoredDecision,
} from "../../../rules/round.ts";
import type { Rounds as StoredRounds } from "../../../rules/state.ts";
import { DAY } from "../../../time.ts";
import type { Database } from "../../database.ts";
import { roundTopic } from "./logs.ts";
import { Table } from "./table.ts";

const ROUND = "SELECT json_set(data, '$.posting', json(posting)) AS data FROM rounds";

/** Enough to find one that a given person may answer. */
const RECENT_PASSES = 20;
const KEEP_CALLS = 7 * DAY;

export class Rounds extends Table implements StoredRounds {
  readonly #news: Set<string>;

  constructor(db: Database, news: Set<string>) {
    super(db);
    this.#news = news;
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

  live(): Round[] {
    return this.#select("INDEXED BY live_rounds WHERE live = 1");
  }

  open(): Round[] {
    return this.live().filter(isOpen);
  }

  /** Those that are live or ended from this time on, and the last one to end. */
  around(at: number): Round[] {
    const ended = this.#select("WHERE ended_at >= ? AND live = 0", Math.min(at, this.lastEndAt() ?? at));
    return [...ended, ...this.live()].sort(byOpening);
  }

  all(name?: string | null): Round[] {
    return name ? this.#select("WHERE name = ? ORDER BY round", name) : this.#select("").sort(byOpening);
  }

  passedSince(at: number): Round[] {
    const isPass = "rounds.data ->> '$.life.decision.passed' AND rounds.data ->>  '$.question.kind' = 'approval'";
    const passes = this.#select(`WHERE ended_at >= ? AND ${isPass} ORDER BY ended_at DESC LIMIT ?`, at, RECENT_PASSES);
    return passes.sort((a, b) => (decisionOf(b)?.seq ?? 0) - (decisionOf(a)?.seq ?? 0));
  }

  lastEndAt(): number | null {
    return this.value<number>("SELECT max(ended_at) FROM rounds WHERE ended_at IS NOT NULL") ?? null;
  }

  decisionCount(): number {
    const query = "SELECT max(decision_seq) FROM rounds WHERE decision_seq IS NOT NULL";
    return this.value<number>(query) ?? 0;
  }

  *decidedAfter(
    seq: number,
    isWanted: (round: Round) => boolean,
  ): Generator<{ round: Round; decision: StoredDecision }> {
    for (const round of this.db.each<Round>(`${ROUND} WHERE decision_seq > ? ORDER BY decision_seq`, seq)) {
      const decision = decisionOf(round);
      if (decision && isWanted(round)) yield { round, decision };
    }
  }

  openedAfter(seq: number): Iterable<Round> {
    return this.db.each<Round>(
      `${ROUND} WHERE rounds.data ->> '$.opening.seq' > ? ORDER BY rounds.data ->> '$.opening.seq'`,
      seq,
    );
  }

  ids(): RoundId[] {
    return this.db.all<{ name: string; round: number }>("SELECT name, round FROM rounds");
  }

  /** Only for what `apply` returns. A round that is stored already keeps its posting. */
  put({ posting, ...round }: Round): void {
    const { name, life, current, question } = round;
    const live = Number(life.state === "open" || (current && question.followHead));
    const [endedAt, seq] =
      life.state === "open" ? [null, null] : [life.at, "decision" in life ? life.decision.seq : null];
    this.db.run(
      `INSERT INTO rounds VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT DO UPDATE SET live = ?3, ended_at = ?4, data = ?5, decision_seq = ?6`,
      ...[name, round.round, live, endedAt, JSON.stringify(round), seq, JSON.stringify(posting)],
    );
    if (endedAt !== null) this.#news.add(roundTopic(round));
  }

  updatePosting(id: RoundId, changes: Partial<Posting>): void {
    const posting = JSON.stringify({ ...this.get(id).posting, ...changes });
    this.db.run("UPDATE rounds SET posting = ? WHERE name = ? AND round = ?", posting, id.name, id.round);
  }

  #select(clauses: string, ...values: SqlStorageValue[]): Round[] {
    return this.db.documents<Round>(`${ROUND} ${clauses}`, ...values);
  }
}

export class Standings extends Table {
  get(name: string): Standing {
    return this.db.documents<Standing>("SELECT data FROM standings WHERE name = ?", name)[0] ?? blankStanding(name);
  }

  exempt(): ExemptGate[] {
    return this.db.documents("SELECT data FROM standings WHERE data ->> '$.exemption' IS NOT NULL");
  }

  put(standing: Standing): void {
    this.db.run("INSERT OR REPLACE INTO standings VALUES (?, ?)", standing.name, JSON.stringify(standing));
  }
}

/** Each text once, however many rounds have it. It is not JSON, whose escapes could outgrow a row. */
export class Attachments extends Table {
  /** Undefined if the round has none, or it was erased. */
  of({ question: { attachment } }: Round): string | undefined {
    const query = "SELECT text FROM attachments WHERE sha256 = ?";
    return attachment && this.value<string>(query, attachment.sha256);
  }

  add(sha256: string, text: string): void {
    this.db.run("INSERT OR IGNORE INTO attachments VALUES (?, NULL, ?)", sha256, text);
  }

  /** A tool call can hold any secret, so it is kept for only a week after the last round that has it. */
  noteEnd({ question: { attachment }, life }: Round): void {
    if (attachment?.name !== CALL_ATTACHMENT || life.state === "open") return;
    const query = "UPDATE attachments SET erase_at = ?1 WHERE sha256 = ?2 AND coalesce(erase_at, 0) < ?1";
    this.db.run(query, life.at + KEEP_CALLS, attachment.sha256);
  }

  /** The next to be erased, of those that no live round has. */
  nextToErase(live: Round[]): { sha256: string; at: number } | undefined {
    return this.db.first(
      `SELECT sha256, erase_at AS at FROM attachments
        WHERE erase_at IS NOT NULL AND sha256 NOT IN (SELECT value FROM json_each(?)) ORDER BY erase_at LIMIT 1`,
      JSON.stringify(live.flatMap(({ question }) => question.attachment?.sha256 ?? [])),
    );
  }

  erase(sha256: string): void {
    this.db.run("DELETE FROM attachments WHERE sha256 = ?", sha256);
  }
}
