// The lists that span items. They are fed from here, so that no answer waits for them.
import { ownerOf } from "../../../common/config/config.ts";
import type { Passkey } from "../../../common/config/options.ts";
import { eligibilityOf, type Identified, type Narrowing, narrowingOf, waitingFor } from "../../../rules/eligibility.ts";
import { overridersOf } from "../../../rules/policy.ts";
import { commentOf, isOpen, type Round } from "../../../rules/round.ts";
import { iso } from "../../../time.ts";
import { claimLogins, loginsOf } from "../../directory/logins.ts";
import type { RoundEntry } from "../../directory/rounds.ts";
import { ownerDirectory, repositoryDirectory, signInDirectory } from "../../objects.ts";
import { learnName } from "../../repository-names.ts";
import type { Context } from "../state/context.ts";
import { failingOf } from "../state/failures.ts";
import { audienceOf, blockOn, endedAtOf } from "../state/views.ts";
import { indexEntry, newsEntry } from "../store/entries.ts";
import type { Sender } from "./sender.ts";

/** The item's line in its repository's list. */
export const listing: Sender<"listing"> = {
  lifetime: Infinity,
  send({ store, env }) {
    const { repositoryId, number, key } = store.item.get();
    const waiting = store.rounds.open().map(({ name }) => name);
    return repositoryDirectory(env, repositoryId)((directory) => directory.list(number, waiting, key));
  },
};

function entryOf(context: Context, round: Round): RoundEntry {
  const { store } = context;
  const item = store.item.get();
  const { repositoryId, repository, number, key } = item;
  return {
    repositoryId,
    repository,
    number,
    key,
    workItem: store.workItem,
    name: round.name,
    round: round.round,
    kind: round.question.kind,
    title: round.question.title ?? null,
    requestedBy: round.requestedBy,
    state: round.life.state,
    openedAt: iso(round.opening.at),
    endedAt: endedAtOf(round),
    expiresAt: round.expiresAt === null ? null : iso(round.expiresAt),
    waitingFor: isOpen(round) ? waitingFor(round, audienceOf(context)) : [],
    comment: commentOf(round)?.url ?? null,
    blocked: blockOn(context, round),
    failing: failingOf(store, round),
    narrowing: narrowingOf(round, item.author),
    answeredIds: round.answers.map(({ actorId }) => actorId),
  };
}

/** A round's line in its owner's list, and the logins of those who answered it. */
export const index: Sender<"index"> = {
  lifetime: Infinity,
  async send(sending, job) {
    const { store, config, env } = sending;
    const round = store.rounds.get(job);
    const entry = entryOf(sending, round);
    await claimLogins(env, [...round.answers, ...store.standings.get(round.name).objections]);
    await ownerDirectory(env, ownerOf(entry.repository))((directory) => directory.listRound(entry));
    // Only now, since a page that hears of it reads the list.
    if (config.passkeys.length) store.outbox.enqueue(newsEntry(job));
  },
};

/** Tells each holder of a passkey whom the round may concern, as far as that is known without asking GitHub. */
export const news: Sender<"news"> = {
  async send(sending, job) {
    const { store, config, env } = sending;
    const entry = entryOf(sending, store.rounds.get(job));
    const overriders = overridersOf(config.policies, store.item.get(), job.name);
    const circles = [entry.narrowing, ...(overriders.length ? [{ approvers: overriders }] : [])];
    const objectors = store.standings.get(job.name).objections.map(({ actorId }) => actorId);
    const tell = async ({ github: login, githubId: id }: Passkey) => {
      const person: Identified = { login, id, bot: false };
      const standing = (circle: Narrowing) => eligibilityOf(person, config.authorizedUsers, circle, () => undefined);
      // The settings may know them by an earlier login.
      if (standing({}) === "unauthorized-actor") person.logins = await loginsOf(env, person);
      const mayAnswer = circles.map(standing).some((each) => each === "eligible" || typeof each !== "string");
      if (mayAnswer || objectors.includes(id)) await signInDirectory(env, id)((directory) => directory.tell(entry));
    };
    await Promise.all([...new Map(config.passkeys.map((each) => [each.githubId, each])).values()].map(tell));
  },
};

/** All of the item's rounds: after an upgrade, a rename, or a move to another owner. */
export const reindex: Sender<"reindex"> = {
  lifetime: Infinity,
  async send({ store, env }, { formerly }) {
    const { repository, repositoryId, number } = store.item.get();
    if (formerly) await learnName(env, { id: repositoryId, name: repository }, [formerly]);
    if (formerly && ownerOf(formerly) !== ownerOf(repository)) {
      await ownerDirectory(env, ownerOf(formerly))((directory) => directory.unlistItem(repositoryId, number));
    }
    store.transaction(() => {
      for (const id of store.rounds.ids()) store.outbox.enqueue(indexEntry(id));
    });
  },
};
