// Who may answer, and whom a round waits for.
import type { Requester } from "../api/gate.ts";
import type { Question } from "../api/gate-request.ts";
import type { Round } from "./round.ts";

/** An account as GitHub reported it. */
export interface Person {
  login: string;
  id: number;
  bot: boolean;
}

export type Permission = "read" | "write" | "maintain" | "admin";
export type Account = { github: string; githubId?: number; slack?: string };
/** Something that GitHub must be asked about: `org/team`, or a permission on the repository. */
export type Group = { team: string } | { permission: Permission };
export type Grantee = Account | Group;

/** Whoever is outside this group cannot see the repository. */
export const READERS: Group = { permission: "read" };

/** A person, with the logins that mean their account. Where those are not known, their present login stands in. */
export type Identified = Person & { logins?: string[] };

/** What a gate takes away from the authorized users. */
export interface Narrowing {
  approvers?: string[];
  exclude?: string[];
  excludedIds?: number[];
}

/** What GitHub has said of one person and a group; undefined if it has not been asked. */
type Membership = (group: Group) => boolean | "failed" | undefined;

export type Eligibility = "eligible" | "not-eligible" | "unauthorized-actor" | "unknown-actor" | "lookup-failed";

export const canonical = (name: string): string => name.trim().replace(/^@/, "").toLowerCase();

/** GitHub shows every deleted account as "ghost". */
export const isKnown = (person: Person | null): person is Person => !!person && canonical(person.login) !== "ghost";

export const isAccount = (grantee: Grantee): grantee is Account => "github" in grantee;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

export function narrowingOf(
  { question, requestedBy }: { question: Question; requestedBy: Requester },
  author: { id: number } | null,
): Narrowing & { excludedIds: number[] } {
  const { approvers, exclude, excludeAuthor, excludeRequester } = question;
  const ids = [excludeAuthor && author?.id, excludeRequester && requestedBy.actorId];
  // A token's owner, and whoever re-ran a job, may be known by login alone.
  const logins = excludeRequester ? [!requestedBy.run && requestedBy.actor, requestedBy.rerunBy].filter(isText) : [];
  return {
    approvers,
    exclude: logins.length ? [...(exclude ?? []), ...logins] : exclude,
    excludedIds: ids.filter((id) => typeof id === "number"),
  };
}

/** The logins and teams that a question keeps out. */
export function ruledOut(
  { exclude = [], excludeAuthor, excludeRequester }: Question,
  author: string | undefined,
  { actor, rerunBy }: Requester,
): string[] {
  const names = [...exclude, excludeAuthor && author, excludeRequester && actor, excludeRequester && rerunBy];
  return names.filter(isText).map(canonical);
}

/** Whether a person may answer, or the group to ask GitHub about before that can be said. */
export function eligibilityOf(
  person: Identified | null,
  authorized: Grantee[],
  { approvers, exclude = [], excludedIds = [] }: Narrowing,
  membership: Membership,
): Eligibility | { ask: Group } {
  if (!isKnown(person)) return "unknown-actor";
  if (person.bot) return "unauthorized-actor";
  const among = (grantees: Grantee[]) => isAmong(person, grantees, membership);
  const pinned = (names: string[]) => names.map((name) => granteeNamed(name, authorized));

  const isAuthorized = among(authorized);
  if (isAuthorized !== true) return isAuthorized || "unauthorized-actor";
  if (excludedIds.includes(person.id)) return "not-eligible";
  const isApprover = approvers ? among(pinned(approvers)) : true;
  if (isApprover !== true) return isApprover || "not-eligible";
  // An excluded login rules out the account pinned to it and whoever holds the login today.
  const isExcluded = exclude.map(canonical).includes(canonical(person.login)) || among(pinned(exclude));
  return isExcluded === true ? "not-eligible" : isExcluded || "eligible";
}

function isAmong(
  person: Identified,
  grantees: Grantee[],
  membership: Membership,
): boolean | "lookup-failed" | { ask: Group } {
  const groups = grantees.filter((grantee): grantee is Group => !isAccount(grantee));
  const listed = grantees.filter(isAccount).some((account) => holdsAccount(person, account));
  if (listed || groups.some((group) => membership(group) === true)) return true;
  const ask = groups.find((group) => membership(group) === undefined);
  if (ask) return { ask };
  return groups.some((group) => membership(group) === "failed") && "lookup-failed";
}

function holdsAccount({ id, login, logins = [canonical(login)] }: Identified, { github, githubId }: Account): boolean {
  return githubId === undefined ? logins.includes(canonical(github)) : githubId === id;
}

function granteeNamed(name: string, authorized: Grantee[]): Grantee {
  const login = canonical(name);
  if (login.includes("/")) return { team: login };
  return authorized.filter(isAccount).find(({ github }) => canonical(github) === login) ?? { github: login };
}

export function pinnedIdOf(login: string, authorized: Grantee[]): number | null {
  const grantee = granteeNamed(login, authorized);
  return (isAccount(grantee) && grantee.githubId) || null;
}

/** How many people could answer at most; infinite where a team or a permission leaves that open. */
export function reachOf(authorized: Grantee[], approvers: string[] | undefined, excluded: string[]): number {
  const named = approvers && loginsOf(approvers.map((name) => granteeNamed(name, [])));
  const listed = loginsOf(authorized);
  const fewest = named ?? listed;
  if (!fewest) return Number.POSITIVE_INFINITY;
  const outside = [
    ...excluded.map(canonical),
    ...(named && listed ? [...named].filter((login) => !listed.has(login)) : []),
  ];
  return fewest.size - new Set(outside.filter((login) => fewest.has(login))).size;
}

/** Works something out once for each part of the settings, so that thousands of entries cost a request nothing. */
export function remembered<Key extends object, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Value;
  };
}

/** Null unless all are accounts. */
const loginsOf = remembered((grantees: Grantee[]) =>
  grantees.every(isAccount)
    ? new Set(grantees.map(({ github }) => canonical(github)).filter((login) => !login.endsWith("[bot]")))
    : null,
);

/** Whom a passkey is enrolled for. */
export interface Holder {
  github: string;
  githubId: number;
}

/** Only GitHub knows teams and permissions, so those are taken to let the person in. */
export function mightAnswer({ github, githubId }: Holder, authorized: Grantee[], narrowing: Narrowing): boolean {
  const exclude = narrowing.exclude?.filter((name) => !name.includes("/"));
  const person = { login: github, id: githubId, bot: false };
  return eligibilityOf(person, authorized, { ...narrowing, exclude }, () => true) === "eligible";
}

/** `CONFIG.slack.members` only says who someone is. Unless their login is listed too, GitHub must be asked about them. */
export function memberOf(
  { authorizedUsers, slack }: { authorizedUsers: Grantee[]; slack: { members: Record<string, string> } },
  user: string,
): { account: Account; listed: boolean } | null {
  const accounts = authorizedUsers.filter(isAccount);
  const login = Object.hasOwn(slack.members, user) ? slack.members[user] : undefined;
  const account = accounts.find((each) => each.slack === user) ?? accounts.find(({ github }) => github === login);
  if (account) return { account, listed: true };
  return login && accounts.length < authorizedUsers.length ? { account: { github: login }, listed: false } : null;
}

// Whom a round waits for, as far as the settings tell without asking GitHub.

const MOST_LISTED = 100;
export const MOST_MENTIONED = 10;

type WaitingRound = Pick<Round, "question" | "requestedBy" | "answers">;

export interface Audience {
  authorizedUsers: Grantee[];
  /** Of the work item. */
  author: string | undefined;
}

/** The people around a round. */
export interface People {
  waitingFor: string[];
  /** Those whose objections stand against its gate. */
  objectors: string[];
  /** Whom to notify. */
  mentions: string[];
}

/** Logins, teams and permissions. A long list ends with a count of the rest. */
export function waitingFor(round: WaitingRound, audience: Audience): string[] {
  const { names, more } = eligible(round, audience);
  return more ? [...names, `${more} more`] : names;
}

/** Whom to notify: those whom the gate names, or else everybody who may answer, if they are few. */
export function mentionsOf(round: WaitingRound, audience: Audience): string[] {
  const { notify } = round.question;
  const done = doneWith(round, audience);
  if (notify) return [...new Set(notify.map(canonical))].filter((name) => !done.has(name));
  const { names, more } = eligible(round, audience);
  const mentionable = names.filter((name) => !name.includes(" "));
  return more || mentionable.length > MOST_MENTIONED ? [] : mentionable;
}

/** Whom a round's first post notifies. An objector would otherwise never learn of the push that answers them. */
export function firstMentionsOf(round: Round, audience: Audience, objectedBefore: string[]): string[] {
  const done = doneWith(round, audience);
  const objectors = round.question.notify?.length === 0 ? [] : objectedBefore.map(canonical);
  const usual = round.opening.notifies ? mentionsOf(round, audience) : [];
  return [...new Set([...usual, ...objectors.filter((login) => !done.has(login))])];
}

/** Whom an override has left unheard. They are mentioned whatever `notify` says. */
export function passedOver(round: Round, audience: Audience, objectors: string[], overrider: string): string[] {
  const awaited = mentionsOf({ ...round, question: { ...round.question, notify: undefined } }, audience);
  const names = [...objectors.map(canonical), ...awaited, ...mentionsOf(round, audience)];
  return [...new Set(names)].filter((name) => name !== canonical(overrider));
}

function eligible(round: WaitingRound, audience: Audience): { names: string[]; more: number } {
  const { names: authorized, listsEveryone } = directoryOf(audience.authorizedUsers);
  const { approvers } = round.question;
  const all = approvers
    ? new Set(approvers.map(canonical).filter((name) => !listsEveryone || name.includes("/") || authorized.has(name)))
    : authorized;
  const done = doneWith(round, audience);
  const names: string[] = [];
  for (const name of all) if (!done.has(name) && names.push(name) === MOST_LISTED) break;
  return { names, more: all.size - [...done].filter((name) => all.has(name)).length - names.length };
}

function doneWith({ question, requestedBy, answers }: WaitingRound, { author }: Audience): Set<string> {
  return new Set([...ruledOut(question, author, requestedBy), ...answers.map(({ actor }) => canonical(actor))]);
}

const directoryOf = remembered((authorized: Grantee[]) => ({
  names: new Set(authorized.map(nameOf)),
  listsEveryone: authorized.every(isAccount),
}));

function nameOf(grantee: Grantee): string {
  if (isAccount(grantee)) return grantee.github;
  return "team" in grantee ? grantee.team : `anyone with ${grantee.permission} access`;
}
