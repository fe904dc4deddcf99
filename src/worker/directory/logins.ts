// A login means the first account that answered under it. Each login has an object that remembers that account, and
// each account one that remembers its logins, so that it is still known after a rename.
import type { Gate } from "../../api/gate.ts";
import { configOf, ownerOf } from "../../common/config/config.ts";
import { canonical } from "../../rules/eligibility.ts";
import type { Database } from "../database.ts";
import type { Env } from "../objects.ts";
import { accountDirectory, itemKey, loginDirectory, ownerDirectory, workItem } from "../objects.ts";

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

/** No login is free until the answers of earlier releases have claimed theirs. */
export async function awaitEarlierClaims(env: Env): Promise<void> {
  for (const owner of new Set(configOf(env).repositories.map(ownerOf)))
    await ownerDirectory(env, owner)((stub) => stub.claimEarlierLogins());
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
