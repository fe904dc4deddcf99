// audit.md.
import { expect, test } from "vitest";
import { alice, bob } from "../../support/index.ts";
import { section } from "../pages.ts";
import { veteran } from "../reader.ts";
import { workflowRun } from "../runner.ts";

const audit = (heading, index) => section("audit.md", heading).fence("sh", index);

export function auditorPaths() {
  test("a deploy on push is proved from its receipt and from a backup, for its own commit only", async () => {
    const me = await veteran();
    const { attempt, run, sha } = workflowRun(me, section("README.md", "Gate a deploy").fence("yaml"), alice);
    const running = attempt();
    await (await me.asked(running)).tick(bob);
    await running;

    me.shell.env.RUN_ID = run.id;
    await me.run(audit("Proving who approved a release"));
    await me.run(audit("Backup"));
    expect(await me.run(`npx --no tickmark export acme ${section("audit.md", "Backup").span(/csv/)}`)).toContain(sha);
    const offline = (COMMIT) => ({ env: { COMMIT, REPOSITORY_ID: me.t.repo.id } });
    const check = audit("Proving who approved a release", 1);
    for (const proof of [check, check.replace("receipt.json", "backup.jsonl")]) {
      expect(await me.run(proof, offline(sha))).toContain("by bob");
      expect((await me.try(proof, offline(me.t.repo.newCommit()))).code).toBe(3);
    }
  });

  test("a decision is still proved after its words are erased and the key is changed", async () => {
    const me = await veteran();
    const round = await me.asked(me.run("npx --no tickmark ask acme/widgets#12 plan --kind approval --no-wait"));
    await round.reply(alice, "approve plan with comments: rename the flag");
    const stored = async () => JSON.stringify(await me.item.decisions());
    expect(await stored()).toContain("rename the flag");
    await me.run(audit("Erasing a person's words"));
    expect(await stored()).not.toContain("rename the flag");

    const publicKey = async () => (await me.t.api("GET", "/receipt-key.pem")).body;
    const oldKey = await publicKey();
    await me.run(audit("Changing the key"));
    expect(await publicKey()).not.toBe(oldKey);
    expect(await me.proofOf(round)).toContain("by alice");
  });
}
