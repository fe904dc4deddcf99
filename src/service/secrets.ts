import { createHash, timingSafeEqual } from "node:crypto";

/** In constant time, whatever the lengths. */
export function isSameSecret(given: string, expected: string | undefined): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return expected !== undefined && timingSafeEqual(digest(given), digest(expected));
}
