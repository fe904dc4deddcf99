// The diagnosis as a whole, and the checks of the settings and of what is stored.
import type { Check, Diagnosis } from "../../api/doctor.ts";
import type { Policy } from "../../api/gate-request.ts";
import type { ItemName } from "../../api/item.ts";
import type { ListedGate, OwnerGates } from "../../api/listing.ts";
import { Problem, unwrap } from "../../api/problem.ts";
import { faultsOfPasskeys, faultsOfPolicies } from "../../common/config/check.ts";
import { type Config, coversRepository, ownerOf } from "../../common/config/config.ts";
import { describeFailing } from "../../common/status.ts";
import { canonical, isAccount, MOST_MENTIONED } from "../../rules/eligibility.ts";
import { repositoriesWithPolicies } from "../../rules/policy.ts";
import { VERSION } from "../../version.ts";
import { type Env, ownerDirectory } from "../objects.ts";
import { holdersOf, lookUp } from "../repository-names.ts";
import { type Finding, failed, MOST_CHECKED, notChecked, off, ok, warning } from "./check.ts";
import { checkGitHub } from "./github.ts";
import { checkItem } from "./item.ts";
import { checkSlack } from "./slack.ts";

/** Checks a deployment from inside, where its secrets are. It posts nothing. `origin` is where it was reached. */
export async function diagnose(env: Env, config: Config, origin: string, item?: ItemName): Promise<Diagnosis> {
  const [github, slack, stuck] = await Promise.all([
    checkGitHub(env, config, origin),
    checkSlack(config),
    checkStuckRounds(env, config),
  ]);
  // With bad credentials, every lookup would only say so again.
  const keys = github[0]?.status === "ok" ? await checkPolicyKeys(env, config) : [];
  const thread = item ? await checkItem(config, item) : [];
  const version = { name: "version", ...ok(`The service runs tickmark ${VERSION}.`) };
  const settings = [...checkSettings(config), ...checkPasskeys(config, origin)];
  const checks = [version, ...settings, ...github, ...keys, ...slack, ...stuck, ...thread];
  return { ok: checks.every(({ status }) => status !== "failed" && status !== "unknown"), version: VERSION, checks };
}

/** The other checks ask whether a call would work. This one asks whether calls do. */
async function checkStuckRounds(env: Env, config: Config): Promise<Check[]> {
  const owners = [...new Set(config.repositories.map(ownerOf))];
  const checks = (await Promise.all(owners.map((owner) => checkOwner(env, config, owner)))).flat();
  return checks.length ? checks : [{ name: "stuck rounds", ...ok("No call has been failing for five minutes.") }];
}

async function checkOwner(env: Env, config: Config, owner: string): Promise<Check[]> {
  const directory = ownerDirectory(env, owner);
  const indexed = await directory((stub) => stub.indexedRepositories());
  // Taking a repository out of the settings must be able to silence the alert.
  const repositoryIds = indexed.filter(({ name }) => coversRepository(config, name)).map(({ id }) => id);
  const listing = { owner, repositoryIds, stuck: true, limit: MOST_CHECKED };
  const { gates, next } = unwrap<OwnerGates>(await directory((stub) => stub.rounds(listing)));
  const more = failed(`There are more. \`tickmark waiting ${owner} --stuck\` lists them all.`);
  return [...gates.flatMap(checkOf), ...(next ? [{ name: `stuck rounds of ${owner}`, ...more }] : [])];
}

function checkOf({ workItem, name, round, stuck }: ListedGate): Check[] {
  if (!stuck) return [];
  const advice = `Once that is mended, \`tickmark sync ${workItem}\` tries again at once.`;
  return [{ name: `stuck ${workItem} ${name}, round ${round}`, ...failed(`${describeFailing(stuck)} ${advice}`) }];
}

function checkSettings(config: Config): Check[] {
  const warnings = warningsAbout(config);
  const findings = [...faultsOfPolicies(config).map((fault) => failed(`CONFIG.${fault}.`)), ...warnings.map(warning)];
  if (!findings.length) findings.push(ok("Every setting is valid."));
  const receipts = config.receiptKey
    ? ok("Receipts are on. Verifiers need /receipt-key.pem.")
    : off("Receipts are off. To turn them on, upload a key from tickmark setup --receipt-key as RECEIPT_KEY.");
  return [...findings.map((finding) => ({ name: "configuration", ...finding })), { name: "receipts", ...receipts }];
}

function warningsAbout(config: Config): string[] {
  const { repositories, authorizedUsers, gates, policies, slack, slackApp, previousSecrets } = config;
  const anyoneInSlack =
    Object.keys(slack.members).length > 0 || authorizedUsers.some((entry) => isAccount(entry) && entry.slack);
  // A team or a permission is one name, however many people it holds.
  const mentionsNobody = ({ approvers, notify }: Policy) =>
    !notify && (approvers ?? authorizedUsers).length > MOST_MENTIONED;
  const unheard = [
    ...Object.entries(policies).flatMap(([key, policy]) => (mentionsNobody(policy) ? `the policy "${key}"` : [])),
    ...(mentionsNobody({}) && !policies["*"] ? ["a gate with no policy"] : []),
  ];
  const openKinds = Object.keys(policies).filter((key) => !policies[key]?.kind);
  return [
    repositories.length === 0 && "CONFIG.repositories is empty, so every request is refused. List owner/repo there.",
    authorizedUsers.length === 0 && "CONFIG.authorizedUsers is empty, so nobody can answer a gate. List logins there.",
    !gates.enabled && "CONFIG.gates.enabled is false, so no gate can be opened.",
    ...unheard.map(
      (what) => `Nobody is mentioned under ${what}, as more than ${MOST_MENTIONED} may answer. Say whom in notify.`,
    ),
    ...openKinds.map(
      (key) =>
        `The policy "${key}" leaves kind open, so a caller can ask a quiz, which nobody can reject. Set its kind.`,
    ),
    slackApp &&
      !anyoneInSlack &&
      "Neither CONFIG.authorizedUsers nor CONFIG.slack.members has a Slack id, so Slack messages are dropped.",
    previousSecrets.length > 0 && `Once the rotation is done, delete ${previousSecrets.join(", ")}. It still works.`,
  ].filter((text) => typeof text === "string");
}

/** Says nothing where passkeys are not used. `origin` is where the service was reached. */
function checkPasskeys(config: Config, origin: string): Check[] {
  const { publicUrl, passkeys } = config;
  const findings = faultsOfPasskeys(config).map((fault) => failed(`CONFIG.${fault}.`));
  // A Worker can have several addresses, so this proves no fault.
  if (publicUrl && publicUrl !== origin) {
    const advice = "Unless both lead to this Worker, correct it: links go there, and passkeys work only there.";
    findings.push(warning(`CONFIG.publicUrl is ${publicUrl}, but the service was reached at ${origin}. ${advice}`));
  }
  if (publicUrl && findings.length === 0)
    findings.push(ok(`The page is at ${publicUrl}. Passkeys enrolled: ${passkeys.length}.`));
  return findings.map((finding) => ({ name: "passkeys", ...finding }));
}

/** Reports only what needs attention. A lookup also teaches the service a rename that it had missed. */
async function checkPolicyKeys(env: Env, config: Config): Promise<Check[]> {
  const names = repositoriesWithPolicies(config.policies);
  const checks = await Promise.all(names.map((name, index) => checkKeysOf(env, config, name, index < MOST_CHECKED)));
  return [...checks.flat(), ...notChecked("repositories with policies", names)];
}

async function checkKeysOf(env: Env, { policies }: Config, repository: string, asksGitHub: boolean): Promise<Check[]> {
  const name = `policies of ${repository}`;
  const trouble = asksGitHub ? await troubleWith(env, repository) : null;
  const holders = await holdersOf(env, repository);
  const keys = Object.keys(policies).filter((key) => key.startsWith(`${repository}:`));
  const renamed = holders.filter((holder) => canonical(holder.name) !== repository);
  const advice = renamed.map(({ name: present }) => {
    const changes = keys.map((key) => `"${key}" to "${present}${key.slice(repository.length)}"`).join(", ");
    const isShared = renamed.length < holders.length;
    return warning(
      `${repository} is now ${present}, and its policies follow it. In CONFIG.policies, change ${changes}.` +
        (isShared ? " Another repository has taken the old name, and gets those policies too." : ""),
    );
  });
  return [...advice, ...(trouble ? [trouble] : [])].map((finding) => ({ name, ...finding }));
}

async function troubleWith(env: Env, repository: string): Promise<Finding | null> {
  try {
    if (await lookUp(env, repository)) return null;
    return warning(`GitHub does not show ${repository} to the service. Check the name in CONFIG.policies.`);
  } catch (error) {
    if (error instanceof Problem) return warning(`It could not be checked for a rename. ${error.message}`);
    throw error;
  }
}
