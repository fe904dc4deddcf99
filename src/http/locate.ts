import type { Context } from "hono";
import type { z } from "zod";
import { formatItem } from "../api/item.ts";
import { coversRepository } from "../config/config.ts";
import { canonical } from "../gates/eligibility.ts";
import { GitHub, NotInstalled } from "../github/client.ts";
import { type FoundItem, findItem, findRepositoryId } from "../github/find.ts";
import { type Caller, itemKey, nameDirectory, workItem } from "../objects.ts";
import { Problem } from "../problem.ts";
import type { WorkItem } from "../work-item/work-item.ts";
import { type AppEnv, type ItemParams, itemNameOf } from "./route.ts";

type Params = z.infer<typeof ItemParams>;

interface Located {
  workItem: string;
  call: Caller<WorkItem>;
}

/** For a read. A name seen before costs no call, so that it works while GitHub is down. */
export async function locate(c: Context<AppEnv>, params: Params): Promise<Located> {
  const name = itemNameOf(c.var.config, params);
  const key = itemKey(await repositoryIdOf(c, name.repository), name.number);
  return { workItem: formatItem(name), call: workItem(c.env, key) };
}

export async function repositoryIdOf({ env, var: { config } }: Context<AppEnv>, repository: string): Promise<number> {
  const directory = nameDirectory(env, repository);
  const known = await directory((names) => names.repositoryId());
  if (known !== null) return known;
  const id = await findRepositoryId(new GitHub(config, repository)).catch(asNotFound);
  if (id === null) throw new Problem("not-found", `GitHub does not show ${repository} to the service.`);
  await directory((names) => names.setRepositoryId(id));
  return id;
}

/** For a PUT. GitHub is always asked, so that a new repository under an old name inherits nothing. */
export async function verify(
  { env, var: { config } }: Context<AppEnv>,
  params: Params,
): Promise<Located & { item: FoundItem; key: string }> {
  const name = itemNameOf(config, params);
  const item = await findItem(new GitHub(config, name.repository), name.number).catch(asNotFound);
  const { repositoryId } = item;
  const names = new Set([name.repository, "repository" in item ? item.repository : name.repository].map(canonical));
  if (repositoryId !== null) {
    await Promise.all(
      [...names].map((each) => nameDirectory(env, each)((directory) => directory.setRepositoryId(repositoryId))),
    );
  }
  if (!("repository" in item))
    throw new Problem("not-found", `GitHub does not show ${formatItem(name)} to the service.`);
  // Its deliveries would be ignored.
  if (!coversRepository(config, item.repository)) {
    throw new Problem(
      "repository-not-configured",
      `${name.repository} is now ${item.repository}, which is not in CONFIG.repositories.`,
    );
  }
  const key = itemKey(item.repositoryId, item.number);
  return { item, key, workItem: formatItem(item), call: workItem(env, key) };
}

function asNotFound(error: unknown): never {
  throw error instanceof NotInstalled ? new Problem("not-found", error.message) : error;
}
