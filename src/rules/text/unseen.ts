// Characters that a reader would miss, and how to show them.

/** Runs of what a reader cannot see, or would take for a space, and of what reorders text. */
export const UNSEEN = /(?![ \t\n])([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])\1*/gu;
/** In columns. More blanks than this could push the rest of a line out of view. */
export const WIDEST_GAP = 40;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR_CODE = /\x1b\[[\d;:]*m/g;

/** A program's output, without its colours and its last line end. Any other escape stays, to be spelt out. */
export const asPrinted = (output: string): string =>
  output.replace(COLOUR_CODE, "").replaceAll("\r\n", "\n").replace(/\n$/, "");

/** Such as `⟨U+202E⟩`, or `⟨U+0020 ×80⟩` for a run. */
export function spelt(text: string): string {
  return text.replace(/(.)\1*/gsu, (run, character: string) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `⟨U+${code}${run === character ? "" : ` ×${run.length / character.length}`}⟩`;
  });
}

/** The notation's own bracket is spelt too, so that no text can imitate it. */
const TO_SPELL = new RegExp(`${UNSEEN.source}|⟨+`, "gu");
/** GitHub's parser counts a fence's length only up to 255, so a fence cannot outdo every run of backticks. */
const LONG_BACKTICKS = /`{32,}/g;

/** With nothing left in it that a reader could miss. */
export function visible(text: string): string {
  return text
    .replace(TO_SPELL, spelt)
    .replace(/[ \t]+(?=(.?))/g, (gap, next: string) =>
      next === "" || gap.replaceAll("\t", "    ").length > WIDEST_GAP ? spelt(gap) : gap,
    );
}

/** Text as Markdown that shows all of it, and that it cannot break out of. */
export function codeBlock(text: string, language = ""): string {
  const shown = text.replace(LONG_BACKTICKS, spelt);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}
