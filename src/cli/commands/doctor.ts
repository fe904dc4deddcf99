import type { Command } from "commander";
import type { Diagnosis } from "../../api/doctor.ts";
import { TickmarkError } from "../../client/connection.ts";
import { type Context, connect, failureOf, ITEM_HELP, JSON_HELP, type JsonOption, subcommand } from "../context.ts";
import { EXIT, Failure } from "../exit.ts";

export function addDoctor(program: Command, context: Context): void {
  subcommand(
    program,
    "doctor",
    "Check a deployment's configuration, credentials and permissions",
    "",
    "acme/widgets#12",
  )
    .argument("[item]", `also read its thread, and report what GitHub withholds; ${ITEM_HELP}`)
    .option("--json", JSON_HELP)
    .action(async (item: string | undefined, { json }: JsonOption) => {
      const { terminal } = context;
      const diagnosis = await connect(context).doctor(item).catch(asDiagnosis);
      if (json) terminal.json(diagnosis);
      else
        for (const { status, name, detail } of diagnosis.checks)
          terminal.print(`${status.padEnd(8)}${name}: ${detail}`);
      if (item && diagnosis.ok && !diagnosis.version)
        throw new Failure(EXIT.unread, "The service is too old to check an item. Deploy this version first.");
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
