// The commands that make and check a deployment's settings.

import { hash, randomBytes } from "node:crypto";
import type { Diagnosis } from "../../api/doctor.ts";
import { TickmarkError } from "../../client/connection.ts";
import { type Context, connect, failureOf, type JsonOption } from "../context.ts";
import { EXIT, misuse } from "../exit.ts";
import { ITEM_HELP, type Parser } from "../parser.ts";
import { readSettings } from "../settings-file.ts";
import { filled, list, oneOf } from "../values.ts";

interface Flags extends JsonOption {
  repositories?: string[];
  access: "read" | "write";
  owner?: string;
}

export function addToken(program: Parser, { terminal }: Context): void {
  program
    .subcommand(
      "token",
      "Make a named token, and print it with its entry for CONFIG.callers",
      "claude --repositories acme/widgets",
      'auditor --repositories "acme/*" --access read',
    )
    .argument("<name>", "who will hold it; gates show this name")
    .option("--repositories <names>", "what it may reach: owner/repo or owner/*", list)
    .option("--access <access>", "read or write", oneOf(["read", "write"]), "write")
    .option("--owner <login>", "the person on whose behalf it asks; only they answer its hook's prompts", filled)
    .option("--json", "print {token, entry}")
    .action(async (name: string, { repositories = [], access, owner, json }: Flags) => {
      const token = `tickmark_${randomBytes(24).toString("hex")}`;
      const tokenSha256 = hash("sha256", token);
      const entry = { name: name.trim(), tokenSha256, repositories, access, ...(owner && { owner }) };
      const { faultsOfOptions } = await import("../../common/config/check.ts");
      const faults = faultsOfOptions({ callers: [entry] });
      if (faults.length) throw misuse(`${faults.join("; ").replaceAll("callers.0.", "")}.`);

      if (json) terminal.json({ token, entry });
      else {
        const fields = Object.entries(entry).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
        terminal.print(`The token, which is shown only now. Its holder sets TICKMARK_TOKEN to it:\n\n${token}`);
        terminal.print(
          `\nIts entry, which is no secret. Add it to CONFIG.callers and deploy:\n\n{ ${fields.join(", ")} }`,
        );
      }
      if (repositories.length === 0) terminal.note("It reaches nothing until you fill in `repositories`.");
    });
}

export function addCheck(program: Parser, { terminal }: Context): void {
  program
    .subcommand("check", "Check settings offline, before they are deployed", "wrangler.toml", "settings.json")
    .argument("<file>", "a wrangler.toml, or a JSON file that holds what CONFIG would")
    .action(async (file: string) => {
      const { faultsOfOptions, faultsOfVariables } = await import("../../common/config/check.ts");
      const { document, sections } = await readSettings(file);
      const faults = sections
        ? sections.flatMap(([where, variables]) => faultsOfVariables(variables).map((fault) => where + fault))
        : faultsOfOptions(document);
      if (faults.length) throw misuse([`${file} has faults:`, ...faults].join("\n  "));
      if (sections?.every(([, { CONFIG }]) => CONFIG === undefined)) {
        terminal.note(`${file} has no vars.CONFIG. Unless the Worker calls configure(), it lets nobody in.`);
      }
      terminal.print(`${file} has no faults. Secrets are not in it: tickmark doctor checks those.`);
    });
}

const DOCTOR_NOTES = `
It posts nothing, and exits 3 if a line is failed or unknown. It cannot see
whether SLACK_SIGNING_SECRET is right, or whether you use a merge queue.`;

export function addDoctor(program: Parser, context: Context): void {
  program
    .subcommand("doctor", "Check a deployment's configuration, credentials and permissions", "", "acme/widgets#12")
    .addHelpText("after", DOCTOR_NOTES)
    .argument("[item]", `also read its thread, and report what GitHub withholds; ${ITEM_HELP}`)
    .jsonOption()
    .action(async (item: string | undefined, { json }: JsonOption) => {
      const { terminal } = context;
      const diagnosis = await connect(context).doctor(item).catch(asDiagnosis);
      if (json) terminal.json(diagnosis);
      else
        for (const { status, name, detail } of diagnosis.checks)
          terminal.print(`${status.padEnd(8)}${name}: ${detail}`);
      if (diagnosis.ok) return;
      terminal.note("Not every check passed. Mend what is named above, and run tickmark doctor again.");
      context.exitCode = EXIT.unread;
    });
}

/** A misconfigured service refuses this route like every other, and that refusal is the finding. */
function asDiagnosis(error: unknown): Diagnosis {
  if (!(error instanceof TickmarkError) || error.code === "bad-argument") throw error;
  const name = error.code === "misconfigured" ? "configuration" : "service";
  return { ok: false, checks: [{ name, status: "failed", detail: failureOf(error).message }] };
}
