// api.md, cli.md, policy.md and sandbox.md.
import { expect, test, vi } from "vitest";
import { alice, bob, carol, MINUTE } from "../../support/index.ts";
import { linesOf, section } from "../pages.ts";
import { newcomer, veteran } from "../reader.ts";
import { evaluate } from "../script.ts";

export function referencePaths() {
  test("the API's examples ask, wait and list", async () => {
    const [me, guide] = [await veteran(), section("api.md")];
    for (const [index, passed] of ['"attestedBy":"bob"', "by bob"].entries()) {
      const asking = me.run(guide.fence("sh", index));
      await (await me.asked(asking)).tick(bob);
      expect(await asking).toContain(passed);
    }
    expect(JSON.parse(await me.run(guide.fence("sh", 2)))).toEqual({ gates: [], next: null });
  });

  // These are no path, so each is run only as far as the missing address of the service.
  test("the command line takes the arguments of each example in cli.md", async () => {
    const me = await newcomer();
    const examples = linesOf(section("cli.md").fence("sh"));
    expect(examples).not.toEqual([]);
    for (const example of examples) {
      const { code, stderr } = await me.try(example, { env: {} });
      if (code !== 0) expect(stderr, example).toMatch(/TICKMARK_URL is not set|there is no such file/);
    }
  });

  test("the client's example reports who approved", async () => {
    const me = await veteran();
    const log = vi.fn();
    const running = evaluate(me.here(section("cli.md").fence("js")), { process: me.shell, console: { log } });
    await (await me.asked(running)).tick(bob);
    await running;
    expect(log.mock.calls).toEqual([["Approved by bob"]]);
  });

  test("a release needs two of its team, and an objection undoes a pass and outlasts a push", async () => {
    const me = await veteran({ setup: ["--teams"] });
    const { t } = me;
    t.github.accounts.setTeam("acme/release", [bob, carol]);
    const release = await me.asked(me.run("npx --no tickmark ask acme/widgets#12 release-eu --no-wait"));
    const states = [];
    for (const person of [alice, bob, carol]) states.push(await release.reply(person, "approve release-eu"));
    expect(states).toEqual(["open", "open", "decided"]);

    const pull = t.repo.addPullRequest({ author: carol });
    await t.item(pull).open("review", { kind: "approval", followHead: true });
    async function statusAfter(person, words) {
      pull.reply(person, words);
      await t.advance(MINUTE);
      return t.repo.statusOf(pull.head, "tickmark/review");
    }
    expect(await statusAfter(alice, "approve review")).toBe("success");
    expect(await statusAfter(bob, section("policy.md", "Objections").fence("text"))).toBe("failure");
    pull.push(carol);
    await t.advance(MINUTE);
    expect(await statusAfter(alice, "approve review round 3")).toBe("failure");
    await statusAfter(bob, section("policy.md", "Objections").span(/^withdraw /));
    expect(await statusAfter(alice, "approve review round 3")).toBe("success");
  });

  test("the receipt that the sandbox's page offers verifies", async () => {
    const me = await newcomer();
    await me.deploy();
    const round = await me.asked(me.run("npx --no tickmark ask acme/widgets#12 spec-quiz --no-wait"));
    await round.tick(alice);
    await me.proofOf(round);
    await me.run("mv proof.json spec-quiz-1.receipt.json && mv proof.pem receipt-key.pem");
    expect(await me.run(section("sandbox.md").fence("sh"))).toContain("by alice");
  });
}
