import { CHALLENGE_LIFE } from "../../../common/passkeys/stamps.ts";
import {
  type Account,
  type Eligibility,
  eligibilityOf,
  type Group,
  type Narrowing,
  type Person,
  READERS,
} from "../../../rules/eligibility.ts";
import { isOpen } from "../../../rules/round.ts";
import type { Facts, Lookup } from "../../../rules/state.ts";
import { MINUTE } from "../../../time.ts";
import { firstAccountOf, loginsOf } from "../../directory/logins.ts";
import { findReviewCommit, isPrivateNow } from "../../github/find.ts";
import {
  findUser,
  findUserById,
  hasRole,
  hiddenTeam,
  isTeamMember,
  isTeamVisible,
  listTeamMembers,
} from "../../github/people.ts";
import { listCommitters } from "../../github/pulls.ts";
import { repositoryDirectory } from "../../objects.ts";
import type { UpstreamError } from "../../upstream.ts";
import type { Sender } from "../effects/sender.ts";
import { teamsEntry } from "../store/entries.ts";
import type { LookupProgress } from "../store/item.ts";
import type { KeyHolder } from "../store/unjudged.ts";
import type { Calling } from "./context.ts";
import { asUpstream } from "./failures.ts";

const REMEMBER_NO = 5 * MINUTE;
/** Lookups that a spent budget cut short go on in the next alarm. What they had learnt is good for this long. */
const KEEP_PROGRESS = 10 * MINUTE;
const MAX_FAILURES = 3;
/** How many questions one sync asks about people who only made a remark. The rest wait, and answers go first. */
const REMARK_QUESTIONS = 12;

/** What one sync asks GitHub about people. Whoever may be answering is looked up afresh. */
export class Lookups {
  readonly failures: UpstreamError[] = [];
  /** The calls ran out. Whatever could not be asked since then has not failed: it goes on in the next alarm. */
  unfinished = false;
  contributors: ReturnType<Facts["contributors"]>;
  /** The accounts that have been looked up, by id, or by login if that is all that the settings give. */
  readonly users = new Map<string | number, Person | null | "failed">();
  readonly reviewCommits = new Map<number, ReturnType<Facts["reviewCommit"]>>();
  readonly #context: Calling;
  readonly #known: LookupProgress;
  readonly #failed = new Set<string>();
  readonly #logins = new Map<string, string[] | "failed">();
  #rosters: Map<string, Set<number> | null> | undefined;
  #remarkQuestions = 0;

  constructor(context: Calling) {
    this.#context = context;
    const earlier = Object.entries(context.store.item.get().lookupProgress);
    this.#known = Object.fromEntries(earlier.filter(([, { at }]) => Date.now() - at < KEEP_PROGRESS));
  }

  /** What the next sync starts from. Nothing, unless this one was cut short. */
  get progress(): LookupProgress {
    return this.unfinished ? this.#known : {};
  }

  /** Keeps what is known of someone who is about to sign, so that with no thread their answer needs no call. */
  async vet(holder: KeyHolder): Promise<void> {
    const person = await this.user(holder);
    const vetted = person && person !== "failed" ? { at: Date.now(), person, known: this.#known } : undefined;
    this.#context.store.item.update({ vetted });
  }

  /** A signer's account and access. What `vet` kept is good for as long as their challenge is. */
  async signer(holder: KeyHolder): Promise<void> {
    const { vetted, isPrivate } = this.#context.store.item.get();
    if (vetted?.person.id === holder.githubId && Date.now() - vetted.at < CHALLENGE_LIFE) {
      this.users.set(holder.githubId, vetted.person);
      Object.assign(this.#known, vetted.known);
      return;
    }
    const entry = { login: holder.github, id: holder.githubId, bot: false };
    await Promise.all([this.user(holder), isPrivate && this.#learn(entry, READERS, "answer")]);
  }

  /** Whether a person is authorized at all, or with `narrowing`, for one round. */
  async authorization(person: Person | null | "failed", narrowing: Narrowing = {}): Promise<Eligibility> {
    if (person === "failed") return "lookup-failed";
    if (!person) return "unknown-actor";
    const { authorizedUsers } = this.#context.config;
    const logins = await this.identify(person);
    if (logins === "failed") return "lookup-failed";
    const membership = (group: Group) => this.membership(person, group);
    for (;;) {
      const eligibility = eligibilityOf({ ...person, logins }, authorizedUsers, narrowing, membership);
      if (typeof eligibility === "string") return eligibility;
      await this.#learn(person, eligibility.ask, "answer");
    }
  }

  /** Whether the account behind a Slack member can still see the repository. */
  async access({ github: login, githubId }: Account): Promise<Eligibility> {
    const { isPrivate, repositoryId, repositoryNodeId } = this.#context.store.item.get();
    const reads = await this.#ask(async () => {
      // It may have been made private since it was last read.
      if (isPrivate === false && (await isPrivateNow(this.#context.github, repositoryNodeId)) === false) return true;
      const id = githubId ?? (await firstAccountOf(this.#context.env, login));
      return hasRole(this.#context.github, repositoryId, { id, login }, "read");
    });
    return reads === "failed" ? "lookup-failed" : reads ? "eligible" : "unauthorized-actor";
  }

  /** Finds out what a judgement lacked. Afterwards it is known, or known to have failed. */
  async make(lookup: Lookup, head: string | null): Promise<void> {
    const { store, github } = this.#context;
    if (lookup === "contributors") {
      this.contributors = await this.#ask(() => this.#listContributors(head ?? ""));
    } else if ("person" in lookup) {
      await (lookup.group ? this.#learn(lookup.person, lookup.group, "answer") : this.identify(lookup.person));
    } else if ("accountId" in lookup) {
      this.users.set(lookup.accountId, await this.#ask(() => findUserById(github, lookup.accountId)));
    } else {
      const { repositoryId, number } = store.item.get();
      const review = { repositoryId, number, id: lookup.reviewId };
      this.reviewCommits.set(review.id, await this.#ask(() => findReviewCommit(github, review)));
    }
  }

  /** The logins that mean this account. They come from our own storage, so none of GitHub's limits applies. */
  async identify(person: Person): Promise<string[] | "failed"> {
    const logins = this.logins(person) ?? (await this.#try(() => loginsOf(this.#context.env, person)));
    this.#logins.set(`${person.id} ${person.login}`, logins);
    return logins;
  }

  logins({ id, login, bot }: Person): ReturnType<Facts["logins"]> {
    return bot ? [] : this.#logins.get(`${id} ${login}`);
  }

  membership(person: Person, group: Group): boolean | "failed" | undefined {
    const question = questionAbout(person, group);
    return this.#failed.has(question) ? "failed" : this.#known[question]?.yes;
  }

  /** For words that answer nothing. A recent "no" will do, and the lookup may be left for later. */
  async authorizationForRemark(person: Person): Promise<Eligibility | "later"> {
    const { store, config } = this.#context;
    const isKnownOutsider = (group: Group) =>
      ("team" in group && this.#rosters?.get(group.team)?.has(person.id) === false) ||
      store.lookupCache.has(questionAbout(person, group));
    const membership = (group: Group) => this.membership(person, group) ?? (isKnownOutsider(group) ? false : undefined);
    const logins = await this.identify(person);
    if (logins === "failed") return "lookup-failed";
    for (;;) {
      const eligibility = eligibilityOf({ ...person, logins }, config.authorizedUsers, {}, membership);
      if (typeof eligibility === "string") return eligibility;
      if (this.#context.budget.spent || this.#remarkQuestions++ >= REMARK_QUESTIONS) return "later";
      const isCrowd = store.item.get().remarksDueAt !== null;
      if (isCrowd && "team" in eligibility.ask && !this.#rosters) await this.#listTeams();
      else await this.#learn(person, eligibility.ask, "remark");
    }
  }

  /** The account behind a Slack member or a passkey. */
  async user({ github: login, githubId }: Account): Promise<Person | null | "failed"> {
    const find = async () => {
      const id = githubId ?? (await firstAccountOf(this.#context.env, login));
      const holder = githubId ? null : await findUser(this.#context.github, login);
      return id && holder?.id !== id ? findUserById(this.#context.github, id) : holder;
    };
    const key = githubId ?? login;
    if (!this.users.has(key)) this.users.set(key, await this.#ask(find));
    return this.users.get(key) ?? null;
  }

  async #listContributors(head: string): Promise<number[]> {
    const { store, github, env } = this.#context;
    const { repositoryId, number } = store.item.get();
    const committers = await listCommitters(github, { repositoryId, number, head });
    const pushers = await repositoryDirectory(env, repositoryId)((directory) => directory.pushers(number));
    return [...committers, ...pushers];
  }

  /** For a crowd, one call for all the teams is cheaper than one for each person and team. */
  async #listTeams(): Promise<void> {
    const teams = this.#context.config.authorizedUsers.flatMap((grantee) => ("team" in grantee ? [grantee.team] : []));
    const rosters = await this.#ask(() => listTeamMembers(this.#context.github, teams));
    this.#rosters = rosters === "failed" ? new Map() : rosters;
  }

  async #learn(person: Person, group: Group, about: "answer" | "remark"): Promise<void> {
    const { lookupCache } = this.#context.store;
    const question = questionAbout(person, group);
    const yes = await this.#ask(() => this.#belongs(person, group, about));
    if (yes === "failed") return void this.#failed.add(question);
    this.#known[question] = { yes, at: Date.now() };
    if (yes) lookupCache.remove(question);
    else lookupCache.add(question, Date.now() + REMEMBER_NO);
  }

  async #belongs(person: Person, group: Group, about: "answer" | "remark"): Promise<boolean> {
    const { lookupCache, item, rounds, outbox } = this.#context.store;
    if ("permission" in group) return hasRole(this.#context.github, item.get().repositoryId, person, group.permission);
    const { team } = group;
    const member = await isTeamMember(this.#context.github, team, person.login);
    if (member !== null || this.#known[team] || (about === "remark" && lookupCache.has(team))) return member === true;
    // A misspelt, renamed or hidden team gives the same 404 as a non-member, and must not pass for an empty one.
    if (!(await isTeamVisible(this.#context.github, team))) {
      lookupCache.remove(team);
      for (const round of rounds.open()) outbox.enqueue(teamsEntry(round, [team]));
      throw hiddenTeam(team);
    }
    this.#known[team] = { yes: true, at: Date.now() };
    lookupCache.add(team, Date.now() + REMEMBER_NO);
    return false;
  }

  async #ask<T>(call: () => Promise<T>): Promise<T | "failed"> {
    const limited = this.failures.some(({ cause }) => cause.rateLimitedUntil);
    if (limited || this.failures.length >= MAX_FAILURES) return "failed";
    if (this.#context.budget.spent) {
      this.unfinished = true;
      return "failed";
    }
    return this.#try(call);
  }

  async #try<T>(call: () => Promise<T>): Promise<T | "failed"> {
    try {
      return await call();
    } catch (error) {
      this.failures.push(asUpstream("github", error));
      return "failed";
    }
  }
}

const questionAbout = ({ id }: Person, group: Group): string =>
  `${id} ${"team" in group ? group.team : group.permission}`;

/** A misspelt team mentions nobody, so no answer would bring it to light. This job fails, and so shows, while one is hidden. */
export const teams: Sender<"teams"> = {
  async send({ store, github }, job) {
    if (!isOpen(store.rounds.get(job))) return;
    const shown = await listTeamMembers(github, job.teams);
    const hidden = job.teams.find((team) => !shown.has(team));
    if (hidden) throw hiddenTeam(hidden);
  },
};
