import type { Diagnosis } from "../api/doctor.ts";
import type { ItemName } from "../api/item.ts";
import type { Config } from "../config/config.ts";
import { VERSION } from "../version.ts";
import { ok } from "./check.ts";
import { checkGitHub } from "./github.ts";
import { checkItem } from "./item.ts";
import { checkSettings } from "./settings.ts";
import { checkSlack } from "./slack.ts";

/** Checks a deployment from inside, where its secrets are. It writes nothing. `origin` is where it was reached. */
export async function diagnose(config: Config, origin: string, item?: ItemName): Promise<Diagnosis> {
  const [github, slack] = await Promise.all([checkGitHub(config, origin), checkSlack(config)]);
  const thread = item ? await checkItem(config, item) : [];
  const version = { name: "version", ...ok(`The service runs tickmark ${VERSION}.`) };
  const checks = [version, ...checkSettings(config), ...github, ...slack, ...thread];
  return { ok: checks.every(({ status }) => status === "ok" || status === "warning"), version: VERSION, checks };
}
