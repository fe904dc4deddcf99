// The App as an environment's protection rule: what it asks about a run that waits, and what it then tells GitHub.

import { LONGEST_TITLE } from "../api/constants.ts";
import type { Requester } from "../api/gate.ts";
import type { GateRequest } from "../api/gate-request.ts";
import { DAY, SECOND } from "../time.ts";
import type { ItemHolds } from "./holds.ts";
import { faultOfRerun } from "./parking.ts";
import { endingOf, type Round, type Standing } from "./round.ts";
import { describeEnd, NOT_RERUN } from "./wording.ts";

/** GitHub fails a job that has waited this long, and tells nobody. */
export const LONGEST_WAIT = 30 * DAY;

export const gateNameOf = (environment: string): string =>
  environment
    .toLowerCase()
    .replace(/[^a-z0-9]/gu, "-")
    .replace(/^-+/, "")
    .slice(0, 63) || "environment";

export function requestFor(
  environment: string,
  link: string | undefined,
  rerunBy: string | undefined,
): Omit<GateRequest, "attachment"> {
  const title = `Deploy to ${environment}`.slice(0, LONGEST_TITLE);
  return { kind: "approval", link, rerunBy, preferred: { title, expiresInSeconds: LONGEST_WAIT / SECOND } };
}

export const isSameDeployment = ({ deployment: a }: Requester, { deployment: b }: Requester): boolean =>
  !!a && a.environment === b?.environment && a.attempt === b.attempt;

export interface DeploymentVerdict {
  state: "approved" | "rejected";
  why: string;
}

/** Only a pass that holds approves. Null while it is contested. */
export function verdictOn(round: Round, standing: Standing, item: ItemHolds, at: number): DeploymentVerdict | null {
  const fault = faultOfRerun(round, standing, item, at);
  const ending = endingOf(round);
  if (fault === "contested" || !ending) return null;
  const end = describeEnd(ending, String);
  if (!fault) return { state: "approved", why: end };
  return { state: "rejected", why: "by" in ending && fault !== "not-passed" ? `${end}, but ${NOT_RERUN[fault]}` : end };
}
