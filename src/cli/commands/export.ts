// It walks repositories, items and their own records, since the owner's list is only an index and may lack rounds.

import type { Rounds } from "../../api/gate.ts";
import type { Receipt } from "../../api/receipt.ts";
import type { Page, Tickmark } from "../../client/client.ts";
import { TickmarkError } from "../../client/connection.ts";
import { parseOwner, pinItem, repositoryName } from "../../client/names.ts";
import { pagesByCursor, pagesOf } from "../../client/pages.ts";
import { matchesGate } from "../../common/receipts/lines.ts";
import { FIRST_CONTACT, type RetryOptions, retry } from "../../common/retry.ts";
import { reportingRetries } from "../await-round.ts";
import { type Context, connect } from "../context.ts";
import { misuse } from "../exit.ts";
import { ExportFile, type Format, jsonLines, type Line } from "../export-file.ts";
import type { Parser } from "../parser.ts";
import type { Terminal } from "../terminal.ts";
import { filled, gatePattern, instant, oneOf } from "../values.ts";

interface Flags {
  gate?: string;
  format?: "jsonl" | "csv";
  json?: boolean;
  since?: number;
  until?: number;
  all?: boolean;
  receipts?: boolean;
  output?: string;
}

/** A repository or an item. The id is known only to API_TOKEN, and finds it whatever has become of the name. */
type Source = { name: string; repositoryId?: number };

// At most one page of each of these items is held, however many rounds there are.
const CALLS_AT_ONCE = 8;
const PAGE: Page = { limit: 100 };

export function addExport(program: Parser, context: Context): void {
  program
    .subcommand(
      "export",
      "Print every decision of an item, a repository or an owner, as JSON Lines or CSV",
      "acme/widgets > decisions.jsonl",
      "acme --since 2026-01-01 --until 2026-04-01 --all --receipts --output q1.jsonl",
      'acme --gate "deploy*" --format csv --output deploys.csv',
    )
    .argument("<scope>", "owner/repo#12, owner/repo#a-key, owner/repo, or an owner")
    .option("--gate <name>", "only this gate, whose name may end in *", gatePattern)
    .option("--since <date>", "only rounds opened then or later; UTC unless it has a zone", instant)
    .option("--until <date>", "only rounds opened before then", instant)
    .option("--all", "also the rounds that ended with no decision")
    .option("--receipts", "add each decision's receipt to its line")
    .option(
      "--format <format>",
      "jsonl (the default) or csv, where ' precedes a cell that looks like a formula",
      oneOf(["jsonl", "csv"]),
    )
    .option("--output <file>", "write it whole or not at all, and never over a file that has more", filled)
    .option("--json", "changes nothing: that is the default")
    .action(async (scope: string, flags: Flags) => new Export(context, flags, await formatFor(flags)).run(scope));
}

async function formatFor({ format, receipts, json }: Flags): Promise<Format> {
  if (format !== "csv") return jsonLines;
  if (receipts || json) throw misuse("CSV cannot go with --receipts or --json.");
  return (await import("../export-csv.ts")).csv;
}

class Export {
  readonly #retries: RetryOptions;
  readonly #terminal: Terminal;
  readonly #client: Tickmark;
  readonly #flags: Flags;
  readonly #format: Format;
  readonly #count = { decisions: 0, undecided: 0, items: 0 };
  #hasAnswered = false;

  constructor(context: Context, flags: Flags, format: Format) {
    const { since = -Infinity, until = Infinity } = flags;
    if (since >= until) throw misuse("--since must be before --until.");
    this.#retries = reportingRetries(context);
    this.#terminal = context.terminal;
    this.#client = connect(context);
    this.#flags = flags;
    this.#format = format;
  }

  async run(scope: string): Promise<void> {
    const items = this.#itemsIn(scope);
    const { output = "-" } = this.#flags;
    const file = output === "-" ? null : await ExportFile.begin(output);
    const print = async (text: string) => (file ? file.add(text) : this.#terminal.print(text));
    try {
      if (this.#format.header) await print(this.#format.header);
      for await (const batch of batchesOf(items, CALLS_AT_ONCE)) {
        await this.#write(batch, print);
        if (this.#terminal.closed) return;
      }
      await file?.commit(this.#format);
    } catch (error) {
      if (file) this.#terminal.note(`Nothing was written to ${output}.`);
      else if (this.#hasAnswered)
        this.#terminal.note(`The export is incomplete: it stopped after ${this.#count.items} items.`);
      if (hasCode(error, "receipts-disabled"))
        throw misuse("The deployment has no RECEIPT_KEY, and so no receipts. Leave out --receipts, or give it a key.");
      throw error;
    } finally {
      await file?.close();
    }
    this.#terminal.note(this.#summary());
  }

  /** Begins to read the items side by side, and writes them in order. */
  async #write(items: Source[], print: (text: string) => Promise<void>): Promise<void> {
    const readers = items.map((item) => this.#linesOf(item));
    const begun = await Promise.all(readers.map(async (rest) => ({ first: await rest.next(), rest })));
    for (const { first, rest } of begun) {
      for (let batch = first; !batch.done && !this.#terminal.closed; batch = await rest.next()) {
        for (const line of batch.value) {
          await print(this.#format.write(line));
          this.#count["outcome" in line ? "decisions" : "undecided"]++;
        }
        // A slow reader slows the export, and does not fill its memory.
        await this.#terminal.flushed();
        this.#terminal.status(this.#summary());
      }
      this.#count.items++;
    }
  }

  /** The first line comes alone, since other items are begun beside it. */
  async *#linesOf(item: Source): AsyncGenerator<Line[], undefined> {
    let size = 1;
    for await (const page of this.#pagesOf(item)) {
      for (const lines = page.filter(this.#isWanted); lines.length; size = CALLS_AT_ONCE)
        yield Promise.all(lines.splice(0, size).map((line) => this.#withReceipt(item, line)));
    }
  }

  #itemsIn(scope: string): AsyncGenerator<Source> {
    if (scope.includes("#")) return this.#oneItem(scope);
    const owner = parseOwner(scope);
    return owner ? this.#itemsOfOwner(owner) : this.#itemsOfRepository(repositoryName(scope));
  }

  async *#oneItem(item: string): AsyncGenerator<Source> {
    const { workItem } = await this.#call(() => this.#client.decisions(item, { limit: 1, current: false }));
    yield { name: pinItem(item, workItem) };
  }

  /** A name means the repository that has it. If the service serves none, it means those that last had it. */
  async *#itemsOfRepository(name: string): AsyncGenerator<Source> {
    try {
      yield* this.#itemsOf({ name });
    } catch (error) {
      if (!hasCode(error, "not-found", "repository-not-configured")) throw error;
      const stored = await this.#stored(name.replace(/\/.*/, "")).catch(() => []);
      const former = stored.filter((each) => each.name.toLowerCase() === name.toLowerCase());
      if (former.length === 0) throw error;
      for (const repository of former) yield* this.#itemsOf(repository);
    }
  }

  async *#itemsOfOwner(owner: string): AsyncGenerator<Source> {
    const repositories = await this.#stored(owner).catch((error: unknown) =>
      hasCode(error, "out-of-scope", "read-only-token") ? this.#reached(owner) : Promise.reject(error),
    );
    for (const repository of repositories) {
      try {
        yield* this.#itemsOf(repository);
      } catch (error) {
        if (!hasCode(error, "not-found")) throw error;
        this.#terminal.note(`${repository.name} is left out: ${error.message}`);
      }
    }
  }

  async #stored(owner: string): Promise<Source[]> {
    const read = (after?: string) => this.#call(() => this.#client.storedRepositories(owner, { after }));
    const all = (await pagesByCursor(read)).flatMap(({ repositories }) => repositories);
    return [...new Map(all.map(({ id, name }) => [id, { name, repositoryId: id }])).values()];
  }

  async #reached(owner: string): Promise<Source[]> {
    const read = (after?: string) => this.#call(() => this.#client.repositories(owner, { after }));
    const all = (await pagesByCursor(read)).flatMap(({ repositories }) => repositories);
    this.#terminal.note("This holds the repositories that the token reaches today. API_TOKEN exports them all.");
    return [...new Map(all.map((name) => [name.toLowerCase(), { name }])).values()];
  }

  async *#itemsOf({ name, repositoryId }: Source): AsyncGenerator<Source> {
    const read = (page: Page) => this.#call(() => this.#client.items(name, { ...page, repositoryId }));
    for await (const { items } of pagesOf("items", read))
      yield* items.map(({ number, key }) => ({ name: `${name}#${key ?? number}`, repositoryId }));
  }

  async *#pagesOf({ name: item, repositoryId }: Source): AsyncGenerator<Line[], undefined> {
    if (this.#flags.all) {
      const read = (page: Page) => this.#call(() => this.#client.rounds(item, { ...page, repositoryId }));
      for await (const { rounds } of pagesOf("rounds", read, PAGE)) {
        const ended = rounds.filter(({ state }) => state !== "open");
        yield ended.map((round) =>
          round.decision ? { ...round.decision, state: round.state } : undecided(item, round),
        );
      }
    } else {
      const query = { repositoryId, current: false };
      const read = (page: Page) => this.#call(() => this.#client.decisions(item, { ...page, ...query }));
      for await (const { history } of pagesOf("history", read, PAGE)) yield history;
    }
  }

  readonly #isWanted = ({ gate, openedAt }: Line): boolean => {
    const { gate: pattern = "*", since = -Infinity, until = Infinity } = this.#flags;
    return matchesGate(pattern, gate) && Date.parse(openedAt) >= since && Date.parse(openedAt) < until;
  };

  async #withReceipt({ name: item, repositoryId }: Source, line: Line): Promise<Line & { receipt?: Receipt }> {
    if (!this.#flags.receipts || !("outcome" in line)) return line;
    // A receipt that is signed a moment later would disagree with this line, and the file would not verify.
    if (line.contested)
      throw new TickmarkError("contested", `The pass of ${line.gate} on ${item} is contested, and has no receipt yet.`);
    const receipt = await this.#call(() => this.#client.receipt(item, line.gate, { round: line.round, repositoryId }));
    return { ...line, receipt };
  }

  /** Once the service has answered, a restart does not end a long export. */
  async #call<T>(call: () => Promise<T>): Promise<T> {
    const within = this.#hasAnswered ? FIRST_CONTACT : 0;
    const answer = await retry(call, { ...this.#retries, within });
    this.#hasAnswered = true;
    return answer;
  }

  #summary(): string {
    const { decisions, undecided, items } = this.#count;
    return `Decisions: ${decisions}. ${this.#flags.all ? `Rounds without one: ${undecided}. ` : ""}Items read: ${items}.`;
  }
}

const hasCode = (error: unknown, ...codes: string[]): error is TickmarkError =>
  error instanceof TickmarkError && codes.includes(error.code);

/** With a decision's names for the fields that both have. */
function undecided(workItem: string, round: Rounds["rounds"][number]) {
  const { name: gate, kind, digest, openedAt, endedAt, state, comment, request, requestedBy, answers } = round;
  const about = { workItem, gate, kind, round: round.round, digest, openedAt };
  return { ...about, endedAt, state, passed: false as const, comment, request, requestedBy, answers };
}

async function* batchesOf<T>(entries: AsyncIterable<T>, size: number): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const entry of entries) {
    batch.push(entry);
    if (batch.length < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length) yield batch;
}
