import type { Check, Diagnosis } from "../api/doctor.ts";
import type { ItemName } from "../api/item.ts";
import type { Config } from "../config/config.ts";
import { isAccount } from "../gates/eligibility.ts";
import { ok, warning } from "./check.ts";
import { checkGitHub } from "./github.ts";
import { checkSlack } from "./slack.ts";

/** Checks a deployment from inside, where its secrets are. It writes nothing. `origin` is where it was reached. */
export async function diagnose(config: Config, origin: string, _item?: ItemName): Promise<Diagnosis> {
  const [github, slack] = await Promise.all([checkGitHub(config, origin), checkSlack(config)]);
  const checks = [...checkConfiguration(config), ...github, slack];
  return { ok: checks.every(({ status }) => status === "ok" || status === "warning"), checks };
}

function checkConfiguration({ repositories, authorizedUsers, gates, slackApp }: Config): Check[] {
  const nobodyInSlack = !authorizedUsers.some((entry) => isAccount(entry) && entry.slack);
  const warnings = [
    repositories.length === 0 && "CONFIG.repositories is empty, so every request is refused. List owner/repo there.",
    authorizedUsers.length === 0 && "CONFIG.authorizedUsers is empty, so nobody can answer a gate. List logins there.",
    !gates.enabled && "CONFIG.gates.enabled is false, so no gate can be opened.",
    slackApp && nobodyInSlack && "No entry of CONFIG.authorizedUsers has a slack id, so Slack messages are dropped.",
  ].filter((text) => typeof text === "string");
  const findings = warnings.length ? warnings.map(warning) : [ok("Every setting is valid.")];
  return findings.map((finding) => ({ name: "configuration", ...finding }));
}
