import * as z from "zod";
import { Gate } from "./gate.ts";

export const ParkingQuery = z.strictObject({
  round: z.coerce.number().int().min(1),
  step: z
    .string()
    .regex(/^[\w-]{1,64}$/, "expected up to 64 of A-Z, a-z, 0-9, _ and -")
    .describe("Any id that tells this step from the others of its run. With it, a call is safe to repeat."),
});
export type ParkingQuery = z.infer<typeof ParkingQuery>;

export const Parking = z
  .object({
    parked: z.boolean().describe("Whether this step is parked on the round now."),
    reason: z.string().nullable().describe("Why it could not park on a round that is open."),
    others: z.int().describe("How many other steps, of any run, are parked on the round."),
    gate: Gate,
  })
  .meta({ id: "Parking" });
export type Parking = z.infer<typeof Parking>;

/** Why a parked run was not re-run. */
export const NoRerun = z
  .enum([
    "not-passed",
    "stopped",
    "lapsed",
    "overturned",
    "replaced",
    "erased",
    "disabled",
    "run-cancelled",
    "run-not-failed",
    "rerun-since",
    "too-old",
    "refused",
    "unconfirmed",
  ])
  .describe(
    "`tickmark why` explains each. With `rerun-since`, someone else re-ran the run first. With `unconfirmed`, GitHub never answered the request, which is not sent twice.",
  );
export type NoRerun = z.infer<typeof NoRerun>;
