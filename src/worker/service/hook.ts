import { DEFAULT_TIMEOUT } from "../../api/constants.ts";
import type { Gate } from "../../api/gate.ts";
import { GateRequest } from "../../api/gate-request.ts";
import type { HookEvent, HookQuery, PermissionResponse } from "../../api/hook.ts";
import { type ItemRef, ItemReference } from "../../api/item.ts";
import { describeIssues, Problem, unwrap } from "../../api/problem.ts";
import { askAbout, type Gates } from "../../common/hook/ask.ts";
import {
  type LaterEvent,
  laterEventIn,
  markOf,
  parseToolCall,
  refuseSecrets,
  sessionKeyOf,
} from "../../common/hook/tool-call.ts";
import { permissionOf } from "../../common/hook/verdict.ts";
import { paceFrom } from "../../common/retry.ts";
import { isPending } from "../../common/status.ts";
import { SECOND } from "../../time.ts";
import { type Context, requireAccess } from "./context.ts";
import { ask, cancel, readAttachment, readGate } from "./gates.ts";
import { sync } from "./items.ts";
import { locate } from "./locate.ts";
import { waitFor } from "./wait.ts";

/** In seconds. A socket ends the hold as soon as there is news, so looking again is only a safeguard. */
const HOLD = 300;

/** The host's end of a request. */
export interface Host {
  token: string;
  hungUp: AbortSignal;
  /** Called once there is a round to wait for. */
  onWait(): void;
}

/** Holds until a person has answered the host's prompt, or the time is up. */
export async function answerHook(
  context: Context,
  repository: string,
  { body, query }: { body: HookEvent; query: HookQuery },
  { token, hungUp, onWait }: Host,
): Promise<PermissionResponse> {
  // A job's token changes from one request to the next.
  const caller = context.caller.requester.run ?? token;
  const later = laterEventIn(body);
  if (later) return cancelPrompts(context, repository, query.item, caller, later);

  const call = parseToolCall(body);
  refuseSecrets([token], call);
  const hook = { timeout: DEFAULT_TIMEOUT, ...query, caller };
  const signal = AbortSignal.any([hungUp, AbortSignal.timeout(Math.ceil(hook.timeout * SECOND))]);
  return permissionOf(await askAbout(call, hook, (id) => gatesOf(context, itemOf(repository, id), onWait), signal));
}

function itemOf(repository: string, id: string): ItemRef {
  const item = ItemReference.safeParse(`${repository}#${id}`).data;
  if (item) return item;
  throw new Problem("invalid-request", "item: expected an item's number, or a key such as my-agent.");
}

/** The host has gone on, so a person has answered at the terminal. This follows every tool call, so it only reads what is stored. */
async function cancelPrompts(
  context: Context,
  repository: string,
  item: string | undefined,
  caller: string,
  { hook_event_name: event, session_id: session, tool_name: tool = "", tool_input: input = {} }: LaterEvent,
): Promise<PermissionResponse> {
  const mark = markOf(caller, session, event === "stop" ? undefined : { tool, input });
  const ids =
    item !== undefined ? [item] : [true, false].map((isPrivate) => sessionKeyOf(session ?? "", caller, isPrivate));
  for (const id of ids) {
    const { call } = await locate(context, itemOf(repository, id), "read");
    requireAccess(context.caller, "write");
    await call((stub) => stub.cancelByDigest(mark, context.caller.requester));
  }
  return {};
}

function gatesOf(context: Context, named: ItemRef, onWait: () => void): Gates {
  // A key may get another issue, so a round is followed on the one where it was asked.
  let item = named;
  return {
    async ask(name, request, placing) {
      const { data, error } = GateRequest.safeParse(request);
      if (error) throw new Problem("invalid-request", describeIssues(error));
      const { gate, issue } = await ask(context, named, name, data, placing);
      item = issue;
      return gate;
    },
    read: (name, round) => readGate(context, item, name, { round, wait: 0 }),
    attachment: ({ name, round }) => readAttachment(context, item, name, { round }),
    cancel: ({ name, round }) => cancel(context, item, name, { round }),
    sync: () => sync(context, item),
    wait(gate, signal) {
      if (isPending(gate)) onWait();
      return wait(context, item, gate, signal);
    },
  };
}

async function wait(context: Context, item: ItemRef, { name, round }: Gate, signal: AbortSignal): Promise<Gate> {
  const { call } = await locate(context, item, "read");
  for (let askedAt = 0; ; ) {
    const gate = unwrap<Gate>(await call((stub) => stub.gate(name, round)));
    if (!isPending(gate)) return gate;
    await paceFrom(askedAt, signal);
    askedAt = Date.now();
    await waitFor(call, { round: { name, round } }, HOLD, signal);
  }
}
