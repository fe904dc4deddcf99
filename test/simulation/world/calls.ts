// The service's calls to the outside: how long they take and how they fail.

import { SECOND } from "../../../src/time.ts";
import { faults } from "../../support/traffic.ts";
import { noteReview } from "./deployments.ts";
import { noteRerun } from "./jobs.ts";
import { never, running } from "./life.ts";

const RATE_LIMIT_SECONDS = 20;
/** The service has given up on a call by then. */
const TIMEOUT = 10 * SECOND;

export class Calls {
  /** `{ call, fault, times, until }` or `{ call, leg, ms, times, until }`; the first that matches applies. */
  mishaps = [];
  inFlight = new Set();
  #world;

  constructor(world) {
    this.#world = world;
    for (const service of ["github", "slack", "callback"]) {
      world[service].traffic.intercept((call, proceed) => this.#carry(service, call, proceed));
    }
  }

  /** Takes the place of the global `fetch`, so nothing leaves the process. */
  async fetch(input, init) {
    const { platform, urls } = this.#world;
    const life = running.getStore();
    if (!platform.reachAwait(life)) return never();
    const request = new Request(input, { ...init, signal: undefined });
    const service = Object.keys(urls).find((name) => request.url.startsWith(urls[name]));
    const response = this.#world[service].fetch(request);
    const settled = response.catch(() => {});
    // A request that has left arrives whether or not its sender lives.
    platform.reachAwait(life);
    await settled;
    return platform.reachAwait(life) ? response : never();
  }

  async #carry(service, call, proceed) {
    const { clock, settings, truth } = this.#world;
    const life = running.getStore();
    const kind = service === "github" ? call.kind : service;
    const mishap = this.#mishapFor(service, kind);
    const fault = mishap?.fault && faultFor(mishap.fault, service, call);
    const leg = (name) => clock.sleep(mishap?.leg === name ? mishap.ms : settings.latency / 2);
    const record = { service, kind, method: call.kind, sentAt: clock.now, item: life?.item, body: call.body };
    const namesItem = !!life && Object.values(call.variables ?? {}).includes(life.item.issue.nodeId);
    truth.calls.push(Object.assign(record, { headers: call.headers, readsThread: kind === "read" && namesItem }));
    record.isClosing = kind === "issue" && call.method === "PATCH" && life.item.issue.closedAt === null;
    record.repositoryId = call.repositoryId;
    record.runId = Number(/\/actions\/runs\/(\d+)/.exec(call.path)?.[1]);
    if (mishap) this.#world.trouble(`${service} ${mishap.fault ?? "slow"}`, (mishap.ms ?? 0) + settings.latency, kind);

    this.inFlight.add(record);
    await leg("request");
    let response;
    if (!fault || fault.applied) {
      record.servedAt = clock.now;
      response = await proceed();
      life?.item.noteWrites(record);
      if (kind === "issue") this.#world.noteIssues(record);
      if (kind === "rerun") noteRerun(this.#world, record);
      if (kind === "deployment") noteReview(this.#world, record);
    }
    await leg("reply");
    this.inFlight.delete(record);

    // A call with a revoked token is turned away, and shows the service nothing.
    const isTurnedAway = response?.status === 401;
    Object.assign(record, { answeredAt: clock.now, failed: !!fault || isTurnedAway });
    record.confirmed = !record.failed && !life?.ended && clock.now - record.sentAt < TIMEOUT;
    const fate = fault ? mishap.fault : isTurnedAway ? "bad token" : record.confirmed ? "ok" : "unheard";
    (life?.item ?? this.#world).note(`${service} ${call.kind}, sent ${clock.now - record.sentAt} ms ago: ${fate}`);
    if (!fault) return response;
    if (fault.status === undefined) throw new TypeError("Network connection lost.");
    return Response.json(fault.body, fault);
  }

  #mishapFor(service, kind) {
    const { now } = this.#world.clock;
    const mishap = this.mishaps.find(
      ({ call, times, until }) => [service, kind].includes(call) && times > 0 && now < until,
    );
    if (mishap) mishap.times--;
    return mishap;
  }
}

function faultFor(name, service, { path }) {
  if (name === "rateLimit") return faults[path === "/graphql" ? "graphqlRateLimit" : name](RATE_LIMIT_SECONDS);
  return name === "forbidden" && service === "slack" ? faults.slackError("not_in_channel") : faults[name];
}
