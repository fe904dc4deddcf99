// Receipts, and erasing.
import type { Command } from "commander";
import { isKeyed, itemName } from "../../client/names.ts";
import { describeEnd, endingOfDecision } from "../../gates/explanations.ts";
import type { Verified } from "../../receipts/verify.ts";
import { type Context, connect, ITEM_HELP, JSON_HELP, type JsonOption, subcommand } from "../context.ts";
import { describeRequester, lines, roundName } from "../describe.ts";
import { EXIT, misuse } from "../exit.ts";
import { readText } from "../files.ts";
import { readSigners } from "../settings-file.ts";
import { filled, instant, wholeNumber } from "../values.ts";

export function addReceipt(program: Command, context: Context): void {
  subcommand(program, "receipt", "Print a decision's signed receipt", "acme/widgets#12 deploy > receipt.json")
    .argument("<item>", ITEM_HELP)
    .argument("<name>", "the gate's name")
    .option("--round <number>", "the decided round (default: the current one)", wholeNumber(1))
    .option("--json", "changes nothing: the output is always JSON")
    .action(async (item: string, name: string, { round }: { round?: number }) => {
      context.terminal.jsonLine(await connect(context).receipt(item, name, { round }));
    });
}

interface VerifyFlags extends JsonOption {
  key: string;
  gate: string;
  digest?: string;
  item?: string;
  repositoryId?: number;
  passkeys?: string;
  at?: number;
}

export function addVerify(program: Command, context: Context): void {
  subcommand(
    program,
    "verify",
    "Check a receipt offline; exits 0 only for a valid pass that matches",
    "receipt.json --key receipt-key.pem --gate deploy --digest 9f2c41aa07be",
  )
    .argument("<file>", "the receipt, or - for standard input")
    .requiredOption("--key <file>", "the service's public key, from /receipt-key.pem", filled)
    .requiredOption("--gate <name>", "the gate that it must be for", filled)
    .option("--digest <digest>", "the digest that it must be for", filled)
    .option("--item <item>", "the item that it must be for, by number", filled)
    .option("--repository-id <id>", "GitHub's id of the repository that it must be for", wholeNumber(1))
    .option(
      "--passkeys <file>",
      "a wrangler.toml or JSON settings, with whose keys the whole quorum must have signed",
      filled,
    )
    .option("--at <time>", "the time at which the pass must not have lapsed (default: now)", instant)
    .option("--json", "print the signed decision")
    .action(async (file: string, { key, gate, digest, item, repositoryId, passkeys, at, json }: VerifyFlags) => {
      if (item && isKeyed(item))
        throw misuse(
          "--item needs the issue's number, as in owner/repo#12. A receipt holds no key, and verify works offline.",
        );
      const expected = { gate, digest, at, repositoryId, item: item === undefined ? undefined : itemName(item) };
      const signers = passkeys && (await readSigners(passkeys));
      const [text, pem] = [await readText(file, EXIT.unread), await readText(key, EXIT.unread)];
      // Loaded only here, so that other commands start without the schemas.
      const decision = signers
        ? await (await import("../../receipts/passkeys.ts")).verifySignedReceipt(text, pem, expected, signers)
        : (await import("../../receipts/verify.ts")).verifyReceipt(text, pem, expected);
      if (json) context.terminal.json(decision);
      else context.terminal.print(describeVerified(decision));
      if (signers && decision.passed) context.terminal.note(describeSigned(decision, repositoryId));
      context.exitCode = decision.passed ? EXIT.done : EXIT.changesRequested;
    });
}

function describeSigned({ answers, repositoryId }: Verified, expectedId: number | undefined): string {
  return lines(
    `Signed with the passkeys of ${answers.map(({ actor }) => actor).join(", ")}, for the repository with the id ${repositoryId}.`,
    expectedId === undefined && "Passkeys do not sign a repository's name. To check the id, give --repository-id.",
  );
}

function describeVerified(decision: Verified): string {
  const { workItem, gate, round, attestedAt, comment, digest, selected, requestedBy, validUntil, passed } = decision;
  return lines(
    `The signature is valid${passed ? "" : ", but the gate did not pass"}.`,
    `${workItem}, ${roundName(gate, round)}: ${describeEnd(endingOfDecision(decision), String)} at ${attestedAt}`,
    `  ${comment}`,
    `  Digest: ${digest ?? "none"}`,
    decision.base && `  Base: ${decision.base}`,
    selected && `  Selected: ${selected.join(", ") || "nothing"}`,
    requestedBy && `  Asked by ${describeRequester(requestedBy)}`,
    validUntil && `  Valid until ${validUntil}`,
  );
}

export function addErase(program: Command, context: Context): void {
  subcommand(
    program,
    "erase",
    "Remove one person's words from what is stored for an item",
    "acme/widgets#12 --actor alice",
  )
    .argument("<item>", ITEM_HELP)
    .requiredOption("--actor <login>", "whose words", filled)
    .option("--json", JSON_HELP)
    .action(async (item: string, { actor, json }: JsonOption & { actor: string }) => {
      const { terminal } = context;
      const answer = await connect(context).erase(item, actor);
      if (json) return terminal.json(answer);
      terminal.print(`Texts by ${actor} erased from ${answer.workItem}: ${answer.erased}.`);
      terminal.note("Who decided what stays. So do the comments on GitHub and the messages in Slack.");
    });
}
