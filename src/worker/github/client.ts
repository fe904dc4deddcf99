import { createAppAuth } from "@octokit/auth-app";
import { GraphqlResponseError, withCustomRequest } from "@octokit/graphql";
import { request } from "@octokit/request";
import * as z from "zod";
import type { Config } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import { MINUTE } from "../../time.ts";
import { type Budget, UpstreamError, withTimeout } from "../upstream.ts";
import { failureOf, hasStatus, RATE_LIMITED } from "./failure.ts";

type Work = (send: typeof request) => Promise<unknown>;
type Parameters = Record<string, unknown>;
/**
 * GitHub has a far lower limit for posts, which make a comment or an issue, and perhaps for rewrites. It must hold back
 * no other call.
 */
type CallOptions = { content?: "post" | "rewrite" };

const Installation = z.object({ id: z.number() });
const AccessToken = z.object({ token: z.string(), expires_at: z.iso.datetime({ offset: true }) });

interface InstallationToken {
  token: string;
  installationId: number;
  renewAt: number;
  /** Until it has worked once, it is not thrown away before this time. */
  keepUntil: number;
}

// Values only: a promise shared between requests hangs for good if the request that made it is cancelled.
const tokens = new Map<string, InstallationToken>();
/** Until when each installation is rate limited. A limit that one item meets holds for all that share the quota. */
const rateLimits = new Map<string, number>();
/** The same for each kind of content, by repository. GitHub does not say how far it reaches, so each finds out with one call. */
const contentLimits = new Map<string, number>();

/** GitHub can refuse a new token at first, and would refuse its replacement too. */
const NEW_TOKEN_GRACE = MINUTE;

/** Every call to GitHub, on behalf of one repository. Whatever goes wrong is an UpstreamError. */
export class GitHub {
  /** `owner/repo` */
  repository: string;
  /** Worth keeping: it saves a call, and outlasts a rename. */
  installationId: number | null;
  readonly #settings: Config["github"];
  readonly #budget: Budget | undefined;

  constructor(config: Config, repository: string, options: { installationId?: number | null; budget?: Budget } = {}) {
    this.#settings = config.github;
    this.repository = repository;
    this.installationId = options.installationId ?? null;
    this.#budget = options.budget;
  }

  /** `owner` and `repo`, as routes and queries want them. */
  get coordinates(): { owner: string; repo: string } {
    const [owner = "", repo = ""] = this.repository.split("/");
    return { owner, repo };
  }

  /** What was not found comes back as null, beside the rest. */
  async graphql<T>(shape: z.ZodType<T>, query: string, variables: Parameters, options?: CallOptions): Promise<T> {
    return (await this.partialGraphql(shape, query, variables, [], options)).data;
  }

  /** The same, but GitHub may also withhold the `optional` fields. They come back as null, and `withheld` names them. */
  async partialGraphql<T, Field extends string>(
    shape: z.ZodType<T>,
    query: string,
    variables: Parameters,
    optional: readonly Field[],
    options: CallOptions = {},
  ): Promise<{ data: T; withheld: Field[] }> {
    const withheld = new Set<Field>();
    const data = await this.#authenticated(shape, options, (send) =>
      withCustomRequest(send)(query, variables).catch((error: unknown) => {
        if (!(error instanceof GraphqlResponseError && error.data)) throw error;
        for (const { type, path } of error.errors ?? []) {
          const field = type === "FORBIDDEN" && optional.find((name) => name === path?.at(-1));
          if (field) withheld.add(field);
          else if (type !== "NOT_FOUND") throw error;
        }
        return error.data;
      }),
    );
    return { data, withheld: [...withheld] };
  }

  rest<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}, options: CallOptions = {}): Promise<T> {
    return this.#authenticated(shape, options, async (send) => (await send(route, parameters)).data);
  }

  /** A call in the App's own name, not an installation's. */
  async asApp<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): Promise<T> {
    const { credential } = this.#settings;
    if (credential.mode !== "app") throw new Error("There is no App in token mode.");
    const { token } = await createAppAuth(credential)({ type: "app" });
    return this.#call(token, shape, async (send) => (await send(route, parameters)).data);
  }

  /** The end of the latest rate limit that any call on this installation has met. Work that can wait should. */
  get rateLimitedUntil(): number {
    return rateLimits.get(this.#quota) ?? 0;
  }

  /** Makes the next call look up the installation anew. A repository that moves to another owner has another one. */
  forgetInstallation(): void {
    this.installationId = null;
    if ((tokens.get(this.#tokenKey)?.keepUntil ?? 0) <= Date.now()) tokens.delete(this.#tokenKey);
  }

  get #tokenKey(): string {
    return `${this.#account} ${canonical(this.repository)}`;
  }

  get #quota(): string {
    return this.#settings.credential.mode === "app"
      ? `${this.#account} ${canonical(this.coordinates.owner)}`
      : this.#account;
  }

  get #account(): string {
    const { apiUrl, credential } = this.#settings;
    return `${apiUrl} ${credential.mode === "app" ? credential.appId : "token"}`;
  }

  async #authenticated<T>(shape: z.ZodType<T>, { content }: CallOptions, work: Work): Promise<T> {
    const { credential } = this.#settings;
    const contentKey = `${content} ${this.#tokenKey}`;
    const heldUntil = contentLimits.get(contentKey) ?? 0;
    if (heldUntil > Date.now())
      throw new UpstreamError("github", RATE_LIMITED, { rateLimitedUntil: heldUntil, onlyContent: true });
    try {
      return await (credential.mode === "token"
        ? this.#call(credential.token, shape, work)
        : this.#asInstallation(shape, work));
    } catch (error) {
      const cause = error instanceof UpstreamError ? error.cause : {};
      const { rateLimitedUntil, quotaSpent, unsent, status = 0 } = cause;
      cause.onlyContent = content && !quotaSpent && !unsent;
      // A server error's Retry-After says nothing about the quota.
      if (!rateLimitedUntil || status >= 500) throw error;
      if (cause.onlyContent) contentLimits.set(contentKey, rateLimitedUntil);
      else rateLimits.set(this.#quota, rateLimitedUntil);
      throw error;
    }
  }

  async #asInstallation<T>(shape: z.ZodType<T>, work: Work): Promise<T> {
    const key = this.#tokenKey;
    const cached = tokens.get(key);
    const isCached = cached !== undefined && Date.now() < cached.renewAt;
    const entry = isCached ? cached : await this.#newToken();
    tokens.set(key, entry);
    this.installationId = entry.installationId;
    try {
      const result = await this.#call(entry.token, shape, work);
      entry.keepUntil = 0;
      return result;
    } catch (error) {
      if (!isCached || !hasStatus(error, 401) || Date.now() < entry.keepUntil) throw error;
      tokens.delete(key);
      return this.#asInstallation(shape, work);
    }
  }

  async #newToken(): Promise<InstallationToken> {
    const remembered = this.installationId !== null;
    try {
      const route = "GET /repos/{owner}/{repo}/installation";
      const installationId = this.installationId ?? (await this.asApp(Installation, route, this.coordinates)).id;
      this.installationId = installationId;
      const minted = await this.asApp(AccessToken, `POST /app/installations/${installationId}/access_tokens`);
      const renewAt = Date.parse(minted.expires_at) - MINUTE;
      return { token: minted.token, installationId, renewAt, keepUntil: Date.now() + NEW_TOKEN_GRACE };
    } catch (error) {
      if (error instanceof UpstreamError) error.cause.unsent = true;
      if (!hasStatus(error, 404)) throw error;
      this.installationId = null;
      // Installing the App again gives it a new id.
      if (remembered) return this.#newToken();
      throw new NotInstalled(this.repository);
    }
  }

  async #call<T>(token: string, shape: z.ZodType<T>, work: Work): Promise<T> {
    this.#budget?.spend();
    const headers = { authorization: `bearer ${token}`, "user-agent": "tickmark" };
    const body = await withTimeout((signal) =>
      work(request.defaults({ baseUrl: this.#settings.apiUrl, headers, request: { signal } })),
    ).catch((error: unknown) => Promise.reject(failureOf(error, token)));
    const { success, data } = shape.safeParse(body);
    if (!success) throw new UpstreamError("github", "GitHub's answer was not of the expected shape.");
    return data;
  }
}

/** Has no status, so that it is never taken for the 404 of the call that needed the token. */
export class NotInstalled extends UpstreamError {
  constructor(repository: string) {
    const detail = `The GitHub App is not installed on ${repository}, or there is no such repository.`;
    super("github", detail, { refused: true, unsent: true });
  }
}

/** Null where GitHub says 404, or one of the other statuses. */
export const unlessMissing = <T>(call: Promise<T>, ...others: number[]): Promise<T | null> =>
  call.catch((error: unknown) => (hasStatus(error, 404, ...others) ? null : Promise.reject(error)));
