// A tool call as an agent's host hands it to a hook.

import { hash } from "node:crypto";
import * as z from "zod";
import { CALL_ATTACHMENT, LATER_EVENTS } from "../../api/constants.ts";
import { describeIssues, Problem } from "../../api/problem.ts";
import { sortedJson } from "../../rules/text/sorted-json.ts";

export interface ToolCall {
  event: "permissionrequest" | "pretooluse";
  session?: string | null;
  tool: string;
  input: Record<string, unknown>;
  cwd?: string | null;
}

const DEEPEST = 100;

/** Why a value could not be shown as it was sent. */
function flawIn(value: unknown, depth = 1): string | undefined {
  if (typeof value === "number" && (Math.abs(value) > Number.MAX_SAFE_INTEGER || Object.is(value, -0)))
    return "a number beyond 2^53, or -0, cannot be shown exactly, so send it as a string";
  if (typeof value !== "object" || !value) return;
  if (depth > DEEPEST) return `it is nested more than ${DEEPEST} deep`;
  for (const inner of Object.values(value)) {
    const flaw = flawIn(inner, depth + 1);
    if (flaw) return flaw;
  }
}

// Not z.record, whose copy would leave out a field named __proto__, and so hide it from the approver.
const Input = z
  .custom<ToolCall["input"]>((input) => z.object().safeParse(input).success, "expected an object")
  .refine((input) => !flawIn(input), { error: ({ input }) => flawIn(input) });

const HookInput = z.object({
  hook_event_name: z
    .string()
    .toLowerCase()
    .pipe(
      z.enum(
        ["permissionrequest", "pretooluse"],
        "expected PermissionRequest, PreToolUse, PostToolUse, PostToolUseFailure or Stop",
      ),
    )
    .default("pretooluse"),
  session_id: z.string().nullish(),
  cwd: z.string().nullish(),
  tool_name: z.string().min(1),
  tool_input: Input,
});

/** Of a session's issue. Everyone who can read the repository sees it. */
export const SESSION_TITLE = "Tool calls of an agent's session";

const bad = (why: string) => new Problem("invalid-request", `The hook's input is not a tool call: ${why}.`);

export function parseToolCall(json: unknown): ToolCall {
  const { data, error } = HookInput.safeParse(json);
  if (error) throw bad(describeIssues(error));
  const { hook_event_name: event, session_id: session, tool_name: tool, tool_input: input, cwd } = data;
  return { event, session, tool, input, cwd };
}

/** Whoever read the question could otherwise act as the caller. */
export function refuseSecrets(tokens: (string | undefined)[], { tool, input, cwd }: ToolCall, title?: string): void {
  const posted = JSON.stringify([tool, input, cwd, title]);
  if (tokens.some((token) => token?.trim() && posted.includes(JSON.stringify(token.trim()).slice(1, -1)))) {
    throw new Problem(
      "invalid-request",
      "The call holds the hook's own token, so it was not posted. Name the token's variable instead of its value.",
    );
  }
}

export function requireSession({ session }: ToolCall): string {
  if (session) return session;
  throw bad("it has no session_id");
}

/** `caller` is whatever tells one caller from another. It cannot be read from any of these. */
const hashOf = (caller: string, ...facts: unknown[]): string =>
  hash("sha256", sortedJson([caller, ...facts])).slice(0, 20);

/** A session's private calls have an item of their own, so that they never get the issue of its others. */
export const sessionKeyOf = (session: string, caller: string, isPrivate: boolean): string =>
  `session-${isPrivate ? hashOf(caller, session, "private") : hashOf(caller, session)}`;

/** A model words its description anew each time. */
export const essenceOf = ({ tool, input: { description, ...input }, cwd }: ShownCall): ShownCall => ({
  tool,
  input,
  cwd,
});

/** The same only for the same call by the same caller, in the same session and directory. */
export const fingerprintOf = (call: ToolCall, caller: string): string => hashOf(caller, call.session, essenceOf(call));

/** How the digests of a session's prompts start, or of those for one call. It leaves out what a host changes as it runs the call. */
export function markOf(caller: string, session: ToolCall["session"], call?: ShownCall): string {
  const ofSession = `${hashOf(caller, session, "prompts")}.`;
  if (!call) return ofSession;
  const { tool, input } = call;
  const lasting = tool === "ExitPlanMode" ? null : tool === "AskUserQuestion" ? input.questions : input;
  return `${ofSession}${hashOf(caller, session, tool, lasting)}.`;
}

const Later = z.object({
  hook_event_name: z.string().toLowerCase().pipe(z.enum(LATER_EVENTS)),
  session_id: z.string().optional().catch(undefined),
  tool_name: z.string().optional().catch(undefined),
  tool_input: Input.optional().catch(undefined),
});
export type LaterEvent = z.infer<typeof Later>;

/** An event which says that the host has gone on, without the tool's response. Undefined for anything else. */
export const laterEventIn = (json: unknown): LaterEvent | undefined => Later.safeParse(json).data;

/** What a person is shown, and signs. */
export type ShownCall = Pick<ToolCall, "tool" | "input" | "cwd">;

export const textOfCall = ({ tool, input, cwd }: ShownCall): string => JSON.stringify({ tool, input, cwd });

const Shown = z.object({ tool: z.string().min(1), input: Input, cwd: z.string().nullish() });

/** Null unless the text is exactly what `textOfCall` writes, so that nothing can hide in it. */
export function callIn({ name, text }: { name: string; text: string }): ShownCall | null {
  if (name !== CALL_ATTACHMENT) return null;
  try {
    const call = Shown.parse(JSON.parse(text));
    return textOfCall(call) === text ? call : null;
  } catch {
    return null;
  }
}

const Question = z.object({
  question: z.string().min(1),
  header: z.string().optional(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.object({ label: z.string().min(1), description: z.string().optional() })),
});
export type Question = z.infer<typeof Question>;

// An answer is filed under its question's words, so no two may be alike.
const Questions = z
  .array(Question)
  .min(1)
  .refine((all) => new Set(all.map(({ question }) => question)).size === all.length);

/** Of a well-formed `AskUserQuestion`. */
export const questionsIn = ({ tool, input }: ShownCall): Question[] | null =>
  (tool === "AskUserQuestion" && Questions.safeParse(input.questions).data) || null;
