// Every operation finds its repository or item here, so this is the one place where a caller is let in or kept out.
import { formatItem, type ItemName } from "../api/item.ts";
import { coversRepository } from "../config/config.ts";
import { canonical } from "../gates/eligibility.ts";
import { GitHub, NotInstalled } from "../github/client.ts";
import { type FoundItem, findItem, findRepositoryId } from "../github/find.ts";
import { itemKey, nameDirectory, type Remote, workItem } from "../objects.ts";
import { Problem } from "../problem.ts";
import type { WorkItem } from "../work-item/work-item.ts";
import { type Access, requireAccess } from "./caller.ts";
import type { Context } from "./context.ts";

export interface Located {
  workItem: string;
  /** The name of the item's object. */
  key: string;
  call: Remote<WorkItem>;
}

/** Refuses a caller that may not use this repository. `locate` and `verify` start with it. */
export async function admit({ config, caller }: Context, repository: string, access: Access): Promise<void> {
  requireAccess(caller, access);
  if (!coversRepository(config, repository))
    throw new Problem("repository-not-configured", `${repository} is not in CONFIG.repositories.`);
}

/** A name seen before costs no call, so that this works while GitHub is down. */
export async function locate(context: Context, name: ItemName, access: Access): Promise<Located> {
  const key = itemKey(await locateRepository(context, name.repository, access), name.number);
  return { workItem: formatItem(name), key, call: workItem(context.env, key) };
}

/** Resolves to the repository's id. */
export async function locateRepository(context: Context, repository: string, access: Access): Promise<number> {
  await admit(context, repository, access);
  const directory = nameDirectory(context.env, repository);
  const known = await directory((names) => names.repositoryId());
  if (known !== null) return known;
  const id = await findRepositoryId(new GitHub(context.config, repository)).catch(asNotFound);
  if (id === null) throw new Problem("not-found", `GitHub does not show ${repository} to the service.`);
  await directory((names) => names.setRepositoryId(id));
  return id;
}

/** For a write that tracks the item. GitHub is always asked, so that a new repository under an old name inherits nothing. */
export async function verify(context: Context, name: ItemName): Promise<Located & { item: FoundItem }> {
  await admit(context, name.repository, "write");
  const { env, config } = context;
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
