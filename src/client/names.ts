// Items and repositories as people write them, turned into the API's paths.
import type { ItemName } from "../api/item.ts";
import { TickmarkError } from "./connection.ts";

const REPOSITORY = String.raw`@?([A-Za-z0-9][\w-]*)/((?!\.\.?(?:[/#]|$))[\w.-]+?)`;
/** Any host, for GitHub Enterprise. No login has a dot, so the scheme can be left out. */
const HOST = String.raw`(?:https?://[^/\s]+|[\w-]+\.[\w.-]+)/`;

const SHORT_ITEM = new RegExp(String.raw`^${REPOSITORY}#([1-9]\d*)$`);
const ITEM_ADDRESS = new RegExp(String.raw`^${HOST}${REPOSITORY}/(?:issues|pull)/([1-9]\d*)(?:[/?#].*)?$`, "i");
const REPOSITORY_NAME = new RegExp(String.raw`^(?:${HOST})?${REPOSITORY}(?:\.git)?/?$`, "i");
const OWNER_NAME = new RegExp(String.raw`^(?:${HOST})?@?([A-Za-z0-9][\w-]*)/?$`, "i");

export function itemName(item: string): ItemName {
  const [, owner, repo, number] = SHORT_ITEM.exec(item.trim()) ?? ITEM_ADDRESS.exec(item.trim()) ?? [];
  if (number) return { repository: `${owner}/${repo}`, number: Number(number) };
  throw new TickmarkError("bad-argument", `"${item}" is not an item. Write owner/repo#12, or its GitHub address.`);
}

export function itemPath(item: string): string {
  const { repository, number } = itemName(item);
  return `/v1/repos/${repository}/items/${number}`;
}

export function gatePath(item: string, name: string): string {
  // The service has the last word on names. This only keeps one from reaching another route.
  if (/^[\w-]+$/.test(name)) return `${itemPath(item)}/gates/${name}`;
  throw new TickmarkError("bad-argument", `"${name}" is not a gate's name. Use a-z, 0-9 and -.`);
}

export const parseOwner = (owner: string): string | null => OWNER_NAME.exec(owner.trim())?.[1] ?? null;

export function ownerName(owner: string): string {
  const found = parseOwner(owner);
  if (found) return found;
  throw new TickmarkError("bad-argument", `"${owner}" is not an owner. Write a GitHub user or organization.`);
}

export function repositoryName(repository: string): string {
  const [, owner, repo] = REPOSITORY_NAME.exec(repository.trim()) ?? [];
  if (repo) return `${owner}/${repo}`;
  throw new TickmarkError("bad-argument", `"${repository}" is not a repository. Write owner/repo.`);
}
