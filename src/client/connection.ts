import { SECOND } from "../time.ts";

/** Asked before each request, with the service's address. */
export type TokenSource = (audience: string, signal: AbortSignal) => Promise<string>;

export interface ConnectionOptions {
  /** Where the service is deployed. */
  url: string;
  /** API_TOKEN, API_READ_TOKEN or a named token; or a source of short-lived ones, such as `actionsToken`. */
  token: string | TokenSource;
  /** Ends every call and wait. */
  signal?: AbortSignal;
  /** For a service binding, a proxy or a test. */
  fetch?: (url: string, init: Sending) => Promise<Reply>;
}

/** The parts of `fetch` that are used. */
export type Sending = {
  method: string;
  headers: Record<string, string>;
  body?: string;
  redirect: "manual";
  signal: AbortSignal;
};
export type Reply = { status: number; headers: Pick<Headers, "get">; arrayBuffer(): Promise<ArrayBuffer | Uint8Array> };

/** `code` is the service's own, or one of `bad-argument`, `unreachable`, `bad-response` and `no-oidc-token`. */
export class TickmarkError extends Error {
  override readonly name = "TickmarkError";
  readonly code: string;
  /** Null if no response came. */
  readonly status: number | null;
  /** The request's field that the service refused. */
  readonly field: string | undefined;

  constructor(code: string, detail: string, status: number | null = null, field?: string) {
    super(detail);
    this.code = code;
    this.status = status;
    this.field = field;
  }

  /** The same call may well succeed later. */
  get transient(): boolean {
    return this.code === "unreachable" || [408, 429].includes(this.status ?? 0) || (this.status ?? 0) >= 500;
  }
}

export interface Call {
  method?: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: object;
  /** How long the service may take, if longer than usual. */
  seconds?: number;
}

interface Exchanged {
  status: number;
  type: string;
  text: string;
}

const USUAL_SECONDS = 30;

/** HTTP to the service. Whatever goes wrong is a TickmarkError. */
export class Connection {
  readonly #options: ConnectionOptions;
  readonly #base: string;

  constructor(options: ConnectionOptions) {
    const base = baseAddress(options.url);
    if (!base) {
      throw new TickmarkError("bad-argument", "The service's address must start with https:// and hold no password.");
    }
    const token = typeof options.token === "function" ? options.token : options.token.trim();
    // fetch would quote a bad header in its error.
    if (typeof token === "string" && !/^[!-~]+$/.test(token)) {
      throw new TickmarkError("bad-argument", "The token must be printable ASCII without blanks.");
    }
    this.#options = { ...options, token };
    this.#base = base;
  }

  /** Only `field` is checked, or else the type: that is enough to tell the service from a login page. */
  async json<T>(field: (keyof T & string) | null, path: string, call: Call = {}): Promise<T> {
    const { status, text, type } = await this.#exchange("application/json", path, call);
    const body = parseObject(text);
    if (status < 300 && (field ? field in body : type.startsWith("application/json"))) return body as T;
    throw this.#failure(status, text);
  }

  /** The service sends its failures as Markdown too, and they are handed back like any other answer. */
  async markdown(path: string, call: Call): Promise<string> {
    const { status, text, type } = await this.#exchange("text/markdown", path, call);
    if (type.startsWith("text/markdown") && text.trim()) return text;
    throw this.#failure(status, text);
  }

  async text(path: string, call: Call): Promise<string> {
    const { status, text, type } = await this.#exchange("text/plain", path, call);
    if (status < 300 && type.startsWith("text/plain")) return text;
    throw this.#failure(status, text);
  }

  async pem(path: string): Promise<string> {
    const { status, text } = await this.#exchange("*/*", path, {});
    if (status < 300 && text.startsWith("-----BEGIN ")) return text;
    throw this.#failure(status, text);
  }

  async #exchange(accept: string, path: string, call: Call): Promise<Exchanged> {
    const { token: source, signal, fetch: send = fetch } = this.#options;
    const url = new URL(this.#base + path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    signal?.throwIfAborted();
    // Not AbortSignal.any, which on Node 20 can lose its timeout to the garbage collector.
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = setTimeout(end, (USUAL_SECONDS + (call.seconds ?? 0)) * SECOND);
    signal?.addEventListener("abort", end);
    const exchange = async (): Promise<Exchanged> => {
      const token = typeof source === "string" ? source : await source(this.#base, ending.signal);
      ending.signal.throwIfAborted();
      const response = await send(url.href, {
        method: call.method ?? "GET",
        headers: { accept, authorization: `Bearer ${token}`, ...(call.body && { "content-type": "application/json" }) },
        body: call.body && JSON.stringify(call.body),
        redirect: "manual",
        signal: ending.signal,
      });
      // An attachment's hash covers its byte-order mark, which `response.text()` would drop.
      const text = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true }).decode(await response.arrayBuffer());
      return { status: response.status, type: response.headers.get("content-type") ?? "", text };
    };
    try {
      return await untilAborted(ending.signal, exchange());
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof TickmarkError) throw error;
      const { code, message } = (error as { cause?: { code?: string; message?: string } }).cause ?? {};
      const cause = ending.signal.aborted ? "no answer in time" : (code ?? message ?? "the connection failed");
      throw new TickmarkError("unreachable", `Could not reach ${this.#base} (${cause}).`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }

  #failure(status: number, text: string): TickmarkError {
    const { code, detail, field } = parseObject(text);
    if (typeof code === "string" && typeof detail === "string")
      return new TickmarkError(code, detail, status, field?.toString());
    return new TickmarkError("bad-response", `${this.#base} answered HTTP ${status}, but not as tickmark.`, status);
  }
}

export function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

export function parseUrl(text: string): URL | null {
  try {
    return new URL(text);
  } catch {
    return null;
  }
}

/** An http(s) address to which paths can be added. One with a password is refused, since addresses get printed. */
export function baseAddress(text: string): string | null {
  const url = parseUrl(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  return url.origin + url.pathname.replace(/\/$/, "");
}

/** Ends with the signal even if the work does not, as reading a body can fail to settle after an abort. */
function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
