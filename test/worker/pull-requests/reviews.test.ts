import { describe, expect, test } from "vitest";
import { alice, bob, bot, carol, faults, HOUR, MINUTE, SECOND, sam, scene, walter } from "../../support/index.ts";
import { GUARD, pullScene } from "../../support/pulls.ts";

/** GitHub's times are whole seconds, so a review is known to follow the gate's comment only from the next one. */
async function withGate(request = {}, settings = {}) {
  const t = await pullScene(settings);
  await t.open("review", { ...GUARD, reviews: true, ...request });
  await t.advance(SECOND);
  return t;
}

test.each([
  ["APPROVED", "", "approved", "success"],
  ["APPROVED", "Mind the typo.", "approved-with-comments", "success"],
  ["CHANGES_REQUESTED", "It leaks.", "changes-requested", "failure"],
  ["CHANGES_REQUESTED", "approve review", "changes-requested", "failure"],
  ["APPROVED", "reject review: wrong button", "changes-requested", "failure"],
  ["COMMENTED", "approve review", "approved", "success"],
])("%s with the body %j is %s, and only a pass costs a call for its commit", async (verdict, body, outcome, status) => {
  const t = await withGate({ strict: true });
  const review = t.pull.review(bob, verdict, body);
  // From a minute on, a decided gate's thread is read again for lost deliveries.
  await t.advance(MINUTE - SECOND);
  const { decision } = await t.gate("review");
  expect(decision).toMatchObject({ outcome, via: "review", attestedBy: "bob", comment: review.url });
  expect([decision.answers[0].text, t.status()]).toEqual([body || null, status]);
  const calls = t.github.traffic.calls.map(({ kind }) => kind).filter((kind) => kind !== "auth" && kind !== "status");
  // The second read looks for requests for changes from before the first round.
  // GitHub counts a body among the comments, so one cannot be told from an inline comment without asking.
  const [inline, commit] = [body ? ["read"] : [], status === "success" ? ["read"] : []];
  expect(calls).toEqual(["read", "read", "post", "read", ...inline, ...commit, "rewrite"]);
  expect((await t.messages()).map(({ text }) => text)).toEqual(body ? [body] : []);
});

test("without `reviews` a verdict answers nothing, but a body is read for keywords and for a gate that it names", async () => {
  const t = await withGate({ reviews: false });
  t.pull.review(alice, "APPROVED");
  t.pull.review(alice, "APPROVED", "lgtm");
  t.pull.review(bob, "CHANGES_REQUESTED", "tickmark stop");
  for (const stranger of [sam, bot, null]) t.pull.review(stranger, "APPROVED", "approve review");
  await t.settle();
  expect(await t.standing()).toEqual([1, "open", "pending"]);
  expect((await t.messages()).map(({ actor, command }) => [actor, command])).toEqual([
    ["alice", null],
    ["bob", "stop"],
  ]);
  t.pull.review(carol, "COMMENTED", "approve review");
  await t.settle();
  expect(await t.standing()).toEqual([1, "decided", "success"]);
});

test("`reviews` is a 422 on an issue, and on any other kind", async () => {
  const t = await scene({ pullRequest: true });
  const onIssue = await t.item().api("PUT", "gates/review", { kind: "approval", reviews: true });
  const onQuiz = await t.api("PUT", "gates/spec-quiz", { reviews: true });
  for (const { status, body } of [onIssue, onQuiz])
    expect([status, body.detail]).toEqual([422, expect.stringMatching(/^reviews/)]);
});

test("a verdict that no gate waits for is refused aloud if its writer is authorized", async () => {
  const t = await withGate({ exclude: ["carol"] });
  for (const stranger of [sam, walter, bot]) t.pull.review(stranger, "APPROVED");
  await t.settle();
  expect(t.pull.comments).toHaveLength(1);
  t.pull.review(carol, "APPROVED");
  await t.settle();
  expect(await t.refusals()).toEqual([{ actor: "Carol", reason: "not-eligible" }]);
  expect(t.pull.comments.slice(1).map(({ body }) => body)).toEqual([expect.stringContaining("@Carol did not count")]);
});

test.each([
  [
    "is re-pointed to a new head before it is read",
    (t) => [t.pull.review(bob, "APPROVED"), t.pull.updateBranch(walter)],
  ],
  [
    "was started before a push and submitted after",
    async (t) => {
      const draft = t.pull.startReview(bob);
      t.pull.push(walter);
      await t.advance(MINUTE);
      draft.submit("APPROVED");
    },
  ],
  ["came before a new base", (t) => [t.pull.review(bob, "APPROVED"), t.pull.retarget(walter, "release")]],
])("an approval that %s is stale", async (_, act) => {
  const t = await withGate();
  await act(t);
  await t.advance(5 * MINUTE);
  expect(await t.standing()).toEqual([2, "open", "pending"]);
  expect(await t.refusals()).toEqual([{ actor: "bob", reason: "stale-round" }]);
});

test("a review names its commit, so it need not wait for a new round to settle; a counted one is not counted again", async () => {
  const t = await withGate();
  t.pull.review(bob, "APPROVED");
  await t.advance(SECOND);
  t.pull.updateBranch(walter);
  await t.advance(SECOND);
  await t.api("POST", "sync");
  expect(await t.standing()).toEqual([2, "open", "pending"]);
  t.pull.review(bob, "APPROVED");
  await t.settle();
  expect(await t.standing()).toEqual([2, "decided", "success"]);
});

test("a review from before the round was posted is stale, and without followHead its commit does not matter", async () => {
  const t = await pullScene();
  await t.track();
  await t.advance(SECOND);
  t.github.deliveries.mode = "hold";
  t.pull.review(alice, "APPROVED");
  await t.advance(5 * SECOND);
  await t.open("review", { kind: "approval", reviews: true });
  t.github.deliveries.release();
  await t.advance(SECOND);
  expect(await t.refusals()).toEqual([{ actor: "alice", reason: "stale-round" }]);
  t.pull.review(bob, "APPROVED", "", t.repo.newCommit());
  await t.settle();
  expect((await t.gate("review")).decision.approvedBy).toEqual(["bob"]);
});

test("with no deliveries, reconciling finds an old draft that is submitted late, behind more than a page", async () => {
  const t = await withGate();
  t.github.deliveries.mode = "lose";
  const draft = t.pull.startReview(bob);
  t.pull.review(alice, "COMMENTED", "Looking.");
  await t.advance(20 * MINUTE);
  for (let n = 0; n < 130; n++) t.pull.review(sam, "COMMENTED", `Remark ${n}`);
  draft.submit("APPROVED", "Fine.");
  await t.advance(5 * MINUTE);
  expect(await t.standing()).toEqual([1, "decided", "success"]);
  expect((await t.messages()).map(({ text }) => text)).toEqual(["Looking.", "Fine."]);
});

test("an earlier objection on a later page of reviews is not overtaken", async () => {
  const t = await withGate({ followHead: false });
  t.github.deliveries.mode = "lose";
  const draft = t.pull.startReview(alice);
  for (let n = 0; n < 130; n++) t.pull.review(sam, "COMMENTED", `Remark ${n}`);
  t.pull.review(bob, "CHANGES_REQUESTED", "No.");
  await t.jump(5 * SECOND);
  draft.submit("APPROVED");
  await t.advance(5 * MINUTE);
  expect((await t.gate("review")).decision).toMatchObject({ passed: false, attestedBy: "bob" });
});

test.each(["deliver", "lose"])(
  "dismissal withdraws a review from an open round, and undoes a pass (deliveries: %s)",
  async (mode) => {
    const t = await withGate({ quorum: 2 });
    const first = t.pull.review(alice, "APPROVED");
    await t.advance(SECOND);
    t.github.deliveries.mode = mode;
    first.dismiss(carol);
    t.github.deliveries.mode = "deliver";
    const second = t.pull.review(bob, "APPROVED");
    await t.advance(SECOND);
    expect(await t.events("answer.withdrawn")).toMatchObject([{ name: "review", round: 1, actor: "alice" }]);
    expect(t.pull.comments.at(-1).body).toContain("@alice");
    t.pull.review(carol, "APPROVED");
    await t.advance(SECOND);
    expect([(await t.gate("review")).decision.approvedBy, t.status()]).toEqual([["bob", "Carol"], "success"]);
    second.dismiss(carol);
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "pending"]);
  },
);

test("words that somebody else put into a review answer nothing, and reach no inbox", async () => {
  const t = await withGate();
  t.pull.review(alice, "COMMENTED", "Hm.").edit(walter, "approve review");
  await t.advance(MINUTE);
  expect([await t.standing(), await t.messages()]).toEqual([[1, "open", "pending"], []]);
});

test.each([MINUTE, 0])("a review can undo a pass, and its author can undo that (%i ms apart)", async (pause) => {
  const t = await withGate();
  for (const [person, verdict, round, status] of [
    [alice, "APPROVED", 1, "success"],
    [bob, "CHANGES_REQUESTED", 2, "failure"],
    [alice, "APPROVED", 2, "failure"],
    [bob, "APPROVED", 3, "success"],
    [carol, "CHANGES_REQUESTED", 4, "failure"],
  ]) {
    t.pull.review(person, verdict, verdict === "APPROVED" ? "" : "No.");
    await t.advance(pause);
    expect(await t.standing()).toEqual([round, "decided", status]);
  }
});

test("a review that reads lag behind is waited for", async () => {
  const t = await withGate();
  t.repo.lagMs = 3 * SECOND;
  t.pull.review(bob, "APPROVED");
  await t.advance(10 * SECOND);
  expect(await t.standing()).toEqual([1, "decided", "success"]);
});

test("an App from the release hears of no review and no queue, and finds the review by reconciling", async () => {
  const t = await withGate({}, { releaseApp: true });
  t.pull.review(bob, "APPROVED");
  await t.advance(2 * MINUTE);
  expect([await t.standing(), await t.events("upstream.failed")]).toEqual([[1, "decided", "success"], []]);
});

test("in token mode the owner's draft, which the service can see, counts only once it is submitted", async () => {
  const t = await withGate({}, { mode: "token" });
  const draft = t.pull.startReview(alice);
  draft.original.body = "approve review";
  await t.advance(10 * MINUTE);
  expect([await t.standing(), await t.messages()]).toEqual([[1, "open", "pending"], []]);
  draft.submit("APPROVED");
  await t.settle();
  expect((await t.gate("review")).decision).toMatchObject({ attestedBy: "alice", credential: "token" });
});

test("reconciling finds a review that reads showed only after the retries had ended", async () => {
  const t = await scene({ pullRequest: true });
  await t.open("deploy", { kind: "approval", reviews: true });
  await t.advance(5 * SECOND);
  t.repo.lagMs = 4 * MINUTE;
  t.issue.review(alice, "CHANGES_REQUESTED");
  await t.advance(6 * MINUTE);
  expect((await t.gate("deploy")).decision).toMatchObject({ passed: false, via: "review" });
});

test("a review counts once a rejected round's comment has its words back", async () => {
  const t = await pullScene();
  const comment = await t.open("review", { ...GUARD, reviews: true });
  comment.edit(walter, comment.body.replace("Approve `review`", "Approve `review` or not"));
  t.issue.reply(alice, "reject review");
  await t.advance(5 * SECOND);
  t.issue.review(alice, "APPROVED");
  await t.advance(5 * SECOND);
  expect(await t.standing()).toEqual([2, "decided", "success"]);
});

test("a review that is dismissed before it is read withdraws its writer's approval from a gate that takes no reviews", async () => {
  const t = await pullScene();
  await t.pass(alice);
  t.github.deliveries.mode = "lose";
  t.issue.review(alice, "CHANGES_REQUESTED").dismiss(walter);
  await t.advance(2 * MINUTE);
  expect(await t.standing()).toEqual([2, "open", "pending"]);
});

test("a request for changes withdraws its writer's approval from an open gate, though another gate takes the review", async () => {
  const t = await pullScene();
  (await t.open("merge", { kind: "approval", quorum: 2 })).tick(alice);
  await t.open("deploy", { kind: "approval", reviews: true });
  await t.advance(5 * SECOND);
  t.issue.review(alice, "CHANGES_REQUESTED");
  await t.advance(5 * SECOND);
  expect((await t.gate("merge")).answers).toEqual([]);
});

test("on a closed pull request, a review whose dismissal is read with the last approval makes no quorum", async () => {
  const t = await pullScene();
  t.issue.close(walter);
  await t.advance(5 * SECOND);
  await t.open("review", { ...GUARD, reviews: true, quorum: 2 });
  await t.advance(5 * SECOND);
  const review = t.issue.review(bob, "APPROVED");
  await t.advance(5 * SECOND);
  t.issue.reply(alice, "approve review");
  await t.jump(2 * SECOND);
  review.dismiss(walter);
  await t.advance(MINUTE);
  expect(await t.standing()).toEqual([1, "open", "pending"]);
  expect((await t.gate("review")).answers).toMatchObject([{ actor: "alice" }]);
});

test.each([MINUTE, 300])(
  "a request for changes becomes an objection when its gate starts to take reviews %i ms later",
  async (pause) => {
    const t = await withGate({ reviews: false });
    t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    await t.advance(pause);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    await t.open("review", { ...GUARD, reviews: true });
    await t.advance(MINUTE);
    t.pull.review(alice, "APPROVED");
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "failure"]);
  },
);

test("a request for changes overturns a pass although a gate that takes no reviews has passed since", async () => {
  const t = await withGate({ followHead: false });
  t.pull.review(alice, "APPROVED");
  await t.advance(MINUTE);
  (await t.open("merge", { kind: "approval" })).tick(alice);
  await t.advance(MINUTE);
  t.pull.review(bob, "CHANGES_REQUESTED");
  await t.settle();
  expect(Object.keys((await t.decisions()).decisions)).toEqual(["merge"]);
});

test.each(["APPROVED", "CHANGES_REQUESTED"])(
  "a review that is %s, and read after its round was cancelled, is refused",
  async (verdict) => {
    const t = await withGate({ followHead: false });
    t.github.deliveries.mode = "hold";
    t.pull.review(bob, verdict);
    await t.jump(SECOND);
    await t.api("DELETE", "gates/review");
    t.github.deliveries.release();
    await t.advance(MINUTE);
    expect(await t.refusals()).toEqual([{ actor: "bob", reason: "stale-round" }]);
    expect(t.pull.comments.at(-1).body).toContain("@bob did not count");
  },
);

test("a bare approval after its round has expired is refused aloud", async () => {
  const t = await withGate({ expiresInSeconds: 60 });
  await t.advance(2 * MINUTE);
  t.pull.review(bob, "APPROVED");
  await t.advance(MINUTE);
  expect(await t.refusals()).toEqual([{ actor: "bob", reason: "stale-round" }]);
  expect(t.pull.comments.at(-1).body).toContain("@bob did not count");
});

describe("a request for changes from before the first round", () => {
  /** The acts happen on a draft, of which the service knows nothing until it is ready. */
  async function afterDraft(act, pause = HOUR, policy = {}) {
    const t = await pullScene({
      config: { policies: { review: { ...GUARD, autoOpen: true, reviews: true, ...policy } } },
    });
    const item = t.another(t.repo.openPullRequest({ author: walter, draft: true }));
    const review = item.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    await t.advance(pause);
    act(item.pull, review);
    await t.advance(pause);
    item.pull.markReady(walter);
    await t.advance(SECOND);
    return { ...t, ...item };
  }

  test.each([
    ["stands through a push", (pull) => pull.push(walter), "failure"],
    ["stands through its writer's remark", (pull) => pull.review(bob, "COMMENTED", "Hm."), "failure"],
    ["stands through another's approval", (pull) => pull.review(alice, "APPROVED"), "failure"],
    ["is none once its writer has approved", (pull) => pull.review(bob, "APPROVED"), "pending"],
    ["is none once it is dismissed", (_, review) => review.dismiss(carol), "pending"],
    ["is none without `reviews`", () => {}, "pending", { reviews: false }],
    ["is none if its writer may not answer", () => {}, "pending", { exclude: ["bob"] }],
  ])("%s", async (_, act, status, policy = {}) => {
    const t = await afterDraft(act, HOUR, policy);
    expect([await t.standing(), t.pull.comments.length]).toEqual([[1, "open", status], 1]);
  });

  test("stands although the caller rules its writer out before it is read", async () => {
    const t = await pullScene();
    t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    await t.advance(HOUR);
    await t.api("PUT", "gates/review", { ...GUARD, reviews: true });
    await t.api("PUT", "gates/review", { ...GUARD, reviews: true, exclude: ["bob"] });
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "failure"]);
  });

  test.each([HOUR, 0])("keeps out every yes but its writer's (%i ms before)", async (pause) => {
    const t = await afterDraft(() => {}, pause);
    t.pull.review(alice, "APPROVED");
    await t.advance(SECOND);
    expect([(await t.standing())[2], await t.refusals()]).toEqual([
      "failure",
      [{ actor: "alice", reason: "objection-stands" }],
    ]);
    t.pull.review(bob, "APPROVED");
    await t.advance(SECOND);
    expect((await t.standing()).slice(1)).toEqual(["decided", "success"]);
  });

  test("stands although reads show it only after that round has opened", async () => {
    const t = await pullScene();
    await t.api("PUT", "");
    await t.advance(MINUTE);
    t.repo.lagMs = 5 * SECOND;
    t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    t.repo.lagMs = 0;
    await t.advance(2 * SECOND);
    await t.open("review", { ...GUARD, reviews: true });
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "open", "failure"]);
  });

  test("stands if reads lag behind it, and only the gate's second round takes reviews", async () => {
    const t = await pullScene();
    await t.api("PUT", "");
    await t.advance(MINUTE);
    t.repo.lagMs = 5 * SECOND;
    t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    t.repo.lagMs = 0;
    await t.advance(2 * SECOND);
    await t.open("review", GUARD);
    await t.open("review", { ...GUARD, reviews: true });
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([2, "open", "failure"]);
  });

  test("is not overtaken by a yes while the reviews cannot be read", async () => {
    const t = await pullScene();
    t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
    await t.advance(HOUR);
    await t.api("PUT", "gates/review", { ...GUARD, reviews: true });
    const recover = t.github.traffic.fail("read", faults.outage);
    await t.advance(10 * SECOND);
    (await t.commentOf("review")).tick(alice);
    recover();
    await t.advance(MINUTE);
    expect([await t.standing(), await t.refusals()]).toEqual([
      [1, "open", "failure"],
      [{ actor: "alice", reason: "objection-stands" }],
    ]);
  });
});

describe("inline comments", () => {
  const inline = (t, who, verdict, ...texts) =>
    texts.reduce((review, text) => review.comment(text), t.pull.startReview(who)).submit(verdict);

  test.each([
    ["alone", "COMMENTED", ["reject review: this drops the index"]],
    ["beside an approval", "APPROVED", ["Nice.", "Reject: this drops the index"]],
    ["on the second page", "COMMENTED", [...Array(120).fill("nit"), "reject review: this drops the index"]],
  ])("a no %s overturns the pass, and the agent gets its words", async (_, verdict, texts) => {
    const t = await withGate();
    t.pull.review(alice, "APPROVED");
    await t.advance(SECOND);
    inline(t, bob, verdict, ...texts);
    await t.settle();
    expect(await t.standing()).toEqual([2, "decided", "failure"]);
    expect((await t.messages()).map(({ actor, text }) => [actor, text])).toEqual([["bob", texts.at(-1)]]);
  });

  test("a no is found with no delivery, and nothing passes while it cannot be fetched", async () => {
    const t = await withGate();
    let isDown = true;
    t.github.traffic.intercept(async (call, proceed) =>
      isDown && call.variables?.reviews ? new Response("", { status: 502 }) : proceed(),
    );
    t.github.deliveries.mode = "lose";
    inline(t, bob, "COMMENTED", "reject review");
    t.pull.reply(alice, "approve review");
    await t.advance(5 * MINUTE);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    isDown = false;
    await t.advance(10 * MINUTE);
    expect((await t.gate("review")).decision).toMatchObject({ outcome: "changes-requested", attestedBy: "bob" });
  });

  test("noes to two gates in one review stop both", async () => {
    const t = await withGate();
    await t.open("deploy", { kind: "approval" });
    await t.advance(SECOND);
    inline(t, bob, "COMMENTED", "reject review", "reject deploy");
    await t.settle();
    const outcomes = [await t.gate("review"), await t.gate("deploy")].map(({ decision }) => decision?.outcome);
    expect(outcomes).toEqual(["changes-requested", "changes-requested"]);
  });

  test.each([
    ["reject review", "reject deploy"],
    ["reject review", "withdraw deploy"],
    ["reject", "reject deploy"],
  ])("%j and %j each reach their own gate, though one has passed", async (...texts) => {
    const t = await withGate();
    for (const name of ["deploy", "other"]) (await t.open(name, { kind: "approval" })).tick(bob);
    await t.advance(SECOND);
    inline(t, bob, "COMMENTED", ...texts);
    await t.settle();
    expect([t.status(), await t.refusals()]).toEqual(["failure", []]);
    expect(await t.events("gate.overturned")).toMatchObject([{ name: "deploy" }]);
  });

  test("a stop does not make an agent's approving review count", async () => {
    const t = await withGate();
    t.pull.startReview(bob).comment("tickmark stop").submit("APPROVED", "<!-- tickmark:self -->");
    await t.settle();
    expect(await t.gate("review")).toMatchObject({ state: "open", answers: [] });
    expect(await t.messages()).toMatchObject([{ actor: "bob", command: "stop" }]);
  });

  test.each([
    ["an empty review", "pending", "", false],
    ["an agent's review", "failure", "<!-- tickmark:self -->", false],
    ["a hidden review", "failure", "", true],
    ["a review that doubts", "failure", "Do not merge this yet.", false],
  ])("an objector's withdrawal in %s leaves the status %s", async (_, status, body, isHidden) => {
    const t = await withGate();
    t.pull.review(bob, "CHANGES_REQUESTED");
    await t.advance(SECOND);
    const review = t.pull.startReview(bob).comment("withdraw review").submit("COMMENTED", body);
    if (isHidden) review.minimize(alice);
    await t.settle();
    expect(t.status()).toBe(status);
  });

  test("a lone no counts while the pull request's count of comments lags", async () => {
    const t = await withGate();
    t.github.traffic.intercept(async (_, proceed) => {
      const response = await proceed();
      const text = await response.text();
      return new Response(text.replace(/"totalCommentsCount":\d+/, '"totalCommentsCount":0') || null, response);
    });
    inline(t, bob, "COMMENTED", "reject review");
    await t.settle();
    expect(t.status()).toBe("failure");
  });

  test("a no overturns the pass of a closed pull request's gate that takes no reviews", async () => {
    const t = await pullScene();
    await t.pass(alice);
    t.pull.close(alice);
    await t.advance(SECOND);
    inline(t, bob, "COMMENTED", "reject review");
    await t.settle();
    expect(await t.events("gate.overturned")).toMatchObject([{ name: "review", actor: "bob" }]);
  });

  test("a no that shows only after its review is found by the next read", async () => {
    const t = await withGate();
    const review = t.pull.review(bob, "COMMENTED");
    await t.settle();
    review.comment("reject review");
    await t.advance(2 * MINUTE);
    expect(await t.standing()).toEqual([1, "decided", "failure"]);
  });

  test("a stop stops the item", async () => {
    const t = await withGate({ followHead: false });
    inline(t, bob, "COMMENTED", "tickmark stop");
    await t.settle();
    expect(await t.gate("review")).toMatchObject({ state: "cancelled", stopped: { actor: "bob" } });
  });

  test("talk about the code and a stranger's no leave a pass alone, and reach nobody", async () => {
    const t = await withGate();
    inline(t, alice, "APPROVED", "Please change this name.", "lgtm");
    await t.advance(SECOND);
    inline(t, alice, "COMMENTED", "no");
    inline(t, sam, "COMMENTED", "reject review");
    await t.settle();
    expect(await t.standing()).toEqual([1, "decided", "success"]);
    expect([await t.messages(), await t.refusals()]).toEqual([[], []]);
  });

  test("a yes passes nothing, and its writer is told", async () => {
    const t = await withGate();
    inline(t, bob, "COMMENTED", "approve review");
    await t.advance(MINUTE);
    expect(await t.standing()).toEqual([1, "open", "pending"]);
    expect(await t.refusals()).toMatchObject([{ actor: "bob", reason: "not-decisive" }]);
  });

  test("nobody can end an objection by rewriting the objector's comment", async () => {
    const t = await withGate();
    t.pull.review(bob, "CHANGES_REQUESTED");
    await t.advance(SECOND);
    inline(t, bob, "COMMENTED", "Still wrong.").inline[0].edit(walter, "withdraw review");
    await t.settle();
    expect(t.status()).toBe("failure");
  });
});

test("a request for changes whose first words were deleted unread counts, with its writer's later words", async () => {
  const t = await pullScene();
  await t.pass(alice, { ...GUARD, reviews: true });
  t.github.deliveries.mode = "hold";
  const review = t.pull.review(bob, "CHANGES_REQUESTED", "It leaks.");
  t.jump(3 * SECOND);
  review.edit(bob, "Fine.");
  review.deleteRevision(0);
  t.github.deliveries.release();
  await t.advance(MINUTE);
  expect([t.status(), await t.messages()]).toMatchObject(["failure", [{ text: "Fine." }]]);
});

test.each([
  ["its writer", bob, "failure"],
  ["somebody else", walter, "success"],
])("a no whose first revision %s replaced and deleted unread", async (_, editor, status) => {
  const t = await pullScene();
  await t.pass(alice, GUARD);
  t.github.deliveries.mode = "hold";
  const reply = t.pull.reply(bob, "reject review: it leaks hunter2");
  t.jump(3 * SECOND);
  reply.edit(editor, "reject review: it leaks");
  reply.deleteRevision(0);
  t.github.deliveries.release();
  await t.advance(MINUTE);
  expect(t.status()).toBe(status);
});
