import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { Membership } from "./accounts.ts";
import { appRoutes } from "./app-routes.ts";
import { canSee, isGranted, mayRead, NOT_ACCESSIBLE, permissionFor } from "./credentials.ts";
import { run } from "./graphql.ts";
import { notFound, pageOf, type Routes, refuse, viewerOf } from "./http.ts";
import type { Issue } from "./issue.ts";
import { PullRequest } from "./issue.ts";
import { accountPayload, commitPayload, filePayload, issuePayload, repositoryPayload } from "./payloads.ts";
import type { BaseRole, Repository } from "./repository.ts";
import { rootResolvers, showsReview } from "./resolvers.ts";
import type { Run } from "./runs.ts";

/** The `permission` field predates two of the roles, and rounds them down. */
const LEGACY_PERMISSIONS: Partial<Record<BaseRole, BaseRole>> = { maintain: "write", triage: "read" };

const MOST_STATUSES = 1000;
const MOST_FILES = 3000;
const MOST_COMMITS = 250;

const Status = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().default("default"),
  description: z.string().max(140).optional(),
  target_url: z.url().optional(),
});

const Review = z.object({
  environment_name: z.string(),
  state: z.enum(["approved", "rejected"]),
  comment: z.string().max(1024),
});

const NewIssue = z.object({ title: z.string().min(1).max(256), body: z.string().optional() });

const repositoryRoutes = new Hono<Routes>()
  .get("/", (c) => c.json(repositoryPayload(readable(c, "metadata"))))
  .get("/collaborators/:login/permission", (c) => {
    const repository = readable(c, "metadata");
    const login = c.req.param("login");
    const account = c.env.github.accounts.find(login) ?? refuse(404, `${login} is not a user`);
    const { base, name } = repository.roleOf(account);
    const user = { ...accountPayload(account), permissions: { maintain: base === "maintain" || base === "admin" } };
    return c.json({ permission: LEGACY_PERMISSIONS[base] ?? base, role_name: name, user });
  })
  .get("/issues/comments/:comment", (c) => {
    const comment = repositoryOf(c).comment(Number(c.req.param("comment")));
    if (!comment || comment.original.visibleAt > c.env.github.now()) return notFound();
    readable(c, permissionFor(comment.issue));
    return c.json({ node_id: comment.nodeId });
  })
  .get("/issues", (c) => {
    const state = c.req.query("state") ?? "open";
    const shown = readable(c, "issues").issues.filter(
      ({ gone, closedAt }) => !gone && (state === "all" || (state === "open") === (closedAt === null)),
    );
    return c.json(pageOf(c, shown.toReversed()).map(issuePayload));
  })
  .post("/issues", async (c) => {
    const repository = writable(c);
    const { data } = NewIssue.safeParse(await c.req.json());
    if (!data) refuse(422, "Validation Failed");
    const viewer = viewerOf(c.env);
    const wait = c.env.github.commentLimits.admit(viewer, c.env.github.now());
    if (wait) return limited(c, wait);
    return c.json(issuePayload(repository.addIssue({ ...data, author: viewer.account })), 201);
  })
  .get("/issues/:number{[0-9]+}", (c) => c.json(issuePayload(issueOf(c, readable(c, "issues")))))
  .patch("/issues/:number{[0-9]+}", async (c) => {
    const issue = issueOf(c, writable(c));
    const { state } = await c.req.json<{ state?: string }>();
    if (state === "closed" && issue.closedAt === null) issue.close(viewerOf(c.env).account);
    if (state === "open" && issue.closedAt !== null) issue.reopen(viewerOf(c.env).account);
    return c.json(issuePayload(issue));
  })
  .get("/pulls/:number/reviews/:review", (c) => {
    const review = pullOf(c).reviews.find(({ id }) => id === Number(c.req.param("review"))) ?? notFound();
    return showsReview(review, viewerOf(c.env), c.env.github.now()) ? c.json({ commit_id: review.commit }) : notFound();
  })
  .get("/pulls/:number/files", (c) => {
    const pull = pullOf(c);
    return c.json(pageOf(c, pull.files.slice(0, MOST_FILES)).map((file) => filePayload(pull, file)));
  })
  .get("/pulls/:number/commits", (c) => c.json(pageOf(c, pullOf(c).commits.slice(0, MOST_COMMITS)).map(commitPayload)))
  .get("/actions/runs/:run{[0-9]+}", (c) => c.json(runOf(c, readable(c, "actions")).payload))
  .post("/actions/runs/:run{[0-9]+}/rerun-failed-jobs", (c) => {
    const run = runOf(c, changeable(c, "actions"));
    if (run.refusal) refuse(403, run.refusal);
    run.rerun();
    run.reruns++;
    return c.json({}, 201);
  })
  .get("/actions/runs/:run{[0-9]+}/pending_deployments", (c) =>
    c.json(runOf(c, readable(c, "actions")).pendingDeployments),
  )
  .post("/actions/runs/:run{[0-9]+}/deployment_protection_rule", async (c) => {
    const run = runOf(c, changeable(c, "deployments"));
    const review = Review.safeParse(await c.req.json()).data ?? refuse(422, "Validation Failed");
    return run.review(review) ? c.body(null, 204) : refuse(422, "No pending custom deployment requests");
  })
  .post("/statuses/:sha", async (c) => {
    const repository = changeable(c, "statuses");
    const status = Status.safeParse(await c.req.json());
    if (!status.success) refuse(422, `Validation Failed: ${z.prettifyError(status.error)}`);
    const sha = c.req.param("sha");
    const earlier = repository.statuses.filter((each) => each.sha === sha && each.context === status.data.context);
    if (earlier.length >= MOST_STATUSES) {
      refuse(422, "Validation Failed: This SHA and context has reached the maximum number of statuses.");
    }
    repository.statuses.push({ sha, ...status.data });
    return c.json(status.data, 201);
  });

export const routes = new Hono<Routes>()
  .use(async (c, next) => {
    if (!c.req.header("user-agent")) return c.text("Request forbidden: please send a User-Agent header.", 403);
    return next();
  })
  .post("/graphql", async (c) => {
    const { github, graphql } = c.env;
    const viewer = viewerOf(c.env);
    if (!graphql) refuse(400, "Problems parsing JSON");
    const isPost = graphql.fields.some(({ name }) => name.value === "addComment");
    const wait = isPost ? github.commentLimits.admit(viewer, github.now()) : 0;
    if (wait) return limited(c, wait);
    return c.json(await run(github, graphql, rootResolvers(github, viewer)));
  })
  .get("/user", (c) => {
    const { account, installation } = viewerOf(c.env);
    return installation ? refuse(403, NOT_ACCESSIBLE) : c.json(accountPayload(account));
  })
  .get("/user/repos", (c) => {
    const { account, installation } = viewerOf(c.env);
    if (installation) refuse(403, NOT_ACCESSIBLE);
    const affiliated = c.env.github.repositoriesOf().filter((repository) => repository.hasCollaborator(account));
    return c.json(pageOf(c, affiliated).map(repositoryPayload));
  })
  .get("/installation/repositories", (c) => {
    const viewer = viewerOf(c.env);
    if (!viewer.installation) refuse(403, "You must authenticate with an installation access token.");
    const all = c.env.github.repositoriesOf().filter((repository) => canSee(viewer, repository));
    return c.json({ repositories: pageOf(c, all).map(repositoryPayload) });
  })
  .get("/user/:id{[0-9]+}", (c) => {
    viewerOf(c.env);
    return c.json(accountPayload(c.env.github.accounts.findById(Number(c.req.param("id"))) ?? notFound()));
  })
  .get("/orgs/:org/teams/:slug", (c) => c.json({ slug: c.req.param("slug"), members_count: teamOf(c).size }))
  .get("/orgs/:org/teams/:slug/memberships/:login", (c) => {
    const team = teamOf(c);
    const account = c.env.github.accounts.find(c.req.param("login")) ?? notFound();
    return c.json({ state: team.get(account.id) ?? notFound() });
  })
  .route("/", appRoutes)
  .route("/repos/:owner/:name", repositoryRoutes)
  .route("/repositories/:id", repositoryRoutes)
  // Not a 404, which a caller would take for GitHub's own "no".
  .notFound((c) => c.json({ message: `The sandbox does not serve ${c.req.method} ${c.req.path}.` }, 501));

/** A former name redirects to the repository's id. */
function repositoryOf(c: Context<Routes>): Repository {
  const { github } = c.env;
  const viewer = viewerOf(c.env);
  const { id, owner, name } = c.req.param();
  const asked = `${owner}/${name}`;
  const repository = id ? github.repositories.get(Number(id)) : github.repository(asked);
  if (!repository || !canSee(viewer, repository)) return notFound();
  if (id || asked.toLowerCase() === repository.fullName.toLowerCase()) return repository;
  return redirect(c, c.req.url.replace(/\/repos\/[^/]+\/[^/?]+/, `/repositories/${repository.id}`));
}

function redirect(c: Context<Routes>, location: string): never {
  const status = c.req.method === "GET" ? 301 : 307;
  throw new HTTPException(status, { res: Response.json({ message: "Moved" }, { status, headers: { location } }) });
}

/** The repository, for a route that reads what this permission covers. */
function readable(c: Context<Routes>, permission: string): Repository {
  const repository = repositoryOf(c);
  return mayRead(viewerOf(c.env), repository, permission) ? repository : refuse(403, NOT_ACCESSIBLE);
}

/** The repository, for a route that opens or changes an issue. */
function writable(c: Context<Routes>): Repository {
  const repository = repositoryOf(c);
  if (!isGranted(viewerOf(c.env), "issues", "write")) refuse(403, NOT_ACCESSIBLE);
  return repository.hasIssues ? repository : refuse(410, "Issues has been disabled in this repository.");
}

/** The repository, for a route that takes this permission of an App, and write access of a person. */
function changeable(c: Context<Routes>, permission: string): Repository {
  const repository = repositoryOf(c);
  const viewer = viewerOf(c.env);
  const allowed = viewer.installation ? isGranted(viewer, permission, "write") : repository.canWrite(viewer.account);
  return allowed ? repository : refuse(403, NOT_ACCESSIBLE);
}

const runOf = (c: Context<Routes>, { runs }: Repository): Run => runs.find(Number(c.req.param("run"))) ?? notFound();

function issueOf(c: Context<Routes>, repository: Repository): Issue {
  const issue = repository.issues.find(({ number }) => number === Number(c.req.param("number"))) ?? notFound();
  const { movedTo } = issue;
  if (movedTo) redirect(c, new URL(`/repositories/${movedTo.repository.id}/issues/${movedTo.number}`, c.req.url).href);
  return issue.gone ? refuse(410, "This issue was deleted") : issue;
}

const limited = (c: Context<Routes>, wait: number): Response =>
  c.json({ message: "You have exceeded a secondary rate limit." }, 403, { "retry-after": String(wait) });

function pullOf(c: Context<Routes>): PullRequest {
  const pull = readable(c, "pull_requests").issue(Number(c.req.param("number")));
  return pull instanceof PullRequest ? pull : notFound();
}

function teamOf(c: Context<Routes>): ReadonlyMap<number, Membership> {
  if (!isGranted(viewerOf(c.env), "members", "read")) refuse(403, NOT_ACCESSIBLE);
  return c.env.github.accounts.team(`${c.req.param("org")}/${c.req.param("slug")}`) ?? notFound();
}
