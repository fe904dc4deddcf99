// Every operation finds its owner, repository or item here, so this is the one place where a caller is let in.
import { formatItem, hasThread, type ItemName, type ItemRef, type KeyedItem } from "../../api/item.ts";
import { Problem, resultOf, unwrap } from "../../api/problem.ts";
import type { AskQuery } from "../../api/queries.ts";
import { coversRepository, ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import type { RepositoryNames } from "../../rules/policy.ts";
import type { FoundRepository } from "../github/find.ts";
import { itemKey, nameDirectory, type Remote, repositoryDirectory, workItem } from "../objects.ts";
import { holdersOf, learnName, lookUp, presentName } from "../repository-names.ts";
import type { NamedItem } from "../work-item/state/track.ts";
import { needsThread, threadlessItem } from "../work-item/threadless.ts";
import type { WorkItem } from "../work-item/work-item.ts";
import {
  type Access,
  type Context,
  outOfScope,
  reaches,
  reachesOwner,
  requireAccess,
  requireOperator,
  type Scope,
} from "./context.ts";

export interface Located {
  workItem: string;
  /** The name of the item's object. */
  key: string;
  call: Remote<WorkItem>;
}

/** A name seen before costs no call, so that this works while GitHub is down. */
export async function locate(context: Context, ref: ItemRef, access: Access, byId?: number): Promise<Located> {
  const id = await locateRepository(context, ref.repository, access, byId);
  const number = await numberOf(context, id, ref);
  // No item has the number 0, so a key with no issue reads as any item that is not tracked.
  const key = itemKey(id, number ?? 0);
  const named = number && hasThread({ number }) ? { repository: ref.repository, number } : ref;
  return { workItem: formatItem(named), key, call: workItem(context.env, key) };
}

/** For a read that needs the item to be on GitHub. */
export async function numbered(context: Context, ref: ItemRef): Promise<ItemName> {
  if (!("key" in ref)) return ref;
  const number = await numberOf(context, await locateRepository(context, ref.repository, "read"), ref);
  if (number && !hasThread({ number })) throw needsThread(ref);
  if (number) return { repository: ref.repository, number };
  throw new Problem("not-found", `${formatItem(ref)} has no issue yet. Its first gate opens one.`);
}

const numberOf = async ({ env }: Context, repositoryId: number, ref: ItemRef): Promise<number | null> =>
  "key" in ref ? repositoryDirectory(env, repositoryId)((directory) => directory.numberOf(ref.key)) : ref.number;

/** Resolves to the repository's id. API_TOKEN may give it, to read what no configured name leads to any more. */
export async function locateRepository(context: Context, name: string, access: Access, byId?: number): Promise<number> {
  if (byId) {
    requireOperator(context.caller, "write");
    return byId;
  }
  await admit(context, name, access);
  const { scope } = context.caller;
  const known = await knownId(context, name);
  if (known === null) return (await lookUpInScope(context, name)).id;
  // A rename may have gone unheard. Reads must work without GitHub, but a write can at least try to find out.
  if (scope.kind === "names" && access === "write") await resultOf(() => lookUp(context.env, name));
  const present = scope.kind === "names" ? await presentName(context.env, known) : null;
  if (reaches(scope, { id: known, name: present ?? name })) return known;
  // The name may have passed to another repository. A named token stays outside until GitHub says so.
  const successor = await lookUpInScope(context, name).catch((error: unknown) => {
    throw scope.kind === "names" && error instanceof Problem ? outOfScope() : error;
  });
  return successor.id;
}

async function lookUpInScope({ env, caller }: Context, name: string): Promise<FoundRepository> {
  const found = await lookUp(env, name);
  if (isOutside(caller.scope, found ?? { id: null, name })) throw outOfScope();
  return found ?? notShown(name);
}

/** A job goes by id, so a repository that GitHub does not show is not yet outside its scope. */
const isOutside = (scope: Scope, repository: { id: number | null; name: string }): boolean =>
  !(scope.kind === "job" && repository.id === null) && !reaches(scope, repository);

/** For a read that goes to GitHub by name, and so gets whichever repository answers to that name now. */
export async function locateLive(context: Context, ref: ItemRef): Promise<ItemName> {
  await admit(context, ref.repository, "read");
  if (context.caller.scope.kind !== "deployment") await lookUpInScope(context, ref.repository);
  return numbered(context, ref);
}

/** For an owner's lists, which then show only the repositories that `isVisible` allows. */
export function admitOwner({ config, caller }: Context, owner: string): void {
  if (!reachesOwner(caller.scope, owner)) throw outOfScope();
  if (!config.repositories.some((name) => name.startsWith(`${owner}/`)))
    throw new Problem("repository-not-configured", `No repository of ${owner} is in CONFIG.repositories.`);
}

export function isVisible({ config, caller }: Context, repository: { id: number | null; name: string }): boolean {
  return coversRepository(config, repository.name) && reaches(caller.scope, repository);
}

/** The first check of a repository. Scope comes before the configuration, of which an outsider learns nothing. */
async function admit(context: Context, name: string, access: Access): Promise<void> {
  const { config, caller } = context;
  const { scope } = caller;
  if (!(scope.kind === "job" ? await mayBeOwn(context, scope, name) : await mayBeInScope(context, name)))
    throw outOfScope();
  requireAccess(caller, access);
  if (!coversRepository(config, name))
    throw new Problem("repository-not-configured", `${name} is not in CONFIG.repositories.`);
}

/** A token may use a name in its scope, or a former name of a repository that is now in it. This never asks GitHub. */
async function mayBeInScope({ env, caller: { scope } }: Context, name: string): Promise<boolean> {
  return reaches(scope, { id: null, name }) || (await holdersOf(env, name)).some((holder) => reaches(scope, holder));
}

/** A job may use the name in its token, or another name that its repository has or had. */
async function mayBeOwn(context: Context, job: Extract<Scope, { kind: "job" }>, name: string): Promise<boolean> {
  if (canonical(name) === canonical(job.repository)) return true;
  if (!coversRepository(context.config, name)) return false;
  const known = await knownId(context, name);
  if (known !== null) return known === job.repositoryId;
  // Anybody on GitHub can run a job, and must not be able to spend the installation's quota.
  const isStranger = ownerOf(name) !== ownerOf(job.repository) && !coversRepository(context.config, job.repository);
  return !isStranger && (await lookUp(context.env, name))?.id === job.repositoryId;
}

export const knownId = ({ env }: Context, name: string): Promise<number | null> =>
  nameDirectory(env, name)((directory) => directory.repositoryId());

function notShown(name: string): never {
  throw new Problem(
    "not-found",
    `GitHub does not show ${name} to the service. Check the name, and the service's access.`,
  );
}

interface Placing extends AskQuery {
  /** Throws if the write would be refused, so that no issue is opened for nothing. */
  beforeOpening?(names: RepositoryNames & { key?: string }): void;
}

/**
 * Finds the item for a write that tracks it. GitHub is always asked, so that a new repository under an old name
 * inherits nothing. A key's issue is opened here.
 */
export async function verify(
  context: Context,
  ref: ItemRef,
  placing: Placing = {},
): Promise<Located & { item: NamedItem }> {
  await admit(context, ref.repository, "write");
  const item = "key" in ref ? await findByKey(context, ref, placing) : await find(context, ref);
  if (!item) return notShown(formatItem(ref));
  requireFit(context, ref, { name: item.repository, isPrivate: item.isPrivate }, placing);
  const key = itemKey(item.repositoryId, item.number);
  const isKeyed = "key" in ref && hasThread(item);
  return { item: { ...item, isKeyed }, key, workItem: formatItem(item), call: workItem(context.env, key) };
}

async function find({ env, caller }: Context, name: ItemName): Promise<NamedItem | null> {
  const item = unwrap(await nameDirectory(env, name.repository)((directory) => directory.findItem(name)));
  const id = item.repositoryId;
  const present = ("repository" in item ? item.repository : item.repositoryName) ?? name.repository;
  const knownAs = id === null ? [] : await learnName(env, { id, name: present }, [name.repository]);
  if (isOutside(caller.scope, { id, name: present })) throw outOfScope();
  if (!("repository" in item)) return null;
  if (canonical(item.repository) !== canonical(name.repository))
    await nameDirectory(env, item.repository)((directory) => directory.setRepositoryId(item.repositoryId));
  return { ...item, knownAs };
}

async function findByKey(context: Context, ref: KeyedItem, placing: Placing): Promise<NamedItem> {
  const { repository, key } = ref;
  const findIn = async (id: number, number: number | null) => {
    const item = number && hasThread({ number }) ? await find(context, { repository, number }) : null;
    if (item?.repositoryId !== id) return null;
    await repositoryDirectory(context.env, id)((directory) => directory.noteShown(key, item.number));
    return item;
  };
  const known = await knownId(context, repository);
  const number = known && (await numberOf(context, known, ref));
  const existing = known && (await findIn(known, number));
  if (existing && (await keepsKey(context, existing))) return existing;

  const found = await lookUpInScope(context, repository);
  const { id, name, isPrivate } = found;
  requireFit(context, ref, { name, isPrivate }, placing);
  const { thread = true, itemTitle: title = key } = placing;
  // An environment's rule asks under such a key, and nobody may keep it from that.
  if (!thread && /^run-\d+$/.test(key))
    throw new Problem("invalid-request", "thread: a run's key always has an issue.");
  const knownAs = await learnName(context.env, { id, name });
  placing.beforeOpening?.({ repository: name, formerNames: knownAs, key: thread ? undefined : key });
  const missing = id === known && number && hasThread({ number }) ? number : null;
  const wanted = { key, title, missing, isSpent: !!existing, thread };
  const opened = unwrap(await repositoryDirectory(context.env, id)((stub) => stub.issueFor({ id, name }, wanted)));
  if (!hasThread({ number: opened })) return { ...threadlessItem(found, opened), key, knownAs };
  const item = await findIn(id, opened);
  if (item) return item;
  throw new Problem("unavailable", `GitHub does not show the issue for ${formatItem(ref)} yet. Ask again.`);
}

/** A new issue would lift a stop, so a stopped one keeps its key even if nothing can be asked there. */
async function keepsKey({ env }: Context, { refusesComments, repositoryId, number }: NamedItem): Promise<boolean> {
  return !refusesComments || unwrap(await workItem(env, itemKey(repositoryId, number))((item) => item.isStopped()));
}

function requireFit(
  { config }: Context,
  asked: ItemRef,
  { name, isPrivate }: { name: string; isPrivate: boolean },
  { onlyPrivate }: Placing,
): void {
  // Its deliveries would be ignored.
  if (!coversRepository(config, name))
    throw new Problem(
      "repository-not-configured",
      `${asked.repository} is now ${name}, which is not in CONFIG.repositories.`,
    );
  if (onlyPrivate && !isPrivate) {
    throw new Problem(
      "public-repository",
      `${name} is public, so anyone could read what is asked. Say \`private\` to keep it off GitHub, or \`public\` to post it all the same.`,
    );
  }
}
