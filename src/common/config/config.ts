import { hash } from "node:crypto";
import type * as z from "zod";
import { describeIssues, Problem } from "../../api/problem.ts";
import { canonical, pinnedIdOf } from "../../rules/eligibility.ts";
import { Options, Variables, withoutEmpty } from "./options.ts";

export type Credential = { mode: "app"; appId: string; privateKey: string } | { mode: "token"; token: string };

/** What a bearer token allows. */
export interface Grant {
  name: string;
  access: "read" | "write";
  /** Null for API_TOKEN and API_READ_TOKEN, which reach the whole deployment. */
  repositories: string[] | null;
  /** The person on whose behalf a named token asks. */
  owner?: { login: string; id: number | null };
}

/** Each list of secrets has the current one first, and then its `_PREVIOUS` twin if that is set. */
export interface Config extends Options {
  /** By `hashOfToken`. */
  grants: Map<string, Grant>;
  actionsIssuer: string;
  github: { apiUrl: string; webhookSecrets: string[]; credential: Credential };
  /** Null when Slack is off. */
  slackApp: { apiUrl: string; signingSecrets: string[]; botToken: string } | null;
  /** Why Slack is off although one of its secrets is set. */
  missingSlackSecret: "SLACK_SIGNING_SECRET" | "SLACK_BOT_TOKEN" | null;
  callback: { url: string; secrets: string[] } | null;
  /** Takes the place of every push service. */
  pushApiUrl: string | null;
  /** PKCS#8 PEM. Null when there are no receipts. */
  receiptKey: string | null;
  /** The names of the `_PREVIOUS` twins that are set. */
  previousSecrets: string[];
}

export const hashOfToken = (token: string): string => hash("sha256", token);

let configured: Options | undefined;

/**
 * Takes the place of the variable CONFIG, which holds only 5 KB. Call it once, at the top of the Worker's module.
 * It throws on a bad value, so that the upload fails and the running version stays.
 */
export function configure(options: z.input<typeof Options>): void {
  if (configured) throw new Error("configure() was called twice. Pass every setting in one call.");
  const { data, error } = Options.safeParse(options);
  if (error) throw new Error(`configure() was given bad settings. ${describeIssues(error)}`);
  configured = data;
}

const Settings = Variables.superRefine((settings, context) => {
  const refuse = (name: keyof Variables, message: string) =>
    context.addIssue({ code: "custom", path: [name], message });
  const { GITHUB_APP_ID: appId, GITHUB_APP_PRIVATE_KEY: privateKey, GITHUB_TOKEN: token } = settings;
  const options = configured ?? settings.CONFIG;
  if (configured && settings.CONFIG) refuse("CONFIG", "set either this or call configure(), not both");
  if (appId && !privateKey) refuse("GITHUB_APP_PRIVATE_KEY", "missing, and needed with GITHUB_APP_ID");
  if (privateKey && !appId) refuse("GITHUB_APP_ID", "missing, and needed with GITHUB_APP_PRIVATE_KEY");
  if ((appId || privateKey) && token) refuse("GITHUB_TOKEN", "set either this or GITHUB_APP_ID, not both");
  if (!appId && !privateKey && !token)
    refuse("GITHUB_APP_ID", "set it with GITHUB_APP_PRIVATE_KEY, or set GITHUB_TOKEN");
  if (options?.callbackUrl && !settings.CALLBACK_SECRET)
    refuse("CALLBACK_SECRET", "missing, and needed with callbackUrl");

  // A token with two meanings would allow more than one of them says.
  for (const name of ["API_READ_TOKEN", "API_READ_TOKEN_PREVIOUS"] as const) {
    if (withTwin(settings, "API_TOKEN").some((each) => each === settings[name]))
      refuse(name, "must differ from API_TOKEN and API_TOKEN_PREVIOUS");
  }
  for (const name of ["API_TOKEN", "API_READ_TOKEN"] as const) {
    const hashes = withTwin(settings, name).map(hashOfToken);
    if (options?.callers?.some(({ tokenSha256 }) => hashes.includes(tokenSha256)))
      refuse(name, "must differ from the tokens of CONFIG.callers");
  }
});

const parsed = new WeakMap<object, Config>();

/** The one reading of the settings, for the Worker and its objects alike. */
export function configOf(env: object): Config {
  let config = parsed.get(env);
  if (!config) {
    config = parse(env);
    parsed.set(env, config);
  }
  return config;
}

function parse(env: object): Config {
  const { data, error } = Settings.safeParse(withoutEmpty(env));
  if (error) throw new Problem("misconfigured", `The service is misconfigured. ${describeIssues(error)}`);
  const options = configured ?? data.CONFIG ?? Options.parse({});
  const { GITHUB_APP_ID: appId = "", GITHUB_APP_PRIVATE_KEY: privateKey = "", GITHUB_TOKEN: token } = data;
  const { SLACK_SIGNING_SECRET: signingSecret, SLACK_BOT_TOKEN: botToken, CALLBACK_SECRET: secret } = data;
  const signingSecrets = withTwin(data, "SLACK_SIGNING_SECRET");
  const url = options.callbackUrl;
  return {
    ...options,
    grants: grantsOf(data, options),
    actionsIssuer: data.ACTIONS_ISSUER_URL.replace(/\/$/, ""),
    github: {
      apiUrl: data.GITHUB_API_URL.replace(/\/$/, ""),
      webhookSecrets: withTwin(data, "GITHUB_WEBHOOK_SECRET"),
      credential: token ? { mode: "token", token } : { mode: "app", appId, privateKey },
    },
    slackApp: signingSecret && botToken ? { apiUrl: data.SLACK_API_URL, signingSecrets, botToken } : null,
    missingSlackSecret: !signingSecret === !botToken ? null : botToken ? "SLACK_SIGNING_SECRET" : "SLACK_BOT_TOKEN",
    callback: url && secret ? { url, secrets: withTwin(data, "CALLBACK_SECRET") } : null,
    pushApiUrl: data.PUSH_API_URL?.replace(/\/$/, "") ?? null,
    receiptKey: data.RECEIPT_KEY ?? null,
    previousSecrets: Object.keys(data).filter((name) => name.endsWith("_PREVIOUS")),
  };
}

type Rotating = "API_TOKEN" | "API_READ_TOKEN" | "GITHUB_WEBHOOK_SECRET" | "SLACK_SIGNING_SECRET" | "CALLBACK_SECRET";

function withTwin(variables: Variables, name: Rotating): string[] {
  return [...new Set([variables[name], variables[`${name}_PREVIOUS`]])].filter((secret) => secret !== undefined);
}

function grantsOf(variables: Variables, { callers, authorizedUsers }: Options): Map<string, Grant> {
  const grants = new Map<string, Grant>(
    callers.map(({ tokenSha256, owner: login, ...grant }) => [
      tokenSha256,
      login ? { ...grant, owner: { login, id: pinnedIdOf(login, authorizedUsers) } } : grant,
    ]),
  );
  for (const [name, access] of [
    ["API_TOKEN", "write"],
    ["API_READ_TOKEN", "read"],
  ] as const) {
    for (const token of withTwin(variables, name))
      grants.set(hashOfToken(token), { name: "api-token", access, repositories: null });
  }
  return grants;
}

const indexed = new WeakMap<string[], Set<string>>();

/** Whether the configuration, or a named token, lists the repository or `owner/*`. */
export function coversRepository({ repositories }: { repositories: string[] }, repository: string): boolean {
  let patterns = indexed.get(repositories);
  if (!patterns) {
    patterns = new Set(repositories);
    indexed.set(repositories, patterns);
  }
  const name = canonical(repository);
  return patterns.has(name) || patterns.has(`${ownerOf(name)}/*`);
}

export const ownerOf = (repository: string): string => canonical(repository).replace(/\/.*/, "");
