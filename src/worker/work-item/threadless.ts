// A work item need not have a thread. One without has no source but signed answers, and only these effects.
import type { KeyedItem } from "../../api/item.ts";
import { Problem } from "../../api/problem.ts";
import type { Effect } from "../../rules/state.ts";
import type { FoundItem, FoundRepository } from "../github/find.ts";
import type { Thread } from "../github/thread.ts";
import { presentName } from "../repository-names.ts";
import type { Context } from "./state/context.ts";

export const THREADLESS_EFFECTS: Effect[] = ["index", "listing", "callback", "teams"];

/** Nothing tells it when its repository turns private, so it takes that to be so. */
const BLANK = { closedAt: null, updatedAt: 0, head: null, base: null, draft: false, url: "", isPrivate: true };

export function threadlessItem({ id, name }: FoundRepository, number: number): FoundItem {
  const ids = { repositoryId: id, repositoryNodeId: "", installationId: null, number, nodeId: "" };
  return { ...BLANK, ...ids, repository: name, author: null, refusesComments: false, cursor: null, cursorId: 0 };
}

/** What it reads in place of GitHub: nothing, under the name that the directory has for its repository. */
export async function emptyThread({ env, store }: Context): Promise<Thread> {
  const { repositoryId, repository } = store.item.get();
  return {
    ...BLANK,
    repository: (await presentName(env, repositoryId)) ?? repository,
    selfId: 0,
    selfLogin: "",
    page: [],
    hasMore: false,
    gates: [],
    missesEdits: false,
    older: [],
    reviews: [],
    moreReviews: null,
    mayHaveInline: false,
    evidence: new Map(),
    hidesEdits: false,
    queueCommit: null,
    queueNeeds: null,
    changedFiles: undefined,
  };
}

export const needsThread = ({ repository, key }: KeyedItem): Problem =>
  new Problem("invalid-request", `${repository}#${key} has no thread, and this needs an issue or a pull request.`);
