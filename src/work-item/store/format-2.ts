// Brings storage of format 1 to format 2. It spells out both shapes, so that it stays right when today's types move on.

interface Round1 {
  name: string;
  round: number;
  question: object;
  state: "open" | "decided" | "stale" | "expired" | "cancelled";
  current: boolean;
  replacedOpen: boolean;
  openedAt: number;
  openedSeq: number;
  openedOn: object;
  expiresAt: number | null;
  closedAt: number | null;
  shownAt: number | null;
  comment: object | null;
  firstCommentId: number | null;
  announcementTs: string | null;
  lastLook: boolean;
  missingSince: number | null;
  deletions: number;
  judged: string[];
  refusals: object[];
  ignored: string[];
  answers: { text: string | null; comment: string }[];
  decision: { request: object; answers: object[] } | null;
  decidedAfter: number | null;
  cause: string | null;
  endedAt: number | null;
  endedSeq: number | null;
}

interface Entry1 {
  key: string;
  service: string;
  job: { type: string; name?: string; round?: number; body?: string };
  since: number;
  version: number;
  failure: { retryAt: number } | null;
  doubtUntil: number | null;
}

export function toFormat2(sql: SqlStorage): void {
  migrateRounds(sql);
  migrateOutbox(sql);
  migrateWrites(sql);
  sql.exec(`
    UPDATE item SET data = json_remove(json_set(data, '$.rateLimitedUntil', data -> 'quietUntil'), '$.quietUntil');
    UPDATE doorbells SET data = json_set(data, '$.head', data -> 'hash') WHERE data ->> 'kind' = 'pushed';
    UPDATE doorbells SET data = json_set(data, '$.kind', 'unlocked') WHERE data ->> 'kind' = 'look' AND data ->> 'commentId' = 0;
    UPDATE doorbells SET data = json_remove(data, '$.commentId', '$.nodeId') WHERE data ->> 'commentId' = 0;
    UPDATE doorbells SET data = json_remove(data, '$.hash') WHERE data ->> 'kind' != 'written'`);
}

function migrateRounds(sql: SqlStorage): void {
  // Each answer with words also reached the inbox, which now keeps the only copy.
  const inbox = sql.exec<{ comment: string; seq: number }>("SELECT data ->> 'comment' AS comment, seq FROM messages");
  const messages = new Map(inbox.toArray().map(({ comment, seq }) => [comment, seq]));
  for (const { name, round } of sql.exec("SELECT name, round FROM rounds").toArray()) {
    const { data } = sql
      .exec<{ data: string }>("SELECT data FROM rounds WHERE name = ? AND round = ?", name, round)
      .one();
    const old: Round1 = JSON.parse(data);
    const announcing = `SELECT 1 FROM outbox WHERE key = ? AND data ->> 'doubtUntil' IS NOT NULL`;
    const unconfirmed = sql.exec(announcing, `announcement ${name} ${round}`).toArray().length > 0;
    const migrated = JSON.stringify(roundFrom(old, messages, unconfirmed));
    sql.exec("UPDATE rounds SET data = ? WHERE name = ? AND round = ?", migrated, name, round);
  }
}

function roundFrom(old: Round1, messages: Map<string, number>, announcementUnconfirmed: boolean): object {
  const { name, round, question, expiresAt, current, shownAt, comment, missingSince, announcementTs } = old;
  const { refusals, ignored, deletions } = old;
  return {
    name,
    round,
    question,
    opening: { at: old.openedAt, seq: old.openedSeq, item: old.openedOn, replacedOpen: old.replacedOpen },
    expiresAt,
    current,
    life: lifeOf(old),
    answers: old.answers.map(({ text, ...answer }) => ({
      ...answer,
      message: text === null ? null : messages.get(answer.comment),
    })),
    comment: comment
      ? { ...comment, ...(missingSince === null ? { state: "posted" } : { state: "missing", since: missingSince }) }
      : { state: "unsent" },
    announcement: announcementTs
      ? { state: "posted", ts: announcementTs }
      : { state: announcementUnconfirmed ? "unconfirmed" : "unsent" },
    shownAt,
    firstPost: old.firstCommentId === null ? null : { id: old.firstCommentId },
    log: { judgedEdits: old.judged, refusals, ignored, deletions, readAfterEnd: old.lastLook },
  };
}

function lifeOf({ state, closedAt, endedAt: at, endedSeq: seq, cause, decision, decidedAfter }: Round1): object {
  if (state === "open") return { state, closedAt };
  if (!decision) return { state, at, seq, ...(cause && { cause }) };
  const { request: _request, answers: _answers, ...stored } = decision;
  return { state, at, seq, decision: stored, newestCommentId: decidedAfter };
}

function migrateOutbox(sql: SqlStorage): void {
  sql.exec(`
    ALTER TABLE outbox RENAME TO outbox_1;
    CREATE TABLE outbox (
      key TEXT PRIMARY KEY, service TEXT NOT NULL, queue TEXT, position REAL NOT NULL,
      state TEXT NOT NULL, due INTEGER NOT NULL, data TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX ready_jobs ON outbox (service, due, position) WHERE state = 'ready';
    CREATE INDEX unconfirmed_jobs ON outbox (state) WHERE state = 'unconfirmed';
    CREATE INDEX queues ON outbox (queue, position) WHERE queue IS NOT NULL;
    CREATE INDEX ready_queues ON outbox (queue) WHERE queue IS NOT NULL AND state = 'ready'`);
  const started = new Set<string>();
  for (const row of sql.exec<{ queue: string; position: number; data: string }>(
    "SELECT * FROM outbox_1 ORDER BY position",
  )) {
    const { doubtUntil, job, ...old }: Entry1 = JSON.parse(row.data);
    const queue = row.queue === old.key ? undefined : row.queue;
    const unconfirmedUntil = old.service === "github" ? doubtUntil : null;
    const state = unconfirmedUntil ? "unconfirmed" : started.has(row.queue) ? "queued" : "ready";
    started.add(row.queue);
    const data = JSON.stringify({ ...old, queue, job: jobFrom(job), unconfirmedUntil });
    const values = [old.key, old.service, queue ?? null, row.position, state, old.failure?.retryAt ?? 0, data];
    sql.exec("INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?)", ...values);
  }
  sql.exec("DROP TABLE outbox_1");
}

/** A callback held its whole body, people's words included. Now it points at its round. */
function jobFrom({ body, ...job }: Entry1["job"]): object {
  if (!body) return job;
  const { timestamp, data }: { timestamp: string; data: { gate: Round1 } } = JSON.parse(body);
  return { ...job, timestamp, name: data.gate.name, round: data.gate.round };
}

function migrateWrites(sql: SqlStorage): void {
  sql.exec(`ALTER TABLE writes ADD COLUMN purpose TEXT NOT NULL DEFAULT '{"type":"note"}'`);
  for (const { subject } of sql.exec<{ subject: string }>("SELECT DISTINCT subject FROM writes").toArray()) {
    const [type, name, round] = subject.split(" ");
    if (type !== "comment" && type !== "record") continue;
    const purpose = type === "record" ? { type, record: subject } : { type: "round", name, round: Number(round) };
    sql.exec("UPDATE writes SET purpose = ? WHERE subject = ?", JSON.stringify(purpose), subject);
  }
}
