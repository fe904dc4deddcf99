// Every call to GitHub and every event, by the feature that it serves, with the permissions that it needs on a private
// repository. `setup` asks for these, `doctor` looks for them, and tests hold the source and the manual to them.

export type Permissions = Record<string, "read" | "write">;

export interface Needs {
  permissions: Permissions;
  events: string[];
}

export interface Feature {
  name: string;
  /** REST calls by their route, and GraphQL calls by their operation. */
  calls: Record<string, Permissions>;
  events: string[];
}

/** Gates work without it. Whatever a release adds must be one of these, so that older Apps stay sound. */
export interface OptionalFeature extends Feature {
  /** `setup` asks for the feature only with this flag. */
  option?: { flag: string; description: string };
  /** The policy field that shows that a deployment may rely on it. */
  field?: "reviews" | "followHead";
  /** An App hears its event only if somebody wants it, and then something hangs without the rest. */
  isChosenByEvent?: true;
  without: string;
}

const NOTHING: Permissions = {};
const METADATA: Permissions = { metadata: "read" };
const MEMBERS: Permissions = { members: "read" };
// A call needs only the one that fits its item.
const READ_ITEMS: Permissions = { issues: "read", pull_requests: "read" };
const WRITE_ITEMS: Permissions = { issues: "write", pull_requests: "write" };

export const GATES: Feature = {
  name: "gates",
  events: ["issue_comment", "issues", "pull_request"],
  calls: {
    "query FindItem": READ_ITEMS,
    "query Locate": READ_ITEMS,
    "query ReadThread": READ_ITEMS,
    "query Refinements": READ_ITEMS,
    "GET /repos/{owner}/{repo}/issues/comments/{id}": READ_ITEMS,
    "mutation Post": WRITE_ITEMS,
    "mutation Rewrite": WRITE_ITEMS,
    "GET /repositories/{repositoryId}/issues": { issues: "read" },
    "GET /repositories/{repositoryId}/issues/{number}": { issues: "read" },
    "POST /repositories/{repositoryId}/issues": { issues: "write" },
    "PATCH /repositories/{repositoryId}/issues/{number}": { issues: "write" },
    "GET /repositories/{repositoryId}/pulls/{number}/files": { pull_requests: "read" },
    "GET /repositories/{repositoryId}/pulls/{number}/commits": { pull_requests: "read" },
    "POST /repositories/{repositoryId}/statuses/{sha}": { statuses: "write" },
    "query FindRepository": METADATA,
    "query Visibility": METADATA,
    "GET /repositories/{repositoryId}/collaborators/{login}/permission": METADATA,
    "query User": NOTHING,
    "query Holders": NOTHING,
    "GET /user/{id}": NOTHING,
    "GET /installation/repositories": NOTHING,
    // In the App's own name.
    "GET /app": NOTHING,
    "GET /app/hook/config": NOTHING,
    "GET /app/hook/deliveries": NOTHING,
    "GET /app/installations": NOTHING,
    "GET /orgs/{owner}/installation": NOTHING,
    "GET /users/{owner}/installation": NOTHING,
    "GET /repos/{owner}/{repo}/installation": NOTHING,
    "POST /app/installations/{installationId}/access_tokens": NOTHING,
    "POST /app-manifests/{code}/conversions": NOTHING,
    // In token mode only.
    "GET /user": NOTHING,
    "GET /user/repos": NOTHING,
    "GET /repos/{owner}/{repo}": METADATA,
  },
};

/** Behind a flag, since it shows the App all of an organization's members. */
export const TEAMS: OptionalFeature = {
  name: "teams",
  option: { flag: "--teams", description: "also ask to read the organization's members, which team entries need" },
  events: [],
  calls: {
    "query TeamMembers": MEMBERS,
    "GET /orgs/{org}/teams/{slug}": MEMBERS,
    "GET /orgs/{org}/teams/{slug}/memberships/{login}": MEMBERS,
  },
  without: "nobody can answer as the member of a team",
};

export const OPTIONAL_FEATURES: OptionalFeature[] = [
  {
    name: "reviews",
    field: "reviews",
    events: ["pull_request_review"],
    calls: {
      "GET /repositories/{repositoryId}/pulls/{number}/reviews/{id}": { pull_requests: "read" },
      "query ReadInline": { pull_requests: "read" },
    },
    without: "a review is noticed only at the next read of its thread",
  },
  {
    // Not behind the flag: a gate must hear of a queue to say that it cannot see the queue's commit.
    name: "merge queues",
    field: "followHead",
    events: ["merge_group"],
    calls: { "query ReadThread": { pull_requests: "read", merge_queues: "read" } },
    without: "a merge queue, if you use one, waits for a status that never comes",
  },
  {
    name: "private merge queues",
    option: {
      flag: "--merge-queue",
      description: "also ask to read the repositories' contents, which a private repository's merge queue needs",
    },
    field: "followHead",
    events: [],
    // GraphQL shows a private repository's commits, the queue's among them, only to an App that may read its code.
    calls: { "query ReadThread": { contents: "read" } },
    without: "a private repository's merge queue, if you use one, waits for a status that never comes",
  },
  {
    name: "renames",
    events: ["repository"],
    calls: {},
    without: "reads under a repository's reused name find the old one's decisions until the next PUT",
  },
  {
    name: "parking",
    option: { flag: "--park", description: "also ask to re-run workflow runs, which the Action's park-after needs" },
    events: [],
    calls: {
      "GET /repositories/{repositoryId}/actions/runs/{id}": { actions: "read" },
      "POST /repositories/{repositoryId}/actions/runs/{id}/rerun-failed-jobs": { actions: "write" },
    },
    without: "a job with park-after keeps its runner while it waits",
  },
  {
    name: "environments",
    option: {
      flag: "--environments",
      description: "also ask to approve deployments, as an environment's protection rule",
    },
    events: ["deployment_protection_rule"],
    isChosenByEvent: true,
    calls: {
      "GET /repositories/{repositoryId}/actions/runs/{id}": { actions: "read" },
      "GET /repositories/{repositoryId}/actions/runs/{id}/pending_deployments": { actions: "read" },
      "POST /repositories/{repositoryId}/actions/runs/{id}/deployment_protection_rule": { deployments: "write" },
    },
    without: "it cannot be an environment's protection rule",
  },
  TEAMS,
];

/** The least that serves all of these features. */
export function needsOf(...features: Feature[]): Needs {
  const permissions: Permissions = {};
  for (const [name, level] of features.flatMap(({ calls }) => Object.values(calls).flatMap(Object.entries))) {
    if (permissions[name] !== "write") permissions[name] = level;
  }
  return { permissions, events: features.flatMap(({ events }) => events) };
}

/** What `setup` asks for when it is given these flags. */
export function askedBySetup(...flags: string[]): Needs {
  return needsOf(GATES, ...OPTIONAL_FEATURES.filter(({ option }) => !option || flags.includes(option.flag)));
}
