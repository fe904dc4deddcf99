import { describe, expect, test } from "vitest";
import {
  alice,
  bob,
  carol,
  DAY,
  dave,
  defaultConfig,
  faults,
  HOUR,
  MINUTE,
  SECOND,
  SoftwarePasskey,
  sam,
  scene,
  signOnPage,
  TEAM,
} from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";
import { callTool, connect } from "../mcp/client.ts";
import { APPROVAL, callersOf, denial } from "./callers.ts";

const davesKey = new SoftwarePasskey(dave);
const SETTINGS = {
  passkeys: [davesKey],
  receiptKey: true,
  callback: true,
  setup: ["--teams"],
  config: { authorizedUsers: [...defaultConfig.authorizedUsers, { team: TEAM }] },
};

// Each has something said that cannot be judged, and returns what ends the trouble.
const unposted = (who, text) => (t) => {
  t.slack.reply(who.slack, t.slackPosts()[0], text);
  return t.github.traffic.fail("post", faults.outage);
};
const unverified = (who, text) => (t) => {
  t.issue.reply(who, text);
  return t.github.traffic.fail("team", faults.outage);
};
const signedNo = async (t) => {
  const send = await signOnPage(davesKey, (await t.gate("review")).page, { outcome: "changes-requested" });
  const recover = t.github.traffic.fail("team", faults.outage);
  expect(await send()).toMatchObject({ state: "pending" });
  return recover;
};

const waiting = (t, count) => expect.poll(t.object.sockets, { timeout: 30_000 }).toBe(count);

test.each([
  ["a no whose Slack record is unposted", "overturned", 5, unposted(bob, "reject")],
  ["a withdrawal whose Slack record is unposted", "overturned", 5, unposted(alice, "withdraw")],
  ["a stop whose Slack record is unposted", "stopped", 6, unposted(bob, "tickmark stop")],
  ["a no whose lookup fails", "overturned", 5, unverified(dave, "reject review")],
  ["a stop whose lookup fails", "stopped", 6, unverified(dave, "tickmark stop")],
  ["a stranger's no whose lookup fails", "approved", 0, unverified(sam, "reject")],
  ["a signed no that waits", "overturned", 5, signedNo],
])("%s contests a pass for every reader, until it is found %s", async (_, outcome, code, contest) => {
  const t = await scene(SETTINGS);
  const comment = await t.open("review", APPROVAL);
  const reachCallback = t.callbacks.fail("*", faults.outage);
  comment.tick(alice);
  await t.advance(SECOND);
  const recover = await contest(t);
  await t.settle();
  const sent = t.callbacks.calls.length;
  reachCallback();
  await t.advance(20 * SECOND);

  const [mcp, review] = [await connect(t), { item: t.issue.reference, name: "review" }];
  const contested = { decision: { passed: true, contested: true } };
  expect(await t.gate("review")).toMatchObject(contested);
  expect(await t.decisions()).toMatchObject({ history: [contested.decision] });
  expect([(await t.decisions()).decisions, t.callbacks.calls.slice(sent)]).toEqual([{}, []]);
  expect(await t.api("GET", "gates/review/receipt")).toMatchObject({ status: 409, body: { code: "contested" } });
  expect((await callTool(mcp, "ask", { ...review, ...APPROVAL })).sentence).toMatch(/contested.*Do not go ahead/);

  const { wait, ask, action } = callersOf(t);
  const held = [t.api("GET", "gates/review?wait=60").then(({ body }) => body), callTool(mcp, "wait", review)];
  const waits = [wait("review"), ask("review"), action("review")];
  await waiting(t, held.length + waits.length);
  recover();
  await t.advance(3 * MINUTE);

  const gate = await t.gate("review");
  const { contested: mark, overturnedAt, stopped } = gate.decision;
  expect([mark, overturnedAt ? "overturned" : stopped ? "stopped" : "approved"]).toEqual([undefined, outcome]);
  expect(await Promise.all(waits)).toEqual([code, code, [code, outcome]]);
  expect(await Promise.all(held)).toMatchObject([gate, { json: { decision: gate.decision } }]);
  expect(t.callbacks.calls.slice(sent).map(({ body }) => JSON.parse(body).data.gate)).toEqual(
    overturnedAt ? [gate, gate] : [gate],
  );
  expect(Object.keys((await t.decisions()).decisions)).toEqual(code ? [] : ["review"]);
});

test.each([
  ["reject", bob],
  ["withdraw", alice],
])("a late `%s` contests and overturns the pass that its writer saw, not a later gate's", async (words, who) => {
  const t = await scene(SETTINGS);
  const passes = async () => Object.keys((await t.decisions()).decisions);
  (await t.open("review", APPROVAL)).tick(alice);
  await t.advance(MINUTE);
  t.slack.deliveries.mode = "hold";
  t.slack.reply(who.slack, t.slackPosts()[0], words);
  await t.advance(MINUTE);
  (await t.open("merge", APPROVAL)).tick(alice);
  await t.advance(MINUTE);

  const recover = t.github.traffic.fail("post", faults.outage);
  t.slack.deliveries.release();
  await t.settle();
  expect(await passes()).toEqual(["merge"]);
  recover();
  await t.advance(3 * MINUTE);
  expect(await passes()).toEqual(["merge"]);
  expect((await t.gate("review")).decision.overturnedAt).toEqual(expect.any(String));
});

test.each(["httpHook", "commandHook"])("%s allows nothing on a remembered pass that is contested", async (hook) => {
  const t = await scene(SETTINGS);
  const call = callersOf(t)[hook];
  const first = call();
  await waiting(t, 1);
  await t.advance(SECOND);
  t.issue.comments[0].tick(alice);
  await t.advance(SECOND);
  expect(await first).toEqual({ behavior: "allow" });

  const recover = unverified(dave, "tickmark stop")(t);
  await t.advance(SECOND);
  const second = call();
  await waiting(t, 1);
  recover();
  await t.advance(MINUTE);
  expect(await second).toEqual(denial(/dave/));
});

test.each([
  ["a no whose Slack record is unposted", "failure", unposted(bob, "reject")],
  ["a doubt whose Slack record is unposted", "pending", unposted(alice, "please wait")],
  ["a no whose lookup fails", "failure", unverified(dave, "reject")],
  ["a stranger's no whose lookup fails", "success", unverified(sam, "reject")],
  ["a signed no that waits", "failure", signedNo],
])("%s makes a commit's status pending, and then %s", async (_, status, contest) => {
  const t = await pullScene(SETTINGS);
  await t.pass(alice, { ...GUARD, slackChannel: APPROVAL.slackChannel });
  const recover = await contest(t);
  await t.advance(10 * SECOND);
  expect([await t.standing(), (await t.gate("review")).decision.contested]).toEqual([[1, "decided", "pending"], true]);
  recover();
  await t.advance(3 * MINUTE);
  expect(t.status()).toBe(status);
});

test.each([
  ["a no whose Slack record is unposted", unposted(bob, "reject"), false],
  ["a no whose lookup fails", unverified(dave, "reject"), false],
  ["a stranger's no whose lookup fails", unverified(sam, "reject"), true],
])("nothing passes beside %s, not even a tick from before it", async (_, contest, passes) => {
  const t = await scene(SETTINGS);
  const comment = await t.open("review", APPROVAL);
  t.github.deliveries.mode = "lose";
  comment.tick(alice);
  await t.advance(2 * SECOND);
  t.github.deliveries.mode = "deliver";
  const recover = contest(t);
  await t.advance(3 * MINUTE);
  expect([(await t.gate("review")).state, t.callbacks.calls]).toEqual(["open", []]);
  recover();
  await t.advance(5 * MINUTE);
  const { decision } = await t.gate("review");
  expect(decision.passed && !decision.overturnedAt).toBe(passes);
  expect(t.callbacks.calls.map(({ body }) => JSON.parse(body).data.gate.decision)).toEqual(
    decision.overturnedAt ? [decision, decision] : [decision],
  );
});

test.each([
  ["whose Slack record is unposted", unposted(bob, "reject")],
  ["whose lookup fails", unverified(dave, "reject")],
])("an earlier approving review with a doubt in its words passes nothing beside a no %s", async (_, contest) => {
  const t = await pullScene(SETTINGS);
  await t.open("review", { ...APPROVAL, reviews: true });
  await t.advance(2 * SECOND);
  t.github.deliveries.mode = "lose";
  t.pull.review(alice, "APPROVED", "please wait");
  await t.advance(2 * SECOND);
  t.github.deliveries.mode = "deliver";
  contest(t);
  await t.advance(3 * MINUTE);
  expect((await t.gate("review")).state).toBe("open");
});

test.each([
  ["a remark", unposted(bob, "Thanks, all")],
  ["a no to another gate", unverified(dave, "reject other")],
])("%s that waits contests nothing", async (_, contest) => {
  const t = await scene(SETTINGS);
  (await t.open("review", APPROVAL)).tick(alice);
  await t.open("other", APPROVAL);
  contest(t);
  await t.advance(10 * SECOND);
  expect(Object.keys((await t.decisions()).decisions)).toEqual(["review"]);
});

const readsInline = (call) => !!call.variables?.reviews;

test("a dismissed approval contests its pass while inline comments cannot be read", async () => {
  const t = await pullScene();
  await t.open("review", { ...GUARD, reviews: true });
  await t.advance(MINUTE);
  const approval = t.pull.review(alice, "APPROVED");
  await t.advance(MINUTE);
  const before = t.status();
  t.github.traffic.fail(readsInline, faults.outage);
  const draft = t.pull.startReview(carol);
  draft.comment("A nit.");
  draft.submit("COMMENTED");
  approval.dismiss(bob);
  await t.advance(10 * SECOND);
  expect([before, t.status()]).toEqual(["success", "pending"]);
});

describe("a no that has been read, and must wait,", () => {
  const WORDS = "reject review: it leaks";
  const deleted = (post, who) => post.delete(who);
  const reply = (t, who) => t.issue.reply(who, WORDS);
  const review = (t, who) => t.issue.review(who, "CHANGES_REQUESTED", WORDS);

  async function waited(who, say, change, request = APPROVAL) {
    const t = await pullScene(SETTINGS);
    await t.pass(alice, { ...request, reviews: true });
    const recover = t.github.traffic.fail("team", faults.outage);
    const post = say(t, who);
    await t.advance(10 * SECOND);
    await change(post, who, t);
    await t.advance(10 * SECOND);
    const isContested = (await t.gate("review")).decision.contested;
    recover();
    await t.advance(3 * MINUTE);
    expect([isContested, await t.sql("SELECT key FROM waiting_noes")]).toEqual([true, []]);
    return t;
  }

  test.each([
    ["deleted", reply, deleted],
    ["edited, and its first words removed", reply, (post, who) => [post.edit(who, "Fine."), post.deleteRevision(0)]],
    [
      "dismissed and emptied",
      review,
      (post, who) => [post.edit(who, "Fine."), post.deleteRevision(0), post.dismiss(alice)],
    ],
    ["left alone", reply, () => {}],
  ])("counts once, with its words, when it is %s", async (_, say, change) => {
    const t = await waited(dave, say, change);
    expect(await t.events("gate.overturned")).toMatchObject([{ actor: "dave" }]);
    expect(await t.messages()).toMatchObject([{ actor: "dave", text: WORDS }]);
  });

  test("counts without its words once they are erased", async () => {
    const t = await waited(dave, reply, async (post, who, t) => {
      post.delete(who);

      expect((await t.api("DELETE", "text?actor=dave")).status).toBe(200);
    });
    expect(await t.events("gate.overturned")).toHaveLength(1);
    expect(JSON.stringify(await t.tables())).not.toContain("it leaks");
  });

  test("counts although its writer has changed their login", async () => {
    const t = await waited(dave, reply, (post, who, t) => [post.delete(who), t.github.accounts.rename(who, "david")]);
    expect(await t.events("gate.overturned")).toMatchObject([{ actor: "david" }]);
    t.github.accounts.rename(dave, "dave");
  });

  test("is judged once its repository is back in the settings", async () => {
    const t = await waited(dave, reply, async (_post, _who, t) => {
      await t.restart({ config: { ...SETTINGS.config, repositories: ["other/*"] } });
      await t.advance(5 * MINUTE);
      await t.restart({ config: { ...SETTINGS.config, repositories: ["acme/*"] } });
    });
    expect(await t.events("gate.overturned")).toHaveLength(1);
  });

  test("is tried every five minutes after the first ten", async () => {
    await waited(dave, reply, async (_post, _who, t) => {
      await t.advance(15 * MINUTE);
      const before = t.github.traffic.count("read");
      await t.advance(30 * MINUTE);
      expect(t.github.traffic.count("read") - before).toBe(6);
      await t.advance(3 * MINUTE);
    });
  });

  test("stays erased if that happens while it is being judged", async () => {
    const t = await pullScene(SETTINGS);
    await t.pass(alice, APPROVAL);
    const recover = t.github.traffic.fail("team", faults.outage);
    const post = reply(t, dave);
    await t.advance(10 * SECOND);
    post.delete(dave);
    await t.advance(10 * SECOND);
    recover();
    const held = t.github.traffic.hold("team");
    const advancing = t.advance(3 * MINUTE);
    await held.arrived;
    expect((await t.api("DELETE", "text?actor=dave")).body.erased).toBe(1);
    held.release();
    await advancing;
    expect(await t.events("gate.overturned")).toHaveLength(1);
    expect(JSON.stringify(await t.tables())).not.toContain("it leaks");
  });

  test.each([
    ["reply", reply, deleted],
    ["review", review, () => {}],
  ])(
    "is kept, and contests the pass, if it is a %s and inline comments then cannot be read",
    async (_, say, change) => {
      const t = await pullScene();
      await t.pass(alice, { ...GUARD, reviews: true });
      await t.advance(MINUTE);
      const recover = t.github.traffic.fail(readsInline, faults.outage);
      const draft = t.pull.startReview(carol);
      draft.comment("A nit.");
      draft.submit("COMMENTED");
      const no = say(t, bob);
      await t.advance(10 * SECOND);
      expect(t.status()).toBe("pending");
      change(no, bob);
      recover();
      await t.advance(5 * MINUTE);
      expect(t.status()).toBe("failure");
    },
  );

  test("takes in a stop that a later read finds among its inline comments", async () => {
    const t = await waited(
      dave,
      (t, who) => {
        const draft = t.pull.startReview(who);
        draft.submit("CHANGES_REQUESTED", WORDS);
        return draft;
      },
      async (draft, _who, t) => {
        draft.comment("tickmark stop");
        await t.advance(30 * SECOND);
        draft.inline.length = 0;
      },
    );
    expect(await t.events("item.stopped")).toHaveLength(1);
  });

  test.each([
    ["COMMENTED", "Please change the migration"],
    ["CHANGES_REQUESTED", "Please change the migration"],
    ["COMMENTED", "withdraw review"],
  ])("takes in an inline no and stop that could not be read at first, beside %s %j", async (verdict, body) => {
    const t = await pullScene();
    await t.pass(alice, GUARD);
    t.github.traffic.fail(readsInline, faults.outage, 1);
    const draft = t.pull.startReview(bob);
    draft.comment(WORDS);
    draft.comment("tickmark stop");
    draft.submit(verdict, body);
    await t.advance(MINUTE);
    expect([t.status(), (await t.events("item.stopped")).length, await t.refusals()]).toEqual(["failure", 1, []]);
  });

  test("takes in an inline no although its review is dismissed before that can be read", async () => {
    const t = await pullScene();
    await t.pass(alice, GUARD);
    const recover = t.github.traffic.fail(readsInline, faults.outage);
    const draft = t.pull.startReview(bob);
    draft.comment(WORDS);
    draft.submit("CHANGES_REQUESTED", "See below");
    await t.advance(10 * SECOND);
    draft.dismiss(alice);
    recover();
    await t.advance(MINUTE);
    expect(await t.events("gate.overturned")).toMatchObject([{ actor: "bob" }]);
  });

  test("is judged once the App is back, however long it was away", async () => {
    const t = await scene(SETTINGS);
    (await t.open("review", APPROVAL)).tick(alice);
    await t.advance(5 * SECOND);
    const recover = t.github.traffic.fail("team", faults.outage);
    t.issue.reply(dave, WORDS);
    await t.advance(10 * SECOND);
    t.repo.installed = false;
    await t.advance(HOUR);
    t.jump(7 * DAY);
    await t.advance(HOUR);
    t.repo.installed = true;
    recover();
    await t.advance(2 * HOUR);
    expect(await t.events("gate.overturned")).toMatchObject([{ actor: "dave" }]);
  });

  test.each([
    ["reject other", 0, "failure"],
    ["reject other", 1, "failure"],
    ["withdraw other", 1, "pending"],
  ])("keeps a doubt beside an inline %j, after %i failed queries", async (inline, failures, state) => {
    const t = await pullScene();
    (await t.open("other", GUARD)).tick(bob);
    await t.pass(bob, GUARD);
    await t.advance(MINUTE);
    if (failures) t.github.traffic.fail(readsInline, faults.outage, failures);
    const draft = t.pull.startReview(bob);
    draft.comment(inline);
    draft.submit("COMMENTED", "please don't merge yet");
    await t.advance(2 * MINUTE);
    expect([t.status(), t.repo.statusOf(t.pull.head, "tickmark/other")]).toEqual(["pending", state]);
  });

  test("is dropped without a word if it turns out to be a stranger's", async () => {
    const t = await waited(sam, reply, deleted);
    expect([Object.keys((await t.decisions()).decisions), await t.refusals()]).toEqual([["review"], []]);
  });

  test("ends a pull request's pass, and no more than that, if it is a review that was dismissed", async () => {
    const t = await waited(
      dave,
      (t, who) => t.issue.review(who, "CHANGES_REQUESTED"),
      (post) => post.dismiss(alice),
      GUARD,
    );
    expect(await t.events("objection.lifted")).toMatchObject([{ actor: "dave", cause: "dismissed" }]);
    expect((await t.standing()).slice(1)).toEqual(["open", "pending"]);
  });

  test("still ends its writer's objection if it is a withdrawal whose words were only erased", async () => {
    const t = await pullScene(SETTINGS);
    await t.open("review", GUARD);
    t.issue.reply(dave, "reject");
    await t.advance(MINUTE);
    const recover = unverified(dave, "withdraw review")(t);
    await t.advance(10 * SECOND);
    await t.api("DELETE", "text?actor=dave");
    expect(t.status()).toBe("failure");
    recover();
    await t.advance(3 * MINUTE);
    expect(t.status()).toBe("pending");
  });
});

describe("in Slack", () => {
  async function announced(request = {}) {
    const t = await scene();
    const comment = await t.open("review", { ...APPROVAL, ...request });
    await t.advance(MINUTE);
    /** Resolves to what the thread is told in return. */
    async function say(who, text) {
      const posted = t.slackPosts().length;
      t.slack.reply(who.slack, t.slackPosts()[0], text);
      await t.advance(SECOND);
      return t
        .slackPosts()
        .slice(posted)
        .map((post) => post.text)
        .join("\n");
    }
    return Object.assign(t, { comment, say });
  }
  const pass = (t) => t.comment.tick(alice);

  test.each([
    ["reject: it leaks", bob],
    ["withdraw review", alice],
  ])("%j after a pass is gate.feedback, and overturns it", async (text, who) => {
    const t = await announced();
    pass(t);
    await t.advance(MINUTE);
    expect(await t.say(who, text)).toMatch(/overturned the pass of “review”.*not undone/);
    expect(await t.events("channel.reply_received")).toMatchObject([{ kind: "gate.feedback", gate: "none" }]);
    expect((await t.decisions()).decisions).toEqual({});
  });

  const nothing = () => {};
  const passLongAgo = (t) => {
    pass(t);
    return t.advance(25 * HOUR);
  };
  test.each([
    ["not-decisive", "I approve", "approve review", {}, nothing],
    ["not-decisive", "do not deploy", "reject review", {}, nothing],
    ["not-decisive", "do not deploy", "reject review", {}, pass],
    ["not-decisive", "approved", "approve review", { strict: true }, nothing],
    ["not-decisive", "Postgres", "answer review:", { kind: "question", prompt: "Which?" }, nothing],
    ["ambiguous", "approved", "approve review", {}, (t) => t.open("other", APPROVAL)],
    ["ambiguous", "approved", "approve review round 2", {}, (t) => t.open("review", { ...APPROVAL, digest: "b" })],
    ["ambiguous", "reject reveiw", "reject review", {}, nothing],
    [
      "stale-round",
      "approve review round 1",
      "approve review round 2",
      {},
      (t) => t.open("review", { ...APPROVAL, digest: "b" }),
    ],
    ["stale-round", "approved", "reject review", {}, pass],
    ["stale-round", "withdraw", "reject review", {}, pass],
    ["stale-round", "approved", "nothing to type", {}, (t) => t.api("DELETE", "gates/review")],
    ["stale-round", "reject", "nothing to type", {}, (t) => t.api("DELETE", "gates/review")],
    ["stale-round", "reject", "reject review", {}, passLongAgo],
    ["ambiguous", "reject reveiw", "reject review", {}, pass],
    ["already-answered", "approved", "approve review", { quorum: 2 }, (t) => t.comment.tick(bob)],
    ["not-eligible", "approved", "approve review", { approvers: ["alice"] }, nothing],
    ["wrong-route", "approved", "ticking its box", { via: ["tick"] }, nothing],
  ])("a refusal as %s of %j names its gate, and says %j", async (reason, text, words, request, before) => {
    const t = await announced(request);
    await before(t);
    await t.advance(MINUTE);
    const told = await t.say(bob, text);
    expect(await t.refusals()).toEqual([{ actor: "bob", reason }]);
    for (const part of ["did not count", "“review”", words]) expect(told).toContain(part);
  });
});

test.each([
  ["a no", 5, unposted(bob, "reject")],
  ["a withdrawal", 5, unposted(alice, "withdraw")],
  ["a stop", 6, unposted(bob, "tickmark stop")],
])("a pass that is replaced while %s waits lets no waiter through", async (_, code, contest) => {
  const t = await scene(SETTINGS);
  (await t.open("review", APPROVAL)).tick(alice);
  await t.advance(2 * SECOND);
  const recover = contest(t);
  await t.advance(2 * SECOND);
  const waited = callersOf(t).wait("review");
  await waiting(t, 1);
  await t.api("PUT", "gates/review", { ...APPROVAL, digest: "v2" });
  await t.advance(SECOND);
  expect((await t.gate("review", 1)).decision.contested).toBe(true);
  recover();
  await t.advance(2 * MINUTE);
  expect(await waited).toBe(code);
});

test("a pass that is contested when its issue is deleted is overturned, since the no can never be judged", async () => {
  const t = await scene(SETTINGS);
  (await t.open("review", APPROVAL)).tick(alice);
  await t.advance(SECOND);
  const recover = unverified(dave, "reject review")(t);
  await t.settle();
  expect((await t.gate("review")).decision.contested).toBe(true);

  t.issue.delete(alice);
  recover();
  await t.advance(MINUTE);
  const { decision } = await t.gate("review");
  expect(decision.overturnedAt).toEqual(expect.any(String));
  expect(decision.contested).toBeUndefined();
});

test("a signed no that waits outlasts the repository's absence from the settings", async () => {
  const t = await scene(SETTINGS);
  (await t.open("review", APPROVAL)).tick(alice);
  await t.advance(SECOND);
  const recover = await signedNo(t);
  await t.restart({ config: { ...SETTINGS.config, repositories: ["acme/other"] } });
  recover();
  await t.advance(60 * SECOND);
  await t.restart({ config: { ...SETTINGS.config, repositories: ["acme/*"] } });
  await t.api("POST", "sync");
  expect((await t.gate("review")).decision.overturnedAt).toEqual(expect.any(String));
});
