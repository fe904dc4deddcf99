// The manual's text, read when the tests run.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import MarkdownIt from "markdown-it";

export const checkout = join(import.meta.dirname, "../..");

function parse(path) {
  const page = basename(path);
  const tokens = new MarkdownIt().parse(readFileSync(join(checkout, path), "utf8"), {});
  let heading;
  return tokens.flatMap(({ type, info, content, children }, at) => {
    if (tokens[at - 1]?.type === "heading_open" && tokens[at - 1].level === 0) heading = content;
    if (type === "fence" || type === "code_block") return { page, heading, language: info, text: content };
    const spans = (children ?? []).filter((child) => child.type === "code_inline");
    return spans.map((span) => ({ page, heading, language: "inline", text: span.content }));
  });
}

const guides = readdirSync(join(checkout, "docs")).filter((name) => name.endsWith(".md"));
const code = ["README.md", ...guides.map((name) => `docs/${name}`)].flatMap(parse);

export const fences = code.filter(({ language }) => language !== "inline");

/** The fences that a test has asked for by name. */
export const taken = new Set();

/** The code under one heading of a page, or with no heading all of the page's. */
export function section(page, heading) {
  const own = code.filter((piece) => piece.page === page && (!heading || piece.heading === heading));
  function find(what, piece) {
    if (!piece) throw new Error(`${page} has no ${what} under "${heading}".`);
    taken.add(piece);
    return piece.text;
  }
  const inLanguage = (language) => own.filter((piece) => piece.language === language);
  return {
    /** The first fence in a language, or a later one. */
    fence: (language, index = 0) => find(`${language} fence at ${index}`, inLanguage(language)[index]),
    /** Every fence in a language that fits. */
    all: (language, pattern) =>
      inLanguage(language)
        .filter(({ text }) => pattern.test(text))
        .map((piece) => find(language, piece)),
    /** The first code span that fits. */
    span: (pattern) =>
      find(
        `code span like ${pattern}`,
        inLanguage("inline").find(({ text }) => pattern.test(text)),
      ),
  };
}

/** Every TOML example that belongs in wrangler.toml, which is all but the one for Codex. */
export const allSettings = () =>
  fences.filter(({ heading, language }) => language === "toml" && heading !== "MCP").map(({ text }) => text);

export const linesOf = (script) => script.split("\n").filter((line) => line && !line.startsWith("#"));

/** Applies a diff as a person does, who finds its lines whatever comments follow them. */
export function patched(file, diff) {
  const side = (signs) => linesOf(diff).flatMap((line) => (signs.includes(line[0]) ? line.slice(1) : []));
  const [before, after] = [side(" -"), side(" +")];
  const lines = file.split("\n");
  const bare = lines.map((line) => line.replace(/\s+#.*/, ""));
  const start = bare.findIndex((_, at) => before.every((line, offset) => bare[at + offset] === line));
  if (start < 0) throw new Error(`This diff does not apply:\n${diff}\nto:\n${file}`);
  return lines.toSpliced(start, before.length, ...after).join("\n");
}
