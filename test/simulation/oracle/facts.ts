// Joins what happened (`truth`) to what the service shows (`shown`). Nothing here judges.
import { SECOND } from "../../../src/time.ts";

export const NEVER = Number.POSITIVE_INFINITY;
/** GitHub's times are whole seconds. */
export const second = (ms) => Math.floor(ms / SECOND) * SECOND;

const ENDINGS = ["gate.decided", "gate.stale", "gate.expired", "gate.cancelled"];

export function factsOf(truth, shown) {
  const events = shown.events.map((event) => ({ ...event, at: Date.parse(event.at) }));
  const rounds = shown.gates.map((gate) => roundOf(gate, events, truth));
  for (const round of rounds) {
    round.previous = rounds.find((other) => other.name === round.name && other.round === round.round - 1);
    round.next = rounds.find((other) => other.name === round.name && other.round === round.round + 1);
  }
  const reads = truth.calls.filter((call) => call.readsThread && call.servedAt);
  const refusals = events.filter(({ type }) => type === "answer.refused");
  return { ...truth, ...shown, events, rounds, reads, refusals };
}

function roundOf(gate, allEvents, { posts, acts, itemChanges, requests }) {
  const events = allEvents.filter(({ name, round }) => name === gate.name && round === gate.round);
  const counts = events.filter(({ type }) => type === "answer.counted");
  const ending = events.find(({ type }) => ENDINGS.includes(type));
  const openedAt = Date.parse(gate.openedAt);
  const causes = [
    ...requests.filter((put) => put.gate === gate.name && put.at <= openedAt && openedAt <= put.answeredAt),
    ...itemChanges.filter(({ type, head }) => type === "synchronize" && head === gate.digest),
  ];
  const askedAt = Math.min(openedAt, ...causes.map(({ at }) => at));
  return {
    ...gate,
    label: `${gate.name} round ${gate.round}`,
    events,
    ending,
    openedAt,
    endedAt: ending?.at ?? NEVER,
    expiresAt: gate.expiresAt ? Date.parse(gate.expiresAt) : NEVER,
    /** One between the asking and the opening may count as before the round or as during it. */
    closings: itemChanges.filter(({ type, at }) => type === "closed" && at >= askedAt),
    posts: posts.filter((post) => post.gate === gate.name && post.round === gate.round),
    answers: gate.answers.map((answer, index) => ({
      ...answer,
      countedAt: counts[index]?.at ?? NEVER,
      acts: acts.filter((act) => isSourceOf(answer, act)),
    })),
  };
}

/** Only ticks in one second can leave more than one act to choose from. */
function isSourceOf(answer, act) {
  if (act.via !== answer.via) return false;
  if (act.via === "slack") return act.ts === answer.slack?.ts;
  if (act.comment.url !== answer.comment) return false;
  return act.via === "reply" || (act.who.id === answer.actorId && second(act.at) === Date.parse(answer.at));
}

export const isTyped = (act) => !!act.phrase;

/** Whether the act speaks to the round, whenever it was made. */
export function addresses(act, { name, round, kind }) {
  if (!isTyped(act)) return act.gate === name && act.round === round;
  return act.phrase.kind === kind && (act.phrase.gate ?? name) === name;
}

/** The comment on the ledger that carries the act: itself, or a Slack message's record. */
export const ledgerCommentOf = (act, { posts }) => act.comment ?? posts.find((post) => post.ts === act.ts)?.comment;

export function describe(act) {
  const what = isTyped(act) ? `${act.via} ${JSON.stringify(act.phrase.text.slice(0, 40))}` : act.ts ? "press" : "tick";
  return `${act.who.login}'s ${what} at ${new Date(act.at).toISOString().slice(11, 23)}`;
}
