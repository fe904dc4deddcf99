// What a passkey signs. The schema PasskeyProof describes it for those who check it with other tools.

import { hash } from "node:crypto";
import type { Decision, Gate, PasskeyStatement, Requester } from "../../api/gate.ts";
import type { Question } from "../../api/gate-request.ts";
import { privateCallOf } from "../../api/hook.ts";
import { commitOfRun } from "../../rules/holds.ts";
import type { Verdict } from "../../rules/signed.ts";
import { sortedJson } from "../../rules/text/sorted-json.ts";

/** The round that is answered. */
export interface Subject {
  repositoryId: number;
  item: PasskeyStatement["item"];
  gate: string;
  round: number;
  request: Question;
  requestedBy: Requester;
}

export function statementOf(subject: Subject, verdict: Verdict, nonce: string): PasskeyStatement {
  const { repositoryId, item, gate, round, request, requestedBy } = subject;
  // The receipt will vouch for this commit, and the request does not hold it.
  const commit = commitOfRun(request.digest, requestedBy);
  const { outcome, words, selected } = verdict;
  return {
    type: "tickmark.answer.v1",
    repositoryId,
    item,
    gate,
    round,
    requestSha256: hash("sha256", sortedJson(publicRequest(request))),
    ...(commit && { commit }),
    outcome,
    wordsSha256: words ? hash("sha256", words) : null,
    ...(selected && { selected }),
    nonce,
  };
}

/** In base64url, as WebAuthn's client data holds it. */
export const challengeOf = (statement: PasskeyStatement): string => hash("sha256", sortedJson(statement), "base64url");

/** A gate or a decision without its private prompt, or the words about a private tool call, which may quote it. */
export function publicView<Shown extends Gate | Decision>(shown: Shown): Shown {
  const request = publicRequest(shown.request);
  const answers = privateCallOf(request) ? shown.answers.map((answer) => ({ ...answer, text: null })) : shown.answers;
  return {
    ...shown,
    request,
    answers,
    ...("decision" in shown && shown.decision && { decision: publicView(shown.decision) }),
  };
}

/** A request as receipts and callbacks show it. */
export function publicRequest(request: Question): Question {
  const { prompt, ...rest } = request;
  return request.private && prompt !== undefined ? { ...rest, promptSha256: hash("sha256", prompt) } : request;
}
