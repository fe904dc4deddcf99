// The commands that make one call, or one for each page.

import type { Decisions } from "../../api/gate.ts";
import type { Page, Tickmark } from "../../client/client.ts";
import { isKeyed } from "../../client/names.ts";
import { pagesOf } from "../../client/pages.ts";
import { FIRST_CONTACT, retry } from "../../common/retry.ts";
import { faultOfPass } from "../../rules/holds.ts";
import { printGate, reportingRetries } from "../await-round.ts";
import { type Context, connect, type JsonOption } from "../context.ts";
import { describeDecision } from "../describe.ts";
import type { Parser } from "../parser.ts";
import { filled, wholeNumber } from "../values.ts";

export function addCancel(program: Parser, context: Context): void {
  program
    .subcommand("cancel", "Cancel a gate's open round", "acme/widgets#12 deploy")
    .itemArgument()
    .argument("<name>", "the gate's name")
    .option("--round <number>", "cancel only this round, and no later one", wholeNumber(1))
    .jsonOption()
    .action(async (item: string, name: string, { round, json }: JsonOption & { round?: number }) => {
      const gate = await connect(context).cancel(item, name, { round });
      if (gate.state !== "cancelled") context.terminal.note("The round had already ended, so nothing was cancelled.");
      await printGate(context, gate, json);
    });
}

export function addTrack(program: Parser, context: Context): void {
  program
    .subcommand("track", "Collect an item's messages from now on, without opening a gate", "acme/widgets#12")
    .itemArgument()
    .option("--title <text>", "the title of the issue, if this opens one for a key", filled)
    .jsonOption()
    .action(async (item: string, { title, json }: JsonOption & { title?: string }) => {
      const client = connect(context);
      const retries = { ...reportingRetries(context), within: isKeyed(item) ? FIRST_CONTACT : 0 };
      const tracked = await retry(() => client.track(item, { title }), retries);
      if (json) context.terminal.json(tracked);
      else context.terminal.print(`${tracked.workItem} is tracked.`);
    });
}

export function addDecisions(program: Parser, context: Context): void {
  program
    .subcommand("decisions", "Show who decided what on an item", "acme/widgets#12 --json")
    .itemArgument()
    .jsonOption()
    .action(async (item: string, { json }: JsonOption) => {
      const { terminal } = context;
      const answer = await allDecisions(connect(context), item);
      if (json) return terminal.json(answer);
      if (answer.history.length === 0) terminal.print(`No decisions on ${answer.workItem}.`);
      for (const decision of answer.history) {
        const isCurrent = answer.decisions[decision.gate]?.round === decision.round;
        const fault = decision.passed ? faultOfPass(decision, { at: Date.now() }) : null;
        const mark = fault ?? (isCurrent ? null : "superseded");
        terminal.print(`${mark ? `(${mark}) ` : ""}${describeDecision(decision)}`);
      }
    });
}

export function addSync(program: Parser, context: Context): void {
  program
    .subcommand("sync", "Have the service read an item's thread now", "acme/widgets#12")
    .itemArgument()
    .jsonOption()
    .action(async (item: string, { json }: JsonOption) => {
      const synced = await connect(context).sync(item);
      const pending = synced.pending ? ` Replies and ticks that must still wait: ${synced.pending}.` : "";
      if (json) context.terminal.json(synced);
      else context.terminal.print(`${synced.workItem} is up to date.${pending}`);
    });
}

/** The pages of the history, as one answer. */
async function allDecisions(client: Tickmark, item: string): Promise<Decisions> {
  const whole: Decisions = { workItem: item, decisions: {}, history: [] };
  const read = (page: Page): Promise<Decisions> => client.decisions(item, { ...page, current: "page" });
  for await (const page of pagesOf("history", read)) {
    whole.workItem = page.workItem;
    Object.assign(whole.decisions, page.decisions);
    whole.history.push(...page.history);
  }
  return whole;
}

export function addReceipt(program: Parser, context: Context): void {
  program
    .subcommand("receipt", "Print a decision's signed receipt", "acme/widgets#12 deploy > receipt.json")
    .itemArgument()
    .argument("<name>", "the gate's name")
    .option("--round <number>", "the decided round (default: the current one)", wholeNumber(1))
    .option("--json", "changes nothing: the output is always JSON")
    .action(async (item: string, name: string, { round }: { round?: number }) => {
      context.terminal.jsonLine(await connect(context).receipt(item, name, { round }));
    });
}

const ERASE_NOTES = `
It needs API_TOKEN. The account's text becomes null in everything stored for the
item, under any of its logins. The login, the ids and textSha256, against which
short words can be guessed, stay as the record.`;

export function addErase(program: Parser, context: Context): void {
  program
    .subcommand("erase", "Remove one person's words from what is stored for an item", "acme/widgets#12 --actor alice")
    .addHelpText("after", ERASE_NOTES)
    .itemArgument()
    .requiredOption("--actor <login>", "whose words", filled)
    .jsonOption()
    .action(async (item: string, { actor, json }: JsonOption & { actor: string }) => {
      const { terminal } = context;
      const answer = await connect(context).erase(item, actor);
      if (json) return terminal.json(answer);
      terminal.print(`Texts by ${actor} erased from ${answer.workItem}: ${answer.erased}.`);
      terminal.note("Who decided what stays. So do the comments on GitHub and the messages in Slack.");
    });
}
