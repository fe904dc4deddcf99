// A wrangler.toml, or a JSON file that holds what CONFIG would.
import type { Signers } from "../common/receipts/passkeys.ts";
import { EXIT, misuse } from "./exit.ts";
import { readText } from "./files.ts";

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => typeof value === "object" && value !== null;

/** `sections` is null if the document is the settings themselves. */
export async function readSettings(file: string): Promise<{ document: unknown; sections: [string, Table][] | null }> {
  const isToml = /\.toml$/i.test(file);
  const document = await (isToml ? parseToml : parseJson)(file, await readText(file, EXIT.usage));
  return { document, sections: isTable(document) && (isToml || "vars" in document) ? variablesIn(document) : null };
}

/** From the top-level CONFIG, or else the only one: another environment's keys must not count. */
export async function readSigners(file: string): Promise<Signers> {
  const { document, sections } = await readSettings(file);
  const configured = sections?.filter(([, { CONFIG }]) => CONFIG !== undefined);
  if (configured && configured.length > 1 && configured[0]?.[0] !== "")
    throw misuse(`${file} has settings for several environments. Give a JSON file with those of one.`);
  const [{ Variables }, { describeIssues }] = await Promise.all([
    import("../common/config/options.ts"),
    import("../api/problem.ts"),
  ]);
  const { data, error } = Variables.shape.CONFIG.safeParse(configured ? configured[0]?.[1].CONFIG : document);
  if (error) throw misuse(`${file} has faults. ${describeIssues(error)}`);
  if (!data?.publicUrl || data.passkeys.length === 0) throw misuse(`${file} needs both publicUrl and passkeys.`);
  return { ...data, publicUrl: data.publicUrl };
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
