// An attachment as the comment and Slack show it, and which of them has room for the whole of it.
import { hash } from "node:crypto";
import type { GateRequest } from "../api/gate-request.ts";
import type { Request } from "../rules/policy.ts";
import { quotedCode } from "../rules/text/inert.ts";
import { asPrinted, codeBlock, visible } from "../rules/text/unseen.ts";
import { asTyped } from "./slack/rich-text.ts";

/** In bytes. Each revision in the comment's history repeats them. */
const LARGEST_IN_COMMENT = 55_000;
/** In characters of JSON. It is half of a message, and a prompt gets what is left. */
const SLACK_ROOM = 6000;

export const attachedInComment = (text: string): string => quotedCode(codeBlock(visible(asPrinted(text)), "diff"));

export const attachedInSlack = (text: string) => asTyped(visible(asPrinted(text)));

/** A request as it is stored: without its attachment's text, which has a row of its own. */
export function withoutText({ attachment, ...request }: Omit<GateRequest, "round">): Request {
  if (!attachment) return request;
  const { name, text } = attachment;
  const room = Buffer.byteLength(asPrinted(text)) <= LARGEST_IN_COMMENT && {
    inComment: Buffer.byteLength(attachedInComment(text)),
    fitsSlack: JSON.stringify(attachedInSlack(text)).length <= SLACK_ROOM,
  };
  return { ...request, attachment: { name, sha256: hash("sha256", text), ...room } };
}
