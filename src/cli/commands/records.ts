// The commands that make one call, or one for each item.
import type { Command } from "commander";
import { repositoryName } from "../../client/names.ts";
import { type Context, connect, ITEM_HELP, JSON_HELP, type JsonOption, subcommand } from "../context.ts";
import { describeDecision } from "../describe.ts";
import { collect, entriesOf } from "../pages.ts";
import { printGate } from "./wait.ts";

const ITEMS_AT_ONCE = 8;

export function addCancel(program: Command, context: Context): void {
  subcommand(program, "cancel", "Cancel a gate's open round", "acme/widgets#12 deploy")
    .argument("<item>", ITEM_HELP)
    .argument("<name>", "the gate's name")
    .option("--json", JSON_HELP)
    .action(async (item: string, name: string, { json }: JsonOption) => {
      const gate = await connect(context).cancel(item, name);
      if (gate.state !== "cancelled") context.terminal.note("The round had already ended, so nothing was cancelled.");
      printGate(context, gate, json);
    });
}

export function addTrack(program: Command, context: Context): void {
  subcommand(program, "track", "Collect an item's messages from now on, without opening a gate", "acme/widgets#12")
    .argument("<item>", ITEM_HELP)
    .option("--json", JSON_HELP)
    .action(async (item: string, { json }: JsonOption) => {
      const tracked = await connect(context).track(item);
      if (json) context.terminal.json(tracked);
      else context.terminal.print(`${tracked.workItem} is tracked.`);
    });
}

export function addDecisions(program: Command, context: Context): void {
  subcommand(program, "decisions", "Show who decided what on an item", "acme/widgets#12 --json")
    .argument("<item>", ITEM_HELP)
    .option("--json", JSON_HELP)
    .action(async (item: string, { json }: JsonOption) => {
      const { terminal } = context;
      const answer = await connect(context).decisions(item);
      if (json) return terminal.json(answer);
      if (answer.history.length === 0) terminal.print(`No decisions on ${answer.workItem}.`);
      for (const decision of answer.history) {
        const isCurrent = answer.decisions[decision.gate]?.round === decision.round;
        terminal.print(`${isCurrent ? "" : "(superseded) "}${describeDecision(decision)}`);
      }
    });
}

export function addExport(program: Command, context: Context): void {
  subcommand(program, "export", "Print every decision in a repository, as JSON Lines", "acme/widgets > decisions.jsonl")
    .argument("<repository>", "owner/repo")
    .option("--json", "changes nothing: the output is always JSON")
    .action(async (given: string) => {
      const { terminal } = context;
      const client = connect(context);
      const repository = repositoryName(given);
      const items = await collect(
        entriesOf(
          async (page) => (await client.items(repository, page)).items,
          ({ number }) => number,
        ),
      );
      let count = 0;
      for (let at = 0; at < items.length && !terminal.closed; at += ITEMS_AT_ONCE) {
        const reads = items
          .slice(at, at + ITEMS_AT_ONCE)
          .map(({ number }) => client.decisions(`${repository}#${number}`));
        const answers = await Promise.all(reads).catch((error: unknown) => {
          terminal.note(`The export is incomplete: it stopped after ${at} of ${items.length} items.`);
          throw error;
        });
        const decisions = answers.flatMap(({ history }) => history);
        for (const decision of decisions) terminal.jsonLine(decision);
        count += decisions.length;
      }
      if (!terminal.closed) terminal.note(`Decisions: ${count}. Items read: ${items.length}.`);
    });
}
