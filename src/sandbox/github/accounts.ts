export interface Account {
  id: number;
  /** As GraphQL spells it: a bot has no `[bot]` here. */
  login: string;
  type: "User" | "Bot";
  /** A deleted account's comments and edits have no author. */
  deleted?: boolean;
}

export type Membership = "active" | "pending";

/** The login in REST, in deliveries and in `viewer`. */
export function restLogin({ login, type }: Account): string {
  return type === "Bot" ? `${login}[bot]` : login;
}

/** People, bots and teams. A login that was given up can be taken by a new account. */
export class Accounts {
  readonly #byLogin = new Map<string, Account>();
  readonly #teams = new Map<string, Map<number, Membership>>();
  #lastId = 9_000_000;

  add(login: string, type: Account["type"] = "User"): Account {
    return this.register({ id: ++this.#lastId, login, type });
  }

  register(account: Account): Account {
    this.#byLogin.set(restLogin(account).toLowerCase(), account);
    return account;
  }

  find(login: string): Account | undefined {
    return this.#byLogin.get(login.toLowerCase());
  }

  findById(id: number): Account | undefined {
    return [...this.#byLogin.values()].find((account) => account.id === id);
  }

  rename(account: Account, login: string): void {
    this.#byLogin.delete(restLogin(account).toLowerCase());
    account.login = login;
    this.register(account);
  }

  remove(account: Account): void {
    this.#byLogin.delete(restLogin(account).toLowerCase());
    account.deleted = true;
  }

  /** Creates the team `org/slug`, or replaces its members. */
  setTeam(name: string, active: Account[], pending: Account[] = []): void {
    const members = new Map<number, Membership>();
    for (const { id } of pending) members.set(id, "pending");
    for (const { id } of active) members.set(id, "active");
    this.#teams.set(name.toLowerCase(), members);
  }

  team(name: string): ReadonlyMap<number, Membership> | undefined {
    return this.#teams.get(name.toLowerCase());
  }

  clear(): void {
    this.#byLogin.clear();
    this.#teams.clear();
  }
}
