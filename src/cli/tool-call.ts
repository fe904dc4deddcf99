// A tool call as a PreToolUse hook receives it, and the approval that asks about it.
import { hash } from "node:crypto";
import { spelt } from "../text/unseen.ts";
import { codeBlock, visible } from "./code-block.ts";
import { misuse } from "./exit.ts";

export interface ToolCall {
  id: string;
  tool: string;
  input: object;
  cwd: string | undefined;
}

/** The API's limit, unless the prompt is private. Then only the size of its body is one. */
const LONGEST_PROMPT = 8000;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function parseToolCall(text: string): ToolCall {
  const bad = (why: string) => misuse(`Standard input is not a PreToolUse call: ${why}.`);
  let call: unknown;
  try {
    call = JSON.parse(text);
  } catch {
    throw bad("it is not JSON");
  }
  if (!isObject(call)) throw bad("it is not an object");
  const { hook_event_name: event = "PreToolUse", tool_use_id: id, tool_name: tool, tool_input: input, cwd } = call;
  if (event !== "PreToolUse") throw bad("hook_event_name names another event");
  if (typeof id !== "string" || !id) throw bad("it has no tool_use_id");
  if (typeof tool !== "string" || !tool) throw bad("it has no tool_name");
  if (!isObject(input)) throw bad("it has no tool_input");
  return { id, tool, input, cwd: typeof cwd === "string" ? cwd : undefined };
}

/** Short enough to type after `approve`. Should two calls share a name, their digests still differ. */
export const gateNameOf = ({ id }: ToolCall): string => `tool-${hash("sha256", id).slice(0, 12)}`;

export const digestOf = ({ tool, input }: ToolCall): string => hash("sha256", JSON.stringify([tool, input]));

/** Each field has a block of its own, so that a command reads as it will run and no value can pose as another field. */
export function promptOf({ tool, input, cwd }: ToolCall, isPrivate = false): string {
  const fields = Object.entries(input).map(([key, value]) =>
    typeof value === "string"
      ? `${label(key)}:\n\n${exactly(value)}`
      : `${label(key)}, as JSON:\n\n${exactly(JSON.stringify(value, null, 2))}`,
  );
  const shown = [
    `An agent asks to run the tool ${label(tool)}${fields.length ? "." : " with no input."}`,
    ...fields,
    ...(cwd ? [`It works in:\n\n${exactly(cwd)}`] : []),
  ].join("\n\n");
  const legend = "⚠️ `⟨U+…⟩` stands for a character that could not be seen otherwise, and `×` counts its repeats.";
  const prompt = shown.includes("⟨") ? `${shown}\n\n${legend}` : shown;
  if (isPrivate || prompt.length <= LONGEST_PROMPT) return prompt;
  throw misuse(
    `The input is too long to show whole: it takes ${prompt.length} characters, and ${LONGEST_PROMPT} fit. ` +
      "Split the work into smaller calls.",
  );
}

const exactly = (text: string): string => codeBlock(visible(text));

const label = (name: string): string => `\`${name.replace(/[^\w.-]+/gu, spelt) || " "}\``;
