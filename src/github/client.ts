import { createAppAuth } from "@octokit/auth-app";
import { GraphqlResponseError, withCustomRequest } from "@octokit/graphql";
import { request } from "@octokit/request";
import { z } from "zod";
import type { Config } from "../config/config.ts";
import { canonical } from "../gates/eligibility.ts";
import { MINUTE } from "../time.ts";
import { type Budget, UpstreamError, withTimeout } from "../upstream.ts";
import { failureOf, hasStatus } from "./failure.ts";

type Request = typeof request;
type Parameters = Record<string, unknown>;

const Installation = z.object({ id: z.number() });
const AccessToken = z.object({ token: z.string(), expires_at: z.iso.datetime({ offset: true }) });

// Values only: a promise shared between requests hangs for good if the request that made it is cancelled.
const tokens = new Map<string, { token: string; installationId: number; renewAt: number }>();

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
  graphql<T>(shape: z.ZodType<T>, query: string, variables: Parameters): Promise<T> {
    return this.#authenticated(shape, (send) =>
      withCustomRequest(send)(query, variables).catch((error: unknown) => {
        const partial =
          error instanceof GraphqlResponseError && error.errors?.every(({ type }) => type === "NOT_FOUND");
        if (partial && error.data) return error.data;
        throw error;
      }),
    );
  }

  rest<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): Promise<T> {
    return this.#authenticated(shape, async (send) => (await send(route, parameters)).data);
  }

  /** A call in the App's own name, not an installation's. */
  async asApp<T>(shape: z.ZodType<T>, route: string, parameters: Parameters = {}): Promise<T> {
    const { credential } = this.#settings;
    if (credential.mode !== "app") throw new Error("There is no App in token mode.");
    const { token } = await createAppAuth(credential)({ type: "app" });
    return this.#call(token, shape, async (send) => (await send(route, parameters)).data);
  }

  async #authenticated<T>(shape: z.ZodType<T>, work: (send: Request) => Promise<unknown>): Promise<T> {
    const { credential } = this.#settings;
    if (credential.mode === "token") return this.#call(credential.token, shape, work);
    const key = `${this.#settings.apiUrl} ${credential.appId} ${canonical(this.repository)}`;
    const cached = tokens.get(key);
    if (cached && Date.now() < cached.renewAt) {
      this.installationId = cached.installationId;
      try {
        return await this.#call(cached.token, shape, work);
      } catch (error) {
        if (!hasStatus(error, 401)) throw error;
      }
    }
    tokens.delete(key);
    const { token, expires_at, installationId } = await this.#mintToken();
    tokens.set(key, { token, installationId, renewAt: Date.parse(expires_at) - MINUTE });
    return this.#call(token, shape, work);
  }

  async #mintToken(): Promise<z.infer<typeof AccessToken> & { installationId: number }> {
    const remembered = this.installationId !== null;
    try {
      this.installationId ??= (
        await this.asApp(Installation, "GET /repos/{owner}/{repo}/installation", this.coordinates)
      ).id;
      const installationId = this.installationId;
      return {
        ...(await this.asApp(AccessToken, `POST /app/installations/${installationId}/access_tokens`)),
        installationId,
      };
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      this.installationId = null;
      // Installing the App again gives it a new id.
      if (remembered) return this.#mintToken();
      throw new NotInstalled(this.repository);
    }
  }

  async #call<T>(token: string, shape: z.ZodType<T>, work: (send: Request) => Promise<unknown>): Promise<T> {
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
    super("github", `The GitHub App is not installed on ${repository}, or there is no such repository.`, {
      refused: true,
    });
  }
}

/** Null where GitHub says 404. */
export async function unlessMissing<T>(call: Promise<T>): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, 404)) return null;
    throw error;
  }
}
