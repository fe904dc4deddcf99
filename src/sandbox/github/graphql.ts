import {
  type DocumentNode,
  defaultFieldResolver,
  execute,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  type OperationDefinitionNode,
  parse,
  validate,
} from "graphql";
import { NOT_ACCESSIBLE } from "./access.ts";
import type { GitHub } from "./github.ts";

interface Compiled {
  document?: DocumentNode;
  operation?: OperationDefinitionNode | null;
  errors: readonly GraphQLError[];
}

export interface GraphqlRequest extends Compiled {
  query: string;
  variables: Record<string, unknown>;
}

const DOCUMENTS_KEPT = 200;
/** By schema, so that the many short-lived stand-ins of a simulation share one cache. */
const documents = new WeakMap<GraphQLSchema, Map<string, Compiled>>();

/** An error with the `type` that GitHub puts beside the message. */
export function failure(type: string, message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { type } });
}

export function forbidden(): GraphQLError {
  return failure("FORBIDDEN", NOT_ACCESSIBLE);
}

export function prepare(schema: GraphQLSchema, query: string, variables: Record<string, unknown>): GraphqlRequest {
  const cache = documents.get(schema) ?? new Map<string, Compiled>();
  documents.set(schema, cache);
  if (cache.size > DOCUMENTS_KEPT) cache.clear();
  const compiled = cache.get(query) ?? compile(schema, query);
  cache.set(query, compiled);
  return { ...compiled, query, variables };
}

/** The response body. Errors travel with HTTP 200, beside whatever data could be resolved. */
export async function run({ schema, withheld }: GitHub, request: GraphqlRequest, rootValue: object): Promise<object> {
  const { document, variables: variableValues } = request;
  const fieldResolver: GraphQLFieldResolver<unknown, unknown> = (source, args, context, info) => {
    if (withheld.has(info.fieldName)) throw forbidden();
    return defaultFieldResolver(source, args, context, info);
  };
  const { data, errors } = document
    ? await execute({ schema, document, rootValue, variableValues, fieldResolver })
    : { data: undefined, errors: request.errors };
  return {
    data,
    errors: errors?.map(({ extensions, path, locations, message }) => ({
      type: extensions.type,
      path,
      locations,
      message,
    })),
  };
}

function compile(schema: GraphQLSchema, query: string): Compiled {
  try {
    const document = parse(query);
    const errors = validate(schema, document);
    return errors.length > 0 ? { errors } : { document, operation: getOperationAST(document), errors };
  } catch (error) {
    if (error instanceof GraphQLError) return { errors: [error] };
    throw error;
  }
}
