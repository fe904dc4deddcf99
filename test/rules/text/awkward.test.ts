// The cap that keeps awkward text quick must fail closed. The benchmark measures the speed.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tickOf } from "../../../src/rules/text/checklist.ts";
import { markdownParser, parseHead } from "../../../src/rules/text/markdown.ts";
import { SELF_MARKER } from "../../../src/rules/text/markers.ts";
import { normalise, withoutInvisible } from "../../../src/rules/text/normalise.ts";
import { readProse } from "../../../src/rules/text/prose.ts";
import { answerText } from "../../../src/rules/text/reply.ts";
import { markdown } from "../../../src/worker/page/text.ts";
import { faultOfText } from "../../../src/worker/refinements/authority.ts";
import { Asked } from "../../../src/worker/refinements/commands.ts";
import { readDeclarations } from "../../../src/worker/refinements/declarations.ts";
import { visibleText } from "../../../src/worker/refinements/hidden.ts";
import { AWKWARD } from "../../support/awkward-text.ts";
import { seeded } from "../../support/hostile-text.ts";
import { read } from "./read.ts";

const textsOf = (body) => readProse(body).lines.map(({ text }) => text);
const parser = markdownParser({ html: true });

test.each(Object.entries(AWKWARD))("an answer is heard above, and a keyword below: %s", (_, shape) => {
  const text = shape(3000);
  expect(read(`reject design\n\n${text}`).statement).toMatchObject({ type: "no", name: "design" });
  expect(read(`${text}\n\ntickmark stop`).commands).toEqual(["stop"]);
});

test("a word with up to thirty marks is normalised as Unicode says", () => {
  const marks = fc.array(fc.constantFrom(..."\u0301\u0316\u0323\u0302\uFF9E\u0F73\u200B\u034F"), {
    maxLength: 30,
    size: "max",
  });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(..."aeｶ"), marks)), (words) => {
      const text = words.flat(2).join("");
      expect(normalise(text)).toBe(withoutInvisible(text).normalize("NFKC"));
    }),
    seeded,
  );
});

test("a longer run is sorted thirty marks at a time, and loses none", () => {
  const sorted = "\u0316".repeat(15) + "\u0301".repeat(15);
  expect(normalise(`1${"\u0301\u200B\u0316".repeat(45)}`)).toBe(`1${sorted.repeat(3)}`);
});

test("only two letters decompose into a mark and nothing before it", () => {
  const letters = [];
  for (let point = 0; point < 0x20000; point++) {
    const character = String.fromCodePoint(point);
    // A mark that is sorted at all moves ahead of U+0345, which comes last.
    const isSorted = !`\u0345${character}`.normalize("NFKD").startsWith("\u0345");
    if (isSorted && !/\p{M}/u.test(character)) letters.push(character);
  }
  expect(letters).toEqual(["\uFF9E", "\uFF9F"]);
});

test.each([
  ["prose", "A line of words.\n".repeat(10_000)],
  ["quote", "> A line of words.\n>\n".repeat(5000)],
  ["table", `a|b|c\n-|-|-\n${"| 1 | 2 | 3 |\n".repeat(10_000)}`],
])("a long %s is parsed whole", (_, text) => {
  expect(parseHead(parser, text).rest).toBe("");
});

test("lines that spill out of a quote stay quoted, however many there are", () => {
  const { lines } = readProse(`${"> asked\napproved\n".repeat(100)}\nmine`, "slack");
  expect(lines.map(({ text }) => text)).toEqual(["mine"]);
});

describe.each([
  ["a table that is nearly all padding", `${"|a".repeat(100)}\n${"|-".repeat(100)}\n${"b\n".repeat(700)}`],
  ["quotes that end early", "> # a\nb\n".repeat(2000)],
  ["such quotes inside a quote", "> > # a\n> b\n".repeat(2000)],
  ["a list that is too deep", `${"- ".repeat(60)}a\n`],
  ["a quote that is too deep", `${">".repeat(60)} a\n`],
])("past the cap, after %s", (_, awkward) => {
  test("nothing passes", () => {
    expect(parseHead(parser, awkward).rest).not.toBe("");
    for (const body of [`approved\n\n${awkward}`, `${awkward}\napproved`, `tickmark execute\n\n${awkward}`])
      expect(read(body).statement.type).toBe("remark");
    expect(tickOf(read(`${awkward}\n<!--\n- [x] I did.\n-->`).lines, "I did.")).toBeNull();
  });

  test("a stop, a doubt, a marker and an answer's words are not lost", () => {
    expect(read(`${awkward}\n**tickmark** stop`).commands).toEqual(["stop"]);
    expect(read(`Hello\n\n${awkward}\nPlease wait.`).statement).toEqual({ type: "remark", looksLike: "doubt" });
    expect(readProse(`${awkward}\n${SELF_MARKER}`).carries(SELF_MARKER)).toBe(true);
    const answer = `answer:\n\n${awkward}\nPostgres`;
    expect([read(answer).statement.type, answerText(answer)]).toEqual(["answer", `${awkward}\nPostgres`]);
  });

  test("the digest leaks nothing, and says that it left something out", () => {
    const body = `${awkward}${"|c".repeat(100)}|secret\n\n[//]: # (secret)\n\n<!-- secret -->`;
    expect(visibleText(`shown\n\n${body}`)).toEqual({ text: "shown\n", hid: true });
    expect(faultOfText(body, { keywords: {}, agentMarkers: [] }, new Asked())).toBeNull();
  });

  test("the page shows it as it was typed", () => {
    expect(String(markdown(`${awkward}\n**<last>**`))).toContain("**&lt;last&gt;**</code></pre>");
  });
});

test("a no-break space inside HTML is kept, and does not stop it from being HTML", () => {
  expect(textsOf('a <del title="b\u00A0c">approved</del>\n\n<div>d\u00A0e</div>')).toEqual(["a \uFFFC", "d e"]);
  expect(visibleText("a\u00A0<!-- b\u00A0c -->d").text).toBe("a\u00A0d");
  expect(readProse("a <!-- my\u00A0agent -->").carries("<!-- my\u00A0agent -->")).toBe(true);
});

test("a long address that is linked often is one dependency", () => {
  const body = `[a]: https://github.com/acme/app/issues/7?${"x".repeat(5000)}\n\nDepends on: ${"[a], ".repeat(500)}#8`;
  const { dependsOn } = readDeclarations(body, { repository: "acme/app", host: "github.com" });
  expect(dependsOn).toEqual(["acme/app#7", "acme/app#8"]);
});
