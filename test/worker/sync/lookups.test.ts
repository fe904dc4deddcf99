import { describe, expect, test } from "vitest";
import { alice, bob, bot, carol, dave, faults, MINUTE, SECOND, sam, scene, TEAM, walter } from "../../support/index.ts";

const byTeam = { authorizedUsers: ["alice", "bob", { team: TEAM }] };

async function withApproval(config, request = {}) {
  const t = await scene({ setup: ["--teams"], config });
  const comment = await t.open("deploy", { kind: "approval", ...request });
  t.github.traffic.reset();
  return { t, comment, state: async () => (await t.gate("deploy")).state };
}

/** The reason why a tick is refused, or "counted". */
async function verdictOn(t, comment, who) {
  comment.tick(who);
  await t.settle();
  const { type, reason } = (await t.events()).findLast((event) => event.type.startsWith("answer."));
  return type === "answer.counted" ? "counted" : reason;
}

test("a resume whose writer cannot be looked up is refused aloud, although no round is open", async () => {
  const { t } = await withApproval(byTeam);
  t.issue.reply(alice, "tickmark stop");
  await t.advance(SECOND);
  t.github.traffic.fail("team", faults.outage);
  t.issue.reply(dave, "tickmark resume");
  await t.advance(11 * MINUTE);
  expect([await t.refusals(), t.told(dave)]).toEqual([
    [{ actor: "dave", reason: "lookup-failed" }],
    expect.stringMatching(/GitHub could not say.*To lift the stop, start a reply with `tickmark resume`/s),
  ]);
});

describe("a team", () => {
  test.each([
    ["a member", dave, "counted"],
    ["a pending member", walter, "unauthorized-actor"],
    ["a non-member", carol, "unauthorized-actor"],
  ])("in authorizedUsers: the tick of %s", async (_, who, verdict) => {
    const { t, comment } = await withApproval(byTeam);
    expect(await verdictOn(t, comment, who)).toBe(verdict);
  });

  test.each([
    ["approvers", "a member", "counted", dave],
    ["approvers", "a non-member", "not-eligible", bob],
    ["exclude", "a member", "not-eligible", dave],
    ["exclude", "a non-member", "counted", bob],
  ])("in %s: the tick of %s is %s", async (field, _, verdict, who) => {
    const { t, comment } = await withApproval(byTeam, { [field]: ["@Acme/Release"] });
    expect(await verdictOn(t, comment, who)).toBe(verdict);
  });

  test("is asked about when the answer arrives, not when the gate opens", async () => {
    const { t, comment } = await withApproval(byTeam);
    t.github.accounts.setTeam(TEAM, [walter]);
    expect(await verdictOn(t, comment, dave)).toBe("unauthorized-actor");
    expect(await verdictOn(t, comment, walter)).toBe("counted");
  });

  test("is not asked about for someone who is listed by login", async () => {
    const { t, comment } = await withApproval(byTeam);
    expect([await verdictOn(t, comment, alice), t.github.traffic.count("team")]).toEqual(["counted", 0]);
  });
});

describe("what was looked up", () => {
  test("is never remembered when it was a yes", async () => {
    const { t, comment } = await withApproval(byTeam);
    t.issue.reply(dave, "Looking at it now.");
    await t.settle();
    t.github.accounts.setTeam(TEAM, []);
    expect([await verdictOn(t, comment, dave), await t.messages()]).toMatchObject(["unauthorized-actor", [{}]]);
  });

  test("is remembered for five minutes at most when it was a no", async () => {
    const { t, comment } = await withApproval(byTeam);
    await verdictOn(t, comment, walter);
    t.github.accounts.setTeam(TEAM, [walter]);
    await t.advance(5 * MINUTE);
    expect(await verdictOn(t, comment, walter)).toBe("counted");
  });

  test("never lets in someone who has joined an excluded team since", async () => {
    const { t, comment } = await withApproval(byTeam, { exclude: [TEAM], quorum: 2 });
    await verdictOn(t, comment, bob);
    t.github.accounts.setTeam(TEAM, [bob]);
    t.issue.reply(bob, "reject");
    await t.settle();
    expect(await t.refusals()).toEqual([{ actor: "bob", reason: "not-eligible" }]);
  });

  test("spares a stranger's many remarks all lookups but the first, and they cause no write", async () => {
    const { t } = await withApproval(byTeam);
    for (let at = 0; at < 12; at++) {
      t.issue.reply(sam, "Any news?");
      await t.advance(20 * SECOND);
    }
    expect(t.github.traffic.count(({ path }) => path.endsWith("/sam"))).toBe(1);
    expect([t.github.traffic.count("post"), t.github.traffic.count("rewrite")]).toEqual([0, 0]);
  });
});

test("a crowd of strangers is looked up 40 calls at a time, and the member behind them counts", async () => {
  const { t, state } = await withApproval(byTeam);
  for (let at = 0; at < 90; at++) t.issue.seed(t.github.accounts.add(`stranger-${at}`), "approve");
  t.issue.reply(dave, "approve");
  await t.deliver();
  await t.api("POST", "sync");
  expect(t.github.traffic.count()).toBeLessThanOrEqual(40);
  await t.advance(MINUTE);
  expect([await state(), await t.refusals()]).toEqual(["decided", []]);
  expect(t.github.traffic.count("team")).toBeLessThan(100);
});

test("with ten teams, an approval behind 99 strangers' remarks counts at once, and the crowd costs few calls", async () => {
  const teams = Array.from({ length: 10 }, (_, at) => `acme/squad-${at}`);
  const { t, state } = await withApproval({ authorizedUsers: ["alice", ...teams.map((team) => ({ team }))] });
  for (const team of teams) t.github.accounts.setTeam(team, team === teams.at(-1) ? [dave] : []);
  for (let at = 0; at < 99; at++) {
    t.issue.seed(t.github.accounts.add(`visitor-${at}`), "Any news?");
    if (at === 50) t.issue.seed(dave, "Nearly there.");
  }
  t.issue.reply(alice, "approve");
  await t.settle();
  expect([await state(), (await t.messages()).map(({ actor }) => actor).sort()]).toEqual([
    "decided",
    ["alice", "dave"],
  ]);
  expect(t.github.traffic.count()).toBeLessThan(50);
});

describe("a failed lookup", () => {
  const answers = { tick: (t) => t.issue.comments[0].tick(dave), reply: (t) => t.issue.reply(dave, "approve") };

  test.each([
    ["tick", faults.outage],
    ["reply", faults.forbidden],
  ])("is no yes and no no: the %s counts when it works again", async (via, fault) => {
    const { t, state } = await withApproval(byTeam);
    const recover = t.github.traffic.fail("team", fault);
    answers[via](t);
    await t.advance(9 * MINUTE);
    expect([await state(), await t.refusals(), await t.messages()]).toEqual(["open", [], []]);
    recover();
    await t.advance(MINUTE);
    expect((await t.gate("deploy")).decision).toMatchObject({ attestedBy: "dave", via });
    expect(await t.events("upstream.failed")).toHaveLength(1);
  });

  test.each(["tick", "reply"])("refuses the %s after ten minutes, for good, and says why", async (via) => {
    const { t, comment, state } = await withApproval(byTeam);
    const recover = t.github.traffic.fail("team", faults.outage);
    answers[via](t);
    await t.advance(10 * MINUTE + 20 * SECOND);
    recover();
    await t.advance(5 * MINUTE);
    expect([await state(), await t.refusals()]).toEqual(["open", [{ actor: "dave", reason: "lookup-failed" }]]);
    expect(via === "tick" ? comment.body : t.told(dave)).toContain("did not count");
    expect(await verdictOn(t, comment, dave)).toBe("counted");
  });

  test("of a team that GitHub does not show lets nobody past `exclude`", async () => {
    const { t, comment } = await withApproval(byTeam, { exclude: ["acme/misspelt"] });
    comment.tick(bob);
    await t.advance(11 * MINUTE);
    expect(await t.refusals()).toEqual([{ actor: "bob", reason: "lookup-failed" }]);
  });

  test("keeps a later answer waiting behind it, but not the inbox", async () => {
    const { t, state } = await withApproval(byTeam);
    const recover = t.github.traffic.fail("team", faults.outage);
    t.issue.reply(dave, "reject");
    t.issue.reply(alice, "approve");
    t.issue.reply(bob, "tickmark pause");
    await t.advance(MINUTE);
    expect([await state(), await t.messages()]).toMatchObject(["open", [{ actor: "bob" }]]);
    recover();
    await t.advance(MINUTE);
    expect((await t.gate("deploy")).decision).toMatchObject({ attestedBy: "dave", passed: false });
    expect((await t.messages()).map(({ actor }) => actor)).toEqual(["bob", "dave", "alice"]);
  });

  test("keeps a round from expiring under an answer given in time", async () => {
    const { t, state } = await withApproval(byTeam, { expiresInSeconds: 30 });
    const recover = t.github.traffic.fail("team", faults.outage);
    answers.reply(t);
    await t.advance(2 * MINUTE);
    recover();
    await t.advance(MINUTE);
    expect(await state()).toBe("decided");
  });
});

test.each([
  ["write", [dave, carol, alice], [sam, walter, bot]],
  ["maintain", [carol, alice], [dave]],
  ["admin", [alice], [carol]],
])("the permission %s admits that role and those above it", async (permission, admitted, kept) => {
  const { t, comment } = await withApproval({ authorizedUsers: [{ permission }] }, { quorum: 5 });
  t.repo.setRole(walter, "triage");
  t.repo.setRole(dave, "write", "release-manager");
  for (const who of kept) expect(await verdictOn(t, comment, who)).toBe("unauthorized-actor");
  for (const who of admitted) expect(await verdictOn(t, comment, who)).toBe("counted");
});
