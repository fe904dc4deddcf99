// Never silent: whatever does not count is logged, and explained where its author will look.
import type { Ignored, Reason, Withdrawal } from "../api/events.ts";
import { describeNote, describeRefusal, type Note, type Refusal } from "../gates/explanations.ts";
import { type CountedAnswer, commentOf, idOf, type RoundId } from "../gates/round.ts";
import { log } from "../log.ts";
import type { SlackMessage } from "../slack/inbound.ts";
import { commentEntry, EXPLANATIONS_QUEUE, explanationEntry, noticeEntry } from "./store/entries.ts";
import type { Tables } from "./store/store.ts";

const SHOWN_REFUSALS = 10;
const LOGGED_IGNORED = 20;
/** GitHub notifies no more people than this for one comment. */
const NOTES_IN_A_COMMENT = 50;

type Store = Tables<"item" | "rounds" | "events" | "outbox" | "workItem">;

/** Who tried to answer, and from where. */
export interface Origin {
  actor: string | null;
  via: Refusal["via"];
  slack: SlackMessage | null;
}

export function refuse(store: Store, rounds: RoundId[], origin: Origin, reason: Reason): void {
  const { actor, via } = origin;
  const fields = { name: rounds.at(-1)?.name ?? null, round: rounds.at(-1)?.round ?? null, actor, via, reason };
  log("answer.refused", { workItem: store.workItem, ...fields });
  store.events.add({ type: "answer.refused", ...fields });
  explain(store, rounds, origin, reason);
}

/** An authorized person's answer that a keyword beside it turned into a command. */
export function explainOutranked(store: Store, round: RoundId, origin: Origin): void {
  store.events.add({ type: "reply.ignored", ...idOf(round), actor: origin.actor, reason: "command" });
  explain(store, [round], origin, "command");
}

/** For an answer that was withdrawn without its author asking for that. */
export function explainWithdrawal(
  store: Store,
  { name }: RoundId,
  { actor, via, slack }: CountedAnswer,
  withdrawn: Withdrawal,
): void {
  const note = { gates: [name], actor, via, withdrawn };
  if (slack)
    store.outbox.enqueue(
      noticeEntry({ channel: slack.channel, threadTs: null }, `${name}: ${describeNote(note, String)}`),
    );
  else addNote(store, note);
}

/** Tells a Slack member, and nobody else, that their press counts for nothing. */
export function turnDownPress({ item, rounds, outbox }: Store, message: SlackMessage): void {
  if (!message.press) return;
  const round = rounds.find(message.press);
  const address = (round && commentOf(round)?.url) ?? item.get().url;
  const text = `You may not answer ${message.press.name} from here, so your press did not count. The gate says who may: ${address}`;
  outbox.enqueue(noticeEntry(message, text, message.user));
}

/** Leaves a trace for `tickmark why` of a reply that was not read. Bounded, and writes nothing to GitHub. */
export function ignore(store: Tables<"rounds" | "events" | "transaction">, actor: string, reason: Ignored): void {
  const mark = `${actor}:${reason}`;
  const round = store.rounds
    .open()
    .sort((a, b) => a.opening.seq - b.opening.seq)
    .at(-1);
  if (!round || round.log.ignored.includes(mark) || round.log.ignored.length >= LOGGED_IGNORED) return;
  store.transaction(() => {
    store.rounds.updateLog(round, ({ ignored }) => ({ ignored: [...ignored, mark] }));
    store.events.add({ type: "reply.ignored", ...idOf(round), actor, reason });
  });
}

function explain(store: Store, rounds: RoundId[], { actor, via, slack }: Origin, reason: Reason | Ignored): void {
  const refusal = { actor, via, reason };
  if (slack) {
    store.outbox.enqueue(noticeEntry(slack, describeRefusal(refusal, String)));
    if (reason === "not-eligible" || reason === "unauthorized-actor") turnDownPress(store, slack);
  } else if (via === "tick") for (const round of rounds) restoreBox(store, round, refusal);
  else tellOnce(store, rounds, refusal);
}

/** The box is cleared so that the right person can tick it, and the comment says why. */
function restoreBox({ rounds, outbox }: Store, id: RoundId, refusal: Refusal): void {
  rounds.updateLog(id, ({ refusals }) => ({
    refusals: [...refusals.filter(({ actor }) => actor !== refusal.actor), refusal].slice(-SHOWN_REFUSALS),
  }));
  outbox.enqueue(commentEntry(id));
}

function tellOnce(store: Store, rounds: RoundId[], refusal: Refusal): void {
  // Without a gate or an answer from GitHub, it may be any stranger's remark.
  if (!rounds.length && refusal.reason === "lookup-failed") return;
  const mark = `${refusal.actor}:${refusal.reason}`;
  const untold = rounds.filter((id) => !store.rounds.get(id).log.told.includes(mark));
  if (rounds.length && !untold.length) return;
  for (const id of untold) store.rounds.updateLog(id, ({ told }) => ({ told: [...told, mark] }));
  addNote(store, { ...refusal, gates: rounds.map(({ name }) => name) });
}

/** Joins the comment that is waiting to be posted, so that one serves all the refusals of a read. */
function addNote({ outbox }: Store, note: Note): void {
  const last = outbox.lastIn(EXPLANATIONS_QUEUE);
  const isUntried = last && !last.failure && last.unconfirmedUntil === null;
  if (isUntried && last.job.type === "explanation" && last.job.notes.length < NOTES_IN_A_COMMENT) {
    outbox.update(last.key, { job: { ...last.job, notes: [...last.job.notes, note] } });
  } else outbox.enqueue(explanationEntry(note));
}
