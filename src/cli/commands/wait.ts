import type { Command } from "commander";
import type { Tickmark } from "../../client/client.ts";
import { type Context, connect, ITEM_HELP, JSON_HELP, type JsonOption, subcommand } from "../context.ts";
import { addFlags } from "../parser.ts";
import { wholeNumber } from "../values.ts";
import { awaitRound, deadline, WAIT_FLAGS, type WaitFlags } from "../waiting.ts";

export function addWait(program: Command, context: Context): void {
  const command = subcommand(
    program,
    "wait",
    "Wait for one round of a gate to end",
    "acme/widgets#12 spec-quiz",
    "acme/widgets#12 plan --stop-on stop",
  )
    .argument("<item>", ITEM_HELP)
    .argument("<name>", "the gate's name")
    .option("--round <number>", "the round to wait for (default: the current one)", wholeNumber(1));
  addFlags(command, Object.values(WAIT_FLAGS))
    .option("--json", JSON_HELP)
    .action(async (item: string, name: string, flags: WaitFlags & JsonOption & { round?: number }) => {
      await awaitRound(context, connectUntil(context, flags.timeout), item, name, flags);
    });
}

export function connectUntil(context: Context, timeout: number | undefined): Tickmark {
  return connect(context, timeout ? deadline(timeout, "Run tickmark wait to go on waiting.") : undefined);
}
