// A typed answer that would pass counts only if it can mean one question.
import { expect, test } from "vitest";
import { alice, bob, channels, faults, MINUTE, SECOND, scene } from "../../support/index.ts";

const QUIZ = { kind: "quiz", statement: "I read it." };
const QUESTION = { kind: "question", prompt: "Which?" };
const SELECTION = { kind: "selection", options: [{ id: "a", label: "A" }] };

// The steps of a history.
const ask = (name, request) => (t) => t.open(name, { kind: "approval", ...request });
const cancel = (name) => (t) => t.api("DELETE", `gates/${name}`);
const wait = (ms) => (t) => t.advance(ms);
const says = (who, text) => (t) => {
  t.issue.reply(who, text);
  return t.settle();
};
const ticks = (who, name) => async (t) => {
  (await t.commentOf(name)).tick(who);
  await t.settle();
};
const later = wait(MINUTE);
const passedBy = (who, name) => [ask(name), ticks(who, name)];
const replaced = (name, request) => [ask(name, request), ask(name, { ...request, digest: "b" })];

/** What comes of Alice's reply: "NAME ROUND" where it counted, or why it was refused. */
async function outcomeOf(t, text) {
  const { length } = await t.events();
  await says(alice, text)(t);
  const events = (await t.events()).slice(length).filter(({ type }) => type.startsWith("answer."));
  return events.map(({ name, round, reason }) => reason ?? `${name} ${round}`).join();
}

async function after(history, settings) {
  const t = await scene(settings);
  for (const step of history.flat()) await step(t);
  return t;
}

// biome-ignore format: one history a line
test.each([
  ["she passed another gate a minute ago", [passedBy(alice, "plan"), ask("deploy"), later], "approved", "deploy 1"],
  ["she rejected round 1", [ask("plan"), says(alice, "reject"), ask("plan", { digest: "b" }), later], "approved", "plan 2"],
  ["her yes waits for a quorum elsewhere", [ask("plan", { quorum: 2 }), ticks(alice, "plan"), ask("deploy"), later], "lgtm", "deploy 1"],
  ["Bob's gate had ended before the one that she passed", [passedBy(bob, "spec"), passedBy(alice, "plan"), ask("deploy"), later], "approved", "deploy 1"],
  ["the same request was asked again, even just now", [ask("plan"), cancel("plan"), ask("plan")], "approved", "plan 2"],
  ["the other gates are of other kinds", [ask("quiz", QUIZ), ask("db", QUESTION), ask("plan")], "approved", "plan 1"],
  ["it names its gate, however new", [passedBy(bob, "plan"), ask("deploy")], "approve deploy", "deploy 1"],
  ["she answered the question before", [ask("db", QUESTION), says(alice, "answer: pg"), ask("host", QUESTION), later], "answer: Neon", "host 1"],
  ["she signed the round before", [ask("phases", SELECTION), says(alice, "tickmark execute"), ask("phases", { ...SELECTION, digest: "b" }), later], "tickmark execute", "phases 2"],
  ["she ticked the round before", [ask("quiz", QUIZ), ticks(alice, "quiz"), ask("quiz", { ...QUIZ, digest: "b" }), later], "- [x] I read it", "quiz 2"],
])("it counts when %s", async (_, history, text, counted) => {
  expect(await outcomeOf(await after(history), text)).toBe(counted);
});

// biome-ignore format: one history a line
test.each([
  ["Bob passed another gate", [passedBy(bob, "plan"), ask("deploy"), later], "approved", "approve deploy", "deploy 1"],
  ["round 1 was replaced before she answered", [replaced("plan"), later], "approve plan", "approve plan round 2", "plan 2"],
  ["the other gate is not hers to answer", [ask("plan", { approvers: ["bob"] }), ask("deploy"), later], "approved", "approve deploy", "deploy 1"],
  ["Bob's gate ended after hers was posted", [ask("spec"), passedBy(alice, "plan"), ticks(bob, "spec"), ask("deploy"), later], "approved", "approve deploy", "deploy 1"],
  ["her pass was overturned", [passedBy(alice, "plan"), says(bob, "reject plan"), ask("deploy"), later], "approved", "approve deploy", "deploy 1"],
  ["she took her yes back", [ask("plan", { quorum: 2 }), ticks(alice, "plan"), wait(SECOND), says(alice, "withdraw"), ask("deploy"), later], "approved", "approve deploy", "deploy 1"],
  ["she has just ticked another gate", [ask("plan"), ask("deploy"), later, ticks(alice, "plan"), wait(29 * SECOND)], "lgtm", "approve deploy", "deploy 1"],
  ["the gate has just been posted", [passedBy(alice, "plan"), later, ask("deploy"), wait(29 * SECOND)], "lgtm", "approve deploy", "deploy 1"],
  ["a quiz was replaced", [replaced("quiz", QUIZ), later], "- [x] I read it.", "- [x] I read it. round 2", "quiz 2"],
  ["a question was replaced", [replaced("db", QUESTION), later], "answer db: pg", "answer db round 2:", "db 2"],
  ["a selection was replaced", [replaced("phases", SELECTION), later], "tickmark execute", "tickmark execute phases round 2", "phases 2"],
])("it is ambiguous when %s, and the words that she is given work", async (_, history, text, words, counted) => {
  const t = await after(history);
  expect(await outcomeOf(t, text)).toBe("ambiguous");
  expect(t.told(alice)).toContain("it could be meant for more than one gate or round");
  expect(t.told(alice)).toContain(`\`${words}\``);
  expect(await outcomeOf(t, words.replace(/:$/, ": pg"))).toBe(counted);
});

// biome-ignore format: one history a line
test.each([
  ["the only round has expired", [ask("plan", { expiresInSeconds: 60 }), wait(2 * MINUTE)], "approved", "stale-round", /`plan`: round 1 had ended \(Expired.*nothing to type/s],
  ["it gives an earlier round", replaced("plan"), "approve plan round 1", "stale-round", /`plan`: round 1 had ended \(Replaced.*`approve plan round 2`/s],
  ["it gives a round that has yet to be asked", [ask("plan")], "approve plan round 2", "stale-round", /`plan`: there is no such round.*`approve plan`/s],
  ["a quiz's line gives an earlier round", replaced("quiz", QUIZ), "- [x] I read it round 1", "stale-round", /`quiz`: round 1 had ended.*`- \[x\] I read it. round 2`/s],
  ["Bob has passed the only round", passedBy(bob, "plan"), "approved", "stale-round", /`plan`: round 1 had ended \(Approved by bob\).*`reject plan:`/s],
  ["her yes counts in the only round", [ask("plan", { quorum: 2 }), ticks(alice, "plan")], "approved", "already-answered", /`plan`: that account has already answered.*`reject plan:`/s],
  ["the gate is not hers to answer", [ask("plan", { approvers: ["bob"] })], "approved", "not-eligible", /`plan`: this gate's policy rules that account out/],
  ["it misspells the name", [ask("plan")], "approve paln", "not-decisive", /`plan`: .*no approval here has the name.*`approve plan`/s],
  ["two quizzes share its sentence", [ask("spec", QUIZ), ask("code", QUIZ)], "- [x] I read it", "ambiguous", /`spec`, `code`: another quiz has the same sentence, so tick the box/],
  ["an answer misspells the name", [ask("db", QUESTION)], "answer bd: pg", "ambiguous", /`db`: it names no gate here.*`answer db:`/s],
  ["a no misspells the name of a pass", passedBy(bob, "plan"), "reject paln", "ambiguous", /`plan`: it names no gate here.*`reject plan:`/s],
  ["a withdrawal misspells the name of a pass", passedBy(alice, "plan"), "withdraw paln", "ambiguous", /`plan`: it names no gate here.*`reject plan:`/s],
  ["a no finds only a quiz", [ask("quiz", QUIZ)], "reject", "stale-round", /`quiz`: it names no gate, and no approval was open.*`- \[x\] I read it.`/s],
  ["it can mean her own pass, or another gate's replaced round", [ask("merge"), passedBy(alice, "deploy"), ask("merge", { digest: "b" })], "approve round 1", "stale-round", /`merge`: round 1 had ended.*`approve merge round 2`/s],
  ["it follows her own pass, and the end of another round that she had answered", [ask("merge", { quorum: 2 }), ticks(alice, "merge"), passedBy(alice, "deploy"), cancel("merge"), later], "approved", "stale-round", /`merge`: round 1 had ended/],
  ["it only cheers her own pass", passedBy(alice, "plan"), "lgtm", "", /^$/],
])("nothing counts when %s, and any refusal names the gate, the cause and the words", async (_, history, text, reason, told) => {
  const t = await after(history);
  expect([await outcomeOf(t, text), t.told(alice)]).toEqual([reason, expect.stringMatching(told)]);
});

test.each([
  [30, undefined, "deploy 1"],
  [0, 0, "deploy 1"],
  [100, 120, "ambiguous"],
])("%i s after her tick, with settleSeconds %s, a bare yes comes to %s", async (seconds, settleSeconds, outcome) => {
  const t = await after([passedBy(alice, "plan"), ask("deploy"), wait(seconds * SECOND)], {
    config: { settleSeconds },
  });
  expect(await outcomeOf(t, "approved")).toBe(outcome);
});

test("a comment that is posted long after its announcement has its own settleSeconds", async () => {
  const t = await after([passedBy(alice, "plan"), wait(MINUTE)]);
  t.github.traffic.fail("post", faults.rateLimit(60), 1);
  await t.api("PUT", "gates/deploy", { kind: "approval", slackChannel: channels.review });
  await t.advance(65 * SECOND);
  expect(await outcomeOf(t, "approved")).toBe("ambiguous");
});

test("a new base makes another question of the same commit", async () => {
  const t = await after([ask("review", { followHead: true })], { pullRequest: true });
  t.issue.retarget(bob, "release");
  await later(t);
  expect(await outcomeOf(t, "approve review")).toBe("ambiguous");
  expect(await outcomeOf(t, "approve review round 2")).toBe("review 2");
});

test("an objector can always mean their gate's current round", async () => {
  const history = [ask("review", { followHead: true }), says(alice, "reject review"), ask("deploy"), later];
  const t = await after(history, { pullRequest: true });
  expect(await outcomeOf(t, "approved")).toBe("ambiguous");
  expect(t.told(alice)).toMatch(/`approve review`.*`approve deploy`/s);
  expect(await outcomeOf(t, "approve review")).toBe("review 2");
});
