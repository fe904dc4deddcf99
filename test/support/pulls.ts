import { walter } from "./cast.ts";
import { scene } from "./scene.ts";

/** The request for a gate that guards a pull request's head. */
export const GUARD = { kind: "approval", followHead: true };

/** A scene on a pull request, with short ways to look at its gate `review`. */
export async function pullScene(settings = {}) {
  const t = await scene({ pullRequest: true, ...settings });
  const on = (item) => ({
    pull: item.issue,
    /** The round, its state, and the status of the head. */
    async standing() {
      const { round, state } = await item.gate("review");
      return [round, state, t.repo.statusOf(item.issue.head, "tickmark/review")];
    },
  });
  const another = (pull) => {
    const item = t.item(pull);
    return { ...item, ...on(item) };
  };
  return Object.assign(t, on(t), {
    another,
    status: (sha = t.issue.head) => t.repo.statusOf(sha, "tickmark/review"),
    twin: () => another(t.repo.addPullRequest({ author: walter, head: t.issue.head, base: "release" })),
    /** Opens the gate, and has it passed by a tick. */
    async pass(who, request = GUARD) {
      (await t.open("review", request)).tick(who);
      await t.advance(1000);
    },
  });
}
