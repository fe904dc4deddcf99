import { DEFAULT_TIMEOUT } from "../../api/constants.ts";
import type { HookContext, HookFlags } from "../hook.ts";
import type { Parser } from "../parser.ts";
import { REQUEST_FLAGS } from "../request.ts";
import { duration } from "../values.ts";

const FIELDS = [
  "slackChannel",
  "approvers",
  "exclude",
  "quorum",
  "expiresInSeconds",
  "title",
  "via",
  "private",
  "notify",
  "notifyNobody",
  "remindAfterSeconds",
] as const;

const NOTES = `
On PreToolUse it prints allow, or exits 2 to block the tool. On
PermissionRequest it prints allow, deny with the reason, or {} if nobody
answered, and exits 2 if it cannot ask. On PostToolUse, PostToolUseFailure
and Stop it never exits 2.`;

export function addHook(program: Parser, context: HookContext): void {
  program
    .subcommand(
      "hook",
      "As an agent's PermissionRequest or PreToolUse hook, have a person approve a tool call",
      "acme/widgets < call.json",
      "acme/widgets#12 --approvers alice < call.json",
    )
    .addHelpText("after", NOTES)
    .argument("<where>", "owner/repo, for one item a session; or an item, such as owner/repo#12")
    .option("--timeout <time>", "then cancel the round", duration, DEFAULT_TIMEOUT)
    .option("--remember <time>", "for this long, a pass allows the same call in the same session", duration)
    .option("--public", "post the call on an issue, even in a public repository")
    .flags(FIELDS.map((field) => REQUEST_FLAGS[field]))
    .option("--no-private", "post the call on a private repository's issue (default: --private)")
    .action(async (where: string, flags: HookFlags) => {
      const { runHook } = await import("../hook.ts");
      await runHook(context, where, flags);
    });
}
