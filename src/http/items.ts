import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Events, Messages } from "../api/events.ts";
import { Items, SlackThread, Synced, Tracked } from "../api/item.ts";
import { channelDirectory, repositoryDirectory } from "../objects.ts";
import { Problem, unwrap } from "../problem.ts";
import { locate, repositoryIdOf, verify } from "./locate.ts";
import {
  ITEM,
  ItemParams,
  json,
  jsonBody,
  PageQuery,
  problems,
  REPOSITORY,
  RepositoryParams,
  type Router,
  repositoryOf,
  router,
  secured,
  Wait,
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
  async (c) => {
    const { item, workItem, call } = await verify(c, c.req.valid("param"));
    await call((stub) => stub.track(item));
    return c.json({ workItem }, 200);
  },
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
  async (c) => {
    const thread = c.req.valid("json");
    if (!c.var.config.slackApp) throw new Problem("slack-disabled", "Slack is off, as SLACK_BOT_TOKEN is not set.");
    const { item, key, call } = await verify(c, c.req.valid("param"));
    const bound = await channelDirectory(c.env, thread.channel)((channel) => channel.bind(thread.threadTs, key));
    if (!bound) throw new Problem("thread-taken", "That thread is bound to another item.");
    await call((stub) => stub.track(item, thread));
    return c.json(thread, 200);
  },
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
  async (c) => {
    const { workItem, call } = await locate(c, c.req.valid("param"));
    return c.json({ workItem, pending: unwrap(await call((stub) => stub.sync())) }, 200);
  },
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
  async (c) => {
    const { call } = await locate(c, c.req.valid("param"));
    return c.json(await call((stub) => stub.events(c.req.valid("query"))), 200);
  },
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${ITEM}/messages`,
    summary: "Read the inbox, or wait for a message",
    request: { params: ItemParams, query: PageQuery.extend({ wait: Wait }) },
    responses: { 200: json("Messages, oldest first", Messages), ...problems },
  }),
  async (c) => {
    const { call } = await locate(c, c.req.valid("param"));
    return c.json(await call((stub) => stub.messages(c.req.valid("query"))), 200);
  },
);

itemRoutes.openapi(
  createRoute({
    ...secured,
    method: "get",
    path: `${REPOSITORY}/items`,
    summary: "List a repository's tracked items",
    request: { params: RepositoryParams, query: PageQuery.extend({ waiting: z.enum(["true", "false"]).optional() }) },
    responses: { 200: json("Items, by number", Items), ...problems },
  }),
  async (c) => {
    const { waiting, ...page } = c.req.valid("query");
    const id = await repositoryIdOf(c, repositoryOf(c.var.config, c.req.valid("param")));
    return c.json(
      await repositoryDirectory(c.env, id)((directory) => directory.items({ ...page, waiting: waiting === "true" })),
      200,
    );
  },
);
