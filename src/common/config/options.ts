// The schemas of `CONFIG` and of the Worker's variables. The parts of each come first, and the whole last.

import { createPrivateKey } from "node:crypto";
import * as z from "zod";
import { ConfiguredPolicy } from "../../api/gate-request.ts";
import {
  CallerName,
  HttpUrl,
  Login,
  Name,
  RepositoryPattern,
  SlackChannel,
  SlackMember,
  Team,
} from "../../api/names.ts";
import { canonical, type Grantee, isAccount } from "../../rules/eligibility.ts";
import { DEFAULT_KEYWORDS, type Keywords } from "../../rules/text/keywords.ts";
import { faultOfPatterns } from "../../rules/text/path-filter.ts";
import { coseKeyOf } from "../passkeys/verify.ts";

const distinct = (values: string[]): boolean => new Set(values).size === values.length;

const AuthorizedUser = z.union(
  [
    Login.transform((github): Grantee => ({ github: canonical(github) })),
    z.strictObject({
      github: Login.transform(canonical),
      githubId: z.int().positive().optional(),
      slack: SlackMember.optional(),
    }),
    z.strictObject({ team: Team.transform(canonical) }),
    z.strictObject({ permission: z.enum(["write", "maintain", "admin"]) }),
  ],
  'expected a login, { github, githubId, slack }, { team = "org/team" } or { permission = "write" }',
);

const AuthorizedUsers = z
  .array(AuthorizedUser)
  .transform((entries): Grantee[] => entries)
  .refine(
    (all) => distinct(all.filter(isAccount).flatMap(({ slack }) => slack ?? [])),
    "a Slack member is listed twice",
  )
  .refine((all) => {
    const accounts = all.filter(isAccount);
    const pins = new Map(accounts.map(({ github, githubId }) => [github, githubId]));
    return accounts.every(({ github, githubId }) => pins.get(github) === githubId);
  }, "a login is listed twice, and not with the same githubId");

const KeywordChanges = z
  .record(Name, z.string().trim().max(100))
  .prefault({})
  .transform(
    (changes): Keywords =>
      Object.fromEntries(Object.entries({ ...DEFAULT_KEYWORDS, ...changes }).filter(([, words]) => words)),
  )
  .refine((all) => distinct(Object.values(all).map((words) => words.toLowerCase())), "two commands share a keyword")
  .refine(({ stop, resume, start }) => !stop || resume || start, "nothing could lift a stop: keep resume or start");

const Channel = z.strictObject({
  publish: z.array(z.enum(["work-item.reply", "gate.feedback", "control.command"])).default(["work-item.reply"]),
  /** Its words may be copied to a public repository. */
  public: z.boolean().default(false),
});

const POLICY_KEY = /^(?:@?[A-Za-z0-9][\w-]*\/[\w.-]+:)?(?:[a-z0-9][a-z0-9-]{0,62}\*?|\*)$/;

/** `CONFIG.policies`, with the repositories in its keys in lower case. */
const Policies = z
  .record(
    z.string().regex(POLICY_KEY, "expected a gate's name or a prefix with *, optionally after owner/repo:"),
    ConfiguredPolicy,
  )
  .superRefine((policies, context) => {
    const seen = new Set<string>();
    for (const [key, policy] of Object.entries(policies)) {
      const fault = seen.has(canonical(key)) ? "another key differs from it only in case" : faultOfPolicy(key, policy);
      if (fault) context.addIssue({ code: "custom", path: [key], message: fault });
      seen.add(canonical(key));
    }
  })
  .transform((policies) =>
    Object.fromEntries(Object.entries(policies).map(([key, policy]) => [canonical(key), policy])),
  );

function faultOfPolicy(
  key: string,
  { autoOpen, followHead, kind = "approval", statement, excludeRequester, paths }: ConfiguredPolicy,
): string | null {
  if (!autoOpen) return paths ? "paths needs autoOpen" : null;
  const pathsFault = paths && faultOfPatterns(paths);
  if (pathsFault) return `paths: ${pathsFault}`;
  if (key.endsWith("*")) return "autoOpen needs a whole name";
  if (!followHead) return "autoOpen needs followHead";
  if (kind !== "approval" || statement) return "autoOpen opens only approvals";
  return excludeRequester ? "with autoOpen there is no requester to exclude" : null;
}

const NamedToken = z.strictObject({
  name: CallerName,
  tokenSha256: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[0-9a-f]{64}$/, "expected the token's SHA-256 as 64 hex digits, which `tickmark token` prints"),
  repositories: z.array(RepositoryPattern.transform(canonical)),
  access: z.enum(["read", "write"]).default("write"),
  owner: Login.transform(canonical).optional(),
});

const Callers = z
  .array(NamedToken)
  .refine((all) => distinct(all.map(({ tokenSha256 }) => tokenSha256)), "a token is listed twice");

/** The page's origin. Browsers make passkeys only for a host name, over HTTPS or on localhost. */
const PublicUrl = HttpUrl.transform((text) => new URL(text))
  .refine(({ href, origin }) => href === `${origin}/`, "expected an address with no path, such as https://example.com")
  .refine(({ hostname }) => !/^[\d.]+$|^\[/.test(hostname), "passkeys need a host name, and not an IP address")
  .refine(({ protocol, hostname }) => protocol === "https:" || hostname === "localhost", "expected https, or localhost")
  .transform(({ origin }) => origin);

function isPasskeyKey(spki: string): boolean {
  try {
    return Boolean(coseKeyOf(spki));
  } catch {
    return false;
  }
}

const Base64Url = z.string().trim().min(1).pipe(z.base64url("expected base64url, as /enrol shows it"));

/** Says whose a key is. It grants nothing. */
export const Passkey = z.strictObject({
  github: Login.transform(canonical),
  githubId: z.int().positive(),
  id: Base64Url,
  publicKey: Base64Url.refine(isPasskeyKey, "expected an ES256 or RS256 key in SPKI form, as /enrol shows it"),
});
export type Passkey = z.infer<typeof Passkey>;

export const Passkeys = z
  .array(Passkey)
  .refine((all) => distinct(all.map(({ id }) => id)), "two entries share an id")
  // One key under two accounts would be a quorum of two.
  .refine((all) => distinct(all.map(({ publicKey }) => publicKey)), "two entries share a key");

/** The `CONFIG` variable. */
export const Options = z.strictObject({
  repositories: z.array(RepositoryPattern.transform(canonical)).default([]),
  authorizedUsers: AuthorizedUsers.prefault([]),
  reconcileSeconds: z.number().min(1).default(60),
  settleSeconds: z.number().min(0).default(30),
  policies: Policies.prefault({}),
  agentMarkers: z.array(z.string().trim().min(1)).default([]),
  gates: z.strictObject({ enabled: z.boolean().default(true) }).prefault({}),
  keywords: KeywordChanges,
  slack: z
    .strictObject({
      channels: z.record(SlackChannel, Channel).default({}),
      members: z.record(SlackMember, Login.transform(canonical)).default({}),
    })
    .prefault({}),
  callbackUrl: HttpUrl.optional(),
  callers: Callers.prefault([]),
  actions: z.strictObject({ audience: z.string().trim().min(1) }).optional(),
  publicUrl: PublicUrl.optional(),
  passkeys: Passkeys.prefault([]),
});
export type Options = z.infer<typeof Options>;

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

const Secret = z.string("missing").trim().min(1, "missing");
const Token = Secret.regex(/^[!-~]*$/, "expected printable ASCII without blanks");
const CallbackSecret = Secret.transform((secret) => secret.replace(/^whsec_/, "")).pipe(
  z.base64("expected whsec_ and then base64").min(1, "missing"),
);

/** Comes out as PKCS#8, the only form that Web Crypto signs with. GitHub issues PKCS#1. */
function privateKey(type: "rsa" | "ed25519", expected: string) {
  const toPkcs8 = (pem: string): string => {
    const key = createPrivateKey(pem.replaceAll("\\n", "\n"));
    if (key.asymmetricKeyType !== type) throw new Error("Another type of key.");
    return key.export({ type: "pkcs8", format: "pem" }).toString();
  };
  return Secret.transform(converting(toPkcs8, expected));
}

const fromJson = (value: unknown): unknown => (typeof value === "string" ? JSON.parse(value.trim()) : value);

/** The Worker's variables and secrets, each by itself. config.ts checks how they go together. */
export const Variables = z.object({
  GITHUB_WEBHOOK_SECRET: Secret,
  GITHUB_WEBHOOK_SECRET_PREVIOUS: Secret.optional(),
  API_TOKEN: Token,
  API_TOKEN_PREVIOUS: Token.optional(),
  API_READ_TOKEN: Token.optional(),
  API_READ_TOKEN_PREVIOUS: Token.optional(),
  GITHUB_APP_ID: z.coerce.string().pipe(Token).optional(),
  GITHUB_APP_PRIVATE_KEY: privateKey("rsa", "a PEM private key, as GitHub issues it").optional(),
  GITHUB_TOKEN: Token.optional(),
  SLACK_SIGNING_SECRET: Secret.optional(),
  SLACK_SIGNING_SECRET_PREVIOUS: Secret.optional(),
  SLACK_BOT_TOKEN: Token.optional(),
  CALLBACK_SECRET: CallbackSecret.optional(),
  CALLBACK_SECRET_PREVIOUS: CallbackSecret.optional(),
  RECEIPT_KEY: privateKey("ed25519", "an Ed25519 private key as PKCS#8 PEM").optional(),
  GITHUB_API_URL: HttpUrl.default("https://api.github.com"),
  PUSH_API_URL: HttpUrl.optional(),
  SLACK_API_URL: HttpUrl.default("https://slack.com/api/"),
  ACTIONS_ISSUER_URL: HttpUrl.default("https://token.actions.githubusercontent.com"),
  CONFIG: z.unknown().transform(converting(fromJson, "a table or JSON")).pipe(Options).optional(),
});
export type Variables = z.infer<typeof Variables>;

/** An empty variable is one that is not set. */
export const withoutEmpty = (variables: object): object =>
  Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== "" && value !== null));
