// Items and repositories as people write them, turned into the API's paths.
import type { ItemName, ItemRef } from "../api/item.ts";
import { TickmarkError } from "./connection.ts";

const REPOSITORY = String.raw`@?([A-Za-z0-9][\w-]*)/((?!\.\.?(?:[/#]|$))[\w.-]+?)`;
/** Any host, for GitHub Enterprise. No login has a dot, so the scheme can be left out. */
const HOST = String.raw`(?:https?://[^/\s]+|[\w-]+\.[\w.-]+)/`;

const SHORT_ITEM = new RegExp(String.raw`^${REPOSITORY}#([1-9]\d*)$`);
const KEYED_ITEM = new RegExp(`^${REPOSITORY}#([A-Za-z][A-Za-z0-9-]{0,62})$`);
const ITEM_ADDRESS = new RegExp(String.raw`^${HOST}${REPOSITORY}/(?:issues|pull)/([1-9]\d*)(?:[/?#].*)?$`, "i");
const REPOSITORY_NAME = new RegExp(String.raw`^(?:${HOST})?${REPOSITORY}(?:\.git)?/?$`, "i");
const OWNER_NAME = new RegExp(String.raw`^(?:${HOST})?@?([A-Za-z0-9][\w-]*)/?$`, "i");

export const isKeyed = (item: string): boolean => KEYED_ITEM.test(item.trim());

/** An item by its number. */
export function itemName(item: string): ItemName {
  const [, owner, repo, number] = SHORT_ITEM.exec(item.trim()) ?? ITEM_ADDRESS.exec(item.trim()) ?? [];
  if (number) return { repository: `${owner}/${repo}`, number: Number(number) };
  return refuse(item, "an item. Write owner/repo#12, owner/repo#a-key, or its GitHub address.");
}

/** `id` is the item's number or its key. */
export function itemParts(item: string): { repository: string; id: number | string } {
  const [, owner, repo, key] = KEYED_ITEM.exec(item.trim()) ?? [];
  if (key) return { repository: `${owner}/${repo}`, id: key.toLowerCase() };
  const { repository, number } = itemName(item);
  return { repository, id: number };
}

export function itemRef(item: string): ItemRef {
  const { repository, id } = itemParts(item);
  return typeof id === "string" ? { repository, key: id } : { repository, number: id };
}

export function itemPath(item: string): string {
  const { repository, id } = itemParts(item);
  return `/v1/repos/${repository}/items/${id}`;
}

/**
 * Puts the issue's number in place of a key, taking it from a response's `workItem` or `comment`.
 * A key can move to a new issue, whose rounds count from 1 again.
 */
export function pinItem(item: string, issue: string | null = null): string {
  const number = issue && (SHORT_ITEM.exec(issue) ?? ITEM_ADDRESS.exec(issue))?.[3];
  return number && isKeyed(item) ? `${itemParts(item).repository}#${number}` : item;
}

export function gatePath(item: string, name: string): string {
  // The service has the last word on names. This only keeps one from reaching another route.
  if (/^[\w-]+$/.test(name)) return `${itemPath(item)}/gates/${name}`;
  return refuse(name, "a gate's name. Use a-z, 0-9 and -.");
}

export const parseOwner = (owner: string): string | null => OWNER_NAME.exec(owner.trim())?.[1] ?? null;

export const ownerName = (owner: string): string =>
  parseOwner(owner) ?? refuse(owner, "an owner. Write a GitHub user or organization.");

export function parseRepository(repository: string): string | null {
  const [, owner, repo] = REPOSITORY_NAME.exec(repository.trim()) ?? [];
  return repo ? `${owner}/${repo}` : null;
}

export const repositoryName = (repository: string): string =>
  parseRepository(repository) ?? refuse(repository, "a repository. Write owner/repo.");

function refuse(given: string, expected: string): never {
  throw new TickmarkError("bad-argument", `"${given}" is not ${expected}`);
}
