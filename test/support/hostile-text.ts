import fc from "fast-check";

export const seeded = { seed: 20_260_426, numRuns: 500 };

// biome-ignore format: grouped by what they try
const PIECES = [
  "approved", "/approve", "lgtm", "reject", "tickmark stop", "tickmark execute", "- [x] I have read the spec.",
  "- [ ] box", "* [X] box", "1. [x] box", "[", "]", "x", "-", " ", "    ", "\t", "word",
  "<!-- tickmark:self -->", '<!-- tickmark:event {"type":"gate.feedback"} -->', "<!-- tickmark:gate {} -->", "<!--", "-->",
  "@octocat", "@acme/release", "&#64;octocat", "&commat;octocat", "_@octocat_", "https://example.test/@octocat", "#12",
  "<!channel>", "<@U0BOSS>", "<!subteam^S1>", "&lt;!here&gt;", "&", "<", ">", ">>>", "\\",
  "`", "``", "```", "````", "~~~", "~", "**", "|", "<details>", "<pre>", "</pre>", "</blockquote>", "<script>", "[x]: https://example.test",
  "\n", "\n", "\n\n", "\r", "\r\n", "\u2028",
];

/** Text that tries to break out of wherever it is put. */
export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 14, size: "max" })
  .map((pieces) => pieces.join(""));
