// What the approvers' page asks of a work item.
import type { Gate, Requester } from "../../api/gate.ts";
import { Problem } from "../../api/problem.ts";
import { coversRepository } from "../../common/config/config.ts";
import { callIn } from "../../common/hook/tool-call.ts";
import { challengeOf, publicView, statementOf } from "../../common/passkeys/statement.ts";
import {
  type Eligibility,
  eligibilityOf,
  type Narrowing,
  narrowingOf,
  type Person,
  READERS,
} from "../../rules/eligibility.ts";
import { pageOf } from "../../rules/kinds.ts";
import { overridersOf } from "../../rules/policy.ts";
import { endingOf, type Round, type RoundId } from "../../rules/round.ts";
import { answersTaken, faultOfVerdict, type SignedResult } from "../../rules/signed.ts";
import type { Ending } from "../../rules/wording.ts";
import { SECOND } from "../../time.ts";
import { Budget } from "../upstream.ts";
import type { Running } from "./driver.ts";
import { dispatch } from "./state/commit.ts";
import { noteContested } from "./state/contested.ts";
import { type Context, githubOf } from "./state/context.ts";
import { Lookups } from "./state/lookups.ts";
import { gateOf } from "./state/views.ts";
import type { KeyHolder, SignedAnswer } from "./store/unjudged.ts";

export type { KeyHolder, SignedResult };

/** After this the page is told that the answer is still being checked. */
const JUDGEMENT_WAIT = 4 * SECOND;

export const BEING_CHECKED = "Your answer is stored, and is still being checked. You may close this page.";

export interface RoundView {
  workItem: string;
  /** How a signed statement names it. */
  item: number | string;
  /** The item's address on GitHub. Empty if it has no thread. */
  url: string;
  gate: Gate;
  /** The attachment's text. */
  attached?: string;
  /** The gate's newest round, which may be this one. */
  latestRound: number;
  /** Null while it is open. */
  ending: Ending | null;
  /** Who cancelled it, or asked the round that replaced it. */
  endedBy?: Requester;
  /** The nonce of an answer of theirs that is stored, and not judged yet. */
  pending?: string;
  /** What the person can still say to it. A decided round on a commit takes second thoughts. */
  takes: { yes: boolean; no: boolean; override: boolean };
}

/** The same for a round that does not exist and one that is not theirs. */
const notTheirs = () => new Problem("not-found", "There is no round here that you may answer or have answered.");

const cannotSay = (pending?: string) =>
  new Problem(
    "upstream-failed",
    `GitHub cannot say just now whether you may see this. ${pending ? BEING_CHECKED : "Try again."}`,
  );

function roundOf({ store, config }: Context, id: RoundId): Round {
  const item = store.item.find();
  const round = item && coversRepository(config, item.repository) && store.rounds.find(id);
  if (!round) throw notTheirs();
  return round;
}

export async function viewRound(
  context: Context,
  id: RoundId,
  holder: KeyHolder,
  isSigning: boolean,
): Promise<RoundView> {
  const { store } = context;
  const narrowing = narrowingOf(roundOf(context, id), store.item.get().author);
  const budget = new Budget();
  const lookups = new Lookups({ ...context, github: githubOf(context, budget), budget });
  const entry = { login: holder.github, id: holder.githubId, bot: false };
  const eligibility = await eligibilityFor(context, lookups, narrowing, entry);
  const approvers = overridersOf(context.config.policies, store.item.get(), id.name);
  const isOverrider =
    approvers.length > 0 && (await eligibilityFor(context, lookups, { approvers }, entry)) === "eligible";
  const [round, standing] = [store.rounds.get(id), store.standings.get(id.name)];
  const pending = store.signedAnswers
    .pending()
    .flatMap(({ holder: { githubId }, proof }) => (githubId === holder.githubId ? proof.statement : []))
    .findLast((statement) => statement.gate === id.name && statement.round === id.round)?.nonce;
  const isEligible = eligibility === "eligible";
  const isOwn = ({ actorId }: { actorId: number }) => actorId === holder.githubId;
  const isTheirs = isEligible || isOverrider || round.answers.some(isOwn);
  if (!isTheirs && eligibility === "lookup-failed") throw cannotSay(pending);
  // Someone whom a later request rules out still ends their objection here, but is shown no private prompt.
  if (!isTheirs && !standing.objections.some(isOwn)) throw notTheirs();
  // Asked even of a public repository, which may have been made private since it was last read.
  await lookups.make({ person: entry, group: READERS }, null);
  const reads = lookups.membership(entry, READERS);
  if (!reads) throw notTheirs();
  const wasPublished = store.item.get().isPrivate === false && !round.question.private;
  if (reads === "failed" && !wasPublished) throw cannotSay(pending);
  if (isSigning && store.item.get().key) await lookups.vet(holder);
  return {
    workItem: store.workItem,
    item: store.item.get().key ?? store.item.get().number,
    url: store.item.get().url,
    gate: isTheirs ? gateOf(context, round) : publicView(gateOf(context, round)),
    attached: isTheirs || !round.question.private ? store.attachments.of(round) : undefined,
    latestRound: store.rounds.current(id.name)?.round ?? id.round,
    ending: endingOf(round),
    endedBy: enderOf(context, round),
    pending,
    takes: answersTaken(round, standing, { id: holder.githubId, isEligible, isOverrider }),
  };
}

function enderOf({ store }: Context, { name, round, life }: Round): Requester | undefined {
  if (life.state === "cancelled") return life.by;
  const next = life.state === "stale" && !life.cause ? store.rounds.find({ name, round: round + 1 }) : undefined;
  return next?.opening.cause === "request" ? next.requestedBy : undefined;
}

/** It allows nothing, so it needs no signature. The agent's host then asks in its own way. */
export async function leaveToTerminal(context: Context, id: RoundId, holder: KeyHolder): Promise<null> {
  const { gate, attached = "", takes, ending } = await viewRound(context, id, holder, false);
  if (ending) throw new Problem("round-conflict", "This round ended meanwhile.");
  if (!takes.yes || !callIn({ name: gate.request.attachment?.name ?? "", text: attached }))
    throw new Problem("invalid-request", "Only a tool call that waits for you can be left to the terminal.");
  // Someone's no may be among them, which must reach the agent.
  if (context.store.signedAnswers.pending().some(({ proof }) => proof.statement.gate === id.name))
    throw new Problem("round-conflict", "An answer to this round is stored, and is still being checked.");
  const by = { caller: null, actor: holder.github, actorId: holder.githubId, run: null };
  dispatch(context, { type: "end", round: id, end: { state: "cancelled", cause: "left", by } });
  return null;
}

async function eligibilityFor(
  context: Context,
  lookups: Lookups,
  narrowing: Narrowing,
  entry: Person,
): Promise<Eligibility> {
  const logins = await lookups.identify(entry);
  if (logins === "failed") return "lookup-failed";
  const bySettings = eligibilityOf({ ...entry, logins }, context.config.authorizedUsers, narrowing, () => undefined);
  if (typeof bySettings === "string") return bySettings;
  // Teams go by login, and the one in the entry may be somebody else's by now.
  return lookups.authorization(await lookups.user({ github: entry.login, githubId: entry.id }), narrowing);
}

/** Stores the answer, which spends its nonce, and gives the next read a moment to judge it. */
export async function receiveSigned(context: Running, signed: SignedAnswer): Promise<SignedResult> {
  const { store, config, driver } = context;
  const { holder, words, proof } = signed;
  const { gate, outcome, selected, nonce } = proof.statement;
  const round = roundOf(context, { name: gate, round: proof.statement.round });
  const item = store.item.get();
  const subject = {
    repositoryId: item.repositoryId,
    item: item.key ?? item.number,
    gate,
    round: round.round,
    request: round.question,
    requestedBy: round.requestedBy,
  };
  const verdict = { outcome, words, selected };
  if (challengeOf(statementOf(subject, verdict, nonce)) !== challengeOf(proof.statement))
    throw new Problem("invalid-request", "The signature is for another request, or for other words.");
  const fault = faultOfVerdict(round.question, verdict);
  if (fault) throw new Problem("invalid-request", fault);
  if (store.signedAnswers.find(nonce))
    throw new Problem("signature-used", "This signature has been used already. Each answer needs a new one.");

  // Answers are judged by their times, so no two that wait may share one.
  const at = Math.max(Date.now(), ...store.signedAnswers.pending().map((earlier) => earlier.at + 1));
  store.transaction(() => {
    store.signedAnswers.put({ ...signed, at, url: pageOf(config.publicUrl, item, round) ?? item.url });
    noteContested(context);
  });
  const result = () => resultOfSigned(context, nonce, holder);
  await driver.readWithin(JUDGEMENT_WAIT, () => result().state === "pending");
  return result();
}

export function resultOfSigned({ store }: Context, nonce: string, holder: KeyHolder): SignedResult {
  const found = store.item.find() && store.signedAnswers.find(nonce);
  if (found?.githubId !== holder.githubId) throw new Problem("not-found", "No answer of yours has that nonce.");
  return found.result;
}
