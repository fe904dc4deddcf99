import { Command, type ParseOptionsResult } from "commander";
import type { Flag } from "./request.ts";

/** What a flag looks like. A Markdown list, a rule, a sentence about a flag and `-` for standard input do not. */
const FLAG = /^(?:--|-[a-z]|--[a-z][\w-]*(?:=\S*)?)$/i;

const withoutValue = (arg: string): string => arg.replace(/=.*/s, "");

export const ITEM_HELP = "owner/repo#12, owner/repo#a-key, or the issue's or pull request's address";

/** Commander, with what the commands' declarations share. */
export class Parser extends Command {
  override createCommand(name?: string): Parser {
    return new Parser(name);
  }

  subcommand(name: string, description: string, ...examples: string[]): Parser {
    const lines = examples.map((example) => `  tickmark ${name} ${example}`.trimEnd());
    const heading = examples.length > 1 ? "Examples" : "Example";
    return this.command(name)
      .description(description)
      .addHelpText("after", `\n${heading}:\n${lines.join("\n")}`)
      .showHelpAfterError(`Run tickmark ${name} --help for its usage.`);
  }

  itemArgument(): this {
    return this.argument("<item>", ITEM_HELP);
  }

  jsonOption(): this {
    return this.option("--json", "print the API's JSON");
  }

  flags(flags: Flag[]): this {
    for (const { usage, help, parse } of flags) {
      const option = this.createOption(usage, help);
      this.addOption(parse ? option.argParser((text, earlier) => parse(text, earlier as string[])) : option);
    }
    return this;
  }

  /** Commander would take `--strict` for the digest in `--digest $UNSET --strict`, and the gate would be weaker. */
  override parseOptions(args: string[]): ParseOptionsResult {
    const optionOf = (arg: string) => this.options.find(({ long, short }) => arg === long || arg === short);
    for (const [at, arg] of args.entries()) {
      if (arg === "--") break;
      const flag = withoutValue(arg);
      if (!optionOf(flag)?.required) continue;
      // After `=` nothing has slipped, so there only this command's own flags are suspect.
      const value = arg === flag ? (args[at + 1] ?? "") : arg.slice(flag.length + 1);
      if (optionOf(withoutValue(value)) || (arg === flag && FLAG.test(value))) {
        this.error(`error: the flag ${flag} before ${withoutValue(value)} has no value. Is a variable not set?`);
      }
    }
    return super.parseOptions(args);
  }
}
