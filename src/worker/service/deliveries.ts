// Takes deliveries whose signature has been checked to the objects that they concern.
// A payload that is of concern but lacks its parts throws a ZodError, which the transport turns into a 400.
import * as z from "zod";
import { coversRepository } from "../../common/config/config.ts";
import { hasPaths, repositoriesWithPolicies } from "../../rules/policy.ts";
import { readDelivery, readRuleRequest } from "../github/delivery.ts";
import {
  channelDirectory,
  commitDirectory,
  type Env,
  itemKey,
  nameDirectory,
  repositoryDirectory,
  runInbox,
  workItem,
} from "../objects.ts";
import { learnName } from "../repository-names.ts";
import { readInbound } from "../slack/inbound.ts";
import type { Deployment } from "./context.ts";

/** `id` is the same for a delivery and its repeats, and for nothing else. */
export async function deliverFromGitHub(
  { env, config }: Deployment,
  event: string,
  id: string,
  payload: unknown,
): Promise<void> {
  if (event === "repository") return followRepository({ env, config }, payload);
  if (event === "deployment_protection_rule") {
    const waiting = readRuleRequest(id, payload);
    if (waiting && coversRepository(config, waiting.repository))
      await runInbox(env, waiting)((inbox) => inbox.receiveWaitingRun(waiting));
    return;
  }
  const delivery = readDelivery(event, id, payload);
  if (!delivery || !coversRepository(config, delivery.repository)) return;
  const { repository, repositoryId, number, doorbell } = delivery;
  const inDirectory = repositoryDirectory(env, repositoryId);
  const pusherId = "pusherId" in doorbell && doorbell.pusherId;
  if (pusherId) await inDirectory((directory) => directory.notePusher(number, pusherId));
  // Former names matter only to a policy whose key has one, so other deployments are spared the call.
  const knownAs: string[] = repositoriesWithPolicies(config.policies).length
    ? await inDirectory((directory) => directory.noteName(repository))
    : [];
  if ("head" in doorbell && hasPaths(config.policies, { repository, formerNames: knownAs }))
    await commitDirectory(env, repositoryId, doorbell.head)((directory) => directory.noteArrival(number));
  await workItem(env, itemKey(repositoryId, number))((item) => item.receiveDelivery(delivery, knownAs));
}

export async function deliverFromSlack({ env }: Deployment, payload: unknown): Promise<void> {
  const inbound = readInbound(payload);
  if (!inbound) return;
  const key =
    inbound.press?.item ??
    (await channelDirectory(env, inbound.channel)((channel) => channel.itemOf(inbound.threadTs)));
  if (key) await workItem(env, key)((item) => item.receiveSlack(inbound));
}

const Account = z.object({ login: z.string() }).optional();
const RepositoryDelivery = z.object({
  action: z.string().optional(),
  repository: z.object({ id: z.number(), full_name: z.string() }),
  changes: z
    .object({
      repository: z.object({ name: z.object({ from: z.string() }).optional() }).optional(),
      owner: z.object({ from: z.object({ user: Account, organization: Account }) }).optional(),
    })
    .nullish(),
});

/** After a `repository` delivery, its old and new names may each have changed hands. The next read asks GitHub. */
async function followRepository({ env, config }: Deployment, payload: unknown): Promise<void> {
  const { action, repository, changes } = RepositoryDelivery.parse(payload);
  if (action === "deleted") await loseItems(env, repository.id, repository.full_name);
  const [owner, repo] = repository.full_name.split("/");
  const from = changes?.owner?.from;
  const formerName = `${(from?.organization ?? from?.user)?.login ?? owner}/${changes?.repository?.name?.from ?? repo}`;
  const names = [...new Set([repository.full_name, formerName])].filter((name) => coversRepository(config, name));
  if (names.length === 0) return;
  await Promise.all(names.map((name) => nameDirectory(env, name)((directory) => directory.forgetName(repository.id))));
  await learnName(env, { id: repository.id, name: repository.full_name }, [formerName]);
}

/** GitHub sends no word of a deleted repository's issues, so each that has an open round is told here. */
async function loseItems(env: Env, repositoryId: number, repository: string): Promise<void> {
  const all = { waiting: true, after: 0, limit: Number.MAX_SAFE_INTEGER };
  const { items } = await repositoryDirectory(env, repositoryId)((directory) => directory.items(all));
  const doorbell = { kind: "gone", at: Date.now(), deliveryId: crypto.randomUUID() } as const;
  const gone = { repository, repositoryId, readyForReview: false, doorbell };
  await Promise.all(
    items.map(({ number }) =>
      workItem(env, itemKey(repositoryId, number))((item) => item.receiveDelivery({ ...gone, number })),
    ),
  );
}
