import { SECOND } from "../time.ts";
import { baseAddress } from "./address.ts";

export interface ConnectionOptions {
  /** Where the service is deployed. */
  url: string;
  /** API_TOKEN, or API_READ_TOKEN for reading only. */
  token: string;
  /** Ends every call and wait. */
  signal?: AbortSignal;
  /** For a service binding, a proxy or a test. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

/** `code` is the service's own, or one of `bad-argument`, `unreachable` and `bad-response`. */
export class TickmarkError extends Error {
  override readonly name = "TickmarkError";
  readonly code: string;
  /** Null if no response came. */
  readonly status: number | null;

  constructor(code: string, detail: string, status: number | null = null) {
    super(detail);
    this.code = code;
    this.status = status;
  }

  /** The same call may well succeed later. */
  get transient(): boolean {
    return this.code === "unreachable" || [408, 429].includes(this.status ?? 0) || (this.status ?? 0) >= 500;
  }
}

export interface Call {
  method?: string;
  query?: Record<string, number | boolean | undefined>;
  body?: object;
  /** How long the service may take, if longer than usual. */
  seconds?: number;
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
    const token = options.token.trim();
    // fetch would quote a bad header in its error.
    if (!/^[!-~]+$/.test(token)) {
      throw new TickmarkError("bad-argument", "The token must be printable ASCII without blanks.");
    }
    this.#options = { ...options, token };
    this.#base = base;
  }

  /** Only `field` is checked: enough to tell the service from a login page, and a newer one may add what it likes. */
  async json<T>(field: keyof T & string, path: string, call: Call = {}): Promise<T> {
    const { status, text } = await this.#exchange("application/json", path, call);
    const body = parseObject(text);
    if (status < 300 && field in body) return body as T;
    throw this.#failure(status, text);
  }

  /** The service sends its failures as Markdown too, and they are handed back like any other answer. */
  async markdown(path: string, call: Call): Promise<string> {
    const { status, text, type } = await this.#exchange("text/markdown", path, call);
    if (type.startsWith("text/markdown") && text.trim()) return text;
    throw this.#failure(status, text);
  }

  async #exchange(accept: string, path: string, call: Call): Promise<{ status: number; type: string; text: string }> {
    const { token, signal, fetch: send = fetch } = this.#options;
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
    try {
      const response = await send(url.href, {
        method: call.method ?? "GET",
        headers: { accept, authorization: `Bearer ${token}`, ...(call.body && { "content-type": "application/json" }) },
        body: call.body && JSON.stringify(call.body),
        redirect: "manual",
        signal: ending.signal,
      });
      return { status: response.status, type: response.headers.get("content-type") ?? "", text: await response.text() };
    } catch (error) {
      signal?.throwIfAborted();
      const { code, message } = (error as { cause?: { code?: string; message?: string } }).cause ?? {};
      const cause = ending.signal.aborted ? "no answer in time" : (code ?? message ?? "the connection failed");
      throw new TickmarkError("unreachable", `Could not reach ${this.#base} (${cause}).`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }

  #failure(status: number, text: string): TickmarkError {
    const { code, detail } = parseObject(text);
    if (typeof code === "string" && typeof detail === "string") return new TickmarkError(code, detail, status);
    return new TickmarkError("bad-response", `${this.#base} answered HTTP ${status}, but not as tickmark.`, status);
  }
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
