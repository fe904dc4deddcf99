/** Sees a call before it is served. It may wait, answer by itself, or call `proceed` and drop the reply. */
export type Interceptor<Call> = (call: Call, proceed: () => Promise<Response>) => Promise<Response> | Response;

export interface Fault {
  /** Without a status the connection breaks instead. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** The call takes effect, and only its reply is replaced. */
  applied?: boolean;
}

export interface Hold {
  /** Resolves when a call is being held. */
  arrived: Promise<void>;
  release(): void;
}

type Match<Call extends { kind: string }> = Call["kind"] | "*" | ((call: Call) => boolean);

export const faults = {
  outage: { status: 503, body: { message: "Service Unavailable" } },
  disconnect: {},
  lostReply: { status: 502, body: { message: "Bad Gateway" }, applied: true },
  forbidden: { status: 403, body: { message: "Resource not accessible by integration" } },
  rateLimit: (seconds: number): Fault => ({
    status: 429,
    headers: { "retry-after": String(seconds) },
    body: { ok: false, error: "ratelimited", message: "You have exceeded a secondary rate limit." },
  }),
  graphqlRateLimit: (seconds: number): Fault => ({
    status: 200,
    headers: { "retry-after": String(seconds) },
    body: { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded." }] },
  }),
  /** A secondary limit as GraphQL sometimes words it: no type, and no header. */
  untypedRateLimit: {
    status: 200,
    body: { errors: [{ message: "You have exceeded a secondary rate limit. Please wait a few minutes." }] },
  },
  slackError: (error: string): Fault => ({ status: 200, body: { ok: false, error } }),
};

/** The calls that a stand-in receives: a log of them, and ways to make them go wrong. */
export class Traffic<Call extends { kind: string }> {
  readonly calls: Call[] = [];
  readonly #interceptors = new Set<Interceptor<Call>>();

  count(match: Match<Call> = "*"): number {
    return this.calls.filter((call) => matches(match, call)).length;
  }

  /** Returns a function that removes the interceptor. */
  intercept(interceptor: Interceptor<Call>): () => void {
    this.#interceptors.add(interceptor);
    return () => void this.#interceptors.delete(interceptor);
  }

  /** Fails matching calls, `times` times or until the returned function is called. */
  fail(match: Match<Call>, fault: Fault = faults.outage, times = Number.POSITIVE_INFINITY): () => void {
    let left = times;
    return this.intercept(async (call, proceed) => {
      if (!matches(match, call) || left-- <= 0) return proceed();
      if (fault.applied) await proceed();
      if (fault.status === undefined) throw new TypeError("Network connection lost.");
      return Response.json(fault.body ?? {}, { status: fault.status, headers: fault.headers });
    });
  }

  /** Holds the next matching call: before it takes effect or, with `applied`, before its reply is sent. */
  hold(match: Match<Call>, { applied = false } = {}): Hold {
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    const arrived = new Promise<void>((resolve) => {
      const remove = this.intercept(async (call, proceed) => {
        if (!matches(match, call)) return proceed();
        remove();
        const reply = applied ? await proceed() : undefined;
        resolve();
        await released;
        return reply ?? proceed();
      });
    });
    return { arrived, release };
  }

  reset(): void {
    this.calls.length = 0;
    this.#interceptors.clear();
  }

  /** Logs the call and serves it through the interceptors, oldest outermost. */
  pass(call: Call, serve: () => Promise<Response> | Response): Promise<Response> {
    this.calls.push(call);
    const chain = [...this.#interceptors];
    const step = async (index: number): Promise<Response> => chain[index]?.(call, () => step(index + 1)) ?? serve();
    return step(0);
  }
}

function matches<Call extends { kind: string }>(match: Match<Call>, call: Call): boolean {
  return typeof match === "function" ? match(call) : match === "*" || match === call.kind;
}
