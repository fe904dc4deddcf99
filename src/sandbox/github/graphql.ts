import {
  type DocumentNode,
  defaultFieldResolver,
  execute,
  type FieldNode,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  getOperationAST,
  Kind,
  parse,
  validate,
} from "graphql";
import { NOT_ACCESSIBLE } from "./credentials.ts";
import type { GitHub } from "./github.ts";

interface Compiled {
  document?: DocumentNode;
  /** Those at the top of its operation. */
  fields: FieldNode[];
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
  const fieldResolver: GraphQLFieldResolver<object, unknown> = (source, args, context, info) => {
    if (withheld.has(info.fieldName)) throw forbidden();
    // Not a null, which a caller would take for GitHub's own answer.
    if (!(info.fieldName in source)) throw new Error(`The sandbox does not serve ${info.fieldName}.`);
    return defaultFieldResolver(source, args, context, info);
  };
  const { data, errors } = document
    ? await execute({ schema, document, rootValue, variableValues, fieldResolver })
    : { data: undefined, errors: request.errors };
  return { data, errors: errors?.map(({ extensions, path, message }) => ({ type: extensions.type, path, message })) };
}

function compile(schema: GraphQLSchema, query: string): Compiled {
  try {
    const document = parse(query);
    const errors = validate(schema, document);
    if (errors.length > 0) return { fields: [], errors };
    const selections = getOperationAST(document)?.selectionSet.selections ?? [];
    return { document, fields: selections.filter((each) => each.kind === Kind.FIELD), errors };
  } catch (error) {
    if (error instanceof GraphQLError) return { fields: [], errors: [error] };
    throw error;
  }
}

export interface PageArguments {
  first?: number | null;
  last?: number | null;
  after?: string | null;
}

export interface Listing<Item> {
  name: string;
  /** In the order of their keys. */
  items: readonly Item[];
  /** How many of them, from the start, a read can see. By default, all. */
  count?: number;
  /** By default, the position. */
  key?(item: Item, index: number): number;
  view(item: Item): object | null;
}

const LARGEST_PAGE = 100;

/** How many leading items pass, given that none passes after one has failed. */
export function countLeading<Item>(items: readonly Item[], passes: (item: Item, index: number) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as Item, middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One page. A cursor holds a key and not a position, so it outlives the item that it came from. */
export function connection<Item>(listing: Listing<Item>, page: PageArguments): object {
  const { name, items, count = items.length, key = (_, index) => index, view } = listing;
  const size = page.first ?? page.last;
  if (size == null) {
    throw failure("MISSING_PAGINATION_BOUNDARIES", `You must provide a \`first\` or \`last\` value for \`${name}\`.`);
  }
  if (size < 0 || size > LARGEST_PAGE) {
    throw failure("EXCESSIVE_PAGINATION", `Requesting ${size} records on \`${name}\` exceeds the limit of 100.`);
  }
  const after = page.after == null ? -1 : keyIn(page.after);
  let start = countLeading(items, (item, i) => i < count && key(item, i) <= after);
  let end = count;
  if (page.first != null) end = Math.min(end, start + size);
  else start = Math.max(start, end - size);

  const edges = items.slice(start, end).map((item, i) => ({
    cursor: btoa(`cursor:${key(item, start + i)}`),
    node: view(item),
  }));
  const pageInfo = { hasNextPage: end < count, endCursor: edges.at(-1)?.cursor };
  return { edges, nodes: edges.map(({ node }) => node), totalCount: count, pageInfo };
}

function keyIn(cursor: string): number {
  const [, key] = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!key) throw failure("INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(key);
}
