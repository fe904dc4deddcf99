import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { type ItemName, ProblemDocument } from "../api/item.ts";
import { Owner, Repo } from "../api/names.ts";
import { type Config, coversRepository } from "../config/config.ts";
import type { Env } from "../env.ts";
import { describeIssues, Problem } from "../problem.ts";

export type AppEnv = { Bindings: Env; Variables: { config: Config } };
export type Router = OpenAPIHono<AppEnv>;

export function router(): Router {
  return new OpenAPIHono<AppEnv>({
    defaultHook: (result) => {
      if (!result.success) throw new Problem("invalid-request", describeIssues(result.error));
    },
  });
}

export const REPOSITORY = "/v1/repos/{owner}/{repo}";
export const ITEM = `${REPOSITORY}/items/{number}`;

export const RepositoryParams = z.object({ owner: Owner, repo: Repo });
export const ItemParams = RepositoryParams.extend({
  number: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1),
});

/** `owner/repo`, if the service is configured for it. */
export function repositoryOf(config: Config, { owner, repo }: z.infer<typeof RepositoryParams>): string {
  const repository = `${owner.replace("@", "")}/${repo}`;
  if (coversRepository(config, repository)) return repository;
  throw new Problem("repository-not-configured", `${repository} is not in CONFIG.repositories.`);
}

export function itemNameOf(config: Config, params: z.infer<typeof ItemParams>): ItemName {
  return { repository: repositoryOf(config, params), number: params.number };
}

export function json<T extends z.ZodType>(description: string, schema: T) {
  return { description, content: { "application/json": { schema } } };
}

/** What every /v1 route has in common. */
export const secured = { security: [{ bearer: [] }] };
export const problems = {
  default: { description: "A problem", content: { "application/problem+json": { schema: ProblemDocument } } },
};

export const jsonBody = <T extends z.ZodType>(schema: T) => ({
  required: true,
  content: { "application/json": { schema } },
});

export const Wait = z.coerce.number().min(0).max(60).default(0).describe("Seconds for which to hold the request.");
export const PageQuery = z.strictObject({
  after: z.coerce.number().int().min(0).default(0).describe("The last `seq` or number seen."),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
