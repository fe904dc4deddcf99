// Apart from the schemas, so that the command line can read them without building any.

/** A prompt must fit a comment, unless it is private. */
export const LONGEST_PUBLIC_PROMPT = 8000;
export const LONGEST_TITLE = 120;
/** In bytes of UTF-8. */
export const LARGEST_ATTACHMENT = 1024 * 1024;

/** The name of the attachment that holds a tool call. */
export const CALL_ATTACHMENT = "tool-call.json";

/** The events that follow a prompt, in lower case, since hosts differ in how they capitalise them. */
export const LATER_EVENTS = ["posttooluse", "posttoolusefailure", "stop"];

/** A hook's, in seconds. It is short of the ten minutes after which a host gives up on one. */
export const DEFAULT_TIMEOUT = 9 * 60;
