// The same words can be spelt with many characters. A reply, and whatever it is compared with, is brought to one spelling.

/** The Greek one comes first of all, since NFKC would make it a semicolon. */
const QUESTION_MARKS = /[\u037E¿؟՞፧᥅⳺⳻⸮‽꘏꛷❓❔]/g;
const FULL_STOPS = /[。۔।॥։።᙮။។]/g;
/** All but the em dash, which people put between words with no blanks. */
const HYPHENS = /(?![—―])[\p{Pd}−⁃]/gu;

/** Direction marks and zero-width characters come along when text is copied, from our own comments too. */
export const withoutInvisible = (text: string): string => text.replace(/\p{Default_Ignorable_Code_Point}/gu, "");

export function normalise(text: string): string {
  if (!/[^\t-\r -~]/.test(text)) return text;
  return withoutInvisible(text)
    .replace(QUESTION_MARKS, "?")
    .normalize("NFKC")
    .replace(FULL_STOPS, ".")
    .replace(HYPHENS, "-");
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
