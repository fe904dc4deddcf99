import type { Tickmark } from "../../client/client.ts";
import { isKeyed } from "../../client/names.ts";
import { FIRST_CONTACT, retry } from "../../common/retry.ts";
import { awaitRound, deadline, printGate, reportingRetries, WAIT_FLAGS, type WaitFlags } from "../await-round.ts";
import { type Context, connect, type JsonOption } from "../context.ts";
import { misuse } from "../exit.ts";
import { askAsJob } from "../job.ts";
import type { Parser } from "../parser.ts";
import { REQUEST_FLAGS, type RequestFlags, requestOf } from "../request.ts";
import { wholeNumber } from "../values.ts";

type Flags = RequestFlags & WaitFlags & JsonOption & { wait?: boolean };

const WAIT_NOTES = `
The exit code is that of this round, even if a newer one passes. Once the
service has answered, which it must within 20 seconds, the wait outlasts any
outage. Ctrl-C leaves the gate open. With --stop-on, the command counts even
after a pass, so no pass is reported while the thread cannot be read. Where
GITHUB_OUTPUT is set, the Action's outputs are written there.`;

export function addAsk(program: Parser, context: Context): void {
  program
    .subcommand(
      "ask",
      "Open a gate and wait for its outcome; asking the same again returns the same round",
      "acme/widgets#12 spec-quiz --digest-of spec.md",
      'acme/widgets#12 deploy --kind approval --prompt "Deploy v2?" --strict --quorum 2 --expires-in 4h',
      'acme/widgets#12 phases --kind selection --option design="Write the design" --option build --checked design --no-wait',
      'acme/widgets#12 database --kind question --prompt "Which database?"',
    )
    .addHelpText("after", WAIT_NOTES)
    .itemArgument()
    .argument("<name>", "the gate's name: a-z, 0-9 and -")
    .flags(Object.values(REQUEST_FLAGS))
    .option("--wait", "wait for the round to end, and exit with its outcome (the default)")
    .option("--no-wait", "only open the gate, and exit 0 whatever its answer")
    .flags(Object.values(WAIT_FLAGS))
    .jsonOption()
    .action(async (item: string, name: string, { wait = true, timeout, stopOn, json, ...fields }: Flags) => {
      // With --no-wait the exit code is 0 at once, which a caller who set either would take for a pass.
      if (!wait && (timeout || stopOn))
        throw misuse(`${timeout ? "--timeout" : "--stop-on"} cannot be used with --no-wait.`);
      const client = connectUntil(context, timeout);
      const request = await requestOf(fields);
      // The service answers 5xx while it finds out whether GitHub opened a key's issue.
      const within = wait || isKeyed(item) ? FIRST_CONTACT : 0;
      const retries = { ...reportingRetries(context), signal: client.signal, within };
      const send = (sent: typeof request) => retry(() => client.ask(item, name, sent), retries);
      const gate = await askAsJob(context.env, request, send, (warning) => context.terminal.note(warning));
      if (wait) await awaitRound(context, client, item, name, { round: gate, stopOn, json });
      else await printGate(context, gate, json);
    });
}

export function addWait(program: Parser, context: Context): void {
  program
    .subcommand(
      "wait",
      "Wait for one round of a gate to end",
      "acme/widgets#12 spec-quiz",
      "acme/widgets#12 plan --timeout 10m --stop-on pause",
    )
    .addHelpText("after", WAIT_NOTES)
    .itemArgument()
    .argument("<name>", "the gate's name")
    .option("--round <number>", "the round to wait for (default: the current one)", wholeNumber(1))
    .flags(Object.values(WAIT_FLAGS))
    .jsonOption()
    .action(async (item: string, name: string, flags: WaitFlags & JsonOption & { round?: number }) => {
      await awaitRound(context, connectUntil(context, flags.timeout), item, name, flags);
    });
}

function connectUntil(context: Context, timeout: number | undefined): Tickmark {
  return connect(context, timeout ? deadline(timeout, "Run tickmark wait to go on waiting.") : undefined);
}
