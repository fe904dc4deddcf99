import { Problem } from "../../api/problem.ts";
import { configOf } from "../../common/config/config.ts";
import { eligibilityOf, type Group, type Identified, type Person, READERS } from "../../rules/eligibility.ts";
import { GitHub } from "../github/client.ts";
import { clientOfOwner } from "../github/find.ts";
import { findUser, hasRole, hiddenTeam, isTeamMember, isTeamVisible } from "../github/people.ts";
import type { Env } from "../objects.ts";
import { Budget, UpstreamError } from "../upstream.ts";
import { loginsOf } from "./logins.ts";
import type { RoundEntry } from "./rounds.ts";

/** GitHub's answers, by `questionOf`. */
export type Known = Record<string, boolean>;

type Account = { login: string; id?: number };

/**
 * Returns a function that tells whether the account may answer a round. Each question goes to GitHub once, and a
 * failed lookup throws. One round can name more teams than one request may ask about. So if the request's calls run
 * out, the function gives what it has learnt for that round instead, and the next request goes on from there.
 */
export function approverCheck(env: Env, owner: string, account: Account, known: Known = {}) {
  const config = configOf(env);
  const budget = new Budget();
  let found: { github: GitHub; person: Identified | null } | undefined;

  async function find() {
    const github = await clientOfOwner(config, owner, budget);
    if (!github) throw new UpstreamError("github", `The GitHub App is not installed on ${owner}.`);
    const { login, id } = account;
    const person = await findUser(github, login);
    if (id !== undefined && person?.id !== id)
      throw new Problem("not-found", `On GitHub, ${login} is not the account ${id}. Correct the passkey's entry.`);
    return { github, person: person && { ...person, logins: await loginsOf(env, person) } };
  }

  async function belongs(github: GitHub, person: Person, group: Group, round: RoundEntry): Promise<boolean> {
    if ("permission" in group) {
      const client = new GitHub(config, round.repository, { budget, installationId: github.installationId });
      return hasRole(client, round.repositoryId, person, group.permission);
    }
    const isMember = await isTeamMember(github, group.team, person.login);
    // A misspelt or hidden team gives the same 404 as one that the person is not in.
    if (isMember === null && !(await isTeamVisible(github, group.team))) throw hiddenTeam(group.team);
    return isMember === true;
  }

  return async (round: RoundEntry): Promise<boolean | { known: Known }> => {
    found ??= await find();
    const { github, person } = found;
    const { excludedIds, ...narrowing } = round.narrowing;
    if (!person || round.answeredIds.includes(person.id) || excludedIds.includes(person.id)) return false;

    const used: Known = {};
    const membership = (group: Group) => {
      const question = questionOf(person, group, round);
      const answer = known[question];
      if (answer !== undefined) used[question] = answer;
      return answer;
    };
    for (;;) {
      const standing = eligibilityOf(person, config.authorizedUsers, narrowing, membership);
      if (typeof standing === "string" && standing !== "eligible") return false;
      // The page's list is read by that person, so it holds nothing of a repository that they cannot see.
      const reads = account.id === undefined || membership(READERS);
      if (standing === "eligible" && reads !== undefined) return reads;
      if (budget.spent) return { known: used };
      const group = standing === "eligible" ? READERS : standing.ask;
      known[questionOf(person, group, round)] = await belongs(github, person, group, round);
    }
  };
}

const questionOf = ({ id }: Person, group: Group, { repositoryId }: RoundEntry): string =>
  "team" in group ? `${id} ${group.team}` : `${id} ${group.permission} ${repositoryId}`;
