import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Events, Messages } from "../api/events.ts";
import { Items, SlackThread, Synced, Tracked } from "../api/item.ts";
import { ItemsQuery, MessagesQuery, PageQuery } from "../api/queries.ts";
import { bindSlackThread, readEvents, readMessages, sync, track } from "../service/items.ts";
import { listItems } from "../service/listing.ts";
import {
  ITEM,
  ItemParams,
  itemOf,
  json,
  jsonBody,
  problems,
  REPOSITORY,
  RepositoryParams,
  type Router,
  repositoryOf,
  router,
  secured,
} from "./route.ts";

export const itemRoutes: Router = router();

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "put",
    path: ITEM,
    summary: "Track an item, so that its messages are collected",
    request: { params: ItemParams, body: { ...jsonBody(z.strictObject({})), required: false } },
    responses: { 200: json("It is tracked", Tracked), ...problems },
  }),
  async (c) => c.json(await track(c.var.context, itemOf(c.req.valid("param"))), 200),
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "put",
    path: `${ITEM}/slack-thread`,
    summary: "Bind an existing Slack thread to the item",
    request: { params: ItemParams, body: jsonBody(SlackThread) },
    responses: { 200: json("It is bound", SlackThread), ...problems },
  }),
  async (c) => c.json(await bindSlackThread(c.var.context, itemOf(c.req.valid("param")), c.req.valid("json")), 200),
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "post",
    path: `${ITEM}/sync`,
    summary: "Read the thread now",
    request: { params: ItemParams },
    responses: { 200: json("It was read and judged", Synced), ...problems },
  }),
  async (c) => c.json(await sync(c.var.context, itemOf(c.req.valid("param"))), 200),
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${ITEM}/events`,
    summary: "Read the audit log",
    request: { params: ItemParams, query: PageQuery },
    responses: { 200: json("Events, oldest first", Events), ...problems },
  }),
  async (c) => c.json(await readEvents(c.var.context, itemOf(c.req.valid("param")), c.req.valid("query")), 200),
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${ITEM}/messages`,
    summary: "Read the inbox, or wait for a message",
    request: { params: ItemParams, query: MessagesQuery },
    responses: { 200: json("Messages, oldest first", Messages), ...problems },
  }),
  async (c) => c.json(await readMessages(c.var.context, itemOf(c.req.valid("param")), c.req.valid("query")), 200),
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${REPOSITORY}/items`,
    summary: "List a repository's tracked items",
    request: { params: RepositoryParams, query: ItemsQuery },
    responses: { 200: json("Items, by number", Items), ...problems },
  }),
  async (c) => c.json(await listItems(c.var.context, repositoryOf(c.req.valid("param")), c.req.valid("query")), 200),
);
