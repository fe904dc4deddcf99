// The least that the service needs of GitHub and Slack: what `setup` asks for and `doctor` looks for.

export const GITHUB_WEBHOOK_PATH = "/webhooks/github";
export const SLACK_WEBHOOK_PATH = "/webhooks/slack";

export const GITHUB_EVENTS = ["issue_comment", "issues", "pull_request"];

export function githubPermissions(teams: boolean): Record<string, "read" | "write"> {
  return {
    issues: "write",
    pull_requests: "write",
    statuses: "write",
    metadata: "read",
    ...(teams && { members: "read" }),
  };
}

export const SLACK_SCOPES = ["chat:write", "channels:history", "groups:history"];
export const SLACK_EVENTS = ["message.channels", "message.groups"];
