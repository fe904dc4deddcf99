import { Tickmark } from "../client/client.ts";
import { type ConnectionOptions, TickmarkError } from "../client/connection.ts";
import { actionsToken } from "../client/oidc.ts";
import { EXIT, type ExitCode, Failure, misuse } from "./exit.ts";
import type { Terminal } from "./terminal.ts";

/** What a command is given. One that returns without setting `exitCode` is done. */
export interface Context {
  env: Record<string, string | undefined>;
  terminal: Terminal;
  exitCode: ExitCode;
  fetch?: ConnectionOptions["fetch"];
}

export interface JsonOption {
  json?: boolean;
}

export function connect({ env, fetch }: Pick<Context, "env" | "fetch">, signal?: AbortSignal): Tickmark {
  const url = env.TICKMARK_URL;
  const token = env.TICKMARK_TOKEN?.trim() || actionsToken(env);
  if (!url?.trim()) throw misuse("TICKMARK_URL is not set. Set it to the service's address, or try tickmark sandbox.");
  if (!token) {
    const instead = env.GITHUB_ACTIONS ? ", or give the job `permissions: { id-token: write }`" : "";
    throw misuse(`TICKMARK_TOKEN is not set. Set it to a token of the service's${instead}.`);
  }
  try {
    return new Tickmark({ url, token, signal, fetch });
  } catch (error) {
    throw misuse(`${(error as Error).message} Check TICKMARK_URL and TICKMARK_TOKEN.`);
  }
}

const NEXT_STEPS: Record<string, string> = {
  unreachable: "Check TICKMARK_URL and that the service runs.",
  "bad-response": "Check TICKMARK_URL, and any proxy or login page in front of the service.",
  "read-only-token": "Set TICKMARK_TOKEN to a token that may write.",
  "out-of-scope": "Check the repository's name, and which repositories this caller may reach.",
  "no-oidc-token": "Check that the job has `permissions: { id-token: write }`.",
  "repository-not-configured": "Add it there and deploy again.",
  "not-found": "Check the item, the gate's name and the round.",
  "invalid-request": "The command's --help lists the flag for each field.",
  "upstream-failed": "Try again; tickmark doctor checks the service's access.",
  contested: "Run the command again once the service has judged it.",
  misconfigured: "Correct that setting and deploy again.",
};

const EXIT_FOR_ERROR: Record<string, ExitCode> = {
  "bad-argument": EXIT.usage,
  "bad-response": EXIT.unread,
  contested: EXIT.unread,
  stopped: EXIT.stopped,
};

/** Whatever was thrown, as something to tell the user. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof TickmarkError)) {
    return new Failure(EXIT.unread, error instanceof Error ? error.message : String(error));
  }
  if (error.code === "bad-token") {
    const check = "Check TICKMARK_TOKEN; for a job's own token, that CONFIG.actions.audience is the service's address.";
    return new Failure(EXIT.unread, `The service refused the token (401). ${check}`);
  }
  const message = `${error.message.replace(/\.?$/, ".")} ${NEXT_STEPS[error.code] ?? ""}`.trimEnd();
  const isRefusal = [400, 409, 413, 422].includes(error.status ?? 0);
  return new Failure(EXIT_FOR_ERROR[error.code] ?? (isRefusal ? EXIT.usage : EXIT.unread), message);
}
