import type { Check } from "../api/doctor.ts";
import { UpstreamError } from "../upstream.ts";

export type Finding = Omit<Check, "name">;

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warning = (detail: string): Finding => ({ status: "warning", detail });
export const failed = (detail: string): Finding => ({ status: "failed", detail });

/** A refusal fails the check, with advice. An outage proves nothing either way. */
export async function check(name: string, advice: string, look: () => Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    if (!(error instanceof UpstreamError)) throw error;
    const cause = error.message.replace(/\.?$/, ".");
    if (error.cause.refused) return { name, ...failed(`${cause} ${advice}`) };
    return { name, status: "unknown", detail: `${cause} Try again later.` };
  }
}
