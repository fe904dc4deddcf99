import type { Config } from "../../../common/config/config.ts";
import { GitHub } from "../../github/client.ts";
import type { Env } from "../../objects.ts";
import type { Budget } from "../../upstream.ts";
import type { Store } from "../store/store.ts";

/** One configuration and one state, for everything that reads or judges. */
export interface Context {
  store: Store;
  config: Config;
  env: Env;
}

/** The same, for work that calls GitHub. */
export interface Calling extends Context {
  github: GitHub;
  budget: Budget;
}

export function githubOf({ store, config }: Context, budget: Budget): GitHub {
  const { repository, installationId } = store.item.get();
  return new GitHub(config, repository, { installationId, budget });
}
