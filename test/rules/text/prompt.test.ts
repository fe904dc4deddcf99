import { expect, test } from "vitest";
import { losesToMarkdown } from "../../../src/rules/text/inert.ts";

test.each([
  '  # db will be destroyed\n  - resource "db" "main" {\n      - engine = "postgres"\n    }',
  '- resource "db" "main" {\n}',
  "Changes:\n\n  - db.main",
  "Changes:\n\n\t- db.main",
  "- db.main\n\nPlan: 0 to add, 0 to change, 1 to destroy.",
  "+ db.main",
  "- a\n1. + b",
  "~ db.main\n- db.old",
  "@@ -1,2 +1 @@\n- old\n same",
  "-  aws:s3:Bucket delete",
  "[also]: drop-the-table",
  "See [a].\n\n[a]: https://a.test",
  "[^1]: and drop the table",
  "Go? <!-- and drop the table -->",
  "password = <sensitive>",
  "a|b\n-|-\n1|2|3",
  "```sh and drop the table\nls\n```",
  "```math\n% drop\n```",
  "$\\phantom{drop}$",
  '[a](https://a.test "and drop the table")',
  "[](https://a.test)",
  "![and drop the table](https://a.test/p.png)",
  "404. gone\n500. broken",
  "rm -rf /tmp/*/cache/*",
  "Delete __init__.py",
  "Wipe \\\\server",
  "a &#8203; b",
  `a\n${">".repeat(50)} deep`,
])("%j is shown verbatim", (prompt) => expect(losesToMarkdown(prompt)).toBe(true));

test.each([
  "May I drop the **legacy** index? It is _old_, and 1 + 1 < 3 costs $5.",
  "## Plan\r\n\r\n- Add `a_b`\r\n  - and [test](https://a.test) it\r\n- [ ] Ship 🚀\r\n\r\n---\r\n\r\n> Why?",
  "1. a\n  - b\n\nThen:\n\n1. c\n1. d\n\nAnd:\n\n3. e\n4. f\n\n* g",
  "- A plan:\n\n```diff\n+ a\n  - b {\n<!-- c -->\n```\n\nMark it with `<!-- d -->`.",
  "| a | b |\n|---|:-:|\n| 1 | `2 \\| 3` |",
  "<https://a.test> ![](https://a.test/p.png)",
])("%j is rendered", (prompt) => expect(losesToMarkdown(prompt)).toBe(false));
