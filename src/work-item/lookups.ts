import { type Eligibility, eligibilityOf, type Group, type Narrowing, type Person } from "../gates/eligibility.ts";
import type { Round } from "../gates/round.ts";
import type { GitHub } from "../github/client.ts";
import { findUser, hasPermission, isTeamMember, isTeamVisible } from "../github/people.ts";
import { MINUTE } from "../time.ts";
import { type Budget, UpstreamError } from "../upstream.ts";
import type { Context } from "./context.ts";
import { asUpstream } from "./failures.ts";

const REMEMBER_NO = 5 * MINUTE;
const MAX_FAILURES = 3;

const questionAbout = ({ id }: Person, group: Group): string =>
  `${id} ${"team" in group ? group.team : group.permission}`;

/** What one sync asks GitHub about people. Nothing but a stranger's "no" outlives the sync. */
export class Lookups {
  readonly failures: UpstreamError[] = [];
  readonly #context: Context;
  readonly #github: GitHub;
  readonly #budget: Budget;
  readonly #memberships = new Map<string, boolean | "failed">();
  readonly #users = new Map<string, Person | null | "failed">();

  constructor(context: Context, github: GitHub, budget: Budget) {
    this.#context = context;
    this.#github = github;
    this.#budget = budget;
  }

  /** Whether a person is authorized at all. */
  authorization(person: Person | null): Promise<Eligibility> {
    return this.#resolve(person, null);
  }

  /** Whether a person may answer this round. */
  async eligibility(person: Person | null, { question }: Round): Promise<Eligibility> {
    const authorization = await this.authorization(person);
    if (authorization !== "eligible") return authorization;
    const excludedId = question.excludeAuthor ? this.#context.store.item.get().author?.id : null;
    return this.#resolve(person, { ...question, excludedId });
  }

  async user(login: string): Promise<Person | null | "failed"> {
    if (!this.#users.has(login)) this.#users.set(login, await this.#ask(() => findUser(this.#github, login)));
    return this.#users.get(login) ?? null;
  }

  /** A remembered "no" is not used for narrowing: for an excluded team it would let someone in. */
  async #resolve(person: Person | null, narrowing: Narrowing | null): Promise<Eligibility> {
    if (!person) return "unknown-actor";
    const { store, config } = this.#context;
    const membership = (group: Group) => {
      const question = questionAbout(person, group);
      return this.#memberships.get(question) ?? (!narrowing && store.lookupCache.has(question) ? false : undefined);
    };
    for (;;) {
      const eligibility = eligibilityOf(person, config.authorizedUsers, narrowing ?? {}, membership);
      if (typeof eligibility === "string") return eligibility;
      const question = questionAbout(person, eligibility.ask);
      const answer = await this.#ask(() => this.#belongs(person, eligibility.ask));
      this.#memberships.set(question, answer);
      if (answer === false && !narrowing) store.lookupCache.add(question, Date.now() + REMEMBER_NO);
    }
  }

  async #belongs({ login }: Person, group: Group): Promise<boolean> {
    if ("permission" in group) return hasPermission(this.#github, login, group.permission);
    const { store } = this.#context;
    const member = await isTeamMember(this.#github, group.team, login);
    if (member !== null || store.lookupCache.has(group.team)) return member === true;
    // A misspelt or hidden team gives the same 404 as a non-member, and must not pass for an empty one.
    if (!(await isTeamVisible(this.#github, group.team))) {
      throw new UpstreamError("github", `GitHub does not show the team ${group.team}.`, { status: 404 });
    }
    store.lookupCache.add(group.team, Date.now() + REMEMBER_NO);
    return false;
  }

  /** What cannot be asked now counts as failed, and so waits for a later sync. */
  async #ask<T>(call: () => Promise<T>): Promise<T | "failed"> {
    const limited = this.failures.some(({ cause }) => cause.rateLimitedUntil);
    if (limited || this.#budget.spent || this.failures.length >= MAX_FAILURES) return "failed";
    try {
      return await call();
    } catch (error) {
      this.failures.push(asUpstream("github", error));
      return "failed";
    }
  }
}
