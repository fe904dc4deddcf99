import { schema } from "@octokit/graphql-schema";
import { buildClientSchema, type GraphQLSchema, type IntrospectionQuery } from "graphql";

/** GitHub's published schema. The package reads it from disk, so it is kept out of the stand-in itself. */
export function loadGitHubSchema(): GraphQLSchema {
  return buildClientSchema(schema.json as IntrospectionQuery, { assumeValid: true });
}
