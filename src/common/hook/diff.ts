import { diffArrays } from "diff";

export type Line = [sign: string, text: string];

/** In changed lines, whose square it takes in time. A Worker's clock stands still while it computes. */
const LONGEST_DIFF = 400;

/** An edit's lines, each with its sign. A change past the limit is all of the old, and then all of the new. */
export function diffOf(before: string, after: string): Line[] {
  const [old = [], fresh = []] = [before, after].map((text) => (text ? text.split("\n") : []));
  const runs = diffArrays(old, fresh, { maxEditLength: LONGEST_DIFF }) ?? [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ];
  return runs.flatMap(({ value, added, removed }) =>
    value.map((text): Line => [added ? "+" : removed ? "-" : " ", text]),
  );
}
