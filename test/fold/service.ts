// The service's rules behind their one door, over a state that is never changed in place.
import { Problem } from "../../src/api/problem.ts";
import { second } from "../../src/rules/act.ts";
import { apply } from "../../src/rules/apply.ts";
import { questionOf } from "../../src/rules/question.ts";
import { blankStanding, decisionOf, isOpen } from "../../src/rules/round.ts";
import { DEFAULT_KEYWORDS } from "../../src/rules/text/keywords.ts";
import { readProse } from "../../src/rules/text/prose.ts";
import { SETTLE } from "./reference.ts";
import { POLICIES, wordsOf } from "./scenarios.ts";

/** Carol never acts. Without her, a request for two approvals could exclude nobody. */
const PEOPLE = ["alice", "bob", "carol"];
const CALLER = { caller: "api-token", actor: null, actorId: null, run: null };
const VERDICTS = { yes: "approves", no: "objects", forgotten: "dismissed" };
const ITEM = {
  workItem: "acme/widgets#1",
  repositoryId: 1,
  number: 1,
  repository: "acme/widgets",
  isConfigured: true,
  author: null,
  appLogin: null,
};
const SETTINGS = {
  gates: { enabled: true },
  policies: POLICIES,
  authorizedUsers: PEOPLE.map((github) => ({ github })),
  keywords: DEFAULT_KEYWORDS,
  slackApp: null,
  slack: { channels: {} },
  passkeys: [],
  settleSeconds: SETTLE / 1000,
  agentMarkers: [],
  github: { credential: { mode: "app" } },
};

/** What is stored of one item. */
export class Stored {
  rounds = [];
  standings = {};
  stop = undefined;
  last = { event: 0, message: 0, decision: 0 };

  find({ name, round }) {
    return this.rounds.find((each) => each.name === name && each.round === round);
  }

  current(name) {
    return this.rounds.findLast((round) => round.name === name);
  }

  live() {
    return this.rounds.filter((round) => isOpen(round) || (round.current && round.question.followHead));
  }

  all(name) {
    return name ? this.rounds.filter((round) => round.name === name) : this.rounds;
  }

  around() {
    return this.rounds;
  }

  passedSince(at) {
    const passes = this.rounds.filter((round) => decisionOf(round)?.passed && round.life.at >= at);
    return passes.sort((a, b) => b.life.seq - a.life.seq);
  }

  standing(name) {
    return this.standings[name] ?? blankStanding(name);
  }

  /** `view` is the pull request as GitHub shows it `now`. */
  after(act, now, view) {
    const state = {
      rounds: this,
      standings: { get: (name) => this.standing(name), exempt: () => [] },
      settings: SETTINGS,
      item: { ...ITEM, stop: this.stop },
      now,
      last: this.last,
    };
    // The worst that GitHub does: it has moved every approval to the present head.
    const facts = {
      logins: ({ login }) => [login.toLowerCase()],
      membership: () => true,
      reviewCommit: () => ({ commit: view.head }),
    };
    try {
      const { changes, missing } = apply(state, inputOf(this, act, view), facts);
      if (missing) throw new Error(`The rules asked for ${JSON.stringify(missing)}.`);
      return this.with(changes);
    } catch (error) {
      if (error instanceof Problem && error.code === "stopped") return this;
      throw error;
    }
  }

  /** Rounds are posted just after the read or request that opened them. A comment's id is its time. */
  posted(now) {
    const [shownAt, firstPost] = [now + 1, { id: now, createdAt: now }];
    const unposted = this.rounds.filter(({ posting }) => !posting.firstPost);
    return this.with(
      unposted.map((round) => ({ round: { ...round, posting: { ...round.posting, shownAt, firstPost } } })),
    );
  }

  with(changes) {
    if (!changes.length) return this;
    const next = Object.assign(new Stored(), this, { rounds: [...this.rounds], last: { ...this.last } });
    for (const { round, standing, stop, event, message } of changes) {
      if (round) {
        const index = next.rounds.indexOf(next.find(round));
        next.rounds[index < 0 ? next.rounds.length : index] = round;
      }
      if (standing) next.standings = { ...next.standings, [standing.name]: standing };
      if (stop) next.stop = stop;
      if (message) next.last.message++;
      if (event) next.last.event++;
      if (event?.type === "gate.decided") next.last.decision++;
    }
    return next;
  }

  /** The item in the reference's terms. */
  shown() {
    return {
      isStopped: !!this.stop?.by,
      objections: Object.values(this.standings).flatMap(({ name, objections }) =>
        objections.map(({ actor }) => ({ gate: name, who: actor })),
      ),
      rounds: this.rounds.map((round) => ({
        gate: round.name,
        number: round.round,
        followHead: round.question.followHead,
        state: stateOf(round),
        answers: round.answers.map(({ actor }) => ({ who: actor })),
      })),
    };
  }
}

function stateOf(round) {
  const decision = decisionOf(round);
  if (!decision) return isOpen(round) ? "open" : "dropped";
  return decision.overturnedAt ? "overturned" : decision.passed ? "passed" : "rejected";
}

function inputOf(stored, act, view) {
  const { type, at } = act;
  if (type === "ask") return askOf(stored, act, view);
  if (type === "dismiss")
    return { type: "act", act: { via: "dismissal", nodeId: `post ${act.review}`, position: second(at) } };
  if (act.who) return { type: "act", act: postOf(act) };
  const announced = act.delivered.map(({ type, head, before, at }) => {
    return { kind: type === "push" ? "pushed" : "reopened", head, before, at, rungAt: at };
  });
  return { type: "item", known: stored.live(), item: view, announced };
}

function askOf(stored, { gate: name, request: { exclude, overriders, ...fields }, isForced }, view) {
  const request = { kind: "approval", ...fields, ...(exclude && { exclude: [exclude] }) };
  const asking = { name, request, requestedBy: CALLER, item: { ...ITEM, ...view } };
  const next = { ...asking, question: questionOf(asking, SETTINGS), cause: "request" };
  return { type: "ask", next, expected: isForced ? stored.current(name).round + 1 : undefined };
}

const proses = new Map();

function postOf(act) {
  const { type, id, at, who, via } = act;
  const text = via === "reply" ? wordsOf(act) : "";
  if (!proses.has(text)) proses.set(text, readProse(text));
  return {
    via,
    person: { login: who, id: PEOPLE.indexOf(who) + 1, bot: false },
    position: { type: via === "reply" ? "comment" : "review", at, id: at },
    at,
    begunAt: at,
    url: "",
    id: at,
    nodeId: `post ${id}`,
    text,
    prose: proses.get(text),
    verdict: VERDICTS[type],
    inline: [],
    isMinimized: false,
    edit: null,
  };
}
