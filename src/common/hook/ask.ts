// Asks a person about a tool call, for the command line and for the service alike.
//
// Each request puts a nonce in its digest and names the round that it expects. So a retry finds its own round, and any
// other request for that round meets a conflict: none can share, replace or cancel another's question.
import { randomBytes } from "node:crypto";
import type { Gate } from "../../api/gate.ts";
import type { GateRequest, GateRequestInput } from "../../api/gate-request.ts";
import type { AskQuery } from "../../api/queries.ts";
import { SECOND } from "../../time.ts";
import { retry } from "../retry.ts";
import { isPending } from "../status.ts";
import { headline, show, showed, titleOf } from "./question.ts";
import {
  fingerprintOf,
  markOf,
  questionsIn,
  requireSession,
  SESSION_TITLE,
  sessionKeyOf,
  type ToolCall,
} from "./tool-call.ts";
import { forHost, type Verdict, verdictOf } from "./verdict.ts";

const CANCEL_WITHIN = 4 * SECOND;

/** In seconds. This long after its timeout, the round of a caller that was killed expires. */
const EXPIRY_MARGIN = 15;
const NAME_DIGITS = 6;
const MOST_TRIES = 5;

type Slot = Pick<Gate, "name" | "round">;
type Request = Omit<GateRequest, "options">;

/** The gates of one item. A refusal is an error with the API's `code`, and a call may reject once its signal aborts. */
export interface Gates {
  ask(name: string, request: Request, placing: AskQuery, signal: AbortSignal): Promise<Gate>;
  read(name: string, round: number | undefined, signal: AbortSignal): Promise<Gate>;
  attachment(slot: Slot, signal: AbortSignal): Promise<string>;
  cancel(slot: Slot, signal: AbortSignal): Promise<Gate>;
  sync(signal: AbortSignal): Promise<unknown>;
  /** Resolves when the round is no longer pending. */
  wait(gate: Gate, signal: AbortSignal): Promise<Gate>;
}

/** A hook's settings. Times are in seconds. */
export interface Hook {
  caller: string;
  /** A number or a key. By default, the session's. */
  item?: string;
  private?: boolean;
  public?: boolean;
  timeout: number;
  remember?: number;
  /** What else it adds to the request. */
  fields?: GateRequestInput;
}

interface Asking {
  gates: Gates;
  call: ToolCall;
  request: Request;
  placing: AskQuery;
  signal: AbortSignal;
}

/**
 * Null for a question that only the host can ask. `signal` ends the wait, and the round is then cancelled, unless that
 * finds it decided.
 */
export async function askAbout(
  call: ToolCall,
  hook: Hook,
  gatesOf: (item: string) => Gates,
  signal: AbortSignal,
): Promise<Verdict | null> {
  const isPrivate = hook.private ?? !hook.public;
  const isQuestion = call.tool === "AskUserQuestion";
  if (isQuestion && !(isPrivate && questionsIn(call))) return null;
  const remember = isQuestion ? undefined : hook.remember;
  if (remember) requireSession(call);
  const gates = gatesOf(hook.item ?? sessionKeyOf(requireSession(call), hook.caller, isPrivate));
  const placing = {
    onlyPrivate: !isPrivate && !hook.public,
    ...(hook.item === undefined && (isPrivate ? { thread: false } : { itemTitle: SESSION_TITLE })),
  };
  const request = requestOf(call, { ...hook, remember }, isPrivate);
  try {
    return forHost(call, await decide({ gates, call, request, placing, signal }, hook.caller, !!remember));
  } catch (error) {
    if (isPrivate || !isPrivateByPolicy(error)) throw error;
    return askAbout(call, { ...hook, private: true }, gatesOf, signal);
  }
}

async function decide(asking: Asking, caller: string, remembers: boolean): Promise<Verdict> {
  const { gates, call, request, placing, signal } = asking;
  const fingerprint = fingerprintOf(call, caller);
  const digest = `${markOf(caller, call.session, call)}${fingerprint}.${randomBytes(8).toString("hex")}`;
  let slot: Slot | undefined;
  try {
    for (let tries = 0; tries < MOST_TRIES; tries++, slot = undefined) {
      const next = remembers
        ? await takeTurn(asking, fingerprint)
        : { name: nameOf(randomBytes(NAME_DIGITS).toString("hex")), round: 1 };
      if ("is" in next) return next;
      slot = next;
      const { name, round } = slot;
      const open = () => nullOn("round-conflict", gates.ask(name, { ...request, digest, round }, placing, signal));
      const gate = await retryUntil(open, signal);
      if (gate) return verdictOf(await retryUntil(() => gates.wait(gate, signal), signal), digest);
    }
    return { is: "none", why: "No gate's name was free." };
  } catch (error) {
    if (error instanceof Error && codeOf(error) === "stopped") return { is: "deny", why: error.message };
    // A request that failed or was interrupted may have opened its round too.
    const verdict = slot && (await cancelOwn(gates, slot, digest));
    if (verdict && verdict.is !== "none") return verdict;
    if (signal.aborted) return verdict || { is: "none", why: "There was no answer in time." };
    throw error;
  }
}

/** Short enough to type after `approve`. */
const nameOf = (hex: string): string => `tool-${hex.slice(0, NAME_DIGITS)}`;

function requestOf(call: ToolCall, { timeout, remember, ...hook }: Hook, isPrivate: boolean): Request {
  const { options, ...fields } = hook.fields ?? {};
  return {
    ...fields,
    kind: "approval",
    strict: true,
    title: fields.title ?? headline(call.tool),
    // Saying `false` has the service refuse where a policy makes the gate private. It is then asked as a private call.
    private: isPrivate,
    ...show(call, isPrivate, remember),
    // Only the service knows what a policy fixes.
    preferred: {
      title: fields.title || isPrivate ? undefined : titleOf(call),
      expiresInSeconds: Math.ceil(timeout) + EXPIRY_MARGIN,
      validForSeconds: remember || undefined,
      notifyRequester: true,
      requesterAnswers: true,
    },
  };
}

/**
 * A remembered verdict, or else the round to ask in. Identical calls take turns on one gate, so that its latest round
 * is the person's latest word, and no earlier pass outlives a no.
 */
async function takeTurn(asking: Asking, fingerprint: string): Promise<Verdict | Slot> {
  const { gates, signal } = asking;
  const name = nameOf(fingerprint);
  for (;;) {
    const last = await retryUntil(() => nullOn("not-found", gates.read(name, undefined, signal)), signal);
    if (!last || !isPending(last)) {
      const recalled = last?.digest?.includes(fingerprint) && (await recall(asking, last));
      return recalled || { name, round: (last?.round ?? 0) + 1 };
    }
    await retryUntil(() => gates.wait(last, signal), signal);
  }
}

/** The same call's pass, if the service agrees after a fresh read that it holds, and that its round asked what this one would. */
async function recall({ gates, call, request, placing, signal }: Asking, last: Gate): Promise<Verdict | null> {
  const { name, round, digest } = last;
  if (!digest || verdictOf(last, digest).is !== "allow") return null;
  // The description may differ, so that round's own text is sent. One that is erased shows no call.
  const shown = request.attachment
    ? { attachment: { ...request.attachment, text: await gates.attachment(last, signal).catch(() => "") } }
    : { prompt: last.request.prompt };
  if (!showed(shown, call)) return null;
  await retryUntil(() => gates.sync(signal), signal);
  const preferred = { ...request.preferred, expiresInSeconds: last.request.expiresInSeconds };
  const same = { ...request, ...shown, preferred, digest, round };
  const again = () => nullOn("round-conflict", gates.ask(name, same, placing, signal));
  const gate = await retryUntil(again, signal);
  const verdict = gate && verdictOf(await gates.wait(gate, signal), digest);
  return verdict?.is === "allow" ? verdict : null;
}

/** So that nobody approves a call that will not run. Null if there is no such round of ours, or it is left to expire. */
async function cancelOwn(gates: Gates, slot: Slot, digest: string): Promise<Verdict | null> {
  const signal = AbortSignal.timeout(CANCEL_WITHIN);
  try {
    if ((await gates.read(slot.name, slot.round, signal)).digest !== digest) return null;
    return verdictOf(await gates.cancel(slot, signal), digest);
  } catch {
    return null;
  }
}

const codeOf = (error: unknown): unknown => (error instanceof Error && "code" in error ? error.code : undefined);

const isPrivateByPolicy = (error: unknown): boolean =>
  codeOf(error) === "policy-conflict" && (error as { field?: string }).field === "private";

function nullOn<T>(code: string, attempt: Promise<T>): Promise<T | null> {
  return attempt.catch((error: unknown) => (codeOf(error) === code ? null : Promise.reject(error)));
}

/** Only for the errors that pass with time, as when GitHub may or may not have opened an issue. */
const retryUntil = <T>(call: () => Promise<T>, signal: AbortSignal): Promise<T> =>
  retry(call, { signal, when: (error) => codeOf(error) === "unavailable" || codeOf(error) === "upstream-failed" });
