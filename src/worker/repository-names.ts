// What the directories know of a repository's names, and how they are told of a new one.

import { unwrap } from "../api/problem.ts";
import type { FoundRepository, Repository } from "./github/find.ts";
import { type Env, nameDirectory, repositoryDirectory } from "./objects.ts";

/** For whoever has just heard a repository's name from GitHub. Resolves to all its names, the latest first. */
export const learnName = (env: Env, repository: Repository, formerNames: string[] = []): Promise<string[]> =>
  repositoryDirectory(env, repository.id)((directory) => directory.learnName(repository, formerNames));

/** Asks GitHub which repository answers to a name, and remembers the answer. */
export async function lookUp(env: Env, name: string): Promise<FoundRepository | null> {
  const found = unwrap<FoundRepository | null>(await nameDirectory(env, name)((stub) => stub.findRepository(name)));
  if (found) await learnName(env, found, [name]);
  return found;
}

export const presentName = (env: Env, id: number): Promise<string | null> =>
  repositoryDirectory(env, id)((directory) => directory.presentName());

/** The repositories that a name stands or stood for, under their present names as far as those are known. */
export async function holdersOf(env: Env, name: string): Promise<Repository[]> {
  const ids: number[] = await nameDirectory(env, name)((directory) => directory.holders());
  return Promise.all(ids.map(async (id) => ({ id, name: (await presentName(env, id)) ?? name })));
}
