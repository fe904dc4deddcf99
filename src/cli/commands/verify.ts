import type { Question } from "../../api/gate-request.ts";
import { itemRef } from "../../client/names.ts";
import type { Entry } from "../../common/receipts/entries.ts";
import type { Signers } from "../../common/receipts/passkeys.ts";
import type { Expected, Verified } from "../../common/receipts/verify.ts";
import { describeEnd, endingOfDecision } from "../../rules/wording.ts";
import type { Context, JsonOption } from "../context.ts";
import { describeAttachment, describeRequester, describeWords, lines, roundName } from "../describe.ts";
import { EXIT, Failure, misuse } from "../exit.ts";
import { digestOfFiles, readLines, readText } from "../files.ts";
import type { Parser } from "../parser.ts";
import { readSigners } from "../settings-file.ts";
import { filled, instant, repeated, wholeNumber } from "../values.ts";

interface Flags extends JsonOption, Omit<Expected, "item" | "attachmentSha256"> {
  key: string[];
  attachment?: string;
  item?: string;
  passkeys?: string;
}

interface Check extends JsonOption {
  entries: AsyncIterable<Entry>;
  expected: Expected;
  signers: Signers | undefined;
}

const NOTES = `
It exits 0 if one pass fits all that you give, else 1 if a no fits, and
otherwise 3. Without --gate, every gate that fits the other flags needs such a
pass. A receipt that was signed while its item was stopped does not hold, and a
question's answer vouches for no digest or attachment.`;

export function addVerify(program: Parser, context: Context): void {
  program
    .subcommand(
      "verify",
      "Check a receipt or an export offline; exits 0 only if all is genuine, and a pass matches what you give",
      "receipt.json --key receipt-key.pem --gate deploy --digest 9f2c41aa07be",
      'backup.jsonl --key receipt-key.pem --key old-key.pem --gate "deploy*" --digest 9f2c41aa07be',
    )
    .addHelpText("after", NOTES)
    .argument("<file>", "a receipt, an export with receipts or a line of one; - for standard input")
    .requiredOption(
      "--key <file>",
      "the service's public key, from /receipt-key.pem; repeat it for several",
      (text, earlier?: string[]) => repeated(filled(text), earlier),
    )
    .option("--gate <name>", "the gate that it must be for, which may end in *; a lone receipt needs it", filled)
    .option("--digest <digest>", "the digest that it must be for; a run's id also stands for its commit", filled)
    .option("--attachment <file>", "the text that must have been attached", filled)
    .option(
      "--item <item>",
      "the item that it must be for, as the receipt names it: by number, or with no thread by key",
      filled,
    )
    .option("--repository-id <id>", "GitHub's id of the repository that it must be for", wholeNumber(1))
    .option(
      "--passkeys <file>",
      "a wrangler.toml or JSON settings, with whose keys the whole quorum must have signed",
      filled,
    )
    .option("--at <time>", "the time at which the pass must not have lapsed (default: now)", instant)
    .option("--json", "print the latest signed decision that matches")
    .action(async (file: string, { key, attachment, item, passkeys, json, ...rest }: Flags) => {
      const attachmentSha256 = attachment && (await digestOfFiles([attachment]));
      const expected = { ...rest, attachmentSha256, item: item === undefined ? undefined : itemRef(item) };
      const signers = passkeys === undefined ? undefined : await readSigners(passkeys);
      const seeksPass = Object.values(expected).some((value) => value !== undefined);
      await (seeksPass ? findPass : checkAll)(context, {
        entries: read(file, key, rest.gate),
        expected,
        signers,
        json,
      });
    });
}

/** Ends without an error only if the file holds receipts, and all are genuine. */
async function* read(file: string, keyFiles: string[], gate: string | undefined): AsyncGenerator<Entry> {
  const { keyOf } = await import("../../common/receipts/verify.ts");
  const { entriesIn } = await import("../../common/receipts/entries.ts");
  const keys = await Promise.all(keyFiles.map(async (path) => keyOf(await readText(path, EXIT.unread))));
  let [count, isLone] = [0, false];
  for await (const entry of entriesIn(readLines(file, EXIT.unread), keys)) {
    isLone = ++count === 1 && entry.isBare;
    yield entry;
  }
  if (count === 0) throw new Failure(EXIT.unread, "The file holds no receipt, so it proves nothing.");
  // Whoever checks one receipt is about to act on it, and any gate's pass must not do.
  if (isLone && gate === undefined) throw misuse("A receipt needs --gate, with the gate that it must be for.");
}

async function checkAll({ terminal }: Context, { entries, signers, json }: Check): Promise<void> {
  const { whyUnsigned } = await import("../../common/receipts/findings.ts");
  let [receipts, refusal] = [0, ""];
  for await (const entry of entries) {
    const { workItem, gate, round } = entry.decision;
    const unsigned = await whyUnsigned(entry, signers);
    if (unsigned) refusal ||= `${workItem}, ${roundName(gate, round)}: ${unsigned}`;
    receipts++;
  }
  if (refusal) throw new Failure(EXIT.unread, refusal);
  if (json) terminal.json({ receipts });
  else terminal.print(`Receipts: ${receipts}, all genuine${signers ? ", and every pass signed with passkeys" : ""}.`);
  terminal.note("That does not say that anything passed. To look for a pass, give --gate.");
}

async function findPass(context: Context, { entries, expected, signers, json }: Check): Promise<void> {
  const { terminal } = context;
  const { Findings } = await import("../../common/receipts/findings.ts");
  const findings = new Findings(expected, signers);
  let receipts = 0;
  for await (const entry of entries) {
    await findings.add(entry);
    receipts++;
  }
  const { passes, rejections, unpassed } = findings.matches;
  if (receipts > 1) {
    const found = `Matching passes that hold: ${passes.length}. Matching requests for changes: ${rejections.length}.`;
    terminal.note(`Receipts: ${receipts}, all genuine. ${found}`);
  }
  if (unpassed.length)
    throw new Failure(
      rejections.some(({ decision }) => unpassed.includes(decision.gate)) ? EXIT.changesRequested : EXIT.unread,
      `No pass of ${unpassed.join(", ")} holds, though another gate's does. Give --gate, with the gate that you mean.`,
    );
  const shown = passes.length ? passes : rejections;
  if (shown.length === 0)
    throw new Failure(EXIT.unread, `${receipts > 1 ? "No pass matches. One near miss: " : ""}${findings.nearestMiss}`);
  for (const { decision, answers } of json ? shown.slice(-1) : shown) {
    if (json) terminal.json(decision);
    else terminal.print(lines(describeVerified(decision), describeWords(answers)));
    if (signers && decision.passed) terminal.note(describeSigned(decision, expected.repositoryId));
  }
  context.exitCode = passes.length ? EXIT.done : EXIT.changesRequested;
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
    describeAttachment(decision.request as Partial<Question>),
    decision.base && `  Base: ${decision.base}`,
    selected && `  Selected: ${selected.join(", ") || "nothing"}`,
    requestedBy && `  Asked by ${describeRequester(requestedBy)}`,
    validUntil && `  Valid until ${validUntil}`,
  );
}
