// Other people's text, made safe to put in a comment. A zero-width space breaks whatever GitHub would act on.
// Unlike an escape it works inside code as well, and it looks the same.
const BREAK = "\u200B";

const LIVE = [
  /<(?=[a-z/!?])/gi, // tags and markers
  /\[(?=[\sx]\])/gi, // boxes
  /(?<![a-z0-9])@/gi, // mentions
  /&(?=#|commat;|l(?:sqb|brack);)/g, // the same, spelt as entities
  /tickmark(?=:)/gi, // markers, for readers that look no further
];
const AT_IN_ADDRESS = /(\bhttps?:\/\/[\w./%-]{1,200}\/)@/g;
const ISSUE_REFERENCE = /#(?=\d)|\bGH-(?=\d)|\/(?:issues|pull)\/(?=\d)/gi;

export const broken = (word: string): string => word.replace(/^./su, `$&${BREAK}`);

function inert(text: string): string {
  return LIVE.reduce((result, live) => result.replace(live, `$&${BREAK}`), text.replace(AT_IN_ADDRESS, "$1%40"));
}

/** Markdown that still renders. It is quoted, since the end of a quote closes any code block left open. */
export function quoted(markdown: string): string {
  return inert(markdown.trimEnd())
    .split(/\r\n|[\r\n\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

/** One line of plain text. It refers to no issue, because closing that issue would tick a box on the same line. */
export function plain(text: string): string {
  return inert(text.replace(/\s+/g, " "))
    .replace(ISSUE_REFERENCE, `$&${BREAK}`)
    .replace(/[\\`*_~[\]$]/g, "\\$&");
}

/** For our own names and for logins, which hold no backtick. */
export const code = (text: string): string => `\`${text}\``;
