import { createHmac, timingSafeEqual } from "node:crypto";
import { MINUTE, SECOND } from "../time.ts";

export const isFromGitHub = (secrets: string[], body: string, signature = ""): boolean =>
  isSigned(secrets, body, "sha256", signature);

export function isFromSlack(secrets: string[], body: string, timestamp = "", signature = ""): boolean {
  const isFresh = Math.abs(Date.now() - Number(timestamp) * SECOND) <= 5 * MINUTE;
  return isFresh && isSigned(secrets, `v0:${timestamp}:${body}`, "v0", signature);
}

/** Not Web Crypto, which would import the key anew for every delivery. */
function isSigned(secrets: string[], text: string, scheme: string, signature: string): boolean {
  const given = Buffer.from(signature);
  return secrets.some((secret) => {
    const expected = Buffer.from(`${scheme}=${createHmac("sha256", secret).update(text).digest("hex")}`);
    return given.length === expected.length && timingSafeEqual(given, expected);
  });
}
