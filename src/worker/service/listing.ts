import type { Items } from "../../api/item.ts";
import type { OwnerGates, OwnerRepositories, StoredRepositories } from "../../api/listing.ts";
import { unwrap } from "../../api/problem.ts";
import type { ItemsQuery, RepositoriesQuery } from "../../api/queries.ts";
import { ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import type { GatesFilter } from "../directory/rounds.ts";
import type { Repository, RepositoryPage } from "../github/find.ts";
import { ownerDirectory, repositoryDirectory } from "../objects.ts";
import { holdersOf } from "../repository-names.ts";
import { type Context, reaches, requireOperator } from "./context.ts";
import { admitOwner, isVisible, knownId, locateRepository } from "./locate.ts";

export async function listItems(context: Context, repository: string, query: ItemsQuery): Promise<Items> {
  const id = await locateRepository(context, repository, "read", query.repositoryId);
  return repositoryDirectory(context.env, id)((stub) => stub.items({ ...query, waiting: query.waiting === "true" }));
}

export async function listGates(context: Context, owner: string, query: GatesFilter): Promise<OwnerGates> {
  admitOwner(context, owner);
  const directory = ownerDirectory(context.env, owner);
  const indexed: Repository[] = await directory((stub) => stub.indexedRepositories());
  const visible = await visibleAmong(context, owner, indexed);
  // Only if a repository that is indexed meanwhile would be visible too may the filter be left out.
  const seesAll = visible.length === indexed.length && isVisible(context, unnamed(owner, null));
  const repositoryIds = seesAll ? null : visible.map(({ id }) => id);
  return unwrap<OwnerGates>(await directory((stub) => stub.rounds({ ...query, owner, repositoryIds })));
}

/** The index can have one name for two repositories, if it missed a rename. Only one of them still has that name. */
async function visibleAmong(context: Context, owner: string, indexed: Repository[]): Promise<Repository[]> {
  const named = indexed.filter((each) => ownerOf(each.name) === owner && isVisible(context, each));
  const holders = new Map<string, number>();
  for (const { name } of indexed) holders.set(canonical(name), (holders.get(canonical(name)) ?? 0) + 1);
  const visible: Repository[] = [];
  for (const { id, name } of named) {
    const isCertain = holders.get(canonical(name)) === 1 || isVisible(context, unnamed(owner, id));
    if (isCertain || (await knownId(context, name)) === id) visible.push({ id, name });
  }
  return visible;
}

/** A repository whose name is not known, which only `owner/*` matches. */
const unnamed = (owner: string, id: number | null) => ({ id, name: `${owner}/*` });

/**
 * Every repository of the owner in which rounds may be stored. The index knows only those used since it was added,
 * and GitHub only those that it still shows, so the first page joins both with the names in the configuration.
 */
export async function listRepositories(
  context: Context,
  owner: string,
  { after }: RepositoriesQuery,
): Promise<OwnerRepositories> {
  admitOwner(context, owner);
  const directory = ownerDirectory(context.env, owner);
  const shown = unwrap<RepositoryPage>(await directory((stub) => stub.findRepositories(owner, after ?? 1)));
  const indexed = after ? [] : await directory((stub) => stub.indexedRepositories());
  const configured = after ? [] : context.config.repositories.filter((name) => !name.endsWith("/*"));

  const names = new Map<string, string>();
  const ids = new Set<number | null>();
  // A renamed repository is listed once, under the first of its names that the caller may use.
  const add = ({ id, name }: { id: number | null; name: string }) => {
    if (ownerOf(name) !== owner || !isVisible(context, { id, name }) || (id !== null && ids.has(id))) return;
    if (!names.has(canonical(name))) names.set(canonical(name), name);
    ids.add(id);
  };
  const { scope } = context.caller;
  const shownIds = new Set(shown.repositories.map(({ id }) => id));
  // What GitHub has just said decides a named token's scope, whatever name is stored.
  const isStale = ({ id }: { id: number | null }) => scope.kind === "names" && id !== null && shownIds.has(id);
  [...shown.repositories, ...indexed.filter((each) => !isStale(each))].forEach(add);
  const others = configured.filter((name) => ownerOf(name) === owner && !names.has(name));
  const resolve = async (name: string) => {
    const holders = scope.kind === "names" ? await holdersOf(context.env, name) : [];
    const hasLeft = holders.length > 0 && holders.every((holder) => isStale(holder) || !reaches(scope, holder));
    return hasLeft ? [] : [{ id: await knownId(context, name), name }];
  };
  (await Promise.all(others.map(resolve))).flat().forEach(add);
  return { repositories: [...names.values()].sort(), next: shown.next === null ? null : String(shown.next) };
}

/** The same by id, and with those that were deleted or delisted, or have lost the App or their name. */
export async function listStoredRepositories(
  context: Context,
  owner: string,
  { after }: RepositoriesQuery,
): Promise<StoredRepositories> {
  const { env, config, caller } = context;
  requireOperator(caller, "write");
  const directory = ownerDirectory(env, owner);
  const indexed: Repository[] = await directory((stub) => stub.indexedRepositories());
  if (indexed.length === 0) admitOwner(context, owner);
  const shown = unwrap<RepositoryPage>(await directory((stub) => stub.findRepositories(owner, after ?? 1)));
  const configured = config.repositories.filter((name) => ownerOf(name) === owner && !name.endsWith("/*"));
  const known = after ? [] : [indexed, ...(await Promise.all(configured.map((name) => holdersOf(env, name))))].flat();
  // One that is served under another owner is in that owner's list.
  const own = known.filter((each) => ownerOf(each.name) === owner || !isVisible(context, each));
  const byId = new Map([...own, ...shown.repositories].map((each) => [each.id, each]));
  const repositories = [...byId.values()].sort((a, b) => a.name.localeCompare(b.name) || a.id - b.id);
  return { repositories, next: shown.next === null ? null : String(shown.next) };
}
