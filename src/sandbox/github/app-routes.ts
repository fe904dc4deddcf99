// What an App does as itself, and the manifest flow that creates one.

import { randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import * as z from "zod";
import { HOUR } from "../../time.ts";
import { type App, generatePrivateKey } from "./credentials.ts";
import type { GitHub } from "./github.ts";
import { appOf, notFound, pageOf, type Routes, refuse } from "./http.ts";
import { timestamp } from "./payloads.ts";

const Manifest = z.object({
  name: z.string().min(1).max(34).default("Unnamed App"),
  url: z.url(),
  redirect_url: z.url(),
  public: z.boolean().default(false),
  hook_attributes: z.object({ url: z.url() }).optional(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
  default_events: z.array(z.string()).default([]),
});

export const appRoutes = new Hono<Routes>()
  .get("/app", (c) => c.json(appPayload(c.env.github, appOf(c.env), c.req.url)))
  .get("/app/hook/config", (c) => c.json({ url: appOf(c.env).webhookUrl }))
  .get("/app/hook/deliveries", (c) => {
    const { github } = c.env;
    return c.json(appOf(c.env) === github.app ? pageOf(c, github.hookLog.entries) : []);
  })
  .get("/app/installations", (c) => {
    const { github } = c.env;
    const app = appOf(c.env);
    const installed = github.repositoriesOf().filter((repository) => repository.hasInstalled(app));
    const owners = [...new Set(installed.map(({ owner }) => owner))];
    return c.json(pageOf(c, owners).map((owner) => installation(github, app, owner)));
  })
  .on("GET", ["/orgs/:owner/installation", "/users/:owner/installation"], (c) => {
    const { github } = c.env;
    const app = appOf(c.env);
    const owner = c.req.param("owner");
    if (c.req.path.startsWith("/orgs/") && github.ownerType(owner) !== "Organization") notFound();
    const installed = github.repositoriesOf(owner).find((repository) => repository.hasInstalled(app)) ?? notFound();
    return c.json(installation(github, app, installed.owner));
  })
  .get("/repos/:owner/:name/installation", (c) => {
    const app = appOf(c.env);
    const repository = c.env.github.repository(`${c.req.param("owner")}/${c.req.param("name")}`);
    return repository?.hasInstalled(app) ? c.json(installation(c.env.github, app, repository.owner)) : notFound();
  })
  .post("/app/installations/:id/access_tokens", (c) => {
    const { github } = c.env;
    const app = appOf(c.env);
    const owner = github.installationOwner(Number(c.req.param("id"))) ?? notFound();
    const { token, expiresAt } = github.credentials.installationToken(app, owner);
    return c.json({ token, expires_at: timestamp(expiresAt) }, 201);
  })
  .post("/settings/apps/new", createFromManifest)
  .post("/organizations/:org/settings/apps/new", createFromManifest)
  .post("/app-manifests/:code/conversions", (c) => {
    const { github } = c.env;
    const created = github.manifestCodes.get(c.req.param("code"));
    github.manifestCodes.delete(c.req.param("code"));
    if (!created || github.now() > created.at + HOUR) return notFound();
    const { privateKey: pem, webhookSecret: webhook_secret } = created.app;
    return c.json({ ...appPayload(github, created.app, c.req.url), pem, webhook_secret }, 201);
  });

/** Stands for the page on which a person confirms the new App. */
async function createFromManifest(c: Context<Routes>): Promise<Response> {
  const { github } = c.env;
  const form = await c.req.parseBody();
  const manifest = parseManifest(String(form.manifest));
  const app = github.credentials.addApp({
    name: manifest.name,
    owner: c.req.param("org"),
    public: manifest.public,
    privateKey: generatePrivateKey(),
    webhookSecret: randomBytes(20).toString("hex"),
    webhookUrl: manifest.hook_attributes?.url,
    permissions: { metadata: "read", ...manifest.default_permissions },
    events: manifest.default_events,
  });
  const code = randomBytes(20).toString("hex");
  github.manifestCodes.set(code, { app, at: github.now() });
  const destination = new URL(manifest.redirect_url);
  destination.searchParams.set("code", code);
  destination.searchParams.set("state", c.req.query("state") ?? "");
  return c.redirect(destination.href);
}

function parseManifest(text: string): z.infer<typeof Manifest> {
  try {
    return Manifest.parse(JSON.parse(text));
  } catch (error) {
    return refuse(422, `Invalid GitHub App configuration: ${error}`);
  }
}

function appPayload(github: GitHub, { id, slug, name, owner, permissions, events }: App, requestUrl: string): object {
  const html_url = new URL(`/apps/${slug}`, requestUrl).href;
  return { id, slug, name, owner: { login: owner, type: github.ownerType(owner) }, permissions, events, html_url };
}

function installation(github: GitHub, { permissions, events }: App, login: string): object {
  return { id: github.installationId(login), account: { login }, repository_selection: "all", permissions, events };
}
