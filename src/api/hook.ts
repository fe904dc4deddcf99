import * as z from "zod";

const Switch = z.enum(["true", "false"]).optional();

export const HookQuery = z.strictObject({
  item: z.string().optional().describe("An item's number or key. Default: one item for each session."),
  timeout: z.coerce.number().min(1).max(3600).optional().describe("Seconds to wait for an answer. Default 540."),
  remember: z.coerce
    .number()
    .int()
    .min(0)
    .max(31_622_400)
    .optional()
    .describe("Seconds for which a pass allows an identical call in the same session."),
  private: Switch.describe("Only the approvers' page shows the call, and only a passkey passes."),
  public: Switch.describe("Post the call even in a public repository."),
});
export type HookQuery = z.infer<typeof HookQuery>;

export const PermissionRequest = z
  .looseObject({
    hook_event_name: z
      .string()
      .refine(
        (name) => name.toLowerCase() === "permissionrequest",
        "expected PermissionRequest. For other events a failed request would let the tool run, so use `tickmark hook`",
      )
      .describe("`PermissionRequest`, in any case."),
    session_id: z.string().optional().describe("Needed unless `item` is given and `remember` is not."),
    cwd: z.string().nullish(),
    tool_name: z.string(),
    tool_input: z.unknown().describe("An object."),
  })
  .meta({ id: "PermissionRequest" });
export type PermissionRequest = z.infer<typeof PermissionRequest>;

export const PermissionResponse = z
  .object({
    hookSpecificOutput: z
      .object({
        hookEventName: z.literal("PermissionRequest"),
        decision: z.union([
          z.object({ behavior: z.literal("allow") }),
          z.object({ behavior: z.literal("deny"), message: z.string() }),
        ]),
      })
      .optional()
      .describe("Left out if nobody answered, so that the host asks in its own way."),
  })
  .meta({ id: "PermissionResponse" });
export type PermissionResponse = z.infer<typeof PermissionResponse>;
