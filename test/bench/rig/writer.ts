import { createPatch } from "diff";

const NOUNS = "cache index invoice queue session schema tenant token webhook worker ledger replica quota".split(" ");
const VERBS = "load retry validate migrate flush rotate archive merge resolve publish throttle rebuild".split(" ");
const REASONS = [
  "so that a restart doesn't lose it",
  "because p99 went from 80 ms to 1.4 s last week",
  "unless the flag is off (it is, in staging)",
  "— otherwise Zoë's nightly job counts it twice",
  "before the EU region's traffic arrives at 07:00",
  'and log "skipped" if size < 10 && age > 3',
];

/** Writes what agents and their reviewers write, the same for the same seed. Lengths are in characters. */
export function writer(seed) {
  let state = seed;
  const below = (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
  const pick = (choices) => choices[below(choices.length)];
  const [noun, verb] = [() => pick(NOUNS), () => pick(VERBS)];
  const name = () => verb() + noun().replace(/./, (first) => first.toUpperCase());
  const path = () => `src/${noun()}/${verb()}_${noun()}.ts`;
  const one = (...kinds) => pick(kinds)();

  /** Whole parts, as many as fit. */
  const fill = (length, separator, part) => {
    let text = part();
    for (let next = part(); text.length + separator.length + next.length <= length; next = part())
      text += separator + next;
    return text;
  };

  const sentence = () =>
    one(
      () => `We should ${verb()} the ${noun()} ${pick(REASONS)}.`,
      () => `\`${name()}()\` in \`${path()}\` has to ${verb()} each ${noun()} **once**, ${pick(REASONS)}.`,
      () => `Could the ${noun()} ${verb()} its *own* ${noun()}, as in #${100 + below(900)}?`,
      () => `The [${noun()} runbook](https://wiki.example.com/${noun()}?rev=${below(99)}) says to ${verb()} it first.`,
    );
  const prose = (length) => fill(length, "\n\n", () => fill(Math.min(length, 150 + below(300)), " ", sentence));

  const statement = () =>
    one(
      () => `  const ${noun()}${below(50)} = await ${name()}(${noun()}.id, { limit: ${below(500)} });`,
      () => `  if (!${noun()}?.ready && tries < ${below(9)}) throw new Error("Could not ${verb()} the ${noun()}.");`,
      () => `  for (const each of ${noun()}.items) {\n    ${name()}(each, \`${noun()}-\${each.id}\`);\n  }`,
      () => `  // ${sentence()}`,
    );
  const routine = () => `export async function ${name()}(all: Array<Row>) {\n${fill(400, "\n", statement)}\n}`;
  const code = (length) => fill(length, "\n\n", routine);
  /** With about one line in eight rewritten. */
  const revised = (text) => text.replace(/^ {2}\w.*;$/gm, (line) => (below(4) ? line : statement()));
  const patch = () => {
    const before = code(1500);
    return createPatch(path(), before, revised(before));
  };

  const section = () =>
    `## ${name()}\n\n${one(
      () => prose(400),
      () => fill(400, "\n", () => `1. ${sentence()}\n   - ${sentence()}`),
      () => fill(300, "\n", () => `- [ ] ${sentence()}`),
      () => `\`\`\`ts\n${routine()}\n\`\`\``,
      () => `| File | Change |\n| --- | --- |\n${fill(250, "\n", () => `| \`${path()}\` | ${verb()} the ${noun()} |`)}`,
    )}`;
  const step = () =>
    one(
      () => `grep -rn "${name()}" src/${noun()} | head -${1 + below(40)}`,
      () => `sed -i 's/${name()}/${name()}/g' ${path()}`,
      () => `npm test -- ${path()} 2>&1 | tail -20`,
    );

  return {
    path,
    sentence,
    prose,
    code,
    revised,
    diff: (length) => fill(length, "", patch),
    plan: (length) => fill(length, "\n\n", section),
    command: (length) => fill(length, " && \\\n  ", step),
  };
}
