// A Slack message's record on the ledger. Once it is there, a sync judges it like a typed reply.

import type { Account, Eligibility } from "../../../rules/eligibility.ts";
import { buttonOf, type Intent, mayTakeBack } from "../../../rules/meaning.ts";

import { recordComment } from "../../github/comments.ts";
import { isPrivateNow } from "../../github/find.ts";
import type { Posted } from "../../github/writes.ts";
import { asMarkdown } from "../../slack/text.ts";
import { post } from "../effects/posting.ts";
import type { Sender, Sending } from "../effects/sender.ts";
import { dispatch } from "../state/commit.ts";
import { noteContested } from "../state/contested.ts";
import { Lookups } from "../state/lookups.ts";
import { noticeEntry, recordEntry } from "../store/entries.ts";
import type { JobOf } from "../store/outbox.ts";
import type { SlackRecord } from "../store/records.ts";
import type { Tables } from "../store/store.ts";
import type { SentBody } from "../store/writes.ts";
import { LOOKUP_RETRY_WINDOW, OBJECTION_RETRY_WINDOW } from "../sync/backlog.ts";
import { memberOf, readMessage, route, turnAway } from "./intake.ts";

export const record: Sender<JobOf<"record">> = {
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
  const { store, config, github, budget, entry } = sending;
  const lookups = new Lookups(sending, github, budget);
  const isListed = memberOf(config, record.user)?.listed;
  const authorization = isListed ? "eligible" : await authorizationOf(lookups, account);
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

async function authorizationOf(lookups: Lookups, account: Account): Promise<Eligibility> {
  const person = await lookups.user(account);
  return person === "failed" ? "lookup-failed" : lookups.authorization(person);
}

/** Rings for the record itself, so that judging it does not depend on its delivery. */
export function attachRecord(
  { records, doorbells }: Tables<"records" | "doorbells">,
  key: string,
  posted: Posted,
  { hash }: SentBody,
): void {
  const message = records.find(key);
  if (message?.kind === "work-item.reply") records.close(key);
  else if (message) {
    records.put({ ...message, commentId: posted.id });
    doorbells.add({ kind: "written", commentId: posted.id, nodeId: posted.nodeId, hash, at: posted.createdAt });
  }
}
