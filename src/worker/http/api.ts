// The routes of the API. Each hands its checked input to a function of ../service.

import * as z from "zod";
import { Diagnosis, DoctorQuery } from "../../api/doctor.ts";
import { Events, Messages } from "../../api/events.ts";
import { DecisionHistory, Decisions, Gate, Rounds } from "../../api/gate.ts";
import { GateRequest } from "../../api/gate-request.ts";
import { HookEvent, HookQuery, PermissionResponse } from "../../api/hook.ts";
import {
  Erased,
  ItemKey,
  type ItemRef,
  ItemRequest,
  Items,
  LARGEST_NUMBER,
  SlackThread,
  Synced,
  Tracked,
} from "../../api/item.ts";
import { OwnerGates, OwnerRepositories, StoredRepositories } from "../../api/listing.ts";
import { Name, Owner, Repo } from "../../api/names.ts";
import { Parking, ParkingQuery } from "../../api/parking.ts";
import * as queries from "../../api/queries.ts";
import { Receipt } from "../../api/receipt.ts";
import { Refinements } from "../../api/refinements.ts";
import { canonical } from "../../rules/eligibility.ts";
import { VERSION } from "../../version.ts";
import * as gates from "../service/gates.ts";
import { answerHook } from "../service/hook.ts";
import * as items from "../service/items.ts";
import { listGates, listItems, listRepositories, listStoredRepositories } from "../service/listing.ts";
import { held } from "./held.ts";
import {
  deploymentOf,
  MARKDOWN,
  MB,
  type Route,
  readBody,
  readWithAttachment,
  resource,
  tokenOf,
  wantsDigest,
} from "./route.ts";

const PEM = "application/x-pem-file";

const RepositoryParams = z.object({ owner: Owner, repo: Repo });
const ItemParams = RepositoryParams.extend({
  number: z
    .union(
      [z.coerce.number().int().min(1).max(LARGEST_NUMBER), ItemKey],
      "expected a number, or a key such as release-train",
    )
    .describe("The number of an issue or pull request, or a key."),
});
const GateParams = ItemParams.extend({ name: Name });

const repositoryOf = ({ owner, repo }: z.infer<typeof RepositoryParams>): string => `${owner.replace("@", "")}/${repo}`;

function itemOf({ number, ...params }: z.infer<typeof ItemParams>): ItemRef {
  const repository = repositoryOf(params);
  return typeof number === "string" ? { repository, key: number } : { repository, number };
}

const ITEM = "/v1/repos/{owner}/{repo}/items/{number}";
const onDeployment = resource("/v1", z.object({}), () => null);
const onOwner = resource("/v1/owners/{owner}", z.object({ owner: Owner }), ({ owner }) => canonical(owner));
const onRepository = resource("/v1/repos/{owner}/{repo}", RepositoryParams, repositoryOf);
const onItem = resource(ITEM, ItemParams, itemOf);
const onGate = resource(`${ITEM}/gates/{name}`, GateParams, ({ name, ...params }) => ({ item: itemOf(params), name }));

const json = (description: string, schema: z.ZodType) => ({ description, content: { "application/json": { schema } } });

export const apiRoutes: Route[] = [
  onGate("put", "", {
    summary: "Open a gate",
    query: queries.AskQuery,
    body: GateRequest,
    read: readWithAttachment,
    responses: {
      200: json("The current round, which asks the same", Gate),
      201: json(
        "A new round, since the request differs, or the last round expired, was cancelled, lapsed or was overturned",
        Gate,
      ),
    },
    async run(context, { item, name }, { query, body }, http) {
      const { gate, created } = await gates.ask(context, item, name, body, query);
      return http.json(gate, created ? 201 : 200);
    },
  }),
  onGate("get", "", {
    summary: "Read a gate, or wait for its round to end",
    query: queries.GateQuery,
    responses: { 200: json("The gate", Gate) },
    run: (context, { item, name }, { query }) => gates.readGate(context, item, name, query),
  }),
  onGate("delete", "", {
    summary: "Cancel a gate's open round",
    query: queries.RoundQuery,
    responses: { 200: json("The gate", Gate) },
    run: (context, { item, name }, { query }) => gates.cancel(context, item, name, query),
  }),
  onGate("get", "/attachment", {
    summary: "Read the text of a round's attachment",
    query: queries.RoundQuery,
    responses: { 200: { description: "The text, as it was sent", content: { "text/plain": { schema: z.string() } } } },
    run: async (context, { item, name }, { query }, http) =>
      http.text(await gates.readAttachment(context, item, name, query), 200, { "x-content-type-options": "nosniff" }),
  }),
  onGate("put", "/parking", {
    summary: "Park the calling job on an open round, so that a pass re-runs its run's failed jobs",
    query: ParkingQuery,
    responses: { 200: json("Whether it is parked, and the gate", Parking) },
    run: (context, { item, name }, { query }) => gates.setParked(context, item, name, query, true),
  }),
  onGate("delete", "/parking", {
    summary: "Take back the calling job's parking",
    query: ParkingQuery,
    responses: { 200: json("Who else is parked, and the gate", Parking) },
    run: (context, { item, name }, { query }) => gates.setParked(context, item, name, query, false),
  }),
  onGate("get", "/receipt", {
    summary: "Get a decided round's signed receipt",
    query: queries.ReceiptQuery,
    responses: { 200: json("The receipt", Receipt) },
    run: (context, { item, name }, { query }) => gates.readReceipt(context, item, name, query),
  }),

  onItem("put", "", {
    summary: "Track an item, so that its messages are collected",
    body: ItemRequest.optional(),
    responses: { 200: json("It is tracked", Tracked) },
    run: (context, item, { body }) => items.track(context, item, body),
  }),
  onItem("put", "/slack-thread", {
    summary: "Bind an existing Slack thread to the item",
    body: SlackThread,
    responses: { 200: json("It is bound", SlackThread) },
    run: (context, item, { body }) => items.bindSlackThread(context, item, body),
  }),
  onItem("post", "/sync", {
    summary: "Read the thread now",
    responses: { 200: json("It was read and judged", Synced) },
    run: items.sync,
  }),
  onItem("get", "/decisions", {
    summary: "Read the item's decisions",
    query: queries.DecisionsQuery,
    responses: { 200: json("The decisions", z.union([Decisions, DecisionHistory])) },
    run: (context, item, { query }) => gates.readDecisions(context, item, query),
  }),
  onItem("get", "/rounds", {
    summary: "List the item's rounds, however they ended",
    query: queries.RoundsQuery,
    responses: { 200: json("Rounds, oldest first", Rounds) },
    run: (context, item, { query }) => gates.listRounds(context, item, query),
  }),
  onItem("get", "/events", {
    summary: "Read the audit log",
    query: queries.PageQuery,
    responses: { 200: json("Events, oldest first. New types and fields may be added", Events) },
    run: (context, item, { query }) => items.readEvents(context, item, query),
  }),
  onItem("get", "/messages", {
    summary: "Read the inbox, or wait for a message",
    query: queries.MessagesQuery,
    responses: { 200: json("Messages, oldest first", Messages) },
    run: (context, item, { query }) => items.readMessages(context, item, query),
  }),
  onItem("get", "/refinements", {
    summary: "Read which comments carry authority over the body",
    query: z.strictObject({}),
    responses: {
      200: {
        description: "The specification; with Accept: text/markdown, as a digest for a prompt",
        content: { "application/json": { schema: Refinements }, [MARKDOWN]: { schema: z.string() } },
      },
    },
    async run(context, item, _input, http) {
      http.header("vary", "accept");
      if (!wantsDigest(http)) return items.readRefinements(context, item);
      return http.body(await items.readDigest(context, item), 200, { "content-type": `${MARKDOWN}; charset=utf-8` });
    },
  }),
  onItem("delete", "/text", {
    summary: "Erase one person's words from what is stored for the item",
    query: queries.EraseQuery,
    responses: { 200: json("They are erased", Erased) },
    run: (context, item, { query }) => items.erase(context, item, query),
  }),

  onRepository("get", "/items", {
    summary: "List a repository's tracked items",
    query: queries.ItemsQuery,
    responses: { 200: json("Items, by number", Items) },
    run: (context, repository, { query }) => listItems(context, repository, query),
  }),
  onRepository("post", "/hook", {
    summary: "Ask a person about an agent's tool call, and wait for the answer",
    query: HookQuery,
    body: HookEvent,
    // A tool's response comes along, and may be several times its input.
    read: (http) => readBody(http, 16 * MB),
    responses: {
      200: json(
        "What the host expects. While a round is open, a space every five seconds precedes it",
        PermissionResponse,
      ),
    },
    run: (context, repository, input, http) =>
      held(http, (hungUp, onWait) =>
        answerHook(context, repository, input, { token: tokenOf(http) ?? "", hungUp, onWait }),
      ),
  }),

  onOwner("get", "/gates", {
    summary: "List the rounds of all an owner's repositories",
    query: queries.OwnerGatesQuery,
    responses: { 200: json("A page, which can be short or empty although `next` is set", OwnerGates) },
    run: (context, owner, { query }) => listGates(context, owner, query),
  }),
  onOwner("get", "/repos", {
    summary: "List an owner's configured repositories",
    query: queries.RepositoriesQuery,
    responses: { 200: json("A page of names", OwnerRepositories) },
    run: (context, owner, { query }) => listRepositories(context, owner, query),
  }),
  onOwner("get", "/stored-repos", {
    summary: "With API_TOKEN, list every repository of an owner for which anything may be stored",
    query: queries.RepositoriesQuery,
    responses: { 200: json("A page of ids and names", StoredRepositories) },
    run: (context, owner, { query }) => listStoredRepositories(context, owner, query),
  }),

  onDeployment("get", "/doctor", {
    summary: "Check the configuration, the credentials and what GitHub and Slack have granted",
    query: DoctorQuery,
    responses: { 200: json("What was found, good or bad", Diagnosis) },
    run: (context, _target, { query }, http) => items.diagnose(context, new URL(http.req.url).origin, query.item),
  }),

  // These two need no token.
  {
    method: "get",
    path: "/healthz",
    summary: "Check that the service runs and its settings are valid",
    responses: { 200: json("It does", z.object({ ok: z.literal(true), version: z.string() })) },
    handle: (http) => http.json({ ok: true, version: VERSION }),
  },
  {
    method: "get",
    path: "/receipt-key.pem",
    summary: "Get the public key that verifies receipts",
    responses: { 200: { description: "The key", content: { [PEM]: { schema: z.string() } } } },
    handle: (http) => http.body(gates.readReceiptKey(deploymentOf(http)), 200, { "content-type": PEM }),
  },
];
