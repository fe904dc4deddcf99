// Replies as people really write them, and what each one says.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { choicesIn, tickOf } from "../../../src/rules/text/checklist.ts";
import { readProse } from "../../../src/rules/text/prose.ts";
import { answerText, mayBeAnswer, readReply } from "../../../src/rules/text/reply.ts";
import { seeded } from "../../support/hostile-text.ts";
import { KEYWORDS, read } from "./read.ts";

function summary(body) {
  const { type, looksLike, withComments, endsObjection, name, round } = read(body).statement;
  if (type === "remark") return looksLike ? `like ${looksLike}` : "talk";
  return [type, withComments && "with comments", endsObjection && "of an objection", name, round && `#${round}`]
    .filter(Boolean)
    .join(" ");
}

// biome-ignore format: one kind of wording a line
const WORDINGS = {
  yes: [
    "approve", "APPROVED", "/approve", "Approved!", "  approved  \r\n\r\n", "\u00a0approved", "\uFEFFapproved",
    "**approved**", "_Approved._", "`approved`", "# Approved", "**/approve**", "ap&#112;rove", "ap<b>pro</b>ve", "looks <!-- very -->good",
    "lgtm", "Looks good", "looks  good to me.", "ship it 🚀", "LGTM :+1:", "lgtm:tada::rocket:", "approved 👍🏽 ✅ 🎉", "approved :+1::skin-tone-3:",
    "> is it fine?\n\napproved", "```\nlog\n```\napproved", "<!-- draft -->\napproved", "approved\n\n> do not merge", "<blockquote>\n\nno\n\n</blockquote>\n\napproved",
    "ａｐｐｒｏｖｅｄ", "approved。", "\u200Fapproved\u200E", "ap\u00ADproved", "\u2066approved\u2069।",
    "tickmark approve", "@tickmark approve", "@gatekeeper[bot], lgtm", "@tickmark\napprove", "`@tickmark approve`",
    "Approved.\r\n\r\nOn Mon, 5 Jan 2026 at 10:00, tickmark[bot] <n@github.com> wrote:\r\n> - [ ] Approve",
    "Approved.\n\nOn Mon, Jan 5, 2026 at 10:00 AM tickmark[bot] ***@***.***>\nwrote:\n\n> Approve",
    "Approved.\n\nAm 05.01.2026 um 10:00 schrieb tickmark:\n> Approve", "Approved\n\n2026年1月5日(月) 10:00 tickmark[bot] ***@***.***>:\n\n> Approve",
    "On Monday, tickmark wrote:\n> Approve\n\nApproved.", "Approved.\n-- \nAlice\nRelease manager", "Approved\n\nSent from my iPhone", "Approved\n\nVon meinem iPhone gesendet",
    "Approved\n\n________________________________\nFrom: tickmark\nSent: Monday\n\nreply tickmark execute",
    "Approved\n\nFra: tickmark\nSendt: 3.11.2026 09:12\nEmne: Re: Plan\n\nreject design",
  ],
  "yes design": ["approve design", "approve `design`", 'approve "design"', "approve “Design”.", "LGTM Design!", "Tickmark: approve design", "@tickmark `approve design`", "`approve` design"],
  "yes deploy-docs": ["approve deploy\u2011docs", "approve deploy–docs", "approve deploy—docs", "approve deploy\u200B-docs"],
  "yes #2": ["approve round 2", "lgtm Round 2 🎉"],
  "yes design #12": ["approve design round 12", "`approve design round 12`"],
  "yes cancel": ['approve "cancel"'],
  "yes with comments": ["approve with comments: rename it", "LGTM with comments:\n\n- one\n- two", "approve with comments: do not forget the docs", "approve with comments:\n```\nx\n```"],
  "yes with comments design #2": ["approve design round 2 with comments: nit", "`approve design round 2 with comments:` nit"],
  no: [
    "reject", "Rejected.\n\nWhy?", "deny", "Denied, sorry", "changes requested", "Request changes: no tests", "/hold", "reject - too slow", "reject — too slow", "reject; it leaks", "reject!!",
    "reject: design is too slow", "\u200Freject: לא מוכן", "reject\napprove", "- reject: it leaks", "![](shot.png)\n\nreject: see above", "~~approved~~ rejected", "reject: tickmark pause",
  ],
  "no design": ["/reject design", "`reject design:` there is no rollback.", "reject design：遅い", "reject design:why", "reject design- why", "reject `design`. Why", "/hold design", "reject design: nobody should tickmark execute this"],
  "no databse #3": ["reject databse round 3: x"],
  "withdrawal of an objection": ["withdraw", "Withdraw: it is fixed"],
  "withdrawal of an objection design #2": ["withdraw design round 2"],
  withdrawal: ["unapprove", "@tickmark /unapprove", "/approve cancel", "/LGTM cancel\r\n", "looks good to me cancel", "approve `cancel`", "withdraw\n/hold", "- withdraw"],
  "withdrawal design": ["approve design cancel", "/approve cancel design", "unapprove design, I misread it"],
  "withdrawal #2": ["approve cancel round 2"],
  answer: ["answer: Postgres", "Answer: no", "answer:\nKafka", "answer:\n```sql\nselect 1\n```", "answer: `x`", "answer: 👍", "answer: ask before tickmark execute"],
  "answer database #2": ["**Answer Database round 2:** do not deploy", "`answer database round 2:` yes"],
  signature: ["tickmark execute", "`tickmark execute`", "**Tickmark Execute!**", "@gatekeeper execute", "- [ ] `audit` not needed\n`tickmark execute`", "tickmark execute\n\n[x] audit\n[ ] design"],
  "signature targets #2": ["tickmark execute targets round 2.", "tickmark, execute `targets` round 2", "`tickmark execute` targets round 2"],
  "like yes": [
    "approved?", "approved？", "approved\u061F", "approved\u037E", "approve design?", "approved by legal last week", "approve design please", "approve: design", "approve deploy_docs", "ship it 🚢",
    "approved, but rename it", "approved, if QA signs off", "approved, sofern QA zustimmt", "lgtm\n\nonce the backup has run", "approved\nlgtm", "approve with comments:", "approve design with comments",
    "approved `make test`", "approved ~~today~~", "approved\n\n~~today~~", "approved\n\n![](if.png)", 'approved\n\n<img src="if.png">', "approved\n\n- `after-qa`", "- approved", "`approved` by me",
    "I approve", "Done, lgtm\n\n[X] it", "Thanks, that settles it.\n\n/approve", "Nice, LGTM", "@alice approve", "This looks good to me, thanks!", "OK, ship it", "I did not run it but LGTM", "aprove design", "yes, go ahead",
    "Looks fine to me", "Go!", "go ahead and merge", "OK to merge", "Yeah", "yes approved", "You have my approval",
    "+1", "Yes.", "OK!", "sgtm", "ACK", ":shipit:", "👍", "👍🏽", "✅", ":+1:", "ok 👍", "> Ready?\n\nyes", "approved. tickmark pause", "approved\ntickmark stop", "approve with comments: tickmark pause",
  ],
  "like doubt": [
    "wait", "Wait!", "no", "No.", "nope", "stop", "please wait", "Wait, staging is broken", "Wait, do not deploy this, staging is broken.", "On second thoughts, wait.", "Let's wait until Monday", "Can we hold off?", "hold on", "Hold the release",
    "do not deploy", "Please don't merge yet", "Don’t ship this", "DO-NOT-MERGE", "Let's not merge this", "I don't think we should merge this", "This shouldn't be merged", "We can't ship this as is", "@bob don't run it",
    "not approved", "NOT **approved**", "I cannot approve this", "Can’t approve yet", "I don't think that we can approve", "this doesn't look good", "Not yet, I am away until Monday.", "This isn't ready", "Needs more work", "I'm not comfortable with this",
    "nack", "NACK: it leaks", "-1", "−1", "&minus;1", "-1, too risky", "I'm -1 on this", "👎", "👎🏽 too risky", ":-1:", ":thumbsdown::skin-tone-2:", "❌", "please change the name", "Please fix the tests first", "I object", "Actually, no", "Please don't delete the table", "Can this wait?", "This is rejected", "I take that back",
    "ok wait", "Hmm wait", "Wait wait wait", "STOP STOP STOP", "stop deploying", "Wait on Bob's review", "Pause this until Monday", "I'd rather wait", "No merging until Friday", "Roll it back",
    "no no no", "Noooo", "no, sorry", "It's a no from me", "I don't agree", "I can't accept this as is", "Please address the comments first", "Requested changes",
    "I approved this by mistake", "Oops, approved the wrong PR", "Disregard my LGTM", "Retracting my approval", "Approval withdrawn",
    "approved, but wait", "Approved. Wait for Monday.", "/lgtm\n/hold", "approve design; do not start yet", "Approved. Do\nnot ship.", "approved 👎", "Approved: no", "approved\n\nreject design: I misread it", "approve cancel with comments: x",
    "Hi team,\n\nreject design: there is no rollback.", "Sorry all,\n\nunapprove", "I reject this.", "reject design it breaks prod", "reject databse it breaks prod", "denied design for its size", "rejecting this", "rejected?", "denied ❌", "Rejected—it leaks",
    "Rejected because it leaks", "/hold for the release", "/remove-lgtm", "I withdraw my approval", "Requesting changes", "Please don't tickmark execute yet",
    "Not approved: it drops an index\n\nFra: tickmark\nSendt: 3.11.2026 09:12\nEmne: Re: Plan\n\napprove design",
  ],
  "like box": ["- [x] I have read the spec.", "- [x] Approve `design`", "- [x]", "Done.\n\n[X] it"],
  "like answer": ["answer:", "answer database:", "answer: ...", "Hi,\n\nanswer: Postgres", "- answer: Postgres", "answer design Postgres", "answer: tickmark pause"],
  "like signature": ["tickmark execute?", "tickmark execute it later", "should I tickmark execute", "- tickmark execute", "Looks right.\n\ntickmark execute", "tickmark execute\nif Bob agrees", "tickmark execute a\ntickmark execute b", "tickmark execute\ntickmark stop"],
  talk: [
    "", "approvedness", "approval", "Who approved the budget?", "thanks, off to lunch", "Use Postgres.", "+1 for Postgres", "Yes, that is the one", "The answer is in the docs",
    "Approve button is broken", "Approved requests are logged", "Hold on to the reference", "Ignore my last question", "That's a no-op", "No, thanks for asking", "If it fails, roll back.", "The counts don't agree",
    "Deny-list needs updating", "Withdraw button is broken", "Reject button is broken", "Rejected requests are logged now", "denied access is the bug", "Withdraw the funds first", "Changes requested by Bob are in",
    "Does the lock hold across retries?", "No, that's handled upstream", "I'll wait for CI to finish the docs build", "Wait, does this handle retries?", "Wait times are down", "Can't wait to use this", "No tests cover this", "no problem",
    "Don't worry about it", "The tests don't run on Windows", "I haven't looked yet", "Not sure yet", "The API will reject it", "The pod is not ready after 5s", "No changes needed", "Please don't forget the docs", "-1.5 is the offset", "It returns -1 on error", "The /hold label is gone", "Stop words are filtered", "A snack", "Call `wait` first",
    "~~approved~~", "<del>approved</del>", "Say `approved`", "![approved](x.png)", "> approved", "＞ approved", "> fine\napproved", "    approved", "<!-- approved -->", "> /hold",
    "tickmark stop", "@gatekeeper stop", "`tickmark stop` please", "Say `tickmark execute` when ready",
  ],
};

// One test for each meaning, so that a failure lists every wording that went wrong.
test.each(Object.entries(WORDINGS))("%s", (expected, bodies) => {
  expect(bodies.map((body) => [body, summary(body)]).filter(([, found]) => found !== expected)).toEqual([]);
});

test("the cheap search misses nothing that means anything", () => {
  const { talk, ...meant } = WORDINGS;
  const bodies = Object.values(meant).flat();
  expect(bodies.filter((body) => !mayBeAnswer(body, KEYWORDS))).toEqual([]);
  expect(["Due on 2026-11-13", "A snack", "Use Postgres"].filter((body) => mayBeAnswer(body, KEYWORDS))).toEqual([]);
});

test("the words that a comment shows work for every name but `cancel`", () => {
  const awkward = [
    "2",
    "round",
    "with",
    "comments",
    "to",
    "me",
    "x-",
    "cancel-",
    "cancel-job",
    "no",
    "wait",
    "execute",
  ];
  const names = fc.oneof(fc.constantFrom(...awkward), fc.stringMatching(/^[a-z0-9][a-z0-9-]{0,62}$/));
  fc.assert(
    fc.property(names, fc.constantFrom(null, 2), (name, round) => {
      const target = round ? `${name} round ${round}` : name;
      const typed = {
        [`approve ${target}`]: "yes",
        [`approve ${target} with comments: nit`]: "yes",
        [`reject ${target}: why`]: "no",
        [`withdraw ${target}`]: "withdrawal",
        [`answer ${target}: this`]: "answer",
        [`tickmark execute ${target}`]: "signature",
      };
      for (const [body, type] of Object.entries(typed))
        expect(read(body).statement, body).toMatchObject({ type, name, round });
    }),
    { ...seeded, numRuns: 300 },
  );
});

describe("commands", () => {
  test.each([
    ["Tickmark  STOP.", ["stop"], true],
    ["Could you **tickmark pause**, please", ["pause"], false],
    ["`tickmark start` now", ["start"], true],
    ["@gatekeeper resume", ["resume"], true],
    ["Hi,\ntickmark resume", ["resume"], false],
    ["tickmark stop\n\ntickmark stop!", ["stop"], true],
    ["tickmark start, tickmark stop", ["start", "stop"], true],
    ["reject: tickmark stop", ["stop"], false],
    ["tickmark execute", ["execute"], true],
    ["Please don't tickmark execute yet", [], false],
    ["tickmark stops", [], false],
    ["tickmark stop-gap", [], false],
    ["my-tickmark stop", [], false],
    ["Please `tickmark stop` now", ["stop"], false],
    ["@claude `tickmark stop`", ["stop"], false],
    ["@bob @carol please `/tickmark stop`", ["stop"], false],
    ["Please `tickmark resume` now", [], false],
    ["say `tickmark stop` to stop", [], false],
    ["Commands:\n- `tickmark stop`", [], false],
    ["> tickmark stop", [], false],
  ])("%j gives %j", (body, commands, opensWithCommand) => {
    expect(read(body)).toMatchObject({ commands, opensWithCommand });
  });

  test("keywords are words, not patterns, and the longer one wins", () => {
    const keywords = Object.entries({ stop: "/stop", all: "/stop all", odd: "a.b (c)" });
    const bodies = ["/stop all", "/stop now", "a.b (c)", "axb c", "tickmark stop"];
    expect(bodies.map((body) => read(body, keywords).commands)).toEqual([["all"], ["stop"], ["odd"], [], []]);
  });
});

test.each([
  ["answer: Postgres", "Postgres"],
  ["  **Answer Database round 2:** Use *Postgres*: it is there.\n\nThanks\n", "Use *Postgres*: it is there.\n\nThanks"],
  ["`answer database:` `pg`", "`pg`"],
  ["answer:`pg`", "`pg`"],
  ["@gatekeeper[bot]: answer database：はい", "はい"],
  ["tickmark answer:\n```sql\nselect 1\n```", "```sql\nselect 1\n```"],
  ["> answer database: which?\n\nanswer: Postgres", "> answer database: which?\n\nPostgres"],
  [" Postgres, because: it is there ", "Postgres, because: it is there"],
])("the words of the answer %j are %j", (body, words) => {
  expect(answerText(body)).toBe(words);
});

describe("a quiz's line", () => {
  const STATEMENT = "I have read the spec.";
  const tick = (body, statement = STATEMENT) => tickOf(read(body).lines, statement);

  // biome-ignore format: one kind of wording a line
  test.each([
    [{ round: null }, [`- [x] ${STATEMENT}`, "* [X] i have  READ the spec", "[x] I have read the spec.", "1. [x] I have read **the spec**.", "• [x] I have read the spec.", "`- [x] I have read the spec.`", "Done.\r\n\r\n- [x] I have read the\r\nspec.\r\nThanks"]],
    [{ round: 2 }, [`- [x] ${STATEMENT} round 2`, "- [x] I have read the spec Round 2.", `- [x] ${STATEMENT}\nround 2`]],
    [null, [STATEMENT, `- [ ] ${STATEMENT}`, "- [x] I have read", `- [x] ${STATEMENT} Not really.`, `- [x] \`${STATEMENT}\``, `- [x] ~~${STATEMENT}~~`, `> - [x] ${STATEMENT}`]],
  ])("%j", (expected, bodies) => {
    expect(bodies.map((body) => tick(body))).toEqual(bodies.map(() => expected));
  });

  test.each([
    [
      "I ran `make *_test` on <staging> (a+b), and it's fine.",
      "I ran `make *_test` on <staging> (a+b), and it’s fine.",
    ],
    ["I have read [the spec](https://example.test/spec).", "I have read [the spec](https://example.test/spec)."],
    ["I have read [the spec](https://example.test/spec).", "I have read the spec"],
    ["I played round 3", "I played round 3"],
  ])("%j can be typed as %j", (statement, typed) => {
    expect(tick(`- [x] ${typed}`, statement)).toEqual({ round: null });
  });
});

test.each([
  ["- [ ] design\n- [X] `audit`", { design: false, audit: true }],
  ["- [x] `audit`: Security audit", { audit: true }],
  ["- [x] security audit", { audit: true }],
  ["> - [x] audit", {}],
  ["- [ ] migrate", null],
  ["- [x] audit\n- [ ] audit", null],
  ["- [✗] audit", null],
])("a signature's checklist %j chooses %j", (checklist, choices) => {
  const options = [
    { id: "design", label: "Write a design" },
    { id: "audit", label: "Security audit" },
  ];
  expect(choicesIn(read(`${checklist}\n\ntickmark execute`).lines, options)).toEqual(choices);
});

test("words are read once, and again when a gate or a keyword gives them another meaning", () => {
  const prose = readProse("Thanks.\n\nwithdraw billing it was too soon, so halt everything now please friends");
  const first = read(prose);
  expect(first).toMatchObject({ statement: { type: "remark", looksLike: null }, commands: [] });
  expect(read(prose)).toBe(first);
  expect(read(prose, KEYWORDS, ["billing"]).statement).toEqual({ type: "remark", looksLike: "doubt" });
  expect(read(prose, [["stop", "halt everything"]], ["billing"]).commands).toEqual(["stop"]);
});

test("a long reply does not look up a gate for each of its lines", () => {
  const asked = [];
  const isGate = (name) => void asked.push(name);
  readReply(readProse("- a\n".repeat(1000)).lines, { keywords: KEYWORDS, appLogin: null, titles: ["Quiz"], isGate });
  expect(asked.length).toBeLessThan(2);
});
