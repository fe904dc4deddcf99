import { z } from "zod";

export const Check = z
  .object({
    name: z.string(),
    status: z.enum(["ok", "warning", "failed", "unknown"]).describe("`unknown` could not be checked."),
    detail: z.string().describe("What was found and, unless it is ok, what to do."),
  })
  .meta({ id: "Check" });
export type Check = z.infer<typeof Check>;

export const Diagnosis = z
  .object({ ok: z.boolean().describe("No check is failed or unknown."), checks: z.array(Check) })
  .meta({ id: "Diagnosis" });
export type Diagnosis = z.infer<typeof Diagnosis>;
