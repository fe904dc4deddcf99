import type { Command } from "commander";
import { type Context, subcommand } from "../context.ts";
import { EXIT, misuse } from "../exit.ts";
import { readText } from "../files.ts";

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => typeof value === "object" && value !== null;

export function addCheck(program: Command, { terminal }: Context): void {
  subcommand(program, "check", "Check settings offline, before they are deployed", "wrangler.toml", "settings.json")
    .argument("<file>", "a wrangler.toml, or a JSON file that holds what CONFIG would")
    .action(async (file: string) => {
      // Loaded only here, so that other commands start without the schemas.
      const { faultsOfOptions, faultsOfVariables } = await import("../../config/check.ts");
      const isToml = /\.toml$/i.test(file);
      const document = await (isToml ? parseToml : parseJson)(file, await readText(file, EXIT.usage));
      const sections = isTable(document) && (isToml || "vars" in document) ? variablesIn(document) : null;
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

/** The top-level variables and each environment's, with what to put before a setting's name. */
function variablesIn({ vars, env }: Table): [string, Table][] {
  const environments = Object.entries(isTable(env) ? env : {});
  const all = [["", vars], ...environments.map(([name, table]) => [`env.${name}: `, isTable(table) && table.vars])];
  return all.filter((section): section is [string, Table] => isTable(section[1]));
}

// Both parsers' messages quote the file, which may hold a secret, so only the cause and the place are passed on.

async function parseToml(file: string, text: string): Promise<unknown> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw misuse(`${file}, line ${error.line}: ${error.message.replace(/\n.*/s, "")}.`);
  }
}

function parseJson(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw misuse(`${file}${line}: it is not valid JSON. Only a file named *.toml is read as TOML.`);
  }
}
