import * as z from "zod";
import { OwnerRepositories } from "../api/listing.ts";
import { RepositoriesQuery } from "../api/queries.ts";
import { listRepositories, readReceiptKey } from "../service/audit.ts";
import { deploymentOf, json, OWNER, OwnerParams, operation, type Route } from "./route.ts";

const PEM = "application/x-pem-file";

export const auditRoutes: Route[] = [
  {
    method: "get",
    path: "/receipt-key.pem",
    summary: "Get the public key that verifies receipts",
    responses: { 200: { description: "The key", content: { [PEM]: { schema: z.string() } } } },
    handle: (http) => http.body(readReceiptKey(deploymentOf(http)), 200, { "content-type": PEM }),
  },
  operation(
    {
      method: "get",
      path: `${OWNER}/repos`,
      summary: "List an owner's configured repositories",
      params: OwnerParams,
      query: RepositoriesQuery,
      responses: { 200: json("A page of names", OwnerRepositories) },
    },
    (context, { params, query }) => listRepositories(context, params.owner, query),
  ),
];
