// The rules in rules/ say what changes. This gives them what is stored, and stores what they say.
import { coversRepository } from "../../../common/config/config.ts";
import { log } from "../../../log.ts";
import type { SlackOrigin } from "../../../rules/act.ts";
import { adviceOn } from "../../../rules/advice.ts";
import { apply, type Input } from "../../../rules/apply.ts";
import { canonical } from "../../../rules/eligibility.ts";
import { pageOf } from "../../../rules/kinds.ts";
import { commentOf, decisionOf, endingOf, objectorsOf, type Round, type Standing } from "../../../rules/round.ts";
import type { Change, Effect, Result, SlackAddress, State } from "../../../rules/state.ts";
import { describeEnd, describeNote, type Note } from "../../../rules/wording.ts";
import { inSlack } from "../../slack/messages.ts";
import type { NewEntry } from "../store/entries.ts";
import * as entries from "../store/entries.ts";
import type { Store } from "../store/store.ts";
import { THREADLESS_EFFECTS } from "../threadless.ts";
import type { Context } from "./context.ts";
import { noteExemption, noteSuccession, twinsEntry } from "./statuses.ts";

/** GitHub notifies no more people than this for one comment. */
const NOTES_IN_A_COMMENT = 50;

export function stateOf({ store, config }: Context): State {
  const item = store.item.get();
  return {
    rounds: store.rounds,
    standings: store.standings,
    settings: config,
    item: { ...item, workItem: store.workItem, isConfigured: coversRepository(config, item.repository) },
    now: Date.now(),
    last: { event: store.events.lastSeq(), message: store.messages.lastSeq(), decision: store.rounds.decisionCount() },
  };
}

/** Applies an input that needs no lookup to the item as it stands, and stores the outcome. */
export function dispatch(context: Context, input: Input): Result {
  const result = apply(stateOf(context), input);
  if (result.changes.length) context.store.transaction(() => commit(context, result.changes));
  return result;
}

/** Call it in a transaction, so that rounds, events and outbox entries are all stored or none. */
export function commit(context: Context, changes: Change[]): void {
  const { store } = context;
  for (const each of changes) {
    if ("round" in each) commitRound(context, each.round, each.effects);
    else if ("standing" in each) commitStanding(context, each.standing, each.commits);
    else if ("stop" in each) store.item.update({ stop: each.stop });
    else if ("message" in each) store.messages.add(each.message);
    else if ("note" in each) tell(context, each.note, each.slack);
    else {
      const { type, ...fields } = each.event;
      if (type === "answer.refused") log(type, { workItem: store.workItem, ...fields });
      store.events.add(each.event);
    }
  }
}

function commitRound(context: Context, round: Round, effects: Effect[]): void {
  const { store } = context;
  const before = round.current && store.rounds.current(round.name);
  store.rounds.put(round);
  store.attachments.noteEnd(round);
  const owed = store.item.get().key ? effects.filter((effect) => THREADLESS_EFFECTS.includes(effect)) : effects;
  for (const entry of owed.flatMap((effect) => entriesFor(context, round, effect))) store.outbox.enqueue(entry);
  if (effects.includes("earlier-reviews"))
    store.doorbells.add({ kind: "first-round", name: round.name, at: round.opening.at });
  if (before) noteSuccession(store, before, round);
}

function commitStanding({ store }: Context, standing: Standing, commits: string[]): void {
  const before = store.standings.get(standing.name);
  store.standings.put(standing);
  const gate = store.rounds.current(standing.name) ?? standing;
  const owed = commits.flatMap((sha) => entries.statuses(gate, sha, store.item.get().queue));
  for (const entry of owed) store.outbox.enqueue(entry);
  if (!before.exemption !== !standing.exemption) noteExemption(store, before, standing);
}

function tell({ store, config }: Context, note: Note, slack: SlackAddress | null): void {
  const { outbox } = store;
  // With no thread there is only the page, which shows a refusal itself.
  if (store.item.get().key) return;
  if (slack) {
    const advice = note.gates.flatMap((name) => {
      const round = store.rounds.current(name);
      if (!round || "notice" in note) return [];
      const medium = inSlack(pageOf(config.publicUrl, store.item.get(), round));
      return `${medium.quote(name)} ${adviceOn(round, objectorsOf(store.standings.get(name)), medium)}`;
    });
    outbox.enqueue(entries.noticeEntry(slack, [describeNote(note, String, inSlack(null).quote), ...advice].join("\n")));
    const mayNotAnswer = "reason" in note && (note.reason === "not-eligible" || note.reason === "unauthorized-actor");
    if (mayNotAnswer && "press" in slack) turnDownPress(store, slack);
    return;
  }
  // It joins the comment that is waiting to be posted, so that one serves all the refusals of a read.
  const last = outbox.lastIn(entries.EXPLANATIONS_QUEUE);
  const isUntried = last && !last.failure && last.unconfirmedUntil === null;
  if (isUntried && last.job.type === "explanation" && last.job.notes.length < NOTES_IN_A_COMMENT) {
    outbox.update(last.key, { job: { ...last.job, notes: [...last.job.notes, note] } });
  } else outbox.enqueue(entries.explanationEntry(note));
}

/** Tells a Slack member, and nobody else, that their press counts for nothing. */
export function turnDownPress({ item, rounds, outbox }: Store, from: SlackOrigin): void {
  if (!from.press) return;
  const round = rounds.find(from.press);
  const address = (round && commentOf(round)?.url) ?? item.get().url;
  const text = `You may not answer ${from.press.name} from here, so your press did not count. The gate says who may: ${address}`;
  outbox.enqueue(entries.noticeEntry(from, text, from.user));
}

/** None where the round or the settings have no such place. */
function entriesFor({ store, config }: Context, round: Round, effect: Effect): NewEntry[] {
  const { followHead, digest, slackChannel } = round.question;
  const channels = () =>
    config.slackApp
      ? [...new Set([...Object.keys(store.item.get().threads), ...(slackChannel ? [slackChannel] : [])])]
      : [];
  switch (effect) {
    case "status":
      return followHead && digest ? entries.statuses(round, digest, store.item.get().queue) : [];
    case "earlier-reviews":
      return [];
    case "teams": {
      const teams = [
        ...(round.question.approvers ?? []),
        ...(round.question.exclude ?? []),
        ...(round.question.overriders ?? []),
      ].filter((name) => name.includes("/"));
      return teams.length ? [entries.teamsEntry(round, teams.map(canonical))] : [];
    }
    case "twins":
      return digest ? [twinsEntry(store, round, digest)] : [];
    case "comment":
      return [entries.commentEntry(round)];
    case "announcement":
      return slackChannel ? [entries.announcementEntry(round, slackChannel)] : [];
    case "index":
      return [entries.indexEntry(round)];
    case "listing":
      return [entries.listingEntry()];
    case "callback":
      return config.callback ? [entries.callbackEntry(round, decisionOf(round)?.overturnedAt)] : [];
    case "deployment":
      return round.requestedBy.deployment ? [entries.deploymentEntry(round)] : [];
    case "rerun":
      return (round.parked ?? []).map((step) => entries.rerunEntry(round, step));
    case "reminder":
      return [
        entries.reminderEntry(round),
        ...channels().map((channel) => entries.roundNoticeEntry(round, channel, "reminder")),
      ];
    case "opening-notice":
      return channels()
        .filter((channel) => channel !== slackChannel)
        .map((channel) => entries.roundNoticeEntry(round, channel, "opened"));
    case "ending-notice": {
      const ending = endingOf(round);
      if (!ending) return [];
      const chosen = "selected" in ending && ending.selected?.length ? ` Chosen: ${ending.selected.join(", ")}.` : "";
      const text = `${round.name}, round ${round.round}: ${describeEnd(ending, String)}.${chosen}`;
      return channels().map((channel) => entries.endingNoticeEntry(round, channel, text));
    }
  }
}
