import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { type ItemName, ProblemDocument } from "../api/item.ts";
import { Owner, Repo } from "../api/names.ts";
import type { Config } from "../config/config.ts";
import type { Env } from "../env.ts";
import { describeIssues, Problem } from "../problem.ts";
import type { Context } from "../service/context.ts";

export type AppEnv = { Bindings: Env; Variables: { config: Config; context: Context } };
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

export const repositoryOf = ({ owner, repo }: z.infer<typeof RepositoryParams>): string =>
  `${owner.replace("@", "")}/${repo}`;

export const itemOf = (params: z.infer<typeof ItemParams>): ItemName => ({
  repository: repositoryOf(params),
  number: params.number,
});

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
