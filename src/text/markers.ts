/** On everything that the service says in its own name. Agents may use it to mark their comments too. */
export const SELF_MARKER = "<!-- tickmark:self -->";

/** How the envelope on a Slack record begins. */
export const ENVELOPE_START = "<!-- tickmark:event ";
