// An item's event log in plain words.

import type { Event, PathsFinding } from "../../api/events.ts";
import type { Decision } from "../../api/gate.ts";
import type { Tickmark } from "../../client/client.ts";
import { allEvents, pagesOf } from "../../client/pages.ts";
import {
  describeAct,
  describeEnd,
  type Ending,
  EXPLANATIONS,
  endingOfDecision,
  NOT_RERUN,
  OBJECTION_ENDS,
  WITHDRAWALS,
} from "../../rules/wording.ts";
import { type Context, connect, type JsonOption } from "../context.ts";
import { describeGate, describeRequester, describeSlackError, describeWords, lines, roundName } from "../describe.ts";
import type { Parser } from "../parser.ts";

const NOTHING_LOGGED =
  "Nothing has happened on this item: no gate was opened on it here. Check the item and TICKMARK_URL.";

const NOT_LISTED =
  "An answer that is not listed has not been read yet, or was not worded as one. " +
  "The gate's comment says how to answer, and tickmark messages shows the replies that were read.";

export function addWhy(program: Parser, context: Context): void {
  program
    .subcommand("why", "Tell what happened on an item, and why an answer did not count", "acme/widgets#12")
    .itemArgument()
    .jsonOption()
    .action(async (item: string, { json }: JsonOption) => {
      const { terminal } = context;
      const client = connect(context);
      const events = await allEvents(client, item);
      if (json) return terminal.json({ events });
      if (events.length === 0) return terminal.print(NOTHING_LOGGED);
      const decisions = await decisionsBehind(events, client, item);
      terminal.print(events.map((event) => `${event.at}  ${describeEvent(event, decisions.get(event))}`).join("\n"));

      const heldBack = [...decisions.values()].filter(({ contested, stopped }) => contested || stopped);
      const names = new Set([...stillOpen(events), ...heldBack.map(({ gate }) => gate)]);
      const gates = await Promise.all([...names].map((name) => client.gate(item, name)));
      if (gates.length) terminal.print(`\nNow:\n${gates.map(describeGate).join("\n")}\n\n${NOT_LISTED}`);
    });
}

async function decisionsBehind(events: Event[], client: Tickmark, item: string): Promise<Map<Event, Decision>> {
  const decided = new Map(
    events.flatMap((event) => (event.type === "gate.decided" ? [[roundName(event.name, event.round), event]] : [])),
  );
  const found = new Map<Event, Decision>();
  if (decided.size === 0) return found;
  for await (const { history } of pagesOf("history", (page) => client.decisions(item, { ...page, current: false }))) {
    for (const decision of history) {
      const event = decided.get(roundName(decision.gate, decision.round));
      if (event) found.set(event, decision);
    }
  }
  return found;
}

function stillOpen(events: Event[]): string[] {
  const open = new Map<string, number>();
  for (const event of events) {
    if (!("round" in event) || event.name === null || event.round === null) continue;
    if (event.type === "gate.opened") open.set(event.name, event.round);
    const ends = ["gate.decided", "gate.stale", "gate.expired", "gate.cancelled"].includes(event.type);
    if (ends && open.get(event.name) === event.round) open.delete(event.name);
  }
  return [...open.keys()];
}

const SERVICES: Record<Extract<Event, { type: "upstream.failed" }>["service"], string> = {
  github: "GitHub",
  slack: "Slack",
  callback: "the callback address",
  directory: "the index of items and rounds",
};
const TAKEN_AS: Record<string, string> = {
  "control.command": "a command",
  "gate.feedback": "feedback, to be recorded on the item and judged there",
  "work-item.reply": "a plain reply",
};
const DROPPED: Record<string, string> = {
  "unauthorized-actor": "no entry of authorizedUsers has that Slack id",
  "not-granted": "the channel lacks the grant for that kind of message",
};

const FINDINGS: Record<PathsFinding, string> = {
  none: "is not needed, as no changed file is in its paths",
  match: "is asked, as a changed file is in its paths",
  "too-many": "is asked, as too many files changed to see them all",
  unreadable: "is asked, as the changed files could not be read",
  moved: "is asked, as the list of files did not fit the pull request, which may have been changing",
};

/** A `gate.decided` event names only who answered last, so `decision` is its round's, if that is at hand. */
export function describeEvent(event: Event, decision?: Decision): string {
  const about = "round" in event && event.name && event.round ? `${roundName(event.name, event.round)}: ` : "";
  if (decision)
    return lines(`${about}${describeEnd(endingOfDecision(decision), String)}.`, describeWords(decision.answers));
  return about + sentence(event);
}

function sentence(event: Event): string {
  const ended = (ending: Ending): string => `${describeEnd(ending, String)}.`;
  switch (event.type) {
    case "gate.opened":
      return event.by ? `Opened by ${describeRequester(event.by)}.` : "Opened.";
    case "gate.reminded":
      return "Those who had not answered were reminded.";
    case "gate.overturned":
      return "Its pass was overturned, and allows nothing more.";
    case "gate.posted":
      return "Its comment was posted.";
    case "gate.stale":
      return ended({ without: event.cause ?? "stale" });
    case "gate.expired":
      return ended({ without: "expired" });
    case "gate.cancelled":
      return event.by
        ? `${describeEnd({ without: event.cause }, String)}, by ${describeRequester(event.by)}.`
        : ended({ without: event.cause });
    case "gate.decided":
      return ended({ outcome: event.outcome, by: [event.actor] } as Ending);
    case "paths.checked":
      return `For the commit ${event.commit.slice(0, 7)}, ${event.name} ${FINDINGS[event.found]}${event.file ? `: ${JSON.stringify(event.file)}` : ""}.`;
    case "answer.counted":
      return `${describeAct(event.via, event.actor)} counted.`;
    case "answer.withdrawn":
      return `The answer by ${event.actor} no longer counts: ${WITHDRAWALS[event.cause]} (${event.cause}).`;
    case "objection.raised":
      return `${describeAct(event.via, event.actor)} is an objection. It stands through pushes.`;
    case "objection.lifted":
      return `The objection by ${event.actor} no longer stands: ${OBJECTION_ENDS[event.cause]} (${event.cause}).`;
    case "run.parked":
      return `${runName(event)} parked, to be re-run on a pass.`;
    case "run.unparked":
      return `${runName(event)} is no longer parked.`;
    case "run.rerun":
      return `${runName(event)} had its failed jobs re-run.`;
    case "deployment.answered":
      if (event.state === "unconfirmed")
        return `GitHub may have acted on the approval for ${event.environment}, so the job that waits now is asked afresh.`;
      return event.state === "not-waiting"
        ? `The run no longer waited for ${event.environment}: it had been answered, cancelled or re-run.`
        : `The deployment to ${event.environment} was ${event.state}.`;
    case "run.not_rerun":
      return `${runName(event)} was not re-run: ${NOT_RERUN[event.cause]} (${event.cause}).`;
    case "item.stopped":
      return `${event.actor} stopped the item. Until a reply of \`tickmark resume\`, only gates that follow the head can pass.`;
    case "item.resumed":
      return `${event.actor} lifted the stop. Earlier passes hold again.`;
    case "text.erased":
      return `The words of ${event.actor} were erased.`;
    case "answer.refused":
    case "reply.ignored": {
      const subject = describeAct("via" in event ? event.via : "reply", event.actor);
      const cause = ("detail" in event && event.detail) || EXPLANATIONS[event.reason];
      return `${subject} did not count: ${cause.replace(/\.$/, "")} (${event.reason}).`;
    }
    case "upstream.failed":
      return `A call to ${SERVICES[event.service]} (${event.operation}) ${howItFailed(event)}, and is tried again.`;
    case "upstream.abandoned":
      return `A call to ${SERVICES[event.service]} (${event.operation}) kept failing, and was given up.`;
    case "channel.reply_received": {
      const ungranted = event.kind === "work-item.reply" && event.gate !== "none";
      const why = ungranted ? ": it could not answer a gate, as the channel lacks the gate.feedback grant" : "";
      return `${describeAct("slack", event.actor)} in ${event.channel} was taken as ${TAKEN_AS[event.kind]}${why}.`;
    }
    case "channel.dropped":
      return `${describeAct("slack", event.user)} in ${event.channel} was dropped: ${DROPPED[event.reason]} (${event.reason}).`;
  }
}

const runName = ({ run, attempt }: { run: string; attempt: number }): string => `Attempt ${attempt} of run ${run}`;

function howItFailed({ status, error, team }: Extract<Event, { type: "upstream.failed" }>): string {
  if (team)
    return `failed because GitHub does not show the team ${team} (check its name, and the App's Members permission)`;
  if (error) return `was refused with ${describeSlackError(error)}`;
  return status ? `failed with HTTP ${status}` : "failed";
}
