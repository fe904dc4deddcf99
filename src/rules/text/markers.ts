/** On everything that the service says in its own name. Agents may use it to mark their comments too. */
export const SELF_MARKER = "<!-- tickmark:self -->";

/** How the envelope on a Slack record begins. */
export const ENVELOPE_START = "<!-- tickmark:event ";

/** Every body that the service writes ends in a nonce, on a line of its own. In a quotation that line starts with `>`. */
export const isOwnComment = (body: string): boolean => /^<!-- tickmark:nonce /m.test(body);

/** The same for an issue that the service opened for a key. */
export const isOwnIssue = (body: string): boolean => /^<!-- tickmark:key /m.test(body);

const IN_OUR_COMMENT = /<!--\s*tickmark:self\s*-->\s*<!--\s*tickmark:(?:gate|nonce)\b/g;

/** Whether a body has the marker other than at the end of a copy of one of our comments. */
export const hasOwnSelfMarker = (body: string): boolean => body.replace(IN_OUR_COMMENT, "").includes(SELF_MARKER);
