import { createPublicKey, randomUUID, sign } from "node:crypto";
import type { Account } from "./github/accounts.ts";
import { generatePrivateKey } from "./github/credentials.ts";
import type { Repository } from "./github/repository.ts";

export interface JobFields {
  repository: Repository;
  /** Who started the run. */
  actor: Account;
  runId?: number;
  runAttempt?: number;
  event?: string;
  /** The commit that runs. */
  sha?: string;
  ref?: string;
  /** Who re-ran it. Default: who started it. */
  triggeringActor?: Account;
  /** Replaces whatever audience is asked for. */
  audience?: string;
}

export interface Job {
  /** What the runner gives the steps of a job with `id-token: write`. */
  env: Record<string, string>;
  /** An OIDC token, issued now. `claims` and `header` replace its own; `undefined` removes one. */
  token(audience: string, claims?: object, header?: object): string;
}

const TOKEN_LIFETIME_SECONDS = 300;
const SHA = "c0ffee".padEnd(40, "0");

const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString("base64url");

/** A local GitHub Actions: the OIDC issuer, and the endpoint at which a job asks its runner for a token. */
export class Actions {
  /** Where `fetch` is served, which is also the issuer's name. */
  url = "";
  tokenLifetimeSeconds = TOKEN_LIFETIME_SECONDS;
  readonly #now: () => number;
  /** By the bearer token with which they ask. */
  readonly #jobs = new Map<string, Job>();
  #key: { kid: string; pem: string } | undefined;

  constructor({ now }: { now(): number }) {
    this.#now = now;
  }

  readonly fetch = async (request: Request): Promise<Response> => this.serve(request);

  protected serve(request: Request): Promise<Response> | Response {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/.well-known/jwks") return Response.json({ keys: [this.#publicKey()] });
    if (pathname !== "/token") return Response.json({ message: "Not Found" }, { status: 404 });
    const job = this.#jobs.get(request.headers.get("authorization")?.replace(/^bearer /i, "") ?? "");
    if (!job) return Response.json({ message: "Bad credentials" }, { status: 401 });
    return Response.json({ value: job.token(searchParams.get("audience") ?? this.url) });
  }

  job(fields: JobFields): Job {
    const { repository, actor, runId = 5001 + this.#jobs.size, runAttempt = 1, event = "push", audience } = fields;
    const { sha = SHA, ref = "refs/heads/main", triggeringActor = actor } = fields;
    const requestToken = randomUUID();
    // A run keeps the name that its repository had when it started.
    const identity = {
      sub: `repo:${repository.owner}/${repository.name}@${repository.id}:ref:${ref}`,
      repository: repository.fullName,
      repository_id: String(repository.id),
      repository_owner: repository.owner,
      actor: actor.login,
      actor_id: String(actor.id),
      run_id: String(runId),
      run_attempt: String(runAttempt),
      event_name: event,
      sha,
      ref,
      workflow: "Deploy",
      workflow_ref: `${repository.fullName}/.github/workflows/deploy.yml@${ref}`,
    };
    const job: Job = {
      env: {
        ACTIONS_ID_TOKEN_REQUEST_URL: `${this.url}/token?api-version=2.0`,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: requestToken,
        GITHUB_ACTIONS: "true",
        GITHUB_ACTOR: identity.actor,
        GITHUB_EVENT_NAME: event,
        GITHUB_REPOSITORY: identity.repository,
        GITHUB_RUN_ATTEMPT: identity.run_attempt,
        GITHUB_RUN_ID: identity.run_id,
        GITHUB_SHA: sha,
        GITHUB_TRIGGERING_ACTOR: triggeringActor.login,
        GITHUB_WORKFLOW: identity.workflow,
      },
      token: (aud, claims, header) => this.#sign({ ...identity, aud: audience ?? aud, ...claims }, header),
    };
    this.#jobs.set(requestToken, job);
    return job;
  }

  /** From now on another key signs, and the old one is not published. */
  rotateKey(): void {
    this.#key = undefined;
  }

  reset(): void {
    this.#jobs.clear();
    this.tokenLifetimeSeconds = TOKEN_LIFETIME_SECONDS;
  }

  /** Made on first use, since that is slow and most runs need none. */
  #signingKey(): { kid: string; pem: string } {
    this.#key ??= { kid: randomUUID(), pem: generatePrivateKey() };
    return this.#key;
  }

  #publicKey(): object {
    const { kid, pem } = this.#signingKey();
    return { ...createPublicKey(pem).export({ format: "jwk" }), kid, alg: "RS256", use: "sig" };
  }

  #sign(claims: object, header: object = {}): string {
    const { kid, pem } = this.#signingKey();
    const iat = Math.floor(this.#now() / 1000);
    const standard = { iss: this.url, jti: randomUUID(), iat, nbf: iat, exp: iat + this.tokenLifetimeSeconds };
    const signed = `${encode({ typ: "JWT", alg: "RS256", kid, ...header })}.${encode({ ...standard, ...claims })}`;
    return `${signed}.${sign("sha256", Buffer.from(signed), pem).toString("base64url")}`;
  }
}
