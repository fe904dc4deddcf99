// What a repository remembers of its workflow runs: the newest push, and who may ask for a re-run.
import { isEarlierRun, type PushRun } from "../../rules/requester.ts";
import type { RunAttempt } from "../../rules/round.ts";
import { RERUN_LIMITS } from "../github/runs.ts";

/** The newest `push` run of a series, and the items on which an earlier one may have an open round. */
interface Series {
  newest: string;
  /** Each item that was asked on, by its number, with the run that was the newest then. */
  asked: { number: number; knownRun: string }[];
}

/** Resolves to the series' newest run once every item knows of it. An item that could not be told is tried again. */
export async function notePushRun(
  kv: SyncKvStorage,
  { series, run }: PushRun,
  number: number,
  tell: (number: number, newest: PushRun) => Promise<void>,
): Promise<PushRun> {
  const key = `push-runs ${series}`;
  const stored = () => kv.get<Series>(key) ?? { newest: run, asked: [] };
  const before = stored();
  const newest = { series, run: isEarlierRun(before.newest, run) ? run : before.newest };
  const isBehind = ({ knownRun }: Series["asked"][number]) => isEarlierRun(knownRun, newest.run);
  const others = before.asked.filter((each) => each.number !== number || isBehind(each));
  kv.put<Series>(key, { newest: newest.run, asked: [...others, { number, knownRun: newest.run }] });

  await Promise.all(others.filter(isBehind).map((each) => tell(each.number, newest)));
  const after = stored();
  kv.put<Series>(key, { ...after, asked: after.asked.filter((each) => !isBehind(each)) });
  return newest;
}

/** Which gate may ask GitHub to re-run an attempt. */
type Claim = { claimant: string; at: number };

const PREFIX = "rerun ";
const SWEPT_AT_ONCE = 10;

/** Run ids grow, so with the padding the oldest runs are listed first. */
const keyOf = ({ run, attempt }: RunAttempt): string => `${PREFIX}${run.padStart(20, "0")} ${attempt}`;

/** False if another has the claim. A claim is forgotten once GitHub would no longer re-run its run. */
export function claimRerun(claims: SyncKvStorage, attempt: RunAttempt, claimant: string): boolean {
  const known = claims.get<Claim>(keyOf(attempt));
  if (known) return known.claimant === claimant;
  for (const [key, { at }] of [...claims.list<Claim>({ prefix: PREFIX, limit: SWEPT_AT_ONCE })])
    if (Date.now() - at > RERUN_LIMITS.age) claims.delete(key);
  claims.put<Claim>(keyOf(attempt), { claimant, at: Date.now() });
  return true;
}

/** For a claimant that is sure to have started nothing. */
export function releaseRerun(claims: SyncKvStorage, attempt: RunAttempt, claimant: string): void {
  if (claims.get<Claim>(keyOf(attempt))?.claimant === claimant) claims.delete(keyOf(attempt));
}
