/** One JSON line, for `wrangler tail`. Pass ids, logins and causes; never a secret or anybody's words. */
export function log(event: string, fields: Record<string, unknown>): void {
  console.warn(JSON.stringify({ event, ...fields }));
}
