import { configOf, ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import { repositoriesWithPolicies } from "../../rules/policy.ts";
import type { Database } from "../database.ts";
import type { Repository } from "../github/find.ts";
import { type Env, nameDirectory, ownerDirectory } from "../objects.ts";

/** A name's object keeps the repositories that have held it, and a repository's object the names that it has had. */
export class Names {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  holder(): number | null {
    return this.#db.first<{ id: number }>("SELECT id FROM repository")?.id ?? null;
  }

  /** Every repository that the name is known to have stood for. */
  holders(): number[] {
    const rows = this.#db.all<{ id: number }>("SELECT id FROM repository UNION SELECT id FROM former_holders");
    return rows.map(({ id }) => id);
  }

  setHolder(id: number): void {
    if (this.holder() === id) return;
    this.#db.transaction(() => {
      this.#db.run("INSERT OR IGNORE INTO former_holders SELECT id FROM repository");
      this.#db.run("INSERT OR REPLACE INTO repository VALUES (1, ?)", id);
    });
  }

  /** The name has stood for `holder`, but only GitHub can say whose it is now. */
  forgetHolder(holder: number): void {
    this.#db.transaction(() => {
      this.#db.run("INSERT OR IGNORE INTO former_holders SELECT id FROM repository UNION SELECT ?", holder);
      this.#db.run("DELETE FROM repository");
    });
  }

  /** As GitHub spells it. Null until GitHub has said. */
  present(): string | null {
    return this.#db.first<{ name: string }>("SELECT name FROM present_name")?.name ?? null;
  }

  /** For a name that may be out of date. Returns all of the repository's names. */
  note(name: string): string[] {
    if (!this.#known().includes(canonical(name)))
      this.#db.run("INSERT INTO known_names (name) VALUES (?)", canonical(name));
    return this.#known();
  }

  /** For a name that GitHub has just given. Returns all of the repository's names. */
  async learn(env: Env, repository: Repository, formerNames: string[]): Promise<string[]> {
    for (const name of formerNames) this.note(name);
    if (this.present() !== repository.name) await this.#rename(env, repository);
    return this.#known();
  }

  async #rename(env: Env, repository: Repository): Promise<void> {
    // A policy must follow its repository, even from a name that only that name's own object remembers.
    const recall = async (name: string) => {
      const holders = await nameDirectory(env, name)((stub) => stub.holders());
      return holders.includes(repository.id) ? [name] : [];
    };
    const recalled = await Promise.all(repositoriesWithPolicies(configOf(env).policies).map(recall));
    for (const name of recalled.flat()) this.note(name);

    const owners = [...new Set([repository.name, ...this.#known()].map(ownerOf))];
    await Promise.all(owners.map((owner) => ownerDirectory(env, owner)((stub) => stub.renameRepository(repository))));
    // Stored last, so that whatever fails before this is done again when the name is next heard.
    this.#db.transaction(() => {
      this.#db.run("INSERT OR REPLACE INTO known_names (name) VALUES (?)", canonical(repository.name));
      this.#db.run("INSERT OR REPLACE INTO present_name VALUES (1, ?)", repository.name);
    });
  }

  /** In lower case, the latest first. */
  #known(): string[] {
    return this.#db.all<{ name: string }>("SELECT name FROM known_names ORDER BY seq DESC").map(({ name }) => name);
  }
}
