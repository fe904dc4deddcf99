import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { boxesIn, wordingOf } from "../../../src/gates/history.ts";
import { readDeclarations } from "../../../src/refinements/declarations.ts";
import { quote } from "../../../src/refinements/digest-format.ts";
import { visibleText } from "../../../src/refinements/hidden.ts";
import { screen } from "../../../src/refinements/screen.ts";
import { asMarkdown, typedText } from "../../../src/slack/text.ts";
import { plain, quoted } from "../../../src/text/inert.ts";
import { DEFAULT_KEYWORDS } from "../../../src/text/keywords.ts";
import { hasOwnSelfMarker } from "../../../src/text/markers.ts";
import { mayBeAnswer } from "../../../src/text/parse-reply.ts";
import { readProse } from "../../../src/text/prose.ts";
import { approval, question, quiz, read, selection } from "../../gates/rounds.ts";
import { AWKWARD, PIECES, shapeOf } from "../../support/awkward-text.ts";
import { figure, table, verdict } from "../report.ts";

const LARGE = 262_144;
const SMALL = LARGE / 10;
const GENERATED = 20;
/** Growth in step with the text is tenfold, and growth with its square a hundredfold. Collecting garbage adds some. */
const TOLERANCE = 30;
/** Below this, a ratio is mostly noise. */
const NEGLIGIBLE_MS = 50;
const PATIENCE_MS = 10_000;

const rounds = [approval(), quiz(), selection(), question()];
// A keyword with no letters can stand on a line any number of times without making a sentence.
const keywords = { ...DEFAULT_KEYWORDS, execute: "🚀" };
const author = { login: "sam", id: 1, bot: false };

/** Everything that is done to somebody's text. */
const STEPS = {
  "a stranger's comment": (text) => mayBeAnswer(text, Object.entries(keywords)),
  "a reply": (text) => [read(text, rounds, { keywords }), hasOwnSelfMarker(text)],
  "a Slack message": (text) => read(readProse(asMarkdown(typedText(text)), "slack"), rounds, { keywords }),
  "a gate's history": (text) => [wordingOf(text), boxesIn(text)],
  "a prompt": (text) => [quoted(text), plain(text)],
  "a refinement": (body) => screen({ author, body }, { keywords, agentMarkers: [] }),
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

/** Each step on a text of GitHub's largest size, against a tenth of it. It runs in Node, which has workerd's engine. */
export function textGrowth() {
  const generated = fc.sample(recipes, { seed: 1, numRuns: GENERATED }).map(shapeOf);
  const groups = [
    ...Object.entries(AWKWARD).map(([name, shape]) => [name, [shape]]),
    [`${GENERATED} generated texts`, generated],
  ];
  const rows = groups.map(([name, shapes]) => {
    const results = shapes.flatMap((shape) => Object.keys(STEPS).map((step) => compare(step, shape)));
    const steep = results.filter(isSteep);
    const [{ step, small, large }] = (steep.length ? steep : results).toSorted((a, b) => b.large - a.large);
    return [name, step, `${figure(small, 1)} → ${figure(large)}`, verdict(steep.length === 0)];
  });
  return { tables: [table(["Text", "Slowest step", "A tenth → the whole, ms of CPU", "In step"], rows)] };
}

const isSteep = ({ small, large }) => large >= PATIENCE_MS || large > Math.max(NEGLIGIBLE_MS, small * TOLERANCE);

/** A result that looks steep is measured twice more, and the best time counts. */
function compare(step, shape) {
  const result = { step, small: Infinity, large: Infinity };
  for (let tries = 0; tries < 3 && isSteep(result); tries++) {
    result.small = Math.min(result.small, msOf(step, shape(SMALL)));
    result.large = Math.min(result.large, msOf(step, shape(LARGE)));
  }
  return result;
}

/** Only a script's timeout can interrupt a pattern that backtracks. */
function msOf(step, text) {
  let ms = PATIENCE_MS;
  const work = () => {
    const start = process.cpuUsage();
    STEPS[step](text);
    const { user, system } = process.cpuUsage(start);
    ms = (user + system) / 1000;
  };
  try {
    runInNewContext("work()", { work }, { timeout: PATIENCE_MS });
  } catch (error) {
    if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  }
  return ms;
}
