import { repositoryDirectory } from "../../objects.ts";
import type { JobOf } from "../store/outbox.ts";
import type { Effect } from "./effect.ts";

/** The item's line in its repository's list. */
export const listing: Effect<JobOf<"listing">> = {
  lifetime: Infinity,
  send({ store, env }) {
    const { repositoryId, number } = store.item.get();
    const waiting = store.rounds.open().map(({ name }) => name);
    return repositoryDirectory(env, repositoryId)((directory) => directory.list(number, waiting));
  },
};
