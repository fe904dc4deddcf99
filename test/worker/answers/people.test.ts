import { describe, expect, test } from "vitest";
import {
  alice,
  answerOnPage,
  bob,
  channels,
  faults,
  MINUTE,
  SECOND,
  SoftwarePasskey,
  scene,
  signIn,
  signOnPage,
  TEAM,
} from "../../support/index.ts";

const APPROVAL = { kind: "approval", slackChannel: channels.review };
const stateOf = async (item) => (await item.gate("deploy")).state;

describe("someone who has lost a private repository", () => {
  test.each([
    ["approve deploy", true, "open"],
    ["reject deploy", true, "open"],
    ["approve deploy", false, "decided"],
  ])("says %s in Slack, and with private: %s the round is %s", async (words, isPrivate, state) => {
    const t = await scene();
    t.repo.private = false;
    await t.open("deploy", APPROVAL);
    t.repo.private = isPrivate;
    t.repo.setRole(alice, "none");
    t.slack.reply(alice.slack, t.slackPosts()[0], words);
    await t.advance(SECOND);
    expect(await stateOf(t)).toBe(state);
    expect(await t.refusals()).toHaveLength(isPrivate ? 1 : 0);
    expect(t.github.traffic.count("permission")).toBe(isPrivate ? 1 : 0);
  });

  test.each([
    ["zebra", channels.chat],
    ["approve deploy with comments: zebra", channels.review],
    ["tickmark stop\nzebra", channels.review],
  ])(
    "is told that %j in %s is refused, and it reaches neither the inbox nor the issue",
    async (words, slackChannel) => {
      const t = await scene();
      await t.open("deploy", { ...APPROVAL, slackChannel });
      t.repo.setRole(alice, "none");
      t.slack.reply(alice.slack, t.slackPosts()[0], words);
      await t.advance(MINUTE);
      expect([await t.messages(), t.issue.comments.length, await stateOf(t)]).toEqual([[], 1, "open"]);
      expect(await t.refusals()).toEqual([{ actor: "alice", reason: "unauthorized-actor" }]);
      expect(t.slackPosts().at(-1).text).toContain("did not count");
    },
  );

  test("makes a remark just after it turned private, which does not reach the inbox", async () => {
    const t = await scene();
    t.repo.private = false;
    await t.open("deploy", { ...APPROVAL, slackChannel: channels.chat });
    t.repo.private = true;
    t.repo.setRole(alice, "none");
    t.slack.reply(alice.slack, t.slackPosts()[0], "zebra");
    await t.advance(MINUTE);
    expect([await t.messages(), t.issue.comments.length]).toEqual([[], 1]);
    expect(await t.refusals()).toEqual([{ actor: "alice", reason: "unauthorized-actor" }]);
  });

  test("a remark waits for as long as access cannot be looked up, and not for another's record", async () => {
    const t = await scene();
    await t.open("deploy", { ...APPROVAL, slackChannel: channels.chat });
    const recover = t.github.traffic.fail("permission", faults.outage);
    t.github.traffic.fail("post", faults.outage);
    for (const words of ["one", "two"]) t.slack.reply(alice.slack, t.slackPosts()[0], words);
    await t.advance(20 * MINUTE);
    expect(await t.messages()).toEqual([]);
    recover();
    await t.advance(20 * MINUTE);
    expect(await t.messages()).toMatchObject([{ text: "one" }, { text: "two" }]);
  });

  test("is refused by passkey, and sees neither the round nor its line in the list", async () => {
    const key = new SoftwarePasskey(alice);
    const t = await scene({ passkeys: [key] });
    await t.open("deploy", { ...APPROVAL, prompt: "zebra" });
    const { page } = await t.gate("deploy");
    const headers = { cookie: await signIn(key, t.publicUrl) };
    const read = async (url) => (await fetch(url, { headers })).text();
    const seen = async () => [(await read(page)).includes("zebra"), (await read(t.publicUrl)).includes(page)];
    const send = await signOnPage(key, page, { outcome: "approved" });
    expect(await seen()).toEqual([true, true]);

    const recover = t.github.traffic.fail("permission", faults.outage);
    expect(await seen()).toEqual([false, false]);
    recover();
    t.repo.setRole(alice, "none");
    expect(await seen()).toEqual([false, false]);
    await expect(answerOnPage(key, page, { outcome: "approved" })).rejects.toThrow();
    await send();
    await t.settle();
    expect(await t.events("answer.refused")).toMatchObject([{ via: "passkey", reason: "unauthorized-actor" }]);
    expect(await stateOf(t)).toBe("open");
  });

  test("is shown no private prompt during an outage, although the repository was public when last read", async () => {
    const key = new SoftwarePasskey(alice);
    const t = await scene({ passkeys: [key] });
    t.repo.private = false;
    await t.open("deploy", { kind: "approval", private: true, prompt: "zebra" });
    const { page } = await t.gate("deploy");
    const headers = { cookie: await signIn(key, t.publicUrl) };
    const read = async () => (await fetch(page, { headers })).text();
    expect(await read()).toContain("zebra");
    t.repo.private = true;
    t.repo.setRole(alice, "none");
    t.github.traffic.fail("*", faults.outage);
    expect(await read()).not.toContain("zebra");
  });

  test("no longer counts towards a quorum, while someone who was only renamed does", async () => {
    const t = await scene();
    const [lost, renamed] = [t, t.item()];
    for (const [item, who] of [
      [lost, alice],
      [renamed, bob],
    ]) {
      await item.open("deploy", { ...APPROVAL, quorum: 2 });
      item.issue.reply(who, "approve deploy");
    }
    await t.advance(SECOND);
    t.repo.setRole(alice, "none");
    t.github.accounts.rename(bob, "robert");
    for (const item of [lost, renamed]) item.issue.reply(t.github.accounts.find("carol"), "approve deploy");
    await t.advance(SECOND);
    expect([await stateOf(lost), await stateOf(renamed)]).toEqual(["open", "decided"]);
  });

  test("a no whose writer cannot be looked up holds back a pass, and then counts", async () => {
    const t = await scene();
    const comment = await t.open("deploy", APPROVAL);
    const recover = t.github.traffic.fail("permission", faults.outage);
    t.slack.reply(bob.slack, t.slackPosts()[0], "reject deploy");
    await t.advance(SECOND);
    comment.tick(alice);
    await t.advance(MINUTE);
    expect(await stateOf(t)).toBe("open");
    recover();
    await t.advance(10 * MINUTE);
    expect((await t.gate("deploy")).decision).toMatchObject({ passed: false, attestedBy: "bob" });
  });
});

describe("a login means the first account that answered under it", () => {
  let logins = 0;

  /** One account answers in another repository and is renamed. A second takes its login. Both are in the team. */
  async function afterTakeover(configFor) {
    const login = `erin${++logins}`;
    const t = await scene({ config: configFor(login), setup: ["--teams"] });
    const first = t.github.accounts.add(login);
    t.github.accounts.setTeam(TEAM, [first]);
    const earlier = t.item(t.addRepository(`acme/earlier-${logins}`).addIssue({ author: alice }));
    (await earlier.open("plan", { kind: "approval" })).tick(first);
    await t.advance(SECOND);
    expect((await earlier.gate("plan")).state).toBe("decided");
    t.github.accounts.rename(first, `${login}-renamed`);
    const second = t.github.accounts.add(login);
    t.github.accounts.setTeam(TEAM, [first, second]);
    for (const account of [first, second]) t.repo.setRole(account, "write");
    return { t, login, first, second };
  }

  async function passes(t, who) {
    const item = t.item();
    await item.open("deploy", { kind: "approval" });
    item.issue.reply(who, "approve deploy");
    await t.advance(SECOND);
    return (await stateOf(item)) === "decided";
  }

  const byTeam = (policy) => ({
    authorizedUsers: [{ team: TEAM }],
    policies: { deploy: { kind: "approval", ...policy } },
  });
  const finding = async (t) => (await t.api("GET", "/v1/doctor")).body.checks.find(({ name }) => name === "logins");

  test.each([
    ["authorizedUsers", (login) => ({ authorizedUsers: [login] }), [true, false]],
    ["approvers", (login) => byTeam({ approvers: [login] }), [true, false]],
    ["exclude", (login) => byTeam({ exclude: [login] }), [false, false]],
  ])("in %s", async (_, configFor, expected) => {
    const { t, login, first, second } = await afterTakeover(configFor);
    expect(await finding(t)).toMatchObject({ status: "warning", detail: expect.stringContaining(login) });
    expect([await passes(t, first), await passes(t, second)]).toEqual(expected);
  });

  test("doctor names it in overriders", async () => {
    const { t, login } = await afterTakeover((login) => byTeam({ overriders: [login] }));
    expect(await finding(t)).toMatchObject({ status: "warning", detail: expect.stringContaining(login) });
  });

  test("a Slack member speaks for that account", async () => {
    const { t, first } = await afterTakeover((github) => ({ authorizedUsers: [{ github, slack: alice.slack }] }));
    await t.open("deploy", APPROVAL);
    t.slack.reply(alice.slack, t.slackPosts()[0], "approve deploy");
    await t.advance(SECOND);
    expect((await t.gate("deploy")).answers).toMatchObject([{ actorId: first.id }]);
  });

  test("githubId settles it", async () => {
    const { t, login, first, second } = await afterTakeover((login) => ({ authorizedUsers: [login] }));
    await t.rebind({ config: { authorizedUsers: [{ github: login, githubId: second.id }] } });
    expect([await passes(t, first), await passes(t, second), await finding(t)]).toEqual([false, true, undefined]);
  });

  test("an answer under an earlier release was first, though its item sleeps", async () => {
    const t = await scene({ config: { repositories: ["older/*"], authorizedUsers: ["alice", "frank"] } });
    const repo = t.addRepository("older/widgets");
    const [earlier, later] = [0, 1].map(() => t.item(repo.addIssue({ author: bob })));
    (await earlier.open("deploy", { kind: "approval" })).tick(alice);
    await t.advance(SECOND);
    await earlier.sql("UPDATE rounds SET data = replace(data, '\"alice\"', '\"frank\"')");
    await t.directorySql("owner:older", "DROP TABLE unclaimed_rounds");
    await t.directorySql("owner:older", "ALTER TABLE items DROP COLUMN key");
    await t.directorySql("owner:older", "DELETE FROM migrations WHERE number >= 5");
    await t.restart();
    (await later.open("deploy", { kind: "approval" })).tick(t.github.accounts.add("frank"));
    await t.advance(SECOND);
    expect(await later.events("answer.refused")).toMatchObject([{ reason: "unauthorized-actor" }]);
  });
});
