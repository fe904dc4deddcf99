// A login means the first account that answered under it. Each login has an object that remembers that account, and
// each account one that remembers its logins, so that it is still known after a rename.
import type { Gate } from "../../api/gate.ts";
import { configOf, ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import { addToList, type Database, listIn } from "../database.ts";
import { accountDirectory, type Env, itemKey, loginDirectory, ownerDirectory, workItem } from "../objects.ts";

/** The logins that mean this account: those under which it answered first, and its present one if nobody has. */
export const loginsOf = (env: Env, { id, login }: { id: number; login: string }): Promise<string[]> =>
  accountDirectory(env, id)((stub) => stub.logins(id, canonical(login)));

/** Null until somebody has answered under the login. */
export const firstAccountOf = (env: Env, login: string): Promise<number | null> =>
  loginDirectory(env, login)((stub) => stub.firstAccount());

export async function claimLogins(env: Env, answers: { actor: string; actorId: number }[]): Promise<void> {
  for (const { actor, actorId } of answers)
    await accountDirectory(env, actorId)((stub) => stub.claimLogin(actorId, canonical(actor)));
}

/** Works through the rounds that the migration set aside. An owner's index has their accounts, but not the logins. */
export async function claimEarlierLogins(db: Database, env: Env): Promise<void> {
  type Row = { seq: number; repositoryId: number; number: number; name: string; round: number };
  const query = `SELECT seq, repository_id AS repositoryId, number, name, round
    FROM unclaimed_rounds CROSS JOIN listed_rounds USING (seq) ORDER BY opened_at`;
  for (const { seq, repositoryId, number, name, round } of db.all<Row>(query)) {
    const gate = await workItem(env, itemKey(repositoryId, number))((item) => item.gate(name, round));
    if ("value" in gate) await claimLogins(env, (gate.value as Gate).answers);
    db.run("DELETE FROM unclaimed_rounds WHERE seq = ?", seq);
  }
}

export class Logins {
  readonly #kv: SyncKvStorage;

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  // In a login's object.

  /** `seen` is an account that has the login now. If it is not the first, it is kept for `doctor`. */
  async firstAccount(env: Env, seen?: number): Promise<number | null> {
    // No login is free until the answers of earlier releases have claimed theirs.
    if (!this.#kv.get("first")) {
      for (const owner of new Set(configOf(env).repositories.map(ownerOf)))
        await ownerDirectory(env, owner)((stub) => stub.claimEarlierLogins());
    }
    const first = this.#kv.get<number>("first") ?? null;
    if (first && seen && seen !== first) this.#kv.put("other", seen);
    return first;
  }

  otherAccount(): number | undefined {
    return this.#kv.get("other");
  }

  /** False if another account was first. */
  claimFor(id: number): boolean {
    if (!this.#kv.get("first")) this.#kv.put("first", id);
    return this.#kv.get("first") === id;
  }

  // In an account's object.

  async meaning(env: Env, id: number, present: string): Promise<string[]> {
    const claimed = this.claimed();
    if (claimed.includes(present)) return claimed;
    const first = await loginDirectory(env, present)((stub) => stub.firstAccount(id));
    // Read again, since that call can let earlier answers claim their logins.
    return [...this.claimed(), ...(first && first !== id ? [] : [present])];
  }

  claimed(): string[] {
    return listIn(this.#kv, "logins");
  }

  async claim(env: Env, id: number, login: string): Promise<void> {
    if (this.claimed().includes(login)) return;
    if (await loginDirectory(env, login)((stub) => stub.claimFor(id))) addToList(this.#kv, "logins", login);
  }
}
