// What a person is shown of a tool call. The page reads a private one from its attachment, and a comment needs text.

import * as z from "zod";
import { CALL_ATTACHMENT, LARGEST_ATTACHMENT, LONGEST_PUBLIC_PROMPT, LONGEST_TITLE } from "../../api/constants.ts";
import type { GateRequest } from "../../api/gate-request.ts";
import { Problem } from "../../api/problem.ts";
import { inWords } from "../../rules/text/duration.ts";
import { codeBlock, spelt, visible } from "../../rules/text/unseen.ts";
import { diffOf } from "./diff.ts";
import { callIn, essenceOf, type ShownCall, textOfCall } from "./tool-call.ts";

/** The fields that say most about a call, the most telling first. */
const SUBJECTS = ["command", "file_path", "notebook_path", "path", "url", "query", "pattern"];
/** In bytes. Only the page shows more. */
const LARGEST_IN_COMMENT = 50_000;

const LEGEND = "⚠️ `⟨U+…⟩` stands for a character that could not be seen otherwise, and `×` counts its repeats.";

export type Shown = Pick<GateRequest, "prompt" | "attachment">;

export function subjectOf({ input }: ShownCall): string | undefined {
  return SUBJECTS.map((field) => input[field])
    .find((value) => typeof value === "string")
    ?.trim();
}

/** Such as "Bash: terraform apply". */
export const titleOf = (call: ShownCall): string => headline([call.tool, subjectOf(call)].filter(Boolean).join(": "));

/** The start of a text as a title. An ellipsis says that there is more. */
export function headline(text: string): string {
  const whole = visible(text);
  const [line = ""] = whole.split("\n", 1);
  if (line === whole && line.length <= LONGEST_TITLE) return line;
  return `${line.slice(0, LONGEST_TITLE - 2).replace(/\p{Surrogate}$/u, "")} …`;
}

/** The whole call: in the prompt if it may be posted and fits, and otherwise attached. */
export function show(call: ShownCall, isPrivate: boolean, remember?: number): Shown {
  const json = textOfCall(call);
  const size = Buffer.byteLength(json);
  if (size > LARGEST_ATTACHMENT)
    throw new Problem("too-large", `The call takes ${size} bytes as JSON, and 1 MB fits. Split it into smaller calls.`);
  const note = remember
    ? `A yes is remembered for ${inWords(remember)}: it also allows the same call in this session, whatever its description.`
    : undefined;
  const forPage = { prompt: note, attachment: { name: CALL_ATTACHMENT, text: json } };
  if (isPrivate || size > LARGEST_IN_COMMENT) return forPage;

  const markdown = asMarkdown(call);
  const prompt = [markdown, note, markdown.includes("⟨") && LEGEND].filter(Boolean).join("\n\n");
  if (prompt.length <= LONGEST_PUBLIC_PROMPT) return { prompt };
  const text = asText(call);
  return Buffer.byteLength(text) > LARGEST_IN_COMMENT
    ? forPage
    : { prompt: note, attachment: { name: "tool-call.txt", text } };
}

/** Whether an earlier round showed this call, with any description. */
export function showed({ prompt = "", attachment }: Shown, call: ShownCall): boolean {
  const essence = essenceOf(call);
  if (!attachment) return prompt.startsWith(asMarkdown(essence));
  const earlier = callIn(attachment);
  return earlier ? textOfCall(essenceOf(earlier)) === textOfCall(essence) : attachment.text.startsWith(asText(essence));
}

interface Part {
  heading: string;
  text: string;
  as?: "diff" | "plan";
}

/** Each field is a part of its own, so that no value can pose as another. `showed` needs the description last. */
function partsOf({ tool, input: { description, ...input }, cwd }: ShownCall): Part[] {
  return [
    ...fieldsOf(tool, input),
    ...(cwd ? [{ heading: "It works in:", text: cwd }] : []),
    ...(description === undefined ? [] : fieldsOf("", { description })),
  ];
}

const Edit = z.object({ old_string: z.string(), new_string: z.string() });

function fieldsOf(tool: string, input: ShownCall["input"]): Part[] {
  const { file_path, ...rest } = input;
  const edit = Edit.safeParse(input).data;
  const fields = Object.entries(file_path === undefined ? rest : { file_path, ...rest });
  return fields.flatMap(([key, value]): Part | Part[] => {
    const heading = `${label(key)}:`;
    if (edit && key === "old_string") return [];
    if (edit && key === "new_string") return change(edit.old_string, edit.new_string);
    if (tool === "MultiEdit" && key === "edits" && z.array(Edit).min(1).safeParse(value).success)
      return (value as ShownCall["input"][]).flatMap((each) => fieldsOf("Edit", each));
    if (typeof value !== "string") return { heading: `${label(key)}, as JSON:`, text: JSON.stringify(value, null, 2) };
    if (tool === "Write" && key === "content") return { ...change("", value), heading };
    if (tool === "apply_patch") return { heading, text: value, as: "diff" };
    return { heading, text: value, as: tool === "ExitPlanMode" && key === "plan" ? "plan" : undefined };
  });
}

function change(before: string, after: string): Part {
  const lines = diffOf(before, after).map(([sign, line]) => (sign === " " && !line ? "" : sign + line));
  return { heading: "The change:", text: lines.join("\n"), as: "diff" };
}

const opening = ({ tool }: ShownCall): string => `An agent asks to run the tool ${label(tool)}.`;

function asMarkdown(call: ShownCall): string {
  const parts = partsOf(call).flatMap(({ heading, text, as }) => [
    heading,
    as === "plan" ? visible(text).replace(/^/gm, "> ") : codeBlock(visible(text), as),
  ]);
  return [opening(call), ...parts].join("\n\n");
}

/** Only a heading starts at the margin with a letter or a backtick. */
function asText(call: ShownCall): string {
  const parts = partsOf(call).map(({ heading, text, as }) => {
    const indented = text.replace(as === "diff" ? /(?<=^|\n)(?=[^\n +-])/g : /(?<=^|\n)(?=[^\n])/g, "  ");
    // An attachment is shown as a program's output, without these.
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
    return `${heading}\n${indented.replace(/[\x1b\r\p{Cs}]/gu, spelt)}`;
  });
  return [opening(call), ...parts].join("\n\n");
}

const label = (name: string): string => `\`${name.replace(/[^\w.-]+/gu, spelt) || " "}\``;
