// The GitHub App: its key, what it asks for, where it delivers, and what each installation has granted.
import { z } from "zod";
import type { Check } from "../api/doctor.ts";
import { canonical } from "../gates/eligibility.ts";
import { type GitHub, unlessMissing } from "../github/client.ts";
import { check, type Finding, failed, ok, warning } from "./check.ts";
import { GITHUB_EVENTS, GITHUB_WEBHOOK_PATH, githubPermissions } from "./needs.ts";

const Grants = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });
type Grants = z.infer<typeof Grants>;

const App = Grants.extend({ slug: z.string(), html_url: z.string() });
type App = z.infer<typeof App>;

const Installation = Grants.extend({
  id: z.number(),
  account: z.object({ login: z.string().optional() }).nullable(),
  repository_selection: z.string(),
  suspended_at: z.string().nullish(),
});
type Installation = z.infer<typeof Installation>;

/** The first check is that of the credentials. Each client is told its installation, if it has one. */
export async function checkApp(
  github: GitHub,
  clients: GitHub[],
  { origin, teamOwners }: { origin: string; teamOwners: string[] },
): Promise<Check[]> {
  let app: App | undefined;
  const advice = "GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY must be those of one App, and the key not revoked.";
  const credentials = await check("credentials", advice, async () => {
    app = await github.asApp(App, "GET /app");
    return ok(`The key is that of the GitHub App ${app.slug}.`);
  });
  if (!app) return [credentials];
  const checks = [
    credentials,
    { name: "permissions", ...unlessLacking(missingPermissions(app, teamOwners.length > 0), "Permissions") },
    { name: "events", ...unlessLacking(missingEvents(app), "Subscribe to events") },
    await checkWebhook(github, origin + GITHUB_WEBHOOK_PATH),
  ];
  for (const client of clients) {
    checks.push(await checkInstallation(client, app, teamOwners.includes(client.coordinates.owner)));
  }
  return checks;
}

function missingPermissions({ permissions }: Grants, teams: boolean): string[] {
  return Object.entries(githubPermissions(teams))
    .filter(([name, level]) => ![level, "write", "admin"].includes(permissions[name] ?? ""))
    .map(([name, level]) => `${name}: ${level}`);
}

const missingEvents = ({ events }: Grants): string[] => GITHUB_EVENTS.filter((event) => !events.includes(event));

function unlessLacking(missing: string[], section: string): Finding {
  return missing.length
    ? failed(`The App lacks ${missing.join(", ")}. Add that in the App's settings, under "${section}".`)
    : ok("The App has all that the service needs.");
}

function checkWebhook(github: GitHub, expected: string): Promise<Check> {
  const advice = `In the App's settings, make the webhook active and set its URL to ${expected}.`;
  return check("webhook", advice, async () => {
    const hook = await github.asApp(z.object({ url: z.url().catch("") }), "GET /app/hook/config");
    const url = hook.url ? new URL(hook.url) : null;
    if (url?.pathname !== GITHUB_WEBHOOK_PATH) return failed(`The App does not deliver to this service. ${advice}`);
    // Shown without its query and password. It may be another name of this Worker, or a tunnel to it.
    const actual = url.origin + url.pathname;
    return actual === expected
      ? ok(`The App delivers to ${expected}.`)
      : warning(`The App delivers to ${actual}. If that is not this service, set the webhook's URL to ${expected}.`);
  });
}

function checkInstallation(github: GitHub, app: App, teams: boolean): Promise<Check> {
  const advice = `Install it at ${app.html_url}/installations/new`;
  return check(`installation ${github.repository}`, advice, async () => {
    const installation = await findInstallation(github);
    if (!installation) return failed(`The App is not installed there, or the name is wrong. ${advice}`);
    github.installationId = installation.id;
    if (installation.suspended_at) return failed("The installation is suspended. Its owner can lift that.");
    // An installation keeps its old grants until its owner accepts the App's new ones.
    const missing = [...missingPermissions(installation, teams), ...missingEvents(installation)];
    if (missing.length) {
      return failed(`It lacks ${missing.join(", ")}. Once the App asks for that, the owner must accept the request.`);
    }
    return github.coordinates.repo === "*" && installation.repository_selection !== "all"
      ? warning("The App is installed on selected repositories only; gates work in those.")
      : ok("The App is installed.");
  });
}

async function findInstallation(github: GitHub): Promise<Installation | null> {
  const { owner, repo } = github.coordinates;
  if (repo !== "*") {
    return unlessMissing(github.asApp(Installation, "GET /repos/{owner}/{repo}/installation", { owner, repo }));
  }
  for (let page = 1; ; page++) {
    const some = await github.asApp(z.array(Installation), "GET /app/installations", { per_page: 100, page });
    const found = some.find(({ account }) => canonical(account?.login ?? "") === owner);
    if (found || some.length < 100) return found ?? null;
  }
}
