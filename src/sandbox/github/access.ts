// Who may see and do what. It is written from GitHub's documentation, apart from the service's own table of what it
// needs, so that each is a check on the other.

import type { Viewer } from "./credentials.ts";
import type { Issue } from "./issue.ts";
import type { Repository } from "./repository.ts";

export const NOT_ACCESSIBLE = "Resource not accessible by integration";

export function canSee({ account, installation }: Viewer, repository: Repository): boolean {
  if (repository.deleted) return false;
  if (!installation) return repository.roleOf(account).base !== "none";
  return repository.hasInstalled(installation.app) && installation.owner === repository.owner.toLowerCase();
}

/** Whether the App holds the permission. A person's token is limited by their role instead. */
export function isGranted({ installation }: Viewer, permission: string, level: "read" | "write"): boolean {
  const held = installation?.app.permissions[permission];
  return !installation || held === "write" || held === level;
}

/** Reading a public repository takes no permission. */
export function mayRead(viewer: Viewer, repository: Repository, permission: string): boolean {
  return !repository.private || isGranted(viewer, permission, "read");
}

/** The permission that covers an item and its comments. */
export function permissionFor({ head }: Issue): string {
  return head ? "pull_requests" : "issues";
}
