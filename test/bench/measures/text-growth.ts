import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { boxesIn, wordingOf } from "../../../src/rules/history.ts";
import { tickOf } from "../../../src/rules/text/checklist.ts";
import { plain, quoted } from "../../../src/rules/text/inert.ts";
import { DEFAULT_KEYWORDS } from "../../../src/rules/text/keywords.ts";
import { hasOwnSelfMarker } from "../../../src/rules/text/markers.ts";
import { readProse } from "../../../src/rules/text/prose.ts";
import { answerText, mayBeAnswer } from "../../../src/rules/text/reply.ts";
import { faultOfText } from "../../../src/worker/refinements/authority.ts";
import { Asked } from "../../../src/worker/refinements/commands.ts";
import { readDeclarations } from "../../../src/worker/refinements/declarations.ts";
import { quote } from "../../../src/worker/refinements/digest-format.ts";
import { visibleText } from "../../../src/worker/refinements/hidden.ts";
import { asMarkdown, typedText } from "../../../src/worker/slack/text.ts";
import { read } from "../../rules/text/read.ts";
import { AWKWARD, PIECES, shapeOf } from "../../support/awkward-text.ts";
import { figure, table } from "../report.ts";
import { BODIES, LARGEST_COMMENT_BYTES } from "./markdown.ts";

const GENERATED = 20;
const TRIES = 4;
const REPEATS = 4;
const PATIENCE_MS = 60_000;

// A keyword with no letters can stand on a line any number of times without making a sentence.
const keywords = { ...DEFAULT_KEYWORDS, execute: "🚀" };

/** Everything that is done to somebody's text. */
const STEPS = {
  "a stranger's comment": (text) => mayBeAnswer(text, Object.entries(keywords)),
  "a reply": (text) => [
    tickOf(read(text, Object.entries(keywords)).lines, "I did."),
    answerText(text),
    hasOwnSelfMarker(text),
  ],
  "a Slack message": (text) => read(readProse(asMarkdown(typedText(text)), "slack"), Object.entries(keywords)),
  "a gate's history": (text) => [wordingOf(text), boxesIn(text)],
  "a prompt": (text) => [quoted(text), plain(text)],
  "a refinement": (body) => faultOfText(body, { keywords, agentMarkers: [] }, new Asked()),
  declarations: (text) => readDeclarations(text, { repository: "acme/app", host: "github.com" }),
  "the digest": (text) => quote(visibleText(text).text),
};

const pieces = (minLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength, maxLength: 4 }).map((each) => each.join(""));
const recipes = fc.record({
  start: pieces(0),
  runs: fc.array(pieces(1), { minLength: 1, maxLength: 2 }),
  end: pieces(0),
});

/**
 * The time to read a comment of GitHub's largest size, against a tenth of it. Growth in step with the text is tenfold,
 * and growth with its square a hundredfold. It runs in Node, which has workerd's engine.
 */
export function textGrowth({ quick }) {
  const steps = quick ? [STEPS["a reply"]] : Object.values(STEPS);
  const generated = fc.sample(recipes, { seed: 1, numRuns: quick ? 0 : GENERATED });
  const shapes = [
    ...Object.entries({ ...BODIES, ...AWKWARD }),
    ...generated.map((recipe, at) => [`Generated text ${at + 1}`, shapeOf(recipe)]),
  ];
  const results = shapes.map(([name, shape]) => ({ name, shape, tries: 0, small: Infinity, large: Infinity }));
  for (const result of results) timeAgain(result, steps);
  // One timing is noisy, so whichever comment looks worst is timed again, until the worst has had all its tries.
  const worst = () => results.sort((a, b) => ratio(b) - ratio(a))[0];
  while (worst().tries < TRIES) timeAgain(worst(), steps);

  const rows = results.map((each) => [each.name, figure(each.small, 1), figure(each.large), figure(ratio(each), 1)]);
  return {
    figures: { growthAtTenTimes: ratio(worst()) },
    tables: [table(["Comment", "A tenth, ms", "256 KB, ms", "Ratio"], rows)],
  };
}

const ratio = ({ small, large }) => large / small;

/** Keeps the best time for each size. The tenth is read several times, so that it too pays for its garbage. */
function timeAgain(result, steps) {
  const [tenth, whole] = [result.shape(LARGEST_COMMENT_BYTES / 10), result.shape(LARGEST_COMMENT_BYTES)];
  // Otherwise the tenth would pay for compiling, and flatter the ratio.
  if (result.tries++ === 0) msOf(steps, tenth);
  result.small = Math.min(result.small, msOf(Array(REPEATS).fill(steps).flat(), tenth) / REPEATS);
  result.large = Math.min(result.large, msOf(steps, whole));
}

/** Only a script's timeout can interrupt a pattern that backtracks. It fails the measure. */
function msOf(steps, text) {
  const work = () => {
    const start = performance.now();
    for (const step of steps) step(text);
    return performance.now() - start;
  };
  return runInNewContext("work()", { work }, { timeout: PATIENCE_MS });
}
