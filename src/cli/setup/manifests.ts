import { randomBytes } from "node:crypto";
import { askedBySetup } from "../../common/permissions.ts";
import { GITHUB_WEBHOOK_PATH, SLACK_EVENTS, SLACK_SCOPES, SLACK_WEBHOOK_PATH } from "../../worker/doctor/needs.ts";

const DESCRIPTION = "Human approval gates for coding agents and CI";

interface Choices {
  name?: string;
  /** The flags of the optional features that are wanted. */
  features: string[];
  public?: boolean;
}

/** `url` is the Worker's. */
export function appManifest(url: string, { name, features, public: isPublic = false }: Choices) {
  const { permissions, events } = askedBySetup(...features);
  return {
    // An App's name is unique across GitHub.
    name: name ?? `tickmark-${randomBytes(3).toString("hex")}`,
    description: DESCRIPTION,
    url,
    public: isPublic,
    hook_attributes: { url: url + GITHUB_WEBHOOK_PATH, active: true },
    default_permissions: permissions,
    default_events: events,
  };
}

export type AppManifest = ReturnType<typeof appManifest>;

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
