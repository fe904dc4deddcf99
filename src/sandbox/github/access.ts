import type { Viewer } from "./credentials.ts";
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
