import { randomBytes } from "node:crypto";
import {
  GITHUB_EVENTS,
  GITHUB_WEBHOOK_PATH,
  githubPermissions,
  SLACK_EVENTS,
  SLACK_SCOPES,
  SLACK_WEBHOOK_PATH,
} from "../../doctor/needs.ts";

const DESCRIPTION = "Human approval gates for coding agents and CI";

export interface AppManifest {
  name: string;
  description: string;
  url: string;
  public: boolean;
  hook_attributes: { url: string; active: boolean };
  default_permissions: Record<string, string>;
  default_events: string[];
}

/** `url` is the Worker's. */
export function appManifest({ url, name, teams }: { url: string; name?: string; teams: boolean }): AppManifest {
  return {
    // An App's name is unique across GitHub.
    name: name ?? `tickmark-${randomBytes(3).toString("hex")}`,
    description: DESCRIPTION,
    url,
    public: false,
    hook_attributes: { url: url + GITHUB_WEBHOOK_PATH, active: true },
    default_permissions: githubPermissions(teams),
    default_events: GITHUB_EVENTS,
  };
}

export function slackManifest(url: string): object {
  const request_url = url + SLACK_WEBHOOK_PATH;
  return {
    display_information: { name: "tickmark", description: DESCRIPTION },
    features: { bot_user: { display_name: "tickmark" } },
    oauth_config: { scopes: { bot: SLACK_SCOPES } },
    settings: {
      event_subscriptions: { request_url, bot_events: SLACK_EVENTS },
      interactivity: { is_enabled: true, request_url },
      socket_mode_enabled: false,
      token_rotation_enabled: false,
    },
  };
}
