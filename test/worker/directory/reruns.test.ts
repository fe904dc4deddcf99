import { expect, onTestFinished, test, vi } from "vitest";
import { DAY } from "../../../src/time.ts";
import { claimRerun, releaseRerun } from "../../../src/worker/directory/runs.ts";

class Storage extends Map {
  put = this.set;
  list = ({ prefix, limit }) =>
    [...this]
      .filter(([key]) => key.startsWith(prefix))
      .sort()
      .slice(0, limit);
}

test("a claim on a re-run is its holder's until they give it back", () => {
  const [claims, attempt] = [new Storage(), { run: "7", attempt: 1 }];
  expect(["a", "b", "a"].map((claimant) => claimRerun(claims, attempt, claimant))).toEqual([true, false, true]);
  releaseRerun(claims, attempt, "b");
  expect(claimRerun(claims, attempt, "b")).toBe(false);
  releaseRerun(claims, attempt, "a");
  expect(claimRerun(claims, attempt, "b")).toBe(true);
});

test("claims are kept for GitHub's 30 days, and no longer", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const claims = new Storage([["pushers 12", [1]]]);
  for (let run = 950; run < 1050; run++) {
    vi.advanceTimersByTime(DAY);
    claimRerun(claims, { run: String(run), attempt: 1 }, "a");
  }
  expect([claims.size, claims.has("pushers 12")]).toEqual([32, true]);
});
