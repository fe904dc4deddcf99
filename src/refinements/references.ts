import type { ItemName } from "../api/item.ts";

const ADDRESS = /^https?:\/\/(?:www\.)?([^/]+)\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,9})\b/i;

/** The issue or pull request that an address leads to. */
export function itemAt(address: string): (ItemName & { host: string }) | null {
  const [, host, repository = "", number] = ADDRESS.exec(address) ?? [];
  return host ? { host: host.toLowerCase(), repository, number: Number(number) } : null;
}
