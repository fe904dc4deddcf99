// What the Action tells the runner, besides its outputs.
import type { Writable } from "node:stream";
import type { Gate } from "../api/gate.ts";
import { type Context, failureOf } from "../cli/context.ts";
import { describeGate, describeStop, lines } from "../cli/describe.ts";
import { EXIT, type ExitCode } from "../cli/exit.ts";
import { appendText, appendValues, outputsOf } from "../cli/job.ts";
import { harmless } from "../cli/terminal.ts";
import { parseUrl, TickmarkError } from "../client/connection.ts";
import type { Waited } from "../client/wait.ts";
import { codeBlock } from "../rules/text/unseen.ts";

export interface Runner {
  env: Context["env"];
  stdout: Writable;
  stderr: Writable;
}

/** What the post step has to cancel. The round is missing while the request that opens it is under way. */
export interface Pending {
  item: string;
  name: string;
  round?: number;
  /** What that request is about, if the gate follows the head. */
  commit?: string | null;
}

export const savePending = ({ env }: Runner, pending: Pending | null): Promise<void> =>
  appendValues(env, "GITHUB_STATE", { pending: JSON.stringify(pending) });

export const loadPending = ({ env }: Runner): Pending | null => JSON.parse(env.STATE_pending || "null");

/** The runner drops a summary that is too large, and a reply can be 256 KB. */
const LONGEST_TEXT = 20_000;

const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);

const shortened = (text: string): string => harmless(cut(text, LONGEST_TEXT));

/** Gives each person's words an equal share, so that one long reply does not push out the others. */
function withShortWords(gate: Gate): Gate {
  if (!gate.decision) return gate;
  const share = LONGEST_TEXT / 2 / gate.decision.answers.length;
  const answers = gate.decision.answers.map((answer) => ({ ...answer, text: answer.text && cut(answer.text, share) }));
  return { ...gate, decision: { ...gate.decision, answers } };
}

/** Shown on the run's page. */
export function annotate({ stdout }: Runner, level: "error" | "warning", message: string): void {
  stdout.write(`::${level}::${shortened(message).replace(/[%\n]/g, encodeURIComponent)}\n`);
}

/** The command line's next steps name its variables and flags, where a workflow has inputs. */
export function explain(error: unknown): string {
  if (!(error instanceof TickmarkError)) return failureOf(error).message;
  const check = "Check the input token; without one, that CONFIG.actions.audience is the same as the input url.";
  return error.code === "bad-token" ? `The service refused the token (401). ${check}` : error.message;
}

export function summarize(runner: Runner, item: string, { gate, stop }: Waited, exitCode: ExitCode): Promise<void> {
  const heading = exitCode === EXIT.done ? `✅ \`${gate.name}\` passed` : `❌ \`${gate.name}\` did not pass`;
  return writeSummary(runner, heading, lines(item, stop && describeStop(stop)), gate);
}

const PARKED =
  "The job is parked: it fails now to free its runner, and the gate stays open. " +
  "When the gate passes, this run's failed jobs are re-run.";

export async function reportParked(runner: Runner, item: string, gate: Gate): Promise<void> {
  await appendValues(runner.env, "GITHUB_OUTPUT", { ...outputsOf({ gate, stop: null }), outcome: "parked" });
  await writeSummary(runner, `⏸️ \`${gate.name}\` is parked`, lines(item, PARKED), gate);
  annotate(runner, "error", lines(PARKED, describeGate(gate)));
}

async function writeSummary({ env }: Runner, heading: string, lead: string, gate: Gate): Promise<void> {
  const address = parseUrl(gate.decision?.comment ?? gate.comment ?? "");
  const blocks = [
    `### ${heading}`,
    // It holds people's words, which must stay text.
    codeBlock(shortened(lines(lead, describeGate(withShortWords(gate))))),
    address && `<${address.href}>`,
  ];
  await appendText(env, "GITHUB_STEP_SUMMARY", blocks.filter(Boolean).join("\n\n"));
}
