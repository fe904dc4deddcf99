// What `ask`, `wait` and the Action do inside a GitHub Actions job.

import { appendFile } from "node:fs/promises";
import type { Answer, Gate } from "../api/gate.ts";
import type { GateRequestInput } from "../api/gate-request.ts";
import { TickmarkError } from "../client/connection.ts";
import type { Waited } from "../client/wait.ts";
import { statusOf } from "../common/status.ts";
import { isBot, warningOfBot } from "../rules/requester.ts";
import { isOwnComment, isOwnIssue } from "../rules/text/markers.ts";
import type { Context } from "./context.ts";
import { EXIT, Failure, misuse } from "./exit.ts";
import { readText } from "./files.ts";
import { harmless } from "./terminal.ts";

/** Sends a request, with who re-ran the job if this is one. Its token does not say, and a policy may rule them out. */
export async function askAsJob(
  env: Context["env"],
  request: GateRequestInput,
  send: (request: GateRequestInput) => Promise<Gate>,
  warn: (warning: string) => void,
): Promise<Gate> {
  await refuseOwnEvent(env);
  const gate = await send({ ...request, rerunBy: rerunnerOf(env) }).catch(async (error: unknown) => {
    if (error instanceof TickmarkError && error.code === "stopped")
      await appendValues(env, "GITHUB_OUTPUT", { outcome: "stopped", passed: false });
    throw error;
  });
  const warning = warningOfBot(gate.request, gate.requestedBy);
  if (warning) warn(warning);
  return gate;
}

interface JobEvent {
  repository?: { private?: boolean };
  sender?: { id: number };
  issue?: { body?: string | null; user?: { id: number } };
  comment?: { body?: string };
}

const eventIn = async ({ GITHUB_EVENT_PATH: path }: Context["env"]): Promise<JobEvent> =>
  path ? JSON.parse(await readText(path, EXIT.usage)) : {};

/** Anyone can read a public repository's logs, so they get no words that were written in Slack or on the page. */
export async function fitForLog(env: Context["env"], gate: Gate): Promise<Gate> {
  const { decision } = gate;
  const isOffGitHub = ({ via, text }: Answer) => text && (via === "slack" || via === "passkey");
  if (!env.GITHUB_EVENT_PATH || !decision?.answers.some(isOffGitHub)) return gate;
  // A container may inherit the variable without the file.
  const event = await eventIn(env).catch(() => null);
  if (event && event.repository?.private !== false) return gate;
  const answers = decision.answers.map((answer) => (isOffGitHub(answer) ? { ...answer, text: null } : answer));
  return { ...gate, decision: { ...decision, answers } };
}

/** Asking posts a comment, and may open, close and reopen an issue. Each would start the workflow again, without end. */
export async function refuseOwnEvent(env: Context["env"]): Promise<void> {
  if (env.GITHUB_EVENT_NAME !== "issue_comment" && env.GITHUB_EVENT_NAME !== "issues") return;
  const { sender, issue, comment } = await eventIn(env);
  // The author of our own issue is our account.
  const isOurs = comment
    ? isOwnComment(comment.body ?? "")
    : isOwnIssue(issue?.body ?? "") && sender?.id === issue?.user?.id;
  if (isOurs)
    throw misuse(
      `One of tickmark's own ${comment ? "comments" : "issues"} started this run, so it asks nothing. Skip such runs with \`if:\`.`,
    );
}

/** A bot cannot answer anyway, and whoever started the run is in the token. */
function rerunnerOf(env: Context["env"]): string | undefined {
  const { GITHUB_RUN_ATTEMPT, GITHUB_ACTOR, GITHUB_TRIGGERING_ACTOR: login } = env;
  return Number(GITHUB_RUN_ATTEMPT) > 1 && login && login !== GITHUB_ACTOR && !isBot(login) ? login : undefined;
}

type StepFile = "GITHUB_OUTPUT" | "GITHUB_STATE" | "GITHUB_STEP_SUMMARY";
type Values = Record<string, string | number | boolean | null | undefined>;

/** Ids, logins and addresses only. What a person wrote stays out, since workflows paste outputs into scripts. */
export function outputsOf({ gate, stop }: Waited): Values {
  const { decision, round, comment, page } = gate;
  const status = stop ? "stopped" : statusOf(gate);
  const pass = status === "passed" ? decision : null;
  const stopper = stop ?? gate.stopped;
  return {
    // A workflow may test for `approved`, so a pass that does not hold never has its own outcome.
    outcome: pass || status === "rejected" ? decision?.outcome : status,
    passed: pass !== null,
    approver: pass?.attestedBy,
    approvers: pass?.answers.map(({ actor }) => actor).join(","),
    actor: stopper?.actor ?? decision?.attestedBy,
    comment: stopper?.comment ?? decision?.comment ?? comment,
    page,
    round,
    selected: pass?.selected?.join(","),
  };
}

export function appendValues(env: Context["env"], variable: StepFile, values: Values): Promise<void> {
  const lines = Object.entries(values).map(([key, value]) => harmless(`${key}=${value ?? ""}`).replaceAll("\n", " "));
  return appendText(env, variable, lines.join("\n"));
}

/** Does nothing outside a job, where the variable is not set. */
export async function appendText(env: Context["env"], variable: StepFile, text: string): Promise<void> {
  if (!env[variable]) return;
  await appendFile(env[variable], `${text}\n`).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Failure(EXIT.unread, `Could not write to the file that ${variable} names (${code}).`);
  });
}
