import * as z from "zod";
import { CALL_ATTACHMENT, LATER_EVENTS } from "./constants.ts";
import type { Question } from "./gate-request.ts";

/** The hash of the tool call that a private gate asks about, if it does. */
export const privateCallOf = ({ private: isPrivate, attachment }: Question): string | undefined =>
  isPrivate && attachment?.name === CALL_ATTACHMENT ? attachment.sha256 : undefined;

const Switch = z.stringbool({ truthy: ["true"], falsy: ["false"], case: "sensitive" }).optional();

export const HookQuery = z.strictObject({
  item: z.string().optional().describe("An item's number or key. Default: one item for each session."),
  timeout: z.coerce
    .number()
    .min(1)
    .max(3600)
    .optional()
    .describe("Seconds to wait for an answer, which must be fewer than the host waits. Default 540."),
  remember: z.coerce
    .number()
    .int()
    .min(0)
    .max(31_622_400)
    .optional()
    .describe(
      "Seconds for which a pass allows the same call in the same session and directory, whatever its `description`. " +
        "A question is always asked again.",
    ),
  private: Switch.describe(
    "By default only the approvers' page shows the call. " +
      "With false, it is posted on a private repository's issue, and questions are left to the host.",
  ),
  public: Switch.describe("Post the call on an issue, even in a public repository, unless `private` is true."),
});
export type HookQuery = z.infer<typeof HookQuery>;

export const HookEvent = z
  .looseObject({
    hook_event_name: z
      .string()
      .refine(
        (name) => ["permissionrequest", ...LATER_EVENTS].includes(name.toLowerCase()),
        "expected PermissionRequest, PostToolUse, PostToolUseFailure or Stop. For PreToolUse a failed request would let the tool run, so use `tickmark hook`",
      )
      .describe(
        "In any case. `PermissionRequest` asks. `PostToolUse` and `PostToolUseFailure` cancel the session's open prompts for that call, and `Stop` all of them.",
      ),
    session_id: z.string().optional().describe("Needed unless `item` is given and `remember` is not."),
    cwd: z.string().nullish(),
    tool_name: z.string().optional().describe("Needed, except by `Stop`."),
    tool_input: z.unknown().optional().describe("An object, of up to 1 MB as JSON. Needed, except by `Stop`."),
  })
  .meta({ id: "HookEvent" });
export type HookEvent = z.infer<typeof HookEvent>;

const updatedInput = z
  .record(z.string(), z.unknown())
  .optional()
  .describe("For ExitPlanMode, its input. For AskUserQuestion, its input with `answers`.");

export const PermissionResponse = z
  .object({
    hookSpecificOutput: z
      .object({
        hookEventName: z.literal("PermissionRequest"),
        decision: z.union([
          z.object({ behavior: z.literal("allow"), updatedInput }),
          z.object({ behavior: z.literal("deny"), message: z.string() }),
        ]),
      })
      .optional()
      .describe("Left out if nobody answered, so that the host asks in its own way, and for the other events."),
  })
  .meta({ id: "PermissionResponse" });
export type PermissionResponse = z.infer<typeof PermissionResponse>;
