import { type Account, canonical, isAccount } from "../../../rules/eligibility.ts";
import { isDoubt, meaningInSlack } from "../../../rules/meaning.ts";
import { refusedAs } from "../../../rules/signed.ts";
import { firstAccountOf } from "../../directory/logins.ts";
import { findUser } from "../../github/people.ts";
import { accountDirectory } from "../../objects.ts";
import { wordsOf } from "../../slack/inbound.ts";
import { Budget } from "../../upstream.ts";
import { noticeEntry } from "../store/entries.ts";
import type { Writer } from "../store/logs.ts";
import type { Store } from "../store/store.ts";
import type { ReceivedAnswer, SlackRecord } from "../store/unjudged.ts";
import { stateOf } from "./commit.ts";
import { type Context, githubOf } from "./context.ts";

/** Words are kept in the inbox, and in Slack records, signed answers and waiting noes until they are judged. Returns how many texts were removed. */
export async function erase(context: Context, actor: string): Promise<number> {
  const { store } = context;
  const login = canonical(actor);
  const isTheirs = await writingsOf(context, login);
  return store.transaction(() => {
    const records = store.records.pending().filter(({ account, text }) => text && isTheirs(writerOf(account)));
    for (const record of records) eraseRecord(context, record);
    const signed = store.signedAnswers.pending().filter(({ holder, words }) => words && isTheirs(writerOf(holder)));
    for (const answer of signed) eraseSigned(context, answer);
    const noes = store.waitingNoes.all().filter(({ post, meaning }) => meaning.text && isTheirs(post.person));
    for (const no of noes) store.waitingNoes.put({ ...no, meaning: { ...no.meaning, text: null } });
    store.events.add({ type: "text.erased", actor: login });
    let erased = records.filter(({ kind }) => kind !== "work-item.reply").length + signed.length + noes.length;
    for (const message of store.messages.writers())
      if (isTheirs(message) && store.messages.erase(message.seq)) erased++;
    return erased;
  });
}

export function eraseCall({ messages, attachments }: Store, sha256: string): void {
  messages.eraseAbout(sha256);
  attachments.erase(sha256);
}

const writerOf = ({ github, githubId }: Account): Writer => ({ login: github, id: githubId ?? null });

/**
 * The login stands for its holder, if they have written here, or else for whoever had it. Words that were stored with
 * no account go by every login that the account is known to have had.
 */
async function writingsOf(context: Context, login: string): Promise<(writer: Writer) => boolean> {
  const { store, config, env } = context;
  const here = [
    ...store.messages.writers(),
    ...store.records.pending().map(({ account }) => writerOf(account)),
    ...store.signedAnswers.pending().map(({ holder }) => writerOf(holder)),
    ...store.waitingNoes.all().map(({ post: { person } }) => ({ login: canonical(person.login), id: person.id })),
    ...store.rounds
      .all()
      .flatMap(({ name, answers }) => [...answers, ...store.standings.get(name).objections])
      .map(({ actor, actorId }) => ({ login: canonical(actor), id: actorId })),
  ];
  const known = [...here, ...config.authorizedUsers.filter(isAccount).map(writerOf)];
  const holder = await findUser(githubOf(context, new Budget()), login).catch((error: unknown) => {
    // Erasing must outlast the repository, but it must not claim to have looked for a login that only GitHub knows.
    if (known.some((each) => each.login === login)) return null;
    throw error;
  });
  const earlier = [await firstAccountOf(env, login), ...known.map((each) => each.login === login && each.id)];
  const hasWritten = here.some(({ id }) => id === holder?.id);
  const ids = new Set([holder?.id, ...(hasWritten ? [] : earlier)].filter((id) => typeof id === "number"));
  const logins = new Set([login, ...known.flatMap((each) => (each.id && ids.has(each.id) ? each.login : []))]);
  for (const id of ids)
    for (const each of await accountDirectory(env, id)((stub) => stub.claimedLogins())) logins.add(each);
  return (writer) => (writer.id ? ids.has(writer.id) : logins.has(writer.login));
}

/** A yes may depend on its words, so it does not count without them. A no does. */
function eraseSigned({ store }: Context, answer: ReceivedAnswer): void {
  const { gate: name, round, outcome } = answer.proof.statement;
  if (outcome === "changes-requested") {
    store.signedAnswers.put({ ...answer, words: "" });
    return;
  }
  const reason = "not-decisive";
  store.signedAnswers.settle(answer, refusedAs(reason, "its words were erased before it was read"));
  store.events.add({ type: "answer.refused", name, round, actor: answer.holder.github, via: "passkey", reason });
}

/** A message that has not been judged yet cannot be, without its words. A no must not be lost with them. */
function eraseRecord(context: Context, record: SlackRecord): void {
  const { records, outbox } = context.store;
  const text = record.press ? "" : record.kind === "work-item.reply" ? null : barePhraseOf(context, record);
  if (text !== null) {
    records.put({ ...record, text });
    return;
  }
  records.close(record.key);
  if (record.kind !== "work-item.reply") {
    outbox.enqueue(
      noticeEntry(record, `A message by ${record.account.github} was erased before it was read, and has no effect.`),
    );
  }
}

/** What takes something back, with none of its writer's own words. Null for anything else. */
function barePhraseOf(context: Context, record: SlackRecord): string | null {
  const { intent, command } = meaningInSlack(stateOf(context), wordsOf(record));
  const name = ("name" in intent && intent.name) || "";
  const phrase =
    intent.type === "no" ? "reject" : intent.type === "withdrawal" ? "unapprove" : isDoubt(intent) && "wait";
  const lines = [phrase && `${phrase} ${name}`.trim(), command === "stop" && context.config.keywords.stop];
  return lines.filter(Boolean).join("\n") || null;
}
