import { createHmac } from "node:crypto";
import { verify } from "@octokit/webhooks-methods";
import { isSameSecret } from "../service/secrets.ts";
import { MINUTE, SECOND } from "../time.ts";

/** `verify` throws on an empty body or bad hex and accepts trailing junk, so the shape is checked first. */
export async function isFromGitHub(secret: string, body: string, signature = ""): Promise<boolean> {
  return body !== "" && /^sha256=[0-9a-f]{64}$/.test(signature) && verify(secret, body, signature);
}

export function isFromSlack(secret: string, body: string, timestamp = "", signature = ""): boolean {
  const isFresh = Math.abs(Date.now() - Number(timestamp) * SECOND) <= 5 * MINUTE;
  return (
    isFresh &&
    isSameSecret(signature, `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex")}`)
  );
}
