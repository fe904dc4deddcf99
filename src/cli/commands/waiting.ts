import type { ListedGate } from "../../api/listing.ts";
import type { OwnerQuery } from "../../client/client.ts";
import { PAGE_SIZE, pagesByCursor } from "../../client/pages.ts";
import { describeFailing } from "../../common/status.ts";
import { DAY, HOUR, MINUTE } from "../../time.ts";
import { type Context, connect, type JsonOption } from "../context.ts";
import type { Parser } from "../parser.ts";
import { filled } from "../values.ts";

export function addWaiting(program: Parser, context: Context): void {
  program
    .subcommand(
      "waiting",
      "List the open gates in all of an owner's repositories",
      "acme",
      "acme --for alice",
      "acme --stuck",
    )
    .argument("<owner>", "a GitHub user or organization")
    .option("--for <login>", "only those that this person may answer and has not", filled)
    .option("--stuck", "only the rounds, ended ones too, for which a call has been failing for five minutes")
    .jsonOption()
    .action(async (owner: string, { for: login, stuck, json }: JsonOption & { for?: string; stuck?: true }) => {
      const { terminal } = context;
      const client = connect(context);
      const filter: OwnerQuery = { for: login, ...(stuck ? { stuck } : { state: "open" }) };
      const read = (after?: string) => client.gates(owner, { ...filter, after, limit: PAGE_SIZE });
      const gates = (await pagesByCursor(read)).flatMap((page) => page.gates);
      if (json) terminal.json({ gates, next: null });
      else if (gates.length === 0)
        terminal.print(`Nothing is ${stuck ? "stuck" : "waiting"}${login ? ` for ${login}` : ""} in ${owner}.`);
      else terminal.print(table([HEADINGS, ...gates.map(rowOf)]));
    });
}

const HEADINGS = ["ITEM", "GATE", "KIND", "AGE", "WAITING FOR", "ADDRESS", "PAGE", "TITLE", "TROUBLE"];
const MOST_NAMES = 3;

function rowOf(gate: ListedGate): string[] {
  const { workItem, name, kind, openedAt, waitingFor, comment, page, title, stuck, blocked } = gate;
  const trouble = stuck ? describeFailing(stuck) : blocked;
  const others = waitingFor.length - MOST_NAMES;
  const who = waitingFor.slice(0, MOST_NAMES).join(", ") + (others > 0 ? ` and ${others} more` : "");
  const waited = age(Date.now() - Date.parse(openedAt));
  const cells = [workItem, name, kind, waited, who || "nobody", comment ?? "not posted yet", page, title, trouble];
  return cells.map((cell) => cell ?? "");
}

function age(ms: number): string {
  if (ms >= 2 * DAY) return `${Math.floor(ms / DAY)}d`;
  return ms >= HOUR ? `${Math.floor(ms / HOUR)}h` : `${Math.max(0, Math.floor(ms / MINUTE))}m`;
}

/** A column that has nothing under its heading is left out. */
function table(all: string[][]): string {
  const used = HEADINGS.map((_, at) => all.slice(1).some((row) => row[at]));
  const rows = all.map((row) => row.filter((_, at) => used[at]));
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const line = (row: string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
