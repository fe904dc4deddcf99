import * as z from "zod";
import type { Permission, Person } from "../../rules/eligibility.ts";
import { UpstreamError } from "../upstream.ts";
import { type GitHub, unlessMissing } from "./client.ts";

export const ACTOR_FIELDS = "__typename login ... on User { databaseId } ... on Bot { databaseId }";

/** Bots, mannequins and organizations can all be authors. Only a User with an id is a person. */
export const Actor = z
  .object({ __typename: z.string(), login: z.string(), databaseId: z.number().nullish() })
  .transform(
    ({ __typename, login, databaseId }): Person => ({
      login,
      id: databaseId ?? 0,
      bot: __typename !== "User" || !databaseId,
    }),
  )
  .nullable();

export async function findUser(github: GitHub, login: string): Promise<Person | null> {
  const query = "query User($login: String!) { user(login: $login) { __typename login databaseId } }";
  return (await github.graphql(z.object({ user: Actor }), query, { login })).user;
}

/** For an account that is pinned by id, whose login may have changed or be somebody else's by now. */
export async function findUserById(github: GitHub, id: number): Promise<Person | null> {
  const user = await unlessMissing(
    github.rest(z.object({ login: z.string(), type: z.string() }), "GET /user/{id}", { id }),
  );
  return user && { login: user.login, id, bot: user.type !== "User" };
}

const Collaborator = z.object({
  permission: z.string(),
  role_name: z.string().nullish(),
  user: z
    .object({ id: z.number(), permissions: z.object({ maintain: z.boolean() }).partial() })
    .partial()
    .nullish(),
});

/** Whether an account holds at least this permission now. A 404 is a no; any other failure throws. */
export async function hasRole(
  github: GitHub,
  repositoryId: number,
  { id, login }: { id: number | null; login: string },
  wanted: Permission,
): Promise<boolean> {
  // It goes by id, since another repository can take the name at any moment.
  const route = "GET /repositories/{repositoryId}/collaborators/{login}/permission";
  const find = (login: string) => unlessMissing(github.rest(Collaborator, route, { repositoryId, login }));
  let found = await find(login);
  if (wanted === "read") {
    // The login comes from a passkey's entry or an earlier answer, and may be somebody else's by now.
    if (id && found?.user?.id !== id) {
      const present = await findUserById(github, id);
      found = present && (await find(present.login));
    }
    // Anyone can read a public repository.
    return !!found && found.permission !== "none";
  }
  if (found?.permission === "admin") return true;
  if (found?.permission !== "write" && found?.permission !== "maintain") return false;
  // `permission` shows maintain as write.
  const maintains = found.role_name === "maintain" || found.user?.permissions?.maintain === true;
  return wanted === "write" || (wanted === "maintain" && maintains);
}

/** Null is GitHub's 404, which it also gives for a team that it will not show. */
export async function isTeamMember(github: GitHub, team: string, login: string): Promise<boolean | null> {
  const [org, slug] = team.split("/");
  const route = "GET /orgs/{org}/teams/{slug}/memberships/{login}";
  const found = await unlessMissing(github.rest(z.object({ state: z.string() }), route, { org, slug, login }));
  return found && found.state === "active";
}

export async function isTeamVisible(github: GitHub, team: string): Promise<boolean> {
  const [org, slug] = team.split("/");
  return (await unlessMissing(github.rest(z.object({}), "GET /orgs/{org}/teams/{slug}", { org, slug }))) !== null;
}

export const hiddenTeam = (team: string): UpstreamError =>
  new UpstreamError(
    "github",
    `GitHub does not show the team ${team}. Check its name, and the App's Members permission.`,
    { status: 404, team },
  );

const Members = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean() }),
  nodes: z.array(z.object({ databaseId: z.number() })),
});
const Rosters = z.record(z.string(), z.object({ team: z.object({ members: Members }).nullable() }).nullable());

/** The account ids in each team, in one call. A team that GitHub does not show is left out, and one of over 100 is null. */
export async function listTeamMembers(github: GitHub, teams: string[]): Promise<Map<string, Set<number> | null>> {
  const fields = teams.map((team, at) => {
    const [org, slug] = team.split("/").map((name) => JSON.stringify(name));
    return `team${at}: organization(login: ${org}) { team(slug: ${slug}) { members(first: 100) { pageInfo { hasNextPage } nodes { databaseId } } } }`;
  });
  const rosters = await github.graphql(Rosters, `query TeamMembers { ${fields.join("\n")} }`, {});
  return new Map(
    teams.flatMap((team, at) => {
      const members = rosters[`team${at}`]?.team?.members;
      const ids = members?.pageInfo.hasNextPage ? null : new Set(members?.nodes.map(({ databaseId }) => databaseId));
      return members ? [[team, ids]] : [];
    }),
  );
}
