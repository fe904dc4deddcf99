import { expect, test } from "vitest";
import { faultOf, ticksIn, wordingOf } from "../../src/rules/history.ts";
import { alice, app, bob, walter } from "./people.ts";

const [OFF, ON] = ["Q\n\n- [ ] Yes\n<!-- 1 -->", "Q\n\n- [x] Yes\n<!-- 1 -->"];
const [OFF_2, ON_2] = [OFF, ON].map((body) => body.replace("1", "2"));
const DELETED = null;
const written = new Set([OFF, OFF_2].map(wordingOf));
const standing = (person) =>
  !person ? "unknown-actor" : person === alice || person === bob ? "eligible" : "unauthorized-actor";

/** The verdict on each tick of a history, given as [editor, body] after the creation. */
function verdicts(edits, { author = app, body = edits.at(-1)[1], judged = [] } = {}) {
  const all = edits.length ? [[author, OFF], ...edits] : [];
  const revisions = all.map(([editor, text], at) => ({ id: `edit ${at}`, editor, body: text, at }));
  return ticksIn({ author, body, revisions }, written, new Set(judged), 0).map((tick) => {
    const fault = faultOf(tick, standing(tick.ticker), standing(tick.lastEditor));
    return fault ? `${fault.reason} ${fault.actor ?? "nobody"}` : `counts ${tick.ticker.login}`;
  });
}

// biome-ignore format: one history a line
test.each([
  ["an eligible person's tick counts", [[alice, ON]], ["counts Alice"]],
  ["line ends, trailing blanks and a capital X change nothing", [[alice, `${ON.replace("x", "X").replaceAll("\n", " \r\n")}\r\n`]], ["counts Alice"]],
  ["the attester is who turned the box on, not who edited last", [[alice, ON], [bob, `${ON}\n`]], ["counts Alice"]],
  ["an authorized edit does not adopt a stranger's tick", [[walter, ON], [alice, `${ON}\n`]], ["unauthorized-actor walter"]],
  ["a stranger's edit spoils an authorized tick", [[alice, ON], [walter, `${ON}\n`]], ["unauthorized-actor walter"]],
  ["a missing editor is nobody", [[null, ON]], ["unknown-actor nobody"]],
  ["a tick on altered text is refused", [[walter, `Hi ${OFF}`], [alice, `Hi ${ON}`]], ["comment-altered Alice"]],
  ["putting the text back after the tick does not mend it", [[alice, `Hi ${ON}`], [bob, ON]], ["comment-altered Alice"]],
  ["text put back before the tick does no harm", [[walter, `Hi ${OFF}`], [bob, OFF], [alice, ON]], ["counts Alice"]],
  ["a tick that its author took back is nothing", [[alice, ON], [alice, OFF]], []],
  ["a tick that somebody else erased is refused, not lost", [[alice, ON], [walter, OFF]], ["comment-altered Alice"]],
  ["a tick that our rewrite overwrote counts", [[alice, ON], [app, OFF_2]], ["counts Alice"]],
  ["our rewrite starts a new run", [[walter, ON], [app, OFF_2], [bob, ON_2]], ["unauthorized-actor walter", "counts bob"]],
  ["a deleted revision that hides who ticked is refused", [[walter, DELETED], [alice, `${ON}\n`]], ["history-unreadable nobody"]],
  ["a deleted revision of the App's own hides nothing", [[app, DELETED], [alice, ON_2]], ["counts Alice"]],
  ["a deleted revision before an untick hides nothing of the next tick", [[walter, DELETED], [walter, OFF], [alice, ON]], ["counts Alice"]],
])("%s", (_, edits, expected) => {
  expect(verdicts(edits)).toEqual(expected);
});

test("a ticked body that its history does not lead to is refused", () => {
  expect(verdicts([], { body: ON })).toEqual(["history-unreadable nobody"]);
  expect(verdicts([[alice, ON]], { body: `Hi ${ON}` })).toEqual(["history-unreadable nobody"]);
});

test("a tick in the history counts for nothing while the body says otherwise", () => {
  expect(verdicts([[alice, ON]], { body: OFF })).toEqual([]);
});

test("no edit is judged twice, nor revived by a later one", () => {
  const edits = [
    [alice, ON],
    [bob, `${ON}\n`],
  ];
  expect(verdicts(edits, { judged: ["edit 1"] })).toEqual([]);
});

test("a tick may hide in the part of a full history that GitHub dropped", () => {
  const edits = Array.from({ length: 99 }, (_, n) => [alice, ON + "\n".repeat(n)]);
  expect(verdicts(edits)).toEqual(["history-unreadable nobody"]);
  expect(verdicts(edits.slice(1))).toEqual(["counts Alice"]);
});

test("in token mode only the first appearance of a body is the service's", () => {
  const asAlice = (...bodies) =>
    verdicts(
      bodies.map((body) => [alice, body]),
      { author: alice },
    );
  expect(asAlice(ON, OFF)).toEqual([]);
  expect(asAlice(ON, OFF_2)).toEqual(["counts Alice"]);
  expect(asAlice(OFF_2, ON_2, OFF_2)).toEqual([]);
});
