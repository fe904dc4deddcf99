// What people have said that GitHub may not show to the next read, kept until it has been judged.
import type { PasskeyProof } from "../../../api/gate.ts";
import type { ReplyAct } from "../../../rules/act.ts";
import type { Account } from "../../../rules/eligibility.ts";
import type { Meaning } from "../../../rules/meaning.ts";
import type { SignedResult } from "../../../rules/signed.ts";
import { HOUR } from "../../../time.ts";
import type { Grant, SlackMessage } from "../../slack/inbound.ts";
import { Table } from "./table.ts";

/** A Slack message on its way through the ledger. Its words and its author are taken from here, never from GitHub. */
export interface SlackRecord extends SlackMessage {
  key: string;
  account: Account;
  /** `unverified` until GitHub has said whether its member is authorized, and can read the repository. */
  kind: Grant | "unverified";
  isAnswer: boolean;
  commentId: number | null;
  /** Its record was posted, and has been deleted since. */
  deleted?: true;
  /** Its writer has been told that GitHub refuses it. */
  delayed?: true;
}

export const recordKey = ({ channel, ts }: SlackMessage): string => `record ${channel} ${ts}`;

export class Records extends Table {
  has(key: string): boolean {
    return this.exists("SELECT 1 FROM records WHERE key = ?", key);
  }

  /** Undefined once it is closed. */
  find(key: string): SlackRecord | undefined {
    return this.db.documents<SlackRecord>("SELECT data FROM records WHERE key = ? AND data IS NOT NULL", key)[0];
  }

  pending(): SlackRecord[] {
    return this.db.documents<SlackRecord>("SELECT data FROM records INDEXED BY pending_records WHERE data IS NOT NULL");
  }

  put(record: SlackRecord): void {
    this.db.run("INSERT OR REPLACE INTO records VALUES (?, ?)", record.key, JSON.stringify(record));
  }

  /** Only the key stays, so that a retry from Slack is known. */
  close(key: string): void {
    this.db.run("INSERT OR REPLACE INTO records VALUES (?, NULL)", key);
  }
}

/** Far longer than a nonce is good for, so that a spent one is still known. */
const KEEP_JUDGED = HOUR;

/** Whose passkey it is, as its entry in the settings says. */
export interface KeyHolder {
  github: string;
  githubId: number;
}

/** An answer whose signature and nonce the Worker has verified. */
export interface SignedAnswer {
  holder: KeyHolder;
  /** Empty if there are none. */
  words: string;
  proof: PasskeyProof;
}

export interface ReceivedAnswer extends SignedAnswer {
  at: number;
  url: string;
}

export const signedKey = ({ proof }: SignedAnswer): string => `signed ${proof.statement.nonce}`;

/** Answers from the approvers' page, by nonce. Once one is judged, only its result is kept. */
export class SignedAnswers extends Table {
  /** Stores or replaces one that is still to be judged. */
  put(answer: ReceivedAnswer): void {
    this.db.run("DELETE FROM signed_answers WHERE judged_at < ?", Date.now() - KEEP_JUDGED);
    const row = [answer.proof.statement.nonce, answer.holder.githubId, JSON.stringify(answer)];
    this.db.run("INSERT OR REPLACE INTO signed_answers VALUES (?, ?, NULL, ?)", ...row);
  }

  pending(): ReceivedAnswer[] {
    return this.db.documents<ReceivedAnswer>("SELECT data FROM signed_answers WHERE judged_at IS NULL");
  }

  settle({ proof }: SignedAnswer, result: SignedResult): void {
    const row = [Date.now(), JSON.stringify(result), proof.statement.nonce];
    this.db.run("UPDATE signed_answers SET judged_at = ?, data = ? WHERE nonce = ?", ...row);
  }

  /** Undefined if the nonce has not been spent. */
  find(nonce: string): { githubId: number; result: SignedResult } | undefined {
    const row = this.db.first<{ githubId: number; judgedAt: number | null; data: string }>(
      "SELECT github_id AS githubId, judged_at AS judgedAt, data FROM signed_answers WHERE nonce = ?",
      nonce,
    );
    return row && { githubId: row.githubId, result: row.judgedAt ? JSON.parse(row.data) : { state: "pending" } };
  }
}

/** A reply or a review that takes something back, and has been read but not yet judged. */
export interface WaitingNo {
  key: string;
  post: Pick<ReplyAct, "person" | "url" | "id" | "nodeId" | "position" | "at"> & { via: "reply" | "review" };
  meaning: Meaning;
}

export class WaitingNoes extends Table {
  all(): WaitingNo[] {
    return this.db.documents<WaitingNo>("SELECT data FROM waiting_noes");
  }

  find(key: string): WaitingNo | undefined {
    return this.db.documents<WaitingNo>("SELECT data FROM waiting_noes WHERE key = ?", key)[0];
  }

  put(no: WaitingNo): void {
    this.db.run("INSERT OR REPLACE INTO waiting_noes VALUES (?, ?)", no.key, JSON.stringify(no));
  }

  remove(key: string): void {
    this.db.run("DELETE FROM waiting_noes WHERE key = ?", key);
  }
}
