// What people do on the approvers' page. They are known by a passkey, where every other caller has a token.

import { CALL_ATTACHMENT } from "../../api/constants.ts";
import type { Assertion, PasskeyProof, PasskeyStatement } from "../../api/gate.ts";
import { hasThread } from "../../api/item.ts";
import type { ListedGate } from "../../api/listing.ts";
import { Problem, problemOf, unwrap } from "../../api/problem.ts";
import { type Config, coversRepository, ownerOf } from "../../common/config/config.ts";
import type { Passkey } from "../../common/config/options.ts";
import { callIn, type ShownCall } from "../../common/hook/tool-call.ts";
import { ageOfStamp, CHALLENGE_LIFE, issueStamp, type Purpose, startSession } from "../../common/passkeys/stamps.ts";
import { challengeOf, statementOf } from "../../common/passkeys/statement.ts";
import { faultOfAssertion } from "../../common/passkeys/verify.ts";
import { canonical } from "../../rules/eligibility.ts";
import type { Verdict } from "../../rules/signed.ts";
import { describeEnd } from "../../rules/wording.ts";
import { itemKey, signInDirectory, workItem } from "../objects.ts";
import type { KeyHolder, RoundView, SignedResult } from "../work-item/passkeys.ts";
import type { Caller, Deployment } from "./context.ts";
import { listGates } from "./listing.ts";

/** A deployment that has a page. */
export interface Site extends Deployment {
  origin: string;
}

export interface RoundAddress {
  repositoryId: number;
  number: number;
  name: string;
  round: number;
}

export interface Waiting {
  /** Oldest first. */
  gates: (ListedGate & { call?: ShownCall | null })[];
  /** The owners whose part of the list may be incomplete, and why. */
  gaps: { owner: string; why: string }[];
}

const PAGES_PER_OWNER = 5;
/** Each is a request to its item, and can be a megabyte. */
const MOST_CALLS = 20;

/** The directory narrows what this reads to the person's own rounds. */
const READER: Caller = {
  requester: { caller: null, actor: null, actorId: null, run: null },
  access: "read",
  scope: { kind: "deployment" },
};

export const challengeToSignIn = ({ config, origin }: Site) => ({
  challenge: issueStamp(config, ["sign-in"]),
  rpId: new URL(origin).hostname,
});

/** Resolves to a session. */
export async function signIn(site: Site, challenge: string, assertion: Assertion): Promise<string> {
  requireFresh(site.config, ["sign-in"], challenge);
  const entry = await signerOf(site, assertion, challenge);
  const directory = signInDirectory(site.env, entry.githubId);
  if (!(await directory((stub) => stub.spendChallenge(challenge, Date.now() + CHALLENGE_LIFE))))
    throw new Problem("signature-used", "This signature has been used already. Sign in again.");
  return startSession(site.config, entry);
}

export async function listWaiting(site: Site, holder: KeyHolder): Promise<Waiting> {
  const owners = [...new Set(site.config.repositories.map(ownerOf))];
  const parts = await Promise.all(owners.map((owner) => waitingUnder(site, owner, holder)));
  const gates = parts.flatMap(({ gates }) => gates).sort((a, b) => Date.parse(a.openedAt) - Date.parse(b.openedAt));
  const own = gates
    .filter(
      ({ name, requestedBy }) => isHooks(name) && canonical(requestedBy?.actor ?? "") === canonical(holder.github),
    )
    .slice(0, MOST_CALLS);
  const calls = new Map(await Promise.all(own.map(async (gate) => [gate, await callOf(site, gate)] as const)));
  return { gates: gates.map((gate) => ({ ...gate, call: calls.get(gate) })), gaps: parts.flatMap(({ gaps }) => gaps) };
}

/** Whether a gate has a name that a hook gives. */
export const isHooks = (name: string): boolean => /^tool-[\da-f]{6,}$/.test(name);

async function callOf(site: Site, { page, name, round }: ListedGate): Promise<ShownCall | null> {
  const [repositoryId = 0, number = 0] = page?.split("/").slice(-4).map(Number) ?? [];
  const text = await itemAt(site, { repositoryId, number, name, round })((item) => item.attachment({ name, round }));
  return callIn({ name: CALL_ATTACHMENT, text: text ?? "" });
}

/** One owner's failure must not hide the others' gates, nor pass for an empty list. */
async function waitingUnder(site: Site, owner: string, holder: KeyHolder): Promise<Waiting> {
  const gates: ListedGate[] = [];
  const query = { for: holder.github, forId: holder.githubId, newestFirst: true, limit: 100 };
  let after: string | undefined;
  try {
    for (let pages = 0; pages < PAGES_PER_OWNER; pages++) {
      const page = await listGates({ ...site, caller: READER }, owner, { ...query, after });
      gates.unshift(...page.gates.reverse());
      if (!page.next) return { gates, gaps: [] };
      after = page.next;
    }
    return { gates, gaps: [{ owner, why: "There are too many open gates, so the older ones are left out." }] };
  } catch (error) {
    return { gates, gaps: [{ owner, why: problemOf(error).message }] };
  }
}

/** Null for a round that does not exist and for one that is not this person's, alike. */
export async function viewRound(
  site: Site,
  address: RoundAddress,
  holder: KeyHolder,
  isSigning = false,
): Promise<RoundView | null> {
  const { name, round } = address;
  const result = await itemAt(site, address)((item) => item.viewRound({ name, round }, accountOf(holder), isSigning));
  if ("code" in result && result.code === "not-found") return null;
  const view = unwrap<RoundView>(result);
  return coversRepository(site.config, view.workItem.replace(/#.*/, "")) ? view : null;
}

export async function challengeToAnswer(site: Site, address: RoundAddress, holder: KeyHolder, verdict: Verdict) {
  const view = await viewRound(site, address, holder, true);
  if (!view) throw new Problem("not-found", "There is no round here that you may answer.");
  const { gate, takes, ending, item } = view;
  if (ending && !takes.yes && !takes.no && !takes.override) {
    const how = describeEnd(ending, String);
    throw new Problem("round-conflict", `This round ended meanwhile, so your answer was not sent. ${how}.`);
  }
  const { repositoryId, name, round } = address;
  const subject = { repositoryId, item, gate: name, round, request: gate.request, requestedBy: gate.requestedBy };
  const statement = statementOf(subject, verdict, issueStamp(site.config, answering(address)));
  return { statement, challenge: challengeOf(statement), rpId: new URL(site.origin).hostname };
}

/** It needs no session: the signature says who answers. Nothing is asked or stored until that has been verified. */
export async function answer(
  site: Site,
  address: RoundAddress,
  words: string,
  proof: PasskeyProof,
): Promise<SignedResult> {
  const { statement } = proof;
  if (!isAbout(statement, address))
    throw new Problem("invalid-request", "statement: it is about another round than the one at this address.");
  requireFresh(site.config, answering(address), statement.nonce);
  const holder = accountOf(await signerOf(site, proof, challengeOf(statement)));
  return unwrap<SignedResult>(await itemAt(site, address)((item) => item.answerWithPasskey({ holder, words, proof })));
}

export async function leave(site: Site, address: RoundAddress, holder: KeyHolder): Promise<void> {
  const { name, round } = address;
  unwrap<null>(await itemAt(site, address)((item) => item.leaveToTerminal({ name, round }, accountOf(holder))));
}

export async function resultOfAnswer(
  site: Site,
  address: RoundAddress,
  holder: KeyHolder,
  nonce: string,
): Promise<SignedResult> {
  return unwrap<SignedResult>(await itemAt(site, address)((item) => item.resultOfSigned(nonce, accountOf(holder))));
}

function requireFresh(config: Config, purpose: Purpose, stamp: string): void {
  const age = ageOfStamp(config, purpose, stamp);
  if (age === null)
    throw new Problem("bad-signature", "The challenge is not one that the service gave for this. Try again.");
  if (age >= CHALLENGE_LIFE)
    throw new Problem("bad-signature", "The challenge is more than five minutes old. Try again.");
}

async function signerOf({ config, origin }: Site, assertion: Assertion, challenge: string): Promise<Passkey> {
  const entry = config.passkeys.find(({ id }) => id === assertion.credentialId);
  if (!entry) {
    throw new Problem(
      "unknown-passkey",
      "This passkey is not known here. It works once its entry has been added to CONFIG.passkeys and deployed.",
    );
  }
  const fault = await faultOfAssertion(assertion, { publicKey: entry.publicKey, origin, challenge });
  if (fault) throw new Problem("bad-signature", `The signature was refused. ${fault}`);
  return entry;
}

const isAbout = (statement: PasskeyStatement, { repositoryId, number, name, round }: RoundAddress): boolean =>
  statement.repositoryId === repositoryId &&
  // The item checks a key, when it works the statement out again.
  (statement.item === number || !hasThread({ number })) &&
  statement.gate === name &&
  statement.round === round;

const answering = (at: RoundAddress): Purpose => ["answer", at.repositoryId, at.number, at.name, at.round];

const itemAt = ({ env }: Site, { repositoryId, number }: RoundAddress) => workItem(env, itemKey(repositoryId, number));

const accountOf = ({ github, githubId }: KeyHolder): KeyHolder => ({ github, githubId });
