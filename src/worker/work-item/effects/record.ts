// Where a Slack message goes, up to its record on the ledger. It answers no gate here: a sync judges it like a reply.
import { coversRepository } from "../../../common/config/config.ts";
import { log } from "../../../log.ts";
import { type Account, memberOf } from "../../../rules/eligibility.ts";
import {
  buttonOf,
  type Intent,
  isDoubt,
  looksLikeAnswer,
  type Meaning,
  mayTakeBack,
  meaningInSlack,
  stakeOf,
} from "../../../rules/meaning.ts";
import { tooLate } from "../../../rules/refusals.ts";
import { blankStanding, isOpen } from "../../../rules/round.ts";
import { hintedRounds } from "../../../rules/state.ts";
import { iso } from "../../../time.ts";
import { recordComment } from "../../github/comments.ts";
import { isPrivateNow } from "../../github/find.ts";
import type { Posted } from "../../github/writes.ts";
import { classify, type GateRead, type Grant, type SlackMessage, timeOf, wordsOf } from "../../slack/inbound.ts";
import { asMarkdown } from "../../slack/text.ts";
import { dispatch, stateOf, turnDownPress } from "../state/commit.ts";
import { noteContested } from "../state/contested.ts";
import type { Context } from "../state/context.ts";
import { Lookups } from "../state/lookups.ts";
import type { SentBody } from "../store/comments.ts";
import { noticeEntry, recordEntry } from "../store/entries.ts";
import type { Store } from "../store/store.ts";
import { recordKey, type SlackRecord } from "../store/unjudged.ts";
import { LOOKUP_RETRY_WINDOW, OBJECTION_RETRY_WINDOW } from "../sync/backlog.ts";
import { post } from "./posting.ts";
import type { Sender, Sending } from "./sender.ts";

const senderOf = ({ user, channel, ts }: SlackMessage) => ({ user, channel, ts });

export function receiveSlack(context: Context, message: SlackMessage): void {
  const { store, config } = context;
  const key = recordKey(message);
  if (store.records.has(key) || !coversRepository(config, store.item.get().repository)) return;
  store.records.close(key);

  const member = memberOf(config, message.user);
  if (!member) turnAway(context, message);
  else
    keep(context, { ...message, key, account: member.account, kind: "unverified", isAnswer: false, commentId: null });
}

function turnAway(context: Context, message: SlackMessage): void {
  drop(context, message, "unauthorized-actor");
  turnDownPress(context.store, message);
}

/** For a message by someone who is authorized. */
function route(context: Context, message: SlackMessage, account: Account): void {
  const { store, config } = context;
  const { press, channel, text, ts } = message;
  const actor = account.github;
  const { gate, meaning, isFeedback } = readMessage(context, message);
  const grants = config.slack.channels[channel]?.publish ?? [];
  const hasKeyword = meaning.command !== null || meaning.flaw === "two-commands";
  const { kind, granted } = press
    ? { kind: "gate.feedback" as const, granted: grants.includes("gate.feedback") }
    : classify(hasKeyword, isFeedback ? "open" : gate, grants);
  store.events.add({ type: "channel.reply_received", ...senderOf(message), actor, kind, gate });
  if (!granted) {
    drop(context, message, "not-granted");
    tellOfMissingGrant(context, message, `A message by ${actor} was dropped`, kind);
    return;
  }

  const pressed = press && store.rounds.find(press);
  if (press && !(pressed && (isOpen(pressed) || meaning.intent.type === "no"))) {
    const [rounds, fault] = pressed ? [[pressed], tooLate(pressed)] : [[], "stale-round" as const];
    dispatch(context, { type: "refusal", rounds, origin: { actor, via: "slack", slack: message }, fault });
    return;
  }
  const isAnswer = gate === "open" && meaning.intent.type !== "remark";
  keep(context, { ...message, key: recordKey(message), account, kind, isAnswer, commentId: null });
  if (kind !== "work-item.reply") return;

  // A sync never sees a plain reply, so it reaches the inbox from here, and its writer hears from here.
  store.messages.add({
    at: iso(timeOf(ts)),
    kind: "reply",
    command: null,
    actor,
    actorId: account.githubId,
    source: "slack",
    text,
    comment: null,
  });
  if (grants.includes("gate.feedback")) dispatch(context, { type: "plain-reply", words: wordsOf(message), actor });
  else if (looksLikeAnswer(meaning.intent) && (gate !== "none" || isFeedback || meaning.intent.type !== "remark"))
    tellOfMissingGrant(context, message, `A message by ${actor} did not count as an answer`, "gate.feedback");
}

function tellOfMissingGrant({ store }: Context, message: SlackMessage, what: string, grant: Grant): void {
  store.outbox.enqueue(
    noticeEntry(message, `${what}: this channel does not hold the ${grant} grant. Say it on GitHub instead.`),
  );
}

function keep(context: Context, record: SlackRecord): void {
  context.store.records.put(record);
  context.store.outbox.enqueue(recordEntry(record));
  try {
    noteContested(context);
  } catch {
    // The message must not be lost. While the rounds cannot be read no pass can be either, and the next sync notes it.
  }
}

/** Changes nothing. Not knowing is never taken for "none". With `isFeedback` the judge must see it, though no round is open. */
function readMessage(
  context: Context,
  message: SlackMessage,
): { gate: GateRead; meaning: Meaning; isFeedback: boolean } {
  const { store, config } = context;
  const words = wordsOf(message);
  try {
    const state = stateOf(context);
    const meaning = meaningInSlack(state, words);
    const live = store.rounds.live();
    const isKnown = live.length > 0 || store.rounds.lastEndAt() !== null || !config.gates.enabled;
    // A pull request's gate takes answers when its round is over, and an earlier message may be about to reopen it.
    const { gates } = stakeOf(state, meaning, words.position);
    const mayReopen = live.some(({ name, question }) => question.followHead && gates.includes(name));
    const findsGate = !isDoubt(meaning.intent) || hintedRounds(state, words.position).length > 0;
    const isFeedback = (mayTakeBack(meaning) && findsGate) || (mayReopen && config.gates.enabled);
    return { gate: live.some(isOpen) ? "open" : isKnown ? "none" : "unknown", meaning, isFeedback };
  } catch (error) {
    log("gate.unreadable", { workItem: store.workItem, error: error instanceof Error ? error.name : "unknown" });
    const meaning = meaningInSlack({ ...NO_GATES, settings: config }, words);
    return { gate: config.gates.enabled ? "unknown" : "none", meaning, isFeedback: false };
  }
}

const NO_GATES = {
  rounds: {
    find: () => undefined,
    current: () => undefined,
    live: () => [],
    all: () => [],
    around: () => [],
    passedSince: () => [],
  },
  standings: { get: blankStanding, exempt: () => [] },
  item: { appLogin: null },
};

function drop({ store }: Context, message: SlackMessage, reason: "unauthorized-actor" | "not-granted"): void {
  store.events.add({ type: "channel.dropped", ...senderOf(message), reason });
  log("channel.dropped", { workItem: store.workItem, ...senderOf(message), reason });
}

export const record: Sender<"record"> = {
  async send(sending, job) {
    const { store, config } = sending;
    const message = store.records.find(job.record);
    if (!message) return;
    const { kind, press, text, account } = message;
    if (kind === "unverified") return verifyMember(sending, message);
    const mayCopy = (press && !text) || config.slack.channels[message.channel]?.public || (await isPrivate(sending));
    // It may have been erased meanwhile.
    if (store.records.find(job.record)?.text !== text) return store.outbox.enqueue(recordEntry(message));
    const said = mayCopy ? [asMarkdown(text)] : [!press && gistOf(sending, message), "_The words are in Slack._"];
    const words = [press && buttonOf(store, press)?.words, ...said].filter(Boolean).join("\n\n");
    const body = recordComment({ ...message, kind, login: account.github }, words, config.keywords);
    await post(sending, body, job, (posted, write) => attachRecord(store, job.record, posted, write));
  },

  onBlocked({ store }, job) {
    const message = store.records.find(job.record);
    if (!message || message.delayed) return;
    store.records.put({ ...message, delayed: true });
    const text = `GitHub refuses to record a message by ${message.account.github}. It is kept, and has no effect until then.`;
    store.outbox.enqueue(noticeEntry(message, text));
  },

  onAbandoned(context, job) {
    const { store } = context;
    const message = store.records.find(job.record);
    if (!message) return;
    store.records.close(message.key);
    noteContested(context);
    const text = `A message by ${message.account.github} was given up: for a week GitHub would not take it.`;
    store.outbox.enqueue(noticeEntry(message, text));
  },
};

/** Asked for each record, since a repository can turn public while nothing reads it. Not knowing means public. */
const isPrivate = ({ store, github }: Sending): Promise<boolean | undefined> =>
  isPrivateNow(github, store.item.get().repositoryNodeId).catch(() => false);

const VERDICTS: Partial<Record<Intent["type"], string>> = {
  yes: "approve",
  no: "reject",
  withdrawal: "withdraw",
  answer: "answer",
  attestation: "confirm",
};

/** The keyword and the verdict in our own words. A name that is no gate's is one of theirs. */
function gistOf(sending: Sending, message: SlackRecord): string {
  const { intent, command } = readMessage(sending, message).meaning;
  const verdict = message.kind !== "work-item.reply" && VERDICTS[intent.type];
  const gate = verdict && "name" in intent && intent.name && sending.store.rounds.current(intent.name)?.name;
  return [command && sending.config.keywords[command], verdict, gate].filter(Boolean).join(" ");
}

/** Nothing of a member's is recorded or delivered until GitHub has said that they are authorized, and can read the repository. */
async function verifyMember(sending: Sending, record: SlackRecord): Promise<void> {
  const { key, account } = record;
  const { store, config, entry } = sending;
  const lookups = new Lookups(sending);
  const isListed = memberOf(config, record.user)?.listed;
  const authorization = isListed ? "eligible" : await lookups.authorization(await lookups.user(account));
  const found = authorization === "eligible" ? await lookups.access(account) : authorization;
  const [failure] = lookups.failures;
  const window = mayTakeBack(readMessage(sending, record).meaning) ? OBJECTION_RETRY_WINDOW : LOOKUP_RETRY_WINDOW;
  // A listed member's message outlasts an outage, as its record would.
  if (failure && found === "lookup-failed" && (isListed || Date.now() - entry.since < window)) throw failure;
  store.transaction(() => {
    // It may have been erased meanwhile.
    const message = store.records.find(key);
    if (!message) return;
    if (lookups.unfinished) {
      store.item.update({ lookupProgress: lookups.progress });
      return store.outbox.enqueue(recordEntry(message));
    }
    store.item.update({ lookupProgress: {} });
    store.records.close(key);
    const origin = { actor: account.github, via: "slack", slack: message } as const;
    if (found === "eligible") route(sending, message, account);
    else if (!isListed && found !== "lookup-failed") turnAway(sending, message);
    else dispatch(sending, { type: "refusal", rounds: [], origin, fault: found });
    noteContested(sending);
  });
}

/** Rings for the record itself, so that judging it does not depend on its delivery. */
export function attachRecord({ records, doorbells }: Store, key: string, posted: Posted, { hash }: SentBody): void {
  const message = records.find(key);
  if (message?.kind === "work-item.reply") records.close(key);
  else if (message) {
    records.put({ ...message, commentId: posted.id });
    doorbells.add({ kind: "written", commentId: posted.id, nodeId: posted.nodeId, hash, at: posted.createdAt });
  }
}
