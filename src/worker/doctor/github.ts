// The credentials for GitHub, and the teams and logins that the settings name.
import * as z from "zod";
import type { Check } from "../../api/doctor.ts";
import { type Config, ownerOf } from "../../common/config/config.ts";
import { canonical, isAccount, pinnedIdOf } from "../../rules/eligibility.ts";
import { GitHub, unlessMissing } from "../github/client.ts";
import { Actor, isTeamVisible } from "../github/people.ts";
import { type Env, loginDirectory } from "../objects.ts";
import { checkApp } from "./app.ts";
import { check, failed, MOST_CHECKED, notChecked, ok, warning } from "./check.ts";

export async function checkGitHub(env: Env, config: Config, origin: string): Promise<Check[]> {
  const allTeams = teamsOf(config);
  const [repositories, teams] = [config.repositories.slice(0, MOST_CHECKED), allTeams.slice(0, MOST_CHECKED)];
  const clients = repositories.map((repository) => new GitHub(config, repository));
  const checks =
    config.github.credential.mode === "app"
      ? await checkApp(config, clients, origin, allTeams.map(ownerOf))
      : await checkToken(new GitHub(config, ""), clients);
  // With bad credentials, every further check would only say so again.
  if (checks[0]?.status !== "ok") return checks;
  for (const team of teams) {
    const own = clients.filter(({ repository }) => ownerOf(repository) === ownerOf(team));
    checks.push(await checkTeam(own.find(({ installationId }) => installationId) ?? own[0] ?? clients[0], team));
  }
  checks.push(...(await checkLogins(env, config, clients.find(({ installationId }) => installationId) ?? clients[0])));
  return [...checks, ...notChecked("repositories", config.repositories), ...notChecked("teams", allTeams)];
}

const namedIn = ({ policies }: Config, ...fields: ("approvers" | "exclude" | "notify" | "overriders")[]): string[] =>
  Object.values(policies).flatMap((policy) => fields.flatMap((field) => policy[field] ?? []));

function teamsOf(config: Config): string[] {
  const authorized = config.authorizedUsers.flatMap((entry) => ("team" in entry ? entry.team : []));
  const named = namedIn(config, "approvers", "exclude", "notify", "overriders");
  return [...new Set([...authorized, ...named.filter((name) => name.includes("/"))].map(canonical))];
}

async function checkToken(github: GitHub, clients: GitHub[]): Promise<Check[]> {
  const credentials = await check("credentials", "Set GITHUB_TOKEN to a valid token.", async () => {
    const { login } = await github.rest(z.object({ login: z.string() }), "GET /user");
    return ok(`GITHUB_TOKEN belongs to ${login}.`);
  });
  const mode = warning(
    "The service posts as a person, and whoever holds GITHUB_TOKEN can answer gates as that person. " +
      "The token's scopes and the repositories' webhooks are not checked, and no job can park. Prefer a GitHub App: run tickmark setup.",
  );
  const checks = [credentials, { name: "token mode", ...mode }];
  if (credentials.status !== "ok") return checks;
  for (const client of clients) checks.push(await checkRepository(client));
  return checks;
}

function checkRepository(github: GitHub): Promise<Check> {
  const advice = "Check the name in CONFIG.repositories, and the token's access.";
  return check(`repository ${github.repository}`, advice, async () => {
    if (github.coordinates.repo === "*") return warning("A pattern cannot be checked in token mode.");
    const found = await unlessMissing(github.rest(z.object({}), "GET /repos/{owner}/{repo}", github.coordinates));
    return found ? ok("The token can read it.") : failed(`The token cannot see it. ${advice}`);
  });
}

function checkTeam(github: GitHub | undefined, team: string): Promise<Check> {
  const advice = "Check its name, and that the App or token may read the organization's members.";
  return check(`team ${team}`, advice, async () => {
    if (!github) return warning("It cannot be checked until CONFIG.repositories names a repository.");
    return (await isTeamVisible(github, team))
      ? ok("GitHub shows the team.")
      : failed(`GitHub does not show the team. ${advice}`);
  });
}

/** Each takes a call to its object, and a request has only so many. */
const MOST_LOGINS = 500;

/** Names each login in the settings that has passed to another account since the first answer under it. */
async function checkLogins(env: Env, config: Config, github?: GitHub): Promise<Check[]> {
  const recall = async (login: string) => {
    const { first, other } = await loginDirectory(env, login)((stub) => stub.accountsSeen());
    return first ? [{ login, first, other }] : [];
  };
  const claimed = (await Promise.all(unpinnedLogins(config).slice(0, MOST_LOGINS).map(recall))).flat();
  if (!claimed.length) return [];

  const look = async () => {
    const fields = claimed.map(({ login }, at) => `u${at}: user(login: "${login}") { __typename login databaseId }`);
    const holders = await github?.graphql(z.record(z.string(), Actor), `query Holders { ${fields.join("\n")} }`, {});
    const mismatches = claimed.flatMap(({ login, first, other }, at) => {
      const taker = [holders?.[`u${at}`]?.id, other].find((id) => id && id !== first);
      return taker
        ? `${login} means account ${first}, which answered first, and not ${taker}, which has taken it.`
        : [];
    });
    const advice = "Give the right one as the login's githubId in CONFIG.authorizedUsers.";
    return mismatches.length ? warning([...mismatches, advice].join(" ")) : ok("None has passed to another account.");
  };
  return [await check("logins", "Check the App's or the token's access.", look)];
}

function unpinnedLogins(config: Config): string[] {
  const { authorizedUsers, slack } = config;
  const accounts = authorizedUsers.filter(isAccount).map(({ github }) => github);
  const names = [
    ...accounts,
    ...namedIn(config, "approvers", "exclude", "overriders"),
    ...Object.values(slack.members),
  ];
  return [...new Set(names.map(canonical))].filter((name) => !name.includes("/") && !pinnedIdOf(name, authorizedUsers));
}
