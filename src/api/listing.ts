import * as z from "zod";
import { Requester, State, Time } from "./gate.ts";
import { Kind } from "./gate-request.ts";

export const Failing = z
  .object({
    operation: z.string().describe("What is being tried, such as `read`, `comment`, `status` or `callback`."),
    since: Time,
    detail: z.string().describe("How the latest attempt failed."),
  })
  .meta({ id: "Failing" });
export type Failing = z.infer<typeof Failing>;

/** No retry mends a round that cannot pass, or a team that GitHub does not show, so these are stuck at once. */
export const LASTING = ["passing", "teams"];
export const isLasting = ({ operation }: Failing): boolean => LASTING.includes(operation);

export const ListedGate = z
  .object({
    workItem: z.string(),
    name: z.string(),
    round: z.int(),
    kind: Kind,
    title: z.string().nullable(),
    requestedBy: Requester.nullable().describe("Null for a round that has not changed since release 0.2.0 listed it."),
    state: State,
    openedAt: Time,
    endedAt: Time.nullable(),
    expiresAt: Time.nullable(),
    waitingFor: z.array(z.string()),
    comment: z.string().nullable(),
    page: z.string().nullable(),
    blocked: z.string().nullable().describe("As the gate's own `blocked`."),
    stuck: Failing.nullable().describe("A call that has been failing for five minutes, or why the round cannot pass."),
  })
  .meta({ id: "ListedGate" });
export type ListedGate = z.infer<typeof ListedGate>;

export const OwnerGates = z
  .object({
    gates: z
      .array(ListedGate)
      .describe(
        "Oldest first, from the repositories that the caller reaches. The list lags by a moment, " +
          "and rounds from release 0.1.0 appear once their item is next used.",
      ),
    next: z.string().nullable().describe("The `after` of the next page; null at the end."),
  })
  .meta({ id: "OwnerGates" });
export type OwnerGates = z.infer<typeof OwnerGates>;

export const OwnerRepositories = z
  .object({
    repositories: z.array(z.string()).describe("Each as owner/repo. A name can come again on a later page."),
    next: z.string().nullable().describe("The `after` of the next page; null at the end."),
  })
  .meta({ id: "OwnerRepositories" });
export type OwnerRepositories = z.infer<typeof OwnerRepositories>;

export const StoredRepositories = OwnerRepositories.extend({
  repositories: z
    .array(z.object({ id: z.int(), name: z.string().describe("The last that is known, as owner/repo.") }))
    .describe("Two can have one name, and an id can come again on a later page."),
}).meta({ id: "StoredRepositories" });
export type StoredRepositories = z.infer<typeof StoredRepositories>;
