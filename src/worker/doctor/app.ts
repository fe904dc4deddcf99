// The GitHub App: its key, what it asks for, where it delivers, and what each installation has granted.
import * as z from "zod";
import type { Check } from "../../api/doctor.ts";
import type { Config } from "../../common/config/config.ts";
import {
  GATES,
  type Needs,
  needsOf,
  OPTIONAL_FEATURES,
  type OptionalFeature,
  TEAMS,
} from "../../common/permissions.ts";
import { canonical } from "../../rules/eligibility.ts";
import { GitHub, unlessMissing } from "../github/client.ts";
import { UpstreamError } from "../upstream.ts";
import { check, type Finding, failed, off, ok, warning } from "./check.ts";
import { GITHUB_WEBHOOK_PATH } from "./needs.ts";

/** What an App asks for, or an installation has granted. */
const Grants = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });
type Grants = z.infer<typeof Grants>;

const App = Grants.extend({
  slug: z.string(),
  html_url: z.url(),
  // An enterprise, which can own an App too, has neither field.
  owner: z.object({ login: z.string().optional(), type: z.string().optional() }).nullish(),
});
type App = z.infer<typeof App>;

/** The first check is that of the credentials. `teamOwners` are the organizations whose teams the settings name. */
export async function checkApp(
  config: Config,
  clients: GitHub[],
  origin: string,
  teamOwners: string[],
): Promise<Check[]> {
  const github = new GitHub(config, "");

  let app: App | undefined;
  const advice = "GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY must be those of one App, and the key not revoked.";
  const credentials = await check("credentials", advice, async () => {
    app = await github.asApp(App, "GET /app");
    return ok(`The key is that of the GitHub App ${app.slug}${app.owner?.login ? `, of ${app.owner.login}` : ""}.`);
  });
  if (!app) return [credentials];
  const [settings, inUse] = [settingsOf(app), featuresInUse(config, app)];
  const needs = (teams: boolean) => (teams ? needsOf(GATES, TEAMS) : needsOf(GATES));
  const { permissions } = needs(teamOwners.length > 0);
  const checks = [
    credentials,
    { name: "permissions", ...unlessLacking(missing(app, { permissions }), settings) },
    { name: "events", ...unlessLacking(missing(app, { events: needsOf(GATES).events }), settings) },
    ...checkFeatures(app, inUse, settings),
    await checkWebhook(github, origin, settings),
    await checkDeliveries(github, settings),
  ];
  const features = inUse.filter((feature) => app && missing(app, needsOf(feature)).length === 0);
  for (const client of clients) {
    const teams = teamOwners.includes(client.coordinates.owner);
    checks.push(await checkInstallation(client, app, needs(teams), features));
  }
  return checks;
}

/** A request can turn a feature on too, but that cannot be seen from here. */
function featuresInUse({ policies }: Config, app: App): OptionalFeature[] {
  const isInPolicy = ({ field }: OptionalFeature) => field && Object.values(policies).some((policy) => policy[field]);
  return OPTIONAL_FEATURES.filter((feature) => isInPolicy(feature) || isChosen(feature, app));
}

const isChosen = ({ isChosenByEvent, events }: OptionalFeature, grants: Grants) =>
  isChosenByEvent && events.every((event) => grants.events.includes(event));

function settingsOf({ slug, html_url, owner }: App): string {
  const account = owner?.type === "Organization" ? `/organizations/${owner.login}` : "";
  return new URL(`${account}/settings/apps/${slug}`, html_url).href;
}

function unlessLacking(lacks: string[], settings: string): Finding {
  return lacks.length
    ? failed(`The App lacks ${lacks.join(", ")}. Add that at ${settings}/permissions`)
    : ok("The App has all that gates need.");
}

/** Gates work without these, so a lack matters only where something relies on the feature. */
function checkFeatures(app: App, inUse: OptionalFeature[], settings: string): Check[] {
  // Where the configuration names a team, `permissions` and the team's own check speak for it.
  return OPTIONAL_FEATURES.filter((feature) => feature !== TEAMS).flatMap((feature) => {
    const lacks = missing(app, needsOf(feature)).join(", ");
    if (!lacks) return [];
    const detail = `The App lacks ${lacks}, so ${feature.without}. Add that at ${settings}/permissions`;
    const { name, field } = feature;
    if (!inUse.includes(feature)) return { name, ...off(detail) };
    return { name, ...(field ? warning(`A policy has ${field}. ${detail}`) : failed(detail)) };
  });
}

const Installation = Grants.extend({
  id: z.number(),
  html_url: z.string().optional(),
  account: z.object({ login: z.string().optional() }).nullable(),
  repository_selection: z.string(),
  suspended_at: z.string().nullish(),
});
type Installation = z.infer<typeof Installation>;

/** `features` are those in use that the App asks for. This also tells the client its installation, if it has one. */
function checkInstallation(github: GitHub, app: App, needs: Needs, features: OptionalFeature[]): Promise<Check> {
  const { owner, repo } = github.coordinates;
  // GitHub does not say whether an App is public.
  const foreign = app.owner?.login && canonical(app.owner.login) !== owner;
  const install = `${app.html_url}/installations/new`;
  const advice = foreign
    ? `The App belongs to ${app.owner?.login}, and ${owner} can install it only if it is public. ` +
      `Make it public at ${settingsOf(app)}/advanced and install it at ${install}`
    : `Install it at ${install}`;
  return check(`installation ${github.repository}`, advice, async () => {
    const installation = await findInstallation(github);
    if (!installation) return failed(`The App is not installed there, or the name is wrong. ${advice}`);
    github.installationId = installation.id;
    if (installation.suspended_at) return failed("The installation is suspended. Its owner can lift that.");
    // An installation keeps its old grants until its owner accepts the App's new ones.
    const accept = `must accept the request at ${installation.html_url ?? install}`;
    // One that hears an environment's event and cannot answer it leaves the run waiting.
    const chosen = features.filter((feature) => isChosen(feature, installation));
    const lacks = [...missing(installation, needs), ...missing(installation, needsOf(...chosen))].join(", ");
    if (lacks) return failed(`It lacks ${lacks}. Once the App asks for that, the owner ${accept}`);
    const pending = missing(installation, needsOf(...features)).join(", ");
    if (pending) return warning(`It lacks ${pending}, which the App asks for. The owner ${accept}`);
    return repo === "*" && installation.repository_selection !== "all"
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

function missing(grants: Grants, { permissions = {}, events = [] }: Partial<Needs>): string[] {
  const lacking = Object.entries(permissions)
    .filter(([name, level]) => ![level, "write", "admin"].includes(grants.permissions[name] ?? ""))
    .map(([name, level]) => `${name}: ${level}`);
  return [...lacking, ...events.filter((event) => !grants.events.includes(event))];
}

const Delivery = z.object({ event: z.string(), delivered_at: z.string(), status: z.string(), status_code: z.number() });

function checkWebhook(github: GitHub, origin: string, settings: string): Promise<Check> {
  const expected = origin + GITHUB_WEBHOOK_PATH;
  const advice = `Make the webhook active and set its URL to ${expected} at ${settings}`;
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

/** GitHub never shows the webhook's secret, so only our answers to its deliveries can tell that ours is wrong. */
async function checkDeliveries(github: GitHub, settings: string): Promise<Check> {
  const finding = await github.asApp(z.array(Delivery), "GET /app/hook/deliveries", { per_page: 10 }).then(
    ([latest]) => findingOfDelivery(latest, settings),
    (error: unknown) => {
      if (!(error instanceof UpstreamError)) throw error;
      return warning(`GitHub did not list them, so GITHUB_WEBHOOK_SECRET is not checked. ${error.message}`);
    },
  );
  return { name: "deliveries", ...finding };
}

/** Only the latest counts, so that a fault stops showing once it is mended. */
function findingOfDelivery(latest: z.infer<typeof Delivery> | undefined, settings: string): Finding {
  if (!latest) return ok("There are no recent ones, so GITHUB_WEBHOOK_SECRET has not been put to the test.");
  const { event, delivered_at, status, status_code: code } = latest;
  const which = `The latest (${event}, ${delivered_at})`;
  if (code >= 200 && code < 300) return ok(`${which} was accepted.`);
  const retry = `Once that is mended, redeliver it at ${settings}/advanced`;
  if (code === 401) {
    const cause =
      "GITHUB_WEBHOOK_SECRET is not the App's webhook secret, so answers count late. Set both to one value.";
    return failed(`${which} was refused for its signature. ${cause} ${retry}`);
  }
  const cause =
    code === 503
      ? "The service was busy or misconfigured then, as it is until it has its secrets."
      : "Answers count late while that lasts.";
  return warning(`${which} failed: ${status}. ${cause} ${retry}`);
}
