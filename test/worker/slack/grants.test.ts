import { expect, test } from "vitest";
import { classify } from "../../../src/worker/slack/inbound.ts";

const [COMMAND, FEEDBACK, REPLY] = ["control.command", "gate.feedback", "work-item.reply"];

test.each([
  [true, "open", [COMMAND, FEEDBACK, REPLY], COMMAND, true],
  [true, "unknown", [COMMAND], COMMAND, true],
  [true, "open", [FEEDBACK, REPLY], COMMAND, false],
  [false, "open", [FEEDBACK], FEEDBACK, true],
  [false, "unknown", [FEEDBACK, REPLY], FEEDBACK, true],
  [false, "none", [FEEDBACK, REPLY], REPLY, true],
  [false, "open", [REPLY], REPLY, true],
  [false, "unknown", [REPLY], REPLY, true],
  [false, "none", [FEEDBACK], REPLY, false],
  [false, "open", [], REPLY, false],
])("keyword %s, gate %s and grants %j make a %s, granted: %s", (hasKeyword, gate, grants, kind, granted) => {
  expect(classify(hasKeyword, gate, grants)).toEqual({ kind, granted });
});
