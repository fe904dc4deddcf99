// The Durable Objects, by their names.
import { formatItem, type ItemName } from "../api/item.ts";
import { Problem } from "../api/problem.ts";
import { canonical } from "../rules/eligibility.ts";
import type { Directory } from "./directory/directory.ts";
import type { WorkItem } from "./work-item/work-item.ts";

/** The bindings. Variables and secrets are read through `configOf` alone. */
export interface Env {
  WORK_ITEM: DurableObjectNamespace<WorkItem>;
  DIRECTORY: DurableObjectNamespace<Directory>;
}

/** By id, so that renaming the repository loses nothing. */
export const itemKey = (repositoryId: number, number: number): string => `${repositoryId}#${number}`;

/** Runs a call on an object. Every method is safe to repeat, so one that a restart broke is tried on a new stub. */
export type Remote<T extends Rpc.DurableObjectBranded> = <R>(
  call: (stub: DurableObjectStub<T>) => R,
) => Promise<Awaited<R>>;

function remote<T extends Rpc.DurableObjectBranded>(namespace: DurableObjectNamespace<T>, name: string): Remote<T> {
  return async <R>(call: (stub: DurableObjectStub<T>) => R): Promise<Awaited<R>> => {
    for (let tries = 1; ; tries++) {
      try {
        return await call(namespace.getByName(name));
      } catch (error) {
        const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean };
        if (!retryable && !overloaded) throw error;
        if (overloaded || tries === 3) throw new Problem("unavailable", "Storage is busy or restarting. Try again.");
      }
    }
  };
}

export const workItem = (env: Env, key: string): Remote<WorkItem> => remote(env.WORK_ITEM, key);

/** An object that tracks no item. It keeps a run's doorbells until GitHub has confirmed them, and the run has an issue. */
export const runInbox = (env: Env, { repositoryId, run }: { repositoryId: number; run: string }): Remote<WorkItem> =>
  remote(env.WORK_ITEM, `${repositoryId}#run-${run}`);

const directory = (env: Env, name: string): Remote<Directory> => remote(env.DIRECTORY, name);

export const nameDirectory = (env: Env, repository: string) => directory(env, `name:${canonical(repository)}`);

export const repositoryDirectory = (env: Env, repositoryId: number) => directory(env, `repository:${repositoryId}`);

export const channelDirectory = (env: Env, channel: string) => directory(env, `channel:${channel}`);

export const ownerDirectory = (env: Env, owner: string) => directory(env, `owner:${canonical(owner)}`);

export const commitDirectory = (env: Env, repositoryId: number, sha: string) =>
  directory(env, `commit:${repositoryId}:${sha}`);

export const loginDirectory = (env: Env, login: string) => directory(env, `login:${canonical(login)}`);

export const accountDirectory = (env: Env, id: number) => directory(env, `account:${id}`);

export const signInDirectory = (env: Env, githubId: number) => directory(env, `sign-ins:${githubId}`);

export const doctorDirectory = (env: Env) => directory(env, "doctor");

/** One for each item, so that a long thread holds up no other. */
export const refinementsDirectory = (env: Env, item: ItemName) =>
  directory(env, `refinements:${canonical(formatItem(item))}`);
