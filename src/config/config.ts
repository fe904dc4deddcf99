import { createPrivateKey } from "node:crypto";
import { z } from "zod";
import { HttpUrl } from "../api/names.ts";
import { canonical } from "../gates/eligibility.ts";
import { describeIssues, Problem } from "../problem.ts";
import { Options } from "./options.ts";

export type Credential = { mode: "app"; appId: string; privateKey: string } | { mode: "token"; token: string };

export interface Config extends Options {
  apiToken: string;
  apiReadToken: string | undefined;
  github: { apiUrl: string; webhookSecret: string; credential: Credential };
  /** Null when Slack is off. */
  slackApp: { apiUrl: string; signingSecret: string; botToken: string } | null;
  callback: { url: string; secret: string } | null;
}

/** A conversion that may throw. Its own message is dropped, since that could quote the value. */
function converting<In, Out>(convert: (value: In) => Out, expected: string) {
  return (value: In, context: z.RefinementCtx): Out => {
    try {
      return convert(value);
    } catch {
      context.addIssue(`expected ${expected}`);
      return z.NEVER;
    }
  };
}

// Web Crypto signs with PKCS#8 only, and GitHub issues PKCS#1.
const toPkcs8 = (pem: string): string =>
  createPrivateKey(pem.replaceAll("\\n", "\n")).export({ type: "pkcs8", format: "pem" }).toString();
const fromJson = (value: unknown): unknown => (typeof value === "string" ? JSON.parse(value) : (value ?? {}));

const Secret = z.string("missing").trim().min(1, "missing");
const Token = Secret.regex(/^[!-~]*$/, "expected printable ASCII without blanks");

const Settings = z
  .object({
    GITHUB_WEBHOOK_SECRET: Secret,
    API_TOKEN: Token,
    API_READ_TOKEN: Token.optional(),
    GITHUB_APP_ID: z.coerce.string().pipe(Token).optional(),
    GITHUB_APP_PRIVATE_KEY: Secret.transform(converting(toPkcs8, "a PEM private key")).optional(),
    GITHUB_TOKEN: Token.optional(),
    SLACK_SIGNING_SECRET: Secret.optional(),
    SLACK_BOT_TOKEN: Token.optional(),
    CALLBACK_SECRET: Secret.transform((secret) => secret.replace(/^whsec_/, ""))
      .pipe(z.base64("expected whsec_ and then base64").min(1, "missing"))
      .optional(),
    GITHUB_API_URL: HttpUrl.default("https://api.github.com"),
    SLACK_API_URL: HttpUrl.default("https://slack.com/api/"),
    CONFIG: z.unknown().transform(converting(fromJson, "a table or JSON")).pipe(Options).prefault({}),
  })
  .superRefine((settings, context) => {
    type Setting = keyof typeof settings;
    const refuse = (name: Setting, message: string) => context.addIssue({ code: "custom", path: [name], message });
    const together = (a: Setting, b: Setting) => {
      if (settings[a] && !settings[b]) refuse(b, `missing, and needed with ${a}`);
      if (settings[b] && !settings[a]) refuse(a, `missing, and needed with ${b}`);
    };
    together("GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY");
    together("SLACK_SIGNING_SECRET", "SLACK_BOT_TOKEN");
    const app = settings.GITHUB_APP_ID || settings.GITHUB_APP_PRIVATE_KEY;
    if (app && settings.GITHUB_TOKEN) refuse("GITHUB_TOKEN", "set either this or GITHUB_APP_ID, not both");
    if (!app && !settings.GITHUB_TOKEN)
      refuse("GITHUB_APP_ID", "set it with GITHUB_APP_PRIVATE_KEY, or set GITHUB_TOKEN");
    if (settings.API_READ_TOKEN === settings.API_TOKEN) refuse("API_READ_TOKEN", "must differ from API_TOKEN");
    if (settings.CONFIG.callbackUrl && !settings.CALLBACK_SECRET)
      refuse("CALLBACK_SECRET", "missing, and needed with callbackUrl");
  });

const parsed = new WeakMap<object, Config>();

/** The one reading of the settings, for the Worker and its objects alike. */
export function configOf(env: object): Config {
  const config = parsed.get(env) ?? parse(env);
  parsed.set(env, config);
  return config;
}

function parse(env: object): Config {
  const { data, error } = Settings.safeParse(
    Object.fromEntries(Object.entries(env).filter(([, value]) => value !== "")),
  );
  if (error) throw new Problem("misconfigured", `The service is misconfigured. ${describeIssues(error)}`);
  const { GITHUB_APP_ID: appId = "", GITHUB_APP_PRIVATE_KEY: privateKey = "", GITHUB_TOKEN: token } = data;
  const { SLACK_SIGNING_SECRET: signingSecret, SLACK_BOT_TOKEN: botToken, CALLBACK_SECRET: secret } = data;
  const url = data.CONFIG.callbackUrl;
  return {
    ...data.CONFIG,
    apiToken: data.API_TOKEN,
    apiReadToken: data.API_READ_TOKEN,
    github: {
      apiUrl: data.GITHUB_API_URL.replace(/\/$/, ""),
      webhookSecret: data.GITHUB_WEBHOOK_SECRET,
      credential: token ? { mode: "token", token } : { mode: "app", appId, privateKey },
    },
    slackApp: signingSecret && botToken ? { apiUrl: data.SLACK_API_URL, signingSecret, botToken } : null,
    callback: url && secret ? { url, secret } : null,
  };
}

export function coversRepository({ repositories }: Config, repository: string): boolean {
  const name = canonical(repository);
  return repositories.includes(name) || repositories.includes(name.replace(/\/.*/, "/*"));
}
