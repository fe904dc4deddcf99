import { expect, test } from "vitest";
import { alice, bob, faults, HOUR, MINUTE, SECOND, sam, walter } from "../../support/index.ts";
import { pullScene } from "../../support/pulls.ts";

const review = { autoOpen: true, followHead: true, reviews: true, excludeAuthor: true };
const policies = { review, "acme/manual:review": { quorum: 2 }, "acme/strict:legal": { ...review, quorum: 2 } };
const start = () => pullScene({ config: { policies } });

test("a stranger's pull request gets the gate with no caller, a review passes it, and a push asks again", async () => {
  const t = await start();
  t.github.deliveries.mode = "repeat";
  const { pull, gate, standing, api } = t.another(t.repo.openPullRequest({ author: sam }));
  await t.advance(SECOND);
  expect(await gate("review")).toMatchObject({ kind: "approval", digest: pull.head, requestedBy: { caller: null } });
  expect([pull.comments.length, (await api("PUT", "gates/review", {})).status]).toEqual([1, 200]);
  pull.review(alice, "APPROVED");
  await t.advance(SECOND);
  expect(await standing()).toEqual([1, "decided", "success"]);
  pull.push(sam);
  await t.advance(MINUTE);
  expect(await standing()).toEqual([2, "open", "pending"]);
});

test("a draft, a closed pull request and an issue store nothing and call nothing, until the draft is ready", async () => {
  const t = await start();
  const draft = t.another(t.repo.openPullRequest({ author: walter, draft: true }));
  draft.pull.push(walter);
  t.pull.close(walter);
  t.item().issue.reply(alice, "Hello");
  await t.advance(MINUTE);
  expect([t.github.traffic.count(), await draft.tables()]).toEqual([0, {}]);
  draft.pull.markReady(walter);
  await t.settle();
  expect(await draft.standing()).toEqual([1, "open", "pending"]);
});

test("GitHub's word counts, not the delivery's: a pull request that is a draft again gets no gate", async () => {
  const t = await start();
  const { pull, api } = t.another(t.repo.openPullRequest({ author: walter }));
  pull.convertToDraft(walter);
  await t.advance(10 * MINUTE);
  expect([(await api("GET", "gates/review")).status, pull.comments]).toEqual([404, []]);
});

test.each([
  ["a push", (pull) => pull.push(walter)],
  ["a reopening", (pull) => [pull.close(walter), pull.reopen(walter)]],
  ["a comment", (pull) => pull.reply(sam, "Any news?")],
  ["a review", (pull) => pull.review(bob, "APPROVED")],
])("a lost `opened` is made up for by %s, even through an outage", async (_, next) => {
  const t = await start();
  t.github.traffic.fail("read", faults.outage, 3);
  next(t.pull);
  await t.advance(5 * MINUTE);
  expect(await t.standing()).toEqual([1, "open", "pending"]);
});

test("a caller can cancel the gate until the next push, and can neither weaken it nor stop it following", async () => {
  const t = await start();
  t.pull.push(walter);
  await t.settle();
  for (const request of [{ followHead: false }, { excludeAuthor: false }, { kind: "quiz", statement: "Yes." }])
    expect((await t.api("PUT", "gates/review", request)).status).toBe(422);
  await t.api("DELETE", "gates/review");
  t.pull.reply(sam, "Any news?");
  await t.advance(HOUR);
  expect(await t.standing()).toEqual([1, "cancelled", "pending"]);
  t.pull.push(walter);
  await t.settle();
  expect(await t.standing()).toEqual([2, "open", "pending"]);
});

test("a repository's own policy can turn it off, or add a gate", async () => {
  const t = await start();
  const [manual, strict] = ["acme/manual", "acme/Strict"].map((name) => t.addRepository(name));
  for (const repo of [manual, strict]) repo.openPullRequest({ author: walter });
  await t.settle();
  expect(manual.calls).toEqual([]);
  expect(strict.statuses.map(({ context }) => context).sort()).toEqual(["tickmark/legal", "tickmark/review"]);
});

test("a gate whose policy has been removed still hears objections, and still follows the head", async () => {
  const t = await start();
  t.pull.push(walter);
  await t.advance(SECOND);
  t.pull.review(alice, "APPROVED");
  await t.advance(SECOND);
  await t.restart({ config: { policies: {} } });
  t.pull.reply(bob, "reject review: no");
  await t.advance(SECOND);
  expect(await t.standing()).toEqual([2, "decided", "failure"]);
  t.pull.retarget(walter, "release");
  await t.settle();
  expect(await t.standing()).toEqual([3, "open", "failure"]);
});

test.each([
  ["before its delivery, unannounced", "lose", true],
  ["after its delivery", "deliver", false],
])("a new pull request gets its gate although its repository is renamed %s", async (_, mode, isEarlier) => {
  const t = await pullScene({ config: { policies: { review: { autoOpen: true, followHead: true } } } });
  await t.track();
  await t.advance(MINUTE);
  const name = t.repo.fullName;
  const rename = async () => {
    t.github.deliveries.mode = mode;
    t.repo.rename(alice, `${name}-new`);
    await t.settle();
    t.github.deliveries.mode = "deliver";
    t.addRepository(name).installed = isEarlier;
  };
  if (isEarlier) await rename();
  const recover = t.github.traffic.fail((call) => call.variables?.number > 1, faults.outage);
  const pull = t.repo.openPullRequest({ author: walter });
  await t.settle();
  if (!isEarlier) await rename();
  // The token lapses, so the next call looks for an installation under the old name.
  await t.advance(HOUR + MINUTE);
  recover();
  await t.advance(2 * HOUR);
  expect(t.status(pull.head)).toBe("pending");
});
