// An agent's tool call, shown as what it is. Each value has a box of its own, so that none can pose as another.

import { html, raw } from "hono/html";
import { diffOf, type Line } from "../../common/hook/diff.ts";
import { type Question, questionsIn, type ShownCall } from "../../common/hook/tool-call.ts";
import { sortedJson } from "../../rules/text/sorted-json.ts";
import { type Markup, markdown, plain, verbatim } from "./text.ts";

type Fields = ShownCall["input"];

/** Indenting can make JSON fifty times as long. */
const LONGEST_INDENTED = 10_000;
const PATCHED_FILE = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.*)/s;
const TAGS: Record<string, string> = { "+": "ins", "-": "del" };

const isText = (value: unknown): value is string => typeof value === "string";
const isEdit = (value: unknown): value is Fields & { old_string: string; new_string: string } =>
  isText(Object(value).old_string) && isText(Object(value).new_string);

export function showCall(call: ShownCall, hasForm = false): Markup {
  // A caller chooses the title, so the tool is named here too.
  const tool = html`With the tool ${nameOf(call.tool)}`;
  const where = isText(call.cwd) ? headed(html`${tool}, in the directory`, call.cwd) : html`<h3>${tool}</h3>`;
  return html`<div class="call">${inputOf(call, hasForm)}${where}</div>`;
}

/** Each shape takes out the fields that it shows, and hands on the rest. */
function inputOf(call: ShownCall, hasForm: boolean): Markup {
  const { tool, input } = call;
  const others = (...shown: string[]) => fields(Object.entries(input).filter(([name]) => !shown.includes(name)));
  const { command, file_path, notebook_path, content, new_source, edits, plan } = input;

  if (tool === "Edit" && isText(file_path) && isEdit(input)) {
    const { file_path: _, ...change } = input;
    return html`${headed("Edit the file", file_path)}${edit(change)}`;
  }
  if (tool === "MultiEdit" && isText(file_path) && Array.isArray(edits) && edits.every(isEdit)) {
    const each = edits.map((change, at) => html`<h3>Edit ${at + 1} of ${edits.length}</h3>${edit(change)}`);
    return html`${headed("Edit the file", file_path)}${others("file_path", "edits")}${each}`;
  }
  if (tool === "Write" && isText(file_path) && isText(content)) {
    const heading = headed("Write the file, in place of all that it holds", file_path);
    return html`${heading}${diff("", content)}${others("file_path", "content")}`;
  }
  if (tool === "NotebookEdit" && isText(notebook_path) && isText(new_source) && input.edit_mode !== "delete") {
    const heading = headed("Write a cell of the notebook", notebook_path);
    return html`${heading}${diff("", new_source)}${others("notebook_path", "new_source")}`;
  }
  if (tool === "ExitPlanMode" && isText(plan)) {
    return html`<h3>The plan</h3><div class="prompt plan">${markdown(plan)}</div>${others("plan")}`;
  }
  // The form shows the questions, unless they hold more than it knows of.
  const questions = hasForm && questionsIn(call);
  if (questions && sortedJson(questions) === sortedJson(input.questions)) return others("questions");
  if (!isText(command)) return Object.keys(input).length ? others() : html`<h3>With no input</h3>`;
  return html`${tool === "apply_patch" ? patch(command) : fields([["command", command]])}${others("command")}`;
}

/** A name is set as code, and quoted unless it is one word, so that it is never taken for the page's own words. */
const nameOf = (name: string): Markup =>
  html`<code>${verbatim(/^[\w-]+$/.test(name) ? name : JSON.stringify(name))}</code>`;

function fields(entries: [string, unknown][]): Markup {
  return html`${entries.map(([name, value]) =>
    isText(value) ? headed(nameOf(name), value) : html`<h3>${nameOf(name)} as JSON</h3>${json(value)}`,
  )}`;
}

function edit({ old_string, new_string, ...rest }: Fields & { old_string: string; new_string: string }): Markup {
  return html`${diff(old_string, new_string)}${fields(Object.entries(rest))}`;
}

const diff = (before: string, after: string): Markup => lines(diffOf(before, after));

/** Codex's format, in which a line of stars names each file. */
function patch(text: string): Markup {
  const files: { name?: Markup; body: Line[] }[] = [{ body: [] }];
  for (const line of text.replace(/^\*\*\* Begin Patch\n(.*)\n\*\*\* End Patch\n?$/s, "$1").split("\n")) {
    const [, does, path = ""] = PATCHED_FILE.exec(line) ?? [];
    if (does) files.push({ name: headed(does, path), body: [] });
    else files.at(-1)?.body.push(/^[ +-]/.test(line) ? [line.charAt(0), line.slice(1)] : ["", line]);
  }
  return html`${files.map(({ name, body }) => [name, body.length > 0 && lines(body)])}`;
}

const box = (text: string): Markup => lines(text.split("\n").map((line) => ["", line]));
const headed = (heading: Markup | string, text: string): Markup => html`<h3>${heading}</h3>${box(text)}`;

function json(value: unknown): Markup {
  const flat = JSON.stringify(value);
  return box(flat.length > LONGEST_INDENTED ? flat : JSON.stringify(value, null, 1));
}

/** Blanks are drawn at a line's end, and all through a line in which nothing else changes. */
function lines(all: Line[]): Markup {
  const squeezed = (text: string) => text.replace(/[ \t]+/g, "");
  const side = (wanted: string) => new Set(all.filter(([sign]) => sign === wanted).map(([, text]) => squeezed(text)));
  const opposite: Record<string, Set<string>> = { "+": side("-"), "-": side("+") };
  const rows = all.map(([sign, text]) => {
    const blanks = opposite[sign]?.has(squeezed(text)) ? / +|\t+/g : /( +|\t+)(?=[ \t]{0,40}$)/g;
    const drawn = `${verbatim(text)}`.replace(
      blanks,
      (run) => `<i class="${run[0] === " " ? "spaces" : "tabs"}">${run}</i>`,
    );
    const tag = TAGS[sign] ?? "span";
    return `<${tag}>${sign}${drawn}\n</${tag}>`;
  });
  return raw(`<pre class="lines">${rows.join("")}</pre>`);
}

export function questionFields(questions: Question[]): Markup {
  return html`${questions.map(
    ({ question, header, multiSelect, options }, at) => html`<fieldset class="question" data-question="${question}">
  <legend>${header && html`<span class="tag">${plain(header)}</span> `}${plain(question)}</legend>
  ${options.map(
    ({ label, description }, position) => html`<label class="option">
    <input type="${multiSelect ? "checkbox" : "radio"}" id="choice-${at}-${position}" name="choice-${at}" value="${label}">
    <span><b>${plain(label)}</b> ${description && html`<br><span class="quiet">${plain(description)}</span>`}</span>
  </label>`,
  )}
  <label for="words-${at}">Or in your own words</label>
  <input type="text" id="words-${at}" name="words-${at}" autocomplete="off">
</fieldset>`,
  )}`;
}
