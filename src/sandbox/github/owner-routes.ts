// The lists of an owner's repositories.
import { type Context, Hono } from "hono";
import { canSee, NOT_ACCESSIBLE } from "./access.ts";
import { notFound, pageOf, type Routes, refuse, viewerOf } from "./http.ts";
import { repositoryPayload } from "./payloads.ts";
import type { Repository } from "./repository.ts";

export const ownerRoutes = new Hono<Routes>()
  .get("/installation/repositories", (c) => {
    const viewer = viewerOf(c.env);
    if (!viewer.installation) refuse(403, "You must authenticate with an installation access token.");
    const all = c.env.github.repositoriesOf().filter((repository) => canSee(viewer, repository));
    return c.json({ total_count: all.length, repository_selection: "all", repositories: listed(c, all) });
  })
  .get("/orgs/:owner/repos", (c) => {
    const viewer = viewerOf(c.env);
    if (c.env.github.ownerType(c.req.param("owner")) !== "Organization") notFound();
    const visible = ownedBy(c).filter((repository) => !repository.private || canSee(viewer, repository));
    return c.json(listed(c, visible));
  })
  // Public repositories only, whoever asks.
  .get("/users/:owner/repos", (c) => {
    viewerOf(c.env);
    const visible = ownedBy(c).filter((repository) => !repository.private);
    return c.json(listed(c, visible));
  })
  .get("/user/repos", (c) => {
    const { account, installation } = viewerOf(c.env);
    if (installation) refuse(403, NOT_ACCESSIBLE);
    const affiliated = c.env.github.repositoriesOf().filter((repository) => repository.hasCollaborator(account));
    return c.json(listed(c, affiliated));
  });

function ownedBy(c: Context<Routes>): Repository[] {
  const { github } = c.env;
  const owner = c.req.param("owner") ?? "";
  const owned = github.repositoriesOf(owner);
  return owned.length > 0 || github.accounts.find(owner) ? owned : notFound();
}

function listed(c: Context<Routes>, repositories: Repository[]): object[] {
  return pageOf(c, repositories).map(repositoryPayload);
}
