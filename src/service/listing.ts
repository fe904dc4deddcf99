import type { Items } from "../api/item.ts";
import type { ItemsQuery } from "../api/queries.ts";
import { repositoryDirectory } from "../objects.ts";
import type { Context } from "./context.ts";
import { locateRepository } from "./locate.ts";

export async function listItems(context: Context, repository: string, query: ItemsQuery): Promise<Items> {
  const directory = repositoryDirectory(context.env, await locateRepository(context, repository, "read"));
  return directory((stub) => stub.items({ ...query, waiting: query.waiting === "true" }));
}
