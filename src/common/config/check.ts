// The faults that `check` and `doctor` report.
import { type Policy, Via } from "../../api/gate-request.ts";
import { listIssues } from "../../api/problem.ts";
import { isAccount, memberOf, mightAnswer, reachOf } from "../../rules/eligibility.ts";
import { byPolicy } from "../../rules/gate.ts";
import { kindOf } from "../../rules/kinds.ts";
import { faultOfReach, faultOfRoutes } from "../../rules/question.ts";
import { Options, Variables, withoutEmpty } from "./options.ts";

const VARIABLE_BYTES = 5 * 1024;

/** Every fault of the object that `CONFIG` holds or `configure` takes, each as `setting: cause`. */
export function faultsOfOptions(options: unknown): string[] {
  const { data, error } = Options.safeParse(options);
  return error ? listIssues(error.issues) : faultsOfAll(data);
}

/** The same for a wrangler.toml's `vars`. Secrets are not kept there, so none is missed. */
export function faultsOfVariables(variables: Record<string, unknown>): string[] {
  const { data, error } = Variables.partial().safeParse(withoutEmpty(variables));
  const faults = listIssues(error?.issues ?? []);
  if (data?.CONFIG) faults.push(...faultsOfAll(data.CONFIG).map((fault) => `CONFIG.${fault}`));
  const { CONFIG = "" } = variables;
  const bytes = Buffer.byteLength(typeof CONFIG === "string" ? CONFIG : JSON.stringify(CONFIG));
  if (bytes > VARIABLE_BYTES)
    faults.push(`CONFIG: it takes ${bytes} bytes, and a variable holds 5 KB. Pass it to configure() instead`);
  return faults;
}

const faultsOfAll = (options: Options): string[] => [...faultsOfPolicies(options), ...faultsOfPasskeys(options)];

/** Policies under which nobody could ever pass a gate, whatever a caller asks. Each is `setting: cause`. */
export function faultsOfPolicies({ policies, authorizedUsers, keywords, slack }: Options): string[] {
  // Secrets are not seen here, and passkeys have a check of their own.
  const everyRoute = { slackApp: {}, publicUrl: "set", passkeys: [{ id: "any", github: "any", githubId: 0 }] };
  return Object.entries(policies).flatMap(([key, policy]) => {
    const { kind = "approval", reviews = kind === "approval", via = Via.options } = policy;
    const question = { quorum: 1, excludeAuthor: false, followHead: false, prompt: "any", ...policy, kind, reviews };
    const routes = via.filter((route) => !policy.private || route === "passkey");
    const asker = { item: { author: null }, requestedBy: byPolicy(key).requestedBy };
    const problem =
      faultOfRoutes({ ...question, via: routes }, everyRoute) ?? faultOfReach(question, asker, { authorizedUsers });
    const stranger = policy.overriders?.find(
      (name) => !name.includes("/") && reachOf(authorizedUsers, [name], []) === 0,
    );
    if (stranger) return `policies.${key}.overriders: ${stranger} is not among authorizedUsers`;
    if (policy.overriders && kind !== "approval") return `policies.${key}.overriders: only an approval takes them`;
    const fault =
      kindOf(question).faultIn(question, keywords) ??
      (reviews && kind !== "approval" ? "reviews: only an approval takes reviews." : problem?.message);
    if (fault) return `policies.${key}.${fault.replace(/\.$/, "")}`;
    const lack = faultOfMembers(policy, { slack, authorizedUsers });
    return lack ? `policies.${key}: ${lack}` : [];
  });
}

/** Why too few people have passkeys, where nothing else passes; null if there are enough. */
export function faultOfHolders(
  policy: Policy,
  { passkeys, authorizedUsers }: Pick<Options, "passkeys" | "authorizedUsers">,
): string | null {
  if (!policy.private && !policy.via?.every((route) => route === "passkey")) return null;
  const { quorum = 1, approvers } = policy;
  const holders = passkeys.filter((passkey) => mightAnswer(passkey, authorizedUsers, policy));
  const { size } = new Set(holders.map(({ githubId }) => githubId));
  const who = `its approvers${approvers ? ` (${approvers.join(", ")})` : ""}`;
  const lack = size ? `its quorum is ${quorum}, and only ${size} of ${who} can use one` : `none of ${who} has one`;
  return size >= quorum ? null : `only a passkey passes it, but ${lack}. Add entries from /enrol to passkeys`;
}

/** The same where only Slack passes. `threads` are the channels in which the item has one. */
export function faultOfMembers(
  policy: Policy & { kind?: string; slackChannel?: string },
  { slack, authorizedUsers }: Pick<Options, "slack" | "authorizedUsers">,
  threads = Object.keys(slack.channels),
): string | null {
  if (policy.via?.join() !== "slack") return null;
  const { quorum = 1, slackChannel = "" } = policy;
  const grant = policy.kind === "selection" ? "control.command" : "gate.feedback";
  if (![slackChannel, ...threads].some((channel) => slack.channels[channel]?.publish.includes(grant)))
    return `only Slack passes it, but none of its channels may publish ${grant}`;
  const users = [
    ...Object.keys(slack.members),
    ...authorizedUsers.filter(isAccount).flatMap((each) => each.slack ?? []),
  ];
  const accounts = users.flatMap((user) => memberOf({ authorizedUsers, slack }, user)?.account ?? []);
  const able = accounts.filter((account) => mightAnswer({ githubId: 0, ...account }, authorizedUsers, policy));
  const { size } = new Set(able.map(({ github }) => github));
  return size >= quorum ? null : `only Slack passes it, but ${size} of the ${quorum} who must answer have a Slack id`;
}

/** Settings that are valid each by itself, and together keep a passkey from answering. Each is `setting: cause`. */
export function faultsOfPasskeys({ publicUrl, passkeys, authorizedUsers, policies }: Options): string[] {
  const pins = new Map(authorizedUsers.filter(isAccount).map(({ github, githubId }) => [github, githubId]));
  const entries = passkeys.flatMap(({ github, githubId }, at) => {
    const other = pins.get(github) ?? passkeys.find((each) => each.github === github)?.githubId;
    const where = pins.get(github) ? "authorizedUsers" : "an earlier entry";
    return other === githubId
      ? []
      : `passkeys.${at}.githubId: it is ${githubId}, but ${where} has ${other} for ${github}`;
  });
  const unanswerable = Object.entries(policies).flatMap(([key, policy]) => {
    const fault = faultOfHolders(policy, { passkeys, authorizedUsers });
    return fault ? `policies.${key}: ${fault}` : [];
  });

  const noPage = passkeys.length > 0 && !publicUrl;
  return [...(noPage ? ["publicUrl: missing, and without it passkeys have no page"] : []), ...entries, ...unanswerable];
}
