// The one way of every tick, reply, review and Slack message. A read of the thread is `inOrder(acts)`, each judged
// against the state that the one before it left.
import type { Via } from "../api/gate.ts";
import { iso, wholeSecond } from "../time.ts";
import type { Act } from "./act.ts";
import { answer } from "./answer.ts";
import type { Change, Situation } from "./draft.ts";
import { type Facts, Hearing, type Lookup } from "./hearing.ts";
import { roundsOf } from "./kinds/kind.ts";
import { gatesOf, type Meaning, mayObject, meaningOf } from "./meaning.ts";
import { compare } from "./position.ts";
import { explainOutranked, ignore, originOf, refuse } from "./refusals.ts";
import { faultOf } from "./tick.ts";
import { takeBack } from "./withdrawals.ts";

export interface Judgement {
  changes: Change[];
  /** Something to ask GitHub first. The act must then be judged again, and these changes are void. */
  missing: Lookup | null;
  /** The gates whose outcome it bears on. If it must wait, later acts on these wait too. */
  gates: string[];
  /** It is refused only because GitHub could not answer a lookup, so waiting may help. */
  lookupFailed: boolean;
  /** Null if it was not read at all. */
  read: { command: string | null; counted: boolean } | null;
}

export function judge(situation: Situation, act: Act, facts: Facts): Judgement {
  const hearing = new Hearing(situation, facts);
  const meaning = meaningOf(situation, act);
  const fault = faultIn(hearing, act, meaning);
  if (meaning.ignored) ignore(hearing, act.person?.login ?? "", meaning.ignored);
  else if (fault) {
    const rounds = [...meaning.attempts.flatMap(roundsOf), ...meaning.withdrawals];
    refuse(hearing, rounds, { ...originOf(act), actor: fault.actor }, fault.reason);
  } else apply(hearing, act, meaning);

  const { changes, missing } = hearing;
  const events = changes.flatMap((change) => ("event" in change ? [change.event] : []));
  const counted = events.some(({ type }) => type === "answer.counted");
  return {
    changes,
    missing,
    gates: !fault || fault.reason === "lookup-failed" ? gatesOf(meaning) : [],
    lookupFailed: events.some((event) => event.type === "answer.refused" && event.reason === "lookup-failed"),
    read: meaning.ignored ? null : { command: meaning.command, counted },
  };
}

/** Why the act cannot be put down to an authorized person, and whose doing that is; null if it can. */
function faultIn(hearing: Hearing, act: Act, { ignored }: Meaning): ReturnType<typeof faultOf> {
  if (ignored) return null;
  if (act.via === "tick") {
    const ticker = hearing.eligibility(act.person, hearing.round(act.round));
    return faultOf(act.tick, ticker, hearing.authorization(act.tick.lastEditor));
  }
  const reason = act.via === "slack" && act.lookupFailed ? "lookup-failed" : hearing.authorization(act.person);
  return reason === "eligible" ? null : { reason, actor: originOf(act).actor };
}

function apply(hearing: Hearing, act: Act, meaning: Meaning): void {
  const { person, url: comment } = act;
  if (!person) return;
  const { attempts, command, outranked, text, withdrawals } = meaning;
  const origin = originOf(act);
  const [kind, source] = [command ? "command" : "reply", act.via === "slack" ? "slack" : "github"] as const;
  const message =
    text === null
      ? null
      : hearing.deliver({ at: iso(act.at), kind, command, actor: person.login, source, text, comment });

  for (const round of outranked) explainOutranked(hearing, round, origin);
  for (const attempt of attempts) if ("refused" in attempt) refuse(hearing, attempt.rounds, origin, attempt.refused);
  for (const round of withdrawals) takeBack(hearing, round, act, person);
  for (const attempt of attempts) {
    if ("refused" in attempt) continue;
    const reason = answer(hearing, { ...attempt, act, person, message });
    if (reason) refuse(hearing, [attempt.round], origin, reason);
  }
}

/** For what is left of a tie. Words go before a tick, so that they are not refused as late. */
const RANK: Record<Via, number> = { reply: 0, review: 1, tick: 2, slack: 3 };

/** The earliest first. Within one second each source keeps its own order, and a source that may hold a no goes first. */
export function inOrder<T extends { act: Act }>(entries: T[]): T[] {
  const slotOf = ({ via, position }: Act) => `${via} ${wholeSecond(position.at)}`;
  const objecting = new Set(entries.flatMap(({ act }) => (mayObject(act) ? [slotOf(act)] : [])));
  const rankOf = (act: Act) => RANK[act.via] + (objecting.has(slotOf(act)) ? 0 : Object.keys(RANK).length);
  return entries.toSorted((a, b) => compare(a.act.position, b.act.position) || rankOf(a.act) - rankOf(b.act));
}
