import { expect, test } from "vitest";
import { freezeSelection, wordingOf } from "../../src/rules/history.ts";
import { alice, app, walter } from "./people.ts";

const list = (a, b) => `- [${a}] a\n- [${b}] b`;
const POSTED = list("x", " ");

/** Alice signs in the second that starts at 5000. Edits are [editor, time, body]. */
function sign(edits, { choices = {}, body = edits.at(-1)?.[2] ?? POSTED, edited = edits.length > 0 } = {}) {
  const all = edits.length ? [[app, 5000, POSTED], ...edits] : [];
  const revisions = all.map(([editor, at, text], id) => ({ id, editor, at, body: text }));
  const frozen = freezeSelection(
    { question: { options: [{ id: "a" }, { id: "b" }] }, posting: { deletions: 0, shownAt: 5100 } },
    {
      position: { type: "comment", at: 5000, id: 1 },
      author: app,
      body,
      revisions,
      edited,
      written: new Set([wordingOf(POSTED)]),
    },
    { person: alice, act: { position: { type: "instant", at: 5400 } }, choices },
  );
  return frozen.selected ?? frozen.refused;
}

// biome-ignore format: one history a line
test.each([
  ["an untouched checklist gives its defaults", [], ["a"]],
  ["any writer's earlier ticks stand", [[walter, 4000, list(" ", "X")]], ["b"]],
  ["the signer may tick in the same second", [[alice, 5000, list("x", "x")]], ["a", "b"]],
  ["the signer's later tick comes too late", [[alice, 6000, list("x", "x")]], ["a"]],
  ["somebody else's tick in the same second spoils it", [[walter, 5000, list("x", "x")]], "changed-after-signing"],
  ["and so does one that was taken back", [[walter, 6000, list("x", "x")], [alice, 7000, POSTED]], "changed-after-signing"],
  ["and one by nobody", [[null, 6000, list("x", "x")]], "changed-after-signing"],
  ["altered text is refused", [[walter, 4000, POSTED.replace("a", "c")]], "comment-altered"],
  ["even if the signer mends it afterwards", [[walter, 4000, POSTED.replace("a", "c")], [alice, 6000, POSTED]], "comment-altered"],
  ["the signed revision must be readable", [[walter, 4000, null], [alice, 6000, POSTED]], "history-unreadable"],
])("%s", (_, edits, expected) => {
  expect(sign(edits)).toEqual(expected);
});

test("ticks without a history are refused", () => {
  expect(sign([], { body: list("x", "x"), edited: true })).toBe("history-unreadable");
});

test("the reply's own choices win, for the options that they name", () => {
  expect(sign([], { choices: { b: true } })).toEqual(["a", "b"]);
  expect(sign([], { choices: { a: false } })).toEqual([]);
});
