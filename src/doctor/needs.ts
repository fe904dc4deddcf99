// What the service needs of GitHub and Slack: what `setup` asks for and `doctor` looks for.

export const GITHUB_WEBHOOK_PATH = "/webhooks/github";
export const SLACK_WEBHOOK_PATH = "/webhooks/slack";

export interface Needs {
  permissions: Record<string, "read" | "write">;
  events: string[];
}

/** Every deployment needs this much. Whatever is added must be a feature, so that older Apps stay sound. */
export const BASICS: Needs = {
  permissions: { issues: "write", pull_requests: "write", statuses: "write", metadata: "read" },
  events: ["issue_comment", "issues", "pull_request"],
};

/** Asked for only where teams are named, since it shows the App all of an organization's members. */
export const TEAMS: Needs = { permissions: { members: "read" }, events: [] };

export interface Feature extends Needs {
  name: string;
  /** The policy field that shows that a deployment relies on it. */
  field?: "reviews" | "followHead";
  without: string;
}

export const FEATURES: Feature[] = [
  {
    name: "reviews",
    field: "reviews",
    permissions: {},
    events: ["pull_request_review"],
    without: "a review is noticed only at the next read of its thread",
  },
  {
    name: "merge queues",
    field: "followHead",
    permissions: { merge_queues: "read" },
    events: ["merge_group"],
    without: "a merge queue, if you use one, waits for a status that never comes",
  },
  {
    name: "renames",
    permissions: {},
    events: ["repository"],
    without: "reads under a repository's reused name find the old one's decisions until the next PUT",
  },
];

export function together(...needs: Needs[]): Needs {
  return {
    permissions: Object.assign({}, ...needs.map(({ permissions }) => permissions)),
    events: needs.flatMap(({ events }) => events),
  };
}

export const SLACK_SCOPES = ["chat:write", "channels:history", "groups:history"];
export const SLACK_EVENTS = ["message.channels", "message.groups"];
