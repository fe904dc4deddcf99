// The event log in plain words. A newer service may log what this version has no words for, which is then shown as it is.
import type { Event } from "../api/events.ts";
import { describeAct, describeEnd, type Ending, EXPLANATIONS } from "../gates/explanations.ts";
import { roundName } from "./describe.ts";

const SERVICES: Record<string, string> = {
  github: "GitHub",
  slack: "Slack",
  callback: "the callback address",
  directory: "the repository's list of items",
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

export function tell(event: Event): string {
  const about = "name" in event && event.name && event.round ? `${roundName(event.name, event.round)}: ` : "";
  return about + (sentence(event) ?? JSON.stringify(event));
}

function sentence(event: Event): string | undefined {
  const ended = (ending: Ending): string => `${describeEnd(ending, String) ?? "Ended"}.`;
  switch (event.type) {
    case "gate.opened":
      return "Opened.";
    case "gate.posted":
      return "Its comment was posted.";
    case "gate.stale":
      return ended({ without: "stale" });
    case "gate.expired":
      return ended({ without: "expired" });
    case "gate.cancelled":
      return ended({ without: event.cause });
    case "gate.decided":
      return ended({ outcome: event.outcome, by: [event.actor] } as Ending);
    case "answer.counted":
      return `${describeAct(event.via, event.actor)} counted.`;
    case "answer.refused":
    case "reply.ignored": {
      const subject = describeAct("via" in event ? event.via : "reply", event.actor);
      return `${subject} did not count: ${EXPLANATIONS[event.reason] ?? "it was refused"} (${event.reason}).`;
    }
    case "upstream.failed": {
      const how = event.status ? `failed with HTTP ${event.status}` : "failed";
      return `A call to ${SERVICES[event.service] ?? event.service} (${event.operation}) ${how}, and is tried again.`;
    }
    case "upstream.abandoned":
      return `A call to ${SERVICES[event.service] ?? event.service} (${event.operation}) kept failing, and was given up.`;
    case "channel.reply_received": {
      const ungranted = event.kind === "work-item.reply" && event.gate !== "none";
      const why = ungranted ? ": it could not answer a gate, as the channel lacks the gate.feedback grant" : "";
      return `${describeAct("slack", event.actor)} in ${event.channel} was taken as ${TAKEN_AS[event.kind] ?? event.kind}${why}.`;
    }
    case "channel.dropped":
      return `${describeAct("slack", event.user)} in ${event.channel} was dropped: ${DROPPED[event.reason] ?? "it was refused"} (${event.reason}).`;
  }
}
