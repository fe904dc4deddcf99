import { expect, test } from "vitest";
import { readApproval } from "../../src/text/phrases.ts";
import { readProse } from "../../src/text/prose.ts";

const read = (body) => readApproval(readProse(body).lines, ["design", "design-v2"]);

// biome-ignore format: one kind of wording a line
const CASES = {
  approved: [
    "approve", "APPROVED", "/approve", "Approved!", "  approved  \r\n\r\n", "\u00a0approved", "\uFEFFapproved",
    "**approved**", "_Approved._", "`approved`", "# Approved", "**/approve**",
    "lgtm", "Looks good", "looks  good to me.", "ship it 🚢", "LGTM :+1:", "approved 👍🏽", "approved ✔️", "approved\n\n:rocket:",
    "approve design", "LGTM Design-v2!", "> is it fine?\n\napproved", "```\nlog\n```\napproved", "<!-- draft -->\napproved",
  ],
  "approved-with-comments": [
    "approved, but rename it", "Approved: nice", "approved - thanks", "approved (one nit)", "approve design, go ahead",
    "approved 🎉 well done", "lgtm\nnit: typo", "approved\n\n- one\n- two",
  ],
  "changes-requested": [
    "changes requested", "Request changes: no tests", "reject", "/reject design", "Rejected.\n\nWhy?", "deny", "denied ❌",
    "please change the name", "Please change it, will you?",
  ],
};

for (const [outcome, bodies] of Object.entries(CASES)) {
  test.each(bodies)(`%j is ${outcome}`, (body) => {
    expect(read(body).outcome).toBe(outcome);
  });
}

// biome-ignore format: one kind of wording a line
test.each([
  "approved?", "approved ?", "approved!?", "approved...?", "approved？", "approve design?", "rejected?",
  "approved by legal last week", "approve deploy", "approved `not`", "denied access is the bug",
  "looks good, but wait", "lgtm thanks", "ship it tomorrow", "looks good to meet",
  "/approve-issue-for-delivery", "approved.txt is missing", "approved #12 yesterday", "approved 👎", "approved :-1:",
  "- approved", "1. Approved: the API\n2. Rejected: the rest",
])("%j starts with a phrase and is not decisive", (body) => {
  expect(read(body).outcome).toBeNull();
});

// biome-ignore format: one kind of wording a line
test.each([
  "", "not approved", "unapproved", "approvedness", "approval", "I approve", "Hm.\napproved",
  "~~approved~~", "<del>approved</del>", "`not` approved", "Say `approved`", "- [ ] approved", "![approved](x.png)",
  "> approved", "> fine\napproved", "    approved", "<!-- approved -->", "<blockquote>\n\napproved\n\n</blockquote>",
])("%j is no answer", (body) => {
  expect(read(body)).toBeNull();
});

test("a gate's name is read whole", () => {
  expect(
    ["approve design-v2", "approve design.", "please change design: it is slow", "approved"].map(
      (body) => read(body).gate,
    ),
  ).toEqual(["design-v2", "design", "design", null]);
});

test.each([
  [
    "a quote below",
    "Approved.\r\n\r\nOn Mon, 5 Jan 2026 at 10:00, tickmark[bot] <n@github.com> wrote:\r\n> - [ ] Approve",
  ],
  [
    "a wrapped attribution",
    "Approved.\n\nOn Mon, Jan 5, 2026 at 10:00 AM tickmark[bot] ***@***.***>\nwrote:\n\n> Approve",
  ],
  ["a quote above", "On Monday, tickmark wrote:\n> Approve\n\nApproved."],
  ["a signature", "Approved.\n-- \nAlice\nRelease manager"],
  ["a phone's signature", "Approved\n\nSent from my iPhone"],
  [
    "an unquoted copy",
    "Approved\n\n________________________________\nFrom: tickmark\nSent: Monday\n\nreply tickmark execute",
  ],
])("an e-mail reply with %s reads as its own words", (_, body) => {
  expect(read(body).outcome).toBe("approved");
});
