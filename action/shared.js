// src/time.ts
var SECOND = 1e3;
var MINUTE = 60 * SECOND;
var HOUR = 60 * MINUTE;
var DAY = 24 * HOUR;

// src/common/retry.ts
var FIRST_CONTACT = 20 * SECOND;
var LONGEST_PAUSE = 10 * SECOND;
function pause(ms, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}
var isTransient = (error) => error instanceof Error && "transient" in error && error.transient === true;
async function retry(call, { signal, within = Infinity, when = isTransient, onRetry }) {
  const deadline = Date.now() + within;
  for (let ms = SECOND / 4; ; ms = Math.min(2 * ms, LONGEST_PAUSE)) {
    signal?.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof Error && when(error)) || Date.now() + ms > deadline) throw error;
      onRetry?.(error);
      await pause(ms, signal);
    }
  }
}
var paceFrom = (askedAt, signal) => pause(Math.max(0, askedAt + SECOND / 2 - Date.now()), signal);

// src/client/connection.ts
var TickmarkError = class extends Error {
  name = "TickmarkError";
  code;
  /** Null if no response came. */
  status;
  /** The request's field that the service refused. */
  field;
  constructor(code, detail, status = null, field) {
    super(detail);
    this.code = code;
    this.status = status;
    this.field = field;
  }
  /** The same call may well succeed later. */
  get transient() {
    return this.code === "unreachable" || [408, 429].includes(this.status ?? 0) || (this.status ?? 0) >= 500;
  }
};
var USUAL_SECONDS = 30;
var Connection = class {
  #options;
  #base;
  constructor(options) {
    const base = baseAddress(options.url);
    if (!base) {
      throw new TickmarkError("bad-argument", "The service's address must start with https:// and hold no password.");
    }
    const token = typeof options.token === "function" ? options.token : options.token.trim();
    if (typeof token === "string" && !/^[!-~]+$/.test(token)) {
      throw new TickmarkError("bad-argument", "The token must be printable ASCII without blanks.");
    }
    this.#options = { ...options, token };
    this.#base = base;
  }
  /** Only `field` is checked, or else the type: that is enough to tell the service from a login page. */
  async json(field, path, call = {}) {
    const { status, text, type } = await this.#exchange("application/json", path, call);
    const body = parseObject(text);
    if (status < 300 && (field ? field in body : type.startsWith("application/json"))) return body;
    throw this.#failure(status, text);
  }
  /** The service sends its failures as Markdown too, and they are handed back like any other answer. */
  async markdown(path, call) {
    const { status, text, type } = await this.#exchange("text/markdown", path, call);
    if (type.startsWith("text/markdown") && text.trim()) return text;
    throw this.#failure(status, text);
  }
  async text(path, call) {
    const { status, text, type } = await this.#exchange("text/plain", path, call);
    if (status < 300 && type.startsWith("text/plain")) return text;
    throw this.#failure(status, text);
  }
  async pem(path) {
    const { status, text } = await this.#exchange("*/*", path, {});
    if (status < 300 && text.startsWith("-----BEGIN ")) return text;
    throw this.#failure(status, text);
  }
  async #exchange(accept, path, call) {
    const { token: source, signal, fetch: send = fetch } = this.#options;
    const url = new URL(this.#base + path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== void 0) url.searchParams.set(name, String(value));
    }
    signal?.throwIfAborted();
    const ending = new AbortController();
    const end = () => ending.abort();
    const timer = setTimeout(end, (USUAL_SECONDS + (call.seconds ?? 0)) * SECOND);
    signal?.addEventListener("abort", end);
    const exchange = async () => {
      const token = typeof source === "string" ? source : await source(this.#base, ending.signal);
      ending.signal.throwIfAborted();
      const response = await send(url.href, {
        method: call.method ?? "GET",
        headers: { accept, authorization: `Bearer ${token}`, ...call.body && { "content-type": "application/json" } },
        body: call.body && JSON.stringify(call.body),
        redirect: "manual",
        signal: ending.signal
      });
      const text = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true }).decode(await response.arrayBuffer());
      return { status: response.status, type: response.headers.get("content-type") ?? "", text };
    };
    try {
      return await untilAborted(ending.signal, exchange());
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof TickmarkError) throw error;
      const { code, message } = error.cause ?? {};
      const cause = ending.signal.aborted ? "no answer in time" : code ?? message ?? "the connection failed";
      throw new TickmarkError("unreachable", `Could not reach ${this.#base} (${cause}).`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }
  #failure(status, text) {
    const { code, detail, field } = parseObject(text);
    if (typeof code === "string" && typeof detail === "string")
      return new TickmarkError(code, detail, status, field?.toString());
    return new TickmarkError("bad-response", `${this.#base} answered HTTP ${status}, but not as tickmark.`, status);
  }
};
function parseObject(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
function parseUrl(text) {
  try {
    return new URL(text);
  } catch {
    return null;
  }
}
function baseAddress(text) {
  const url = parseUrl(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  return url.origin + url.pathname.replace(/\/$/, "");
}
function untilAborted(signal, work) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

// src/client/names.ts
var REPOSITORY = String.raw`@?([A-Za-z0-9][\w-]*)/((?!\.\.?(?:[/#]|$))[\w.-]+?)`;
var HOST = String.raw`(?:https?://[^/\s]+|[\w-]+\.[\w.-]+)/`;
var SHORT_ITEM = new RegExp(String.raw`^${REPOSITORY}#([1-9]\d*)$`);
var KEYED_ITEM = new RegExp(`^${REPOSITORY}#([A-Za-z][A-Za-z0-9-]{0,62})$`);
var ITEM_ADDRESS = new RegExp(String.raw`^${HOST}${REPOSITORY}/(?:issues|pull)/([1-9]\d*)(?:[/?#].*)?$`, "i");
var REPOSITORY_NAME = new RegExp(String.raw`^(?:${HOST})?${REPOSITORY}(?:\.git)?/?$`, "i");
var OWNER_NAME = new RegExp(String.raw`^(?:${HOST})?@?([A-Za-z0-9][\w-]*)/?$`, "i");
var isKeyed = (item) => KEYED_ITEM.test(item.trim());
function itemName(item) {
  const [, owner, repo, number] = SHORT_ITEM.exec(item.trim()) ?? ITEM_ADDRESS.exec(item.trim()) ?? [];
  if (number) return { repository: `${owner}/${repo}`, number: Number(number) };
  return refuse(item, "an item. Write owner/repo#12, owner/repo#a-key, or its GitHub address.");
}
function itemParts(item) {
  const [, owner, repo, key] = KEYED_ITEM.exec(item.trim()) ?? [];
  if (key) return { repository: `${owner}/${repo}`, id: key.toLowerCase() };
  const { repository, number } = itemName(item);
  return { repository, id: number };
}
function itemPath(item) {
  const { repository, id } = itemParts(item);
  return `/v1/repos/${repository}/items/${id}`;
}
function pinItem(item, issue = null) {
  const number = issue && (SHORT_ITEM.exec(issue) ?? ITEM_ADDRESS.exec(issue))?.[3];
  return number && isKeyed(item) ? `${itemParts(item).repository}#${number}` : item;
}
function gatePath(item, name) {
  if (/^[\w-]+$/.test(name)) return `${itemPath(item)}/gates/${name}`;
  return refuse(name, "a gate's name. Use a-z, 0-9 and -.");
}
var parseOwner = (owner) => OWNER_NAME.exec(owner.trim())?.[1] ?? null;
var ownerName = (owner) => parseOwner(owner) ?? refuse(owner, "an owner. Write a GitHub user or organization.");
function parseRepository(repository) {
  const [, owner, repo] = REPOSITORY_NAME.exec(repository.trim()) ?? [];
  return repo ? `${owner}/${repo}` : null;
}
var repositoryName = (repository) => parseRepository(repository) ?? refuse(repository, "a repository. Write owner/repo.");
function refuse(given, expected) {
  throw new TickmarkError("bad-argument", `"${given}" is not ${expected}`);
}

// src/client/pages.ts
var PAGE_SIZE = 1e3;
async function* pagesOf(list2, read, { after = 0, limit = PAGE_SIZE } = {}) {
  for (; ; ) {
    const body = await read({ after, limit });
    yield body;
    if (body[list2].length < limit && !body.more) return;
    const last = body[list2].at(-1) ?? { seq: after };
    const next = "seq" in last ? last.seq : last.number;
    if (!(next > after)) throw new TickmarkError("bad-response", "The service has more to list, but does not go on.");
    after = next;
  }
}
async function collect(entries) {
  const all = [];
  for await (const entry of entries) all.push(entry);
  return all;
}
async function allEvents(client, item) {
  const pages = await collect(pagesOf("events", (page) => client.events(item, page)));
  return pages.flatMap(({ events }) => events);
}

// src/rules/holds.ts
function faultOfPass(pass, { at, digest }) {
  if (pass.passed !== true) return "rejected";
  if (pass.overturnedAt) return "overturned";
  if (pass.validUntil && !(at < Date.parse(pass.validUntil))) return "lapsed";
  if (pass.stopped) return "stopped";
  if (pass.contested) return "contested";
  if (digest === void 0) return null;
  if (pass.kind === "question" || pass.digest === null) return "no-artefact";
  return artefactsOf(pass).includes(spellingOf(digest)) ? null : "other-artefact";
}
var artefactsOf = ({ digest, requestedBy }) => [digest, commitOfRun(digest, requestedBy)].flatMap((each) => each ? spellingOf(each) : []);
function commitOfRun(digest, asker) {
  return digest && digest === asker?.run ? HASHES.gitCommit.exec(asker.sha ?? "")?.[1]?.toLowerCase() : void 0;
}
var HASHES = {
  gitCommit: /^([0-9a-f]{40})$/i,
  sha256: /^(?:sha256:)?([0-9a-f]{64})$/i,
  sha512: /^(?:sha512:)?([0-9a-f]{128})$/i
};
function hashIn(digest) {
  for (const [algorithm, pattern] of Object.entries(HASHES)) {
    const hex = pattern.exec(digest)?.[1];
    if (hex) return { algorithm, hex: hex.toLowerCase() };
  }
  return null;
}
var spellingOf = (digest) => hashIn(digest)?.hex ?? digest;

// src/common/status.ts
function statusOf({ state, decision, stopped }, digest) {
  if (stopped) return "stopped";
  if (state !== "decided" || !decision) return state;
  return faultOfPass(decision, { at: Date.now(), digest }) ?? (decision.text === null ? "erased" : "passed");
}
var isPending = (gate) => ["open", "contested"].includes(statusOf(gate));

// src/client/wait.ts
var HOLD_SECONDS = 25;
async function waitForGate(client, item, name, options = {}) {
  const { signal } = client;
  const { onOpen, onRetry } = options;
  let gate = await firstLook(client, item, name, options);
  const { round: pinned, openedAt } = gate;
  for (let looks = 1; isPending(gate); looks++) {
    onOpen?.(gate);
    const wait = gate.comment ? HOLD_SECONDS : Math.min(looks, HOLD_SECONDS);
    const issue = pinItem(item, gate.comment);
    const askedAt = Date.now();
    gate = await retry(() => client.gate(issue, name, { round: pinned, wait }), { onRetry, signal });
    if (isKeyed(issue) && gate.openedAt !== openedAt)
      throw new TickmarkError("not-found", `The issue of ${item} is gone, and the round with it. Ask again.`);
    if (isPending(gate)) await paceFrom(askedAt, signal);
  }
  return gate;
}
async function firstLook(client, item, name, { round, onRetry }) {
  if (typeof round === "object") return round;
  return retry(() => client.gate(item, name, { round }), { onRetry, signal: client.signal, within: FIRST_CONTACT });
}
async function waitUnlessStopped(client, item, name, options) {
  if (options.stopOn.length === 0) return { gate: await waitForGate(client, item, name, options), stop: null };
  const { stopOn, onRetry, onBehind } = options;
  let gate = await firstLook(client, item, name, options);
  const issue = pinItem(item, gate.comment);
  let after = gate.inboxSeq;
  let stop = null;
  async function readInbox(reader, wait2) {
    const { signal } = reader;
    const askedAt = Date.now();
    const page = await retry(() => reader.messages(issue, { after, limit: PAGE_SIZE, wait: wait2 }), { onRetry, signal });
    after = page.messages.at(-1)?.seq ?? after;
    stop ??= page.messages.find(({ command }) => command && stopOn.includes(command)) ?? null;
    if (wait2 > 0 && page.messages.length === 0) await paceFrom(askedAt, signal);
    return page;
  }
  if (isPending(gate)) {
    await race(
      client,
      async (racer) => {
        gate = await waitForGate(racer, issue, name, { ...options, round: gate });
      },
      async (racer) => {
        while (!stop) await readInbox(racer, HOLD_SECONDS);
      }
    );
  }
  let wait = 0;
  while (!stop) {
    const { messages, behind } = await readInbox(client, wait);
    if (messages.length > 0) continue;
    if (!behind || statusOf(gate) !== "passed") break;
    onBehind?.(behind);
    wait = Math.min(wait + 1, HOLD_SECONDS);
  }
  if (stop || wait === 0) return { gate, stop };
  return waitUnlessStopped(client, pinItem(item, gate.comment), name, { ...options, round: gate.round });
}
function cancelRound(client, item, { name, round, comment }) {
  const issue = pinItem(item, comment);
  return retry(() => client.cancel(issue, name, { round }), { signal: client.signal, within: FIRST_CONTACT });
}
async function race(client, ...racers) {
  const finish = new AbortController();
  const running = racers.map((racer) => racer(until(client, finish.signal)));
  try {
    await Promise.race(running);
  } finally {
    finish.abort();
    await Promise.allSettled(running);
  }
}
var until = (client, signal) => client.withSignal(client.signal ? AbortSignal.any([client.signal, signal]) : signal);

// src/cli/exit.ts
var EXIT = {
  done: 0,
  changesRequested: 1,
  usage: 2,
  unread: 3,
  expired: 4,
  withdrawn: 5,
  stopped: 6
};
var Failure = class extends Error {
  exitCode;
  constructor(exitCode, message) {
    super(message);
    this.exitCode = exitCode;
  }
};
var misuse = (message) => new Failure(EXIT.usage, message);
var EXIT_FOR = {
  passed: EXIT.done,
  rejected: EXIT.changesRequested,
  expired: EXIT.expired,
  lapsed: EXIT.expired,
  cancelled: EXIT.withdrawn,
  stale: EXIT.withdrawn,
  overturned: EXIT.withdrawn,
  stopped: EXIT.stopped
};
var exitCodeOf = (status) => EXIT_FOR[status] ?? EXIT.unread;

// src/client/client.ts
var SLOW = { seconds: 240 };
var Tickmark = class _Tickmark {
  signal;
  #options;
  #http;
  constructor(options) {
    this.signal = options.signal;
    this.#options = options;
    this.#http = new Connection(options);
  }
  /** The same client, ended by this signal in place of its own. */
  withSignal(signal) {
    return new _Tickmark({ ...this.#options, signal });
  }
  /** `title` is for the issue, if this call opens one for a key. */
  async track(item, { title } = {}) {
    const body = title === void 0 ? void 0 : { title };
    return this.#http.json("workItem", itemPath(item), { method: "PUT", body });
  }
  /** Opens a gate. Safe to repeat: the same request returns the same round. */
  async ask(item, name, request = {}, options = {}) {
    const { itemTitle, onlyPrivate, thread } = options;
    const query = { itemTitle, onlyPrivate: onlyPrivate || void 0, thread };
    return this.#http.json("round", gatePath(item, name), { method: "PUT", query, body: request });
  }
  /** `wait` holds the request for up to 60 seconds. To wait longer, use `waitForGate`. */
  async gate(item, name, query = {}) {
    return this.#http.json("round", gatePath(item, name), { query, seconds: query.wait });
  }
  /** The text of a round's attachment, exactly as it was sent. */
  async attachment(item, name, query = {}) {
    return this.#http.text(`${gatePath(item, name)}/attachment`, { query });
  }
  /** With `round`, a later round is left alone. */
  async cancel(item, name, query = {}) {
    return this.#http.json("round", gatePath(item, name), { method: "DELETE", query });
  }
  /** For a job with its own OIDC token. If the result says `parked`, the job should fail: a pass will re-run it. */
  async park(item, name, query) {
    return this.#http.json("parked", `${gatePath(item, name)}/parking`, { method: "PUT", query });
  }
  async unpark(item, name, query) {
    return this.#http.json("parked", `${gatePath(item, name)}/parking`, { method: "DELETE", query });
  }
  async decisions(item, query = {}) {
    return this.#http.json("history", `${itemPath(item)}/decisions`, { query });
  }
  /** Every round of the item, decided or not. */
  async rounds(item, query = {}) {
    return this.#http.json("rounds", `${itemPath(item)}/rounds`, { query });
  }
  async events(item, query = {}) {
    return this.#http.json("events", `${itemPath(item)}/events`, { query });
  }
  async messages(item, query = {}) {
    return this.#http.json("messages", `${itemPath(item)}/messages`, { query, seconds: query.wait });
  }
  async refinements(item) {
    return this.#http.json("refinements", `${itemPath(item)}/refinements`, SLOW);
  }
  /** The refinements as Markdown. A read that failed at the service begins `REFINEMENT-READ-FAILED`. */
  async digest(item) {
    return this.#http.markdown(`${itemPath(item)}/refinements`, SLOW);
  }
  async bindSlackThread(item, thread) {
    return this.#http.json("threadTs", `${itemPath(item)}/slack-thread`, { method: "PUT", body: thread });
  }
  async sync(item) {
    return this.#http.json("workItem", `${itemPath(item)}/sync`, { method: "POST", ...SLOW });
  }
  async items(repository, query = {}) {
    return this.#http.json("items", `/v1/repos/${repositoryName(repository)}/items`, { query });
  }
  /** Hands over an event of an agent's host. For a prompt, it holds until that is answered. */
  async hook(repository, event, query = {}) {
    const call = { method: "POST", query, body: event, seconds: query.timeout ?? 600 };
    return this.#http.json(null, `/v1/repos/${repositoryName(repository)}/hook`, call);
  }
  /** The rounds of all of an owner's repositories. */
  async gates(owner, query = {}) {
    return this.#http.json("gates", `/v1/owners/${ownerName(owner)}/gates`, { query, ...SLOW });
  }
  async repositories(owner, query = {}) {
    return this.#http.json("repositories", `/v1/owners/${ownerName(owner)}/repos`, { query, ...SLOW });
  }
  /** Needs API_TOKEN. It includes those that were deleted or delisted. */
  async storedRepositories(owner, query = {}) {
    return this.#http.json("repositories", `/v1/owners/${ownerName(owner)}/stored-repos`, { query, ...SLOW });
  }
  async receipt(item, name, query = {}) {
    return this.#http.json("dsseEnvelope", `${gatePath(item, name)}/receipt`, { query });
  }
  /** The public key that receipts are checked with, as PEM. */
  async receiptKey() {
    return this.#http.pem("/receipt-key.pem");
  }
  /** Removes one person's words from everything that is stored for the item. */
  async erase(item, actor) {
    return this.#http.json("erased", `${itemPath(item)}/text`, { method: "DELETE", query: { actor } });
  }
  /** With an item, the service also reads its thread and reports what GitHub withholds. */
  async doctor(item) {
    const parts = item === void 0 ? void 0 : itemParts(item);
    const query = { item: parts && `${parts.repository}#${parts.id}` };
    return this.#http.json("checks", "/v1/doctor", { query, ...SLOW });
  }
};

// src/client/oidc.ts
function actionsToken(env) {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: address = "", ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer } = env;
  const url = parseUrl(address);
  if (!url || !bearer) return null;
  let held = { token: "", audience: "", renewAt: 0 };
  return async (audience, signal) => {
    if (held.audience === audience && Date.now() < held.renewAt) return held.token;
    const askedAt = Date.now();
    url.searchParams.set("audience", audience);
    const token = await askRunner(url.href, bearer, signal);
    held = { token, audience, renewAt: askedAt + lifetimeOf(token) / 2 };
    return token;
  };
}
async function askRunner(url, bearer, signal) {
  const { status, text } = await fetch(url, { headers: { authorization: `Bearer ${bearer}` }, signal }).then(async (response) => ({ status: response.status, text: await response.text() })).catch(() => {
    throw new TickmarkError("unreachable", "Could not reach the runner for an OIDC token.");
  });
  const { value } = parseObject(text);
  if (status === 200 && typeof value === "string") return value;
  throw new TickmarkError("no-oidc-token", `The runner gave no OIDC token (HTTP ${status}).`, status);
}
function lifetimeOf(token) {
  const { iat, exp } = parseObject(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return typeof iat === "number" && typeof exp === "number" ? (exp - iat) * SECOND : 0;
}

// src/cli/context.ts
function connect({ env, fetch: fetch2 }, signal) {
  const url = env.TICKMARK_URL;
  const token = env.TICKMARK_TOKEN?.trim() || actionsToken(env);
  if (!url?.trim()) throw misuse("TICKMARK_URL is not set. Set it to the service's address, or try tickmark sandbox.");
  if (!token) {
    const instead = env.GITHUB_ACTIONS ? ", or give the job `permissions: { id-token: write }`" : "";
    throw misuse(`TICKMARK_TOKEN is not set. Set it to a token of the service's${instead}.`);
  }
  try {
    return new Tickmark({ url, token, signal, fetch: fetch2 });
  } catch (error) {
    throw misuse(`${error.message} Check TICKMARK_URL and TICKMARK_TOKEN.`);
  }
}
var NEXT_STEPS = {
  unreachable: "Check TICKMARK_URL and that the service runs.",
  "bad-response": "Check TICKMARK_URL, and any proxy or login page in front of the service.",
  "read-only-token": "Set TICKMARK_TOKEN to a token that may write.",
  "out-of-scope": "Check the repository's name, and which repositories this caller may reach.",
  "no-oidc-token": "Check that the job has `permissions: { id-token: write }`.",
  "repository-not-configured": "Add it there and deploy again.",
  "not-found": "Check the item, the gate's name and the round.",
  "invalid-request": "The command's --help lists the flag for each field.",
  "upstream-failed": "Try again; tickmark doctor checks the service's access.",
  contested: "Run the command again once the service has judged it.",
  misconfigured: "Correct that setting and deploy again."
};
var EXIT_FOR_ERROR = {
  "bad-argument": EXIT.usage,
  "bad-response": EXIT.unread,
  contested: EXIT.unread,
  stopped: EXIT.stopped
};
function failureOf(error) {
  if (error instanceof Failure) return error;
  if (!(error instanceof TickmarkError)) {
    return new Failure(EXIT.unread, error instanceof Error ? error.message : String(error));
  }
  if (error.code === "bad-token") {
    const check = "Check TICKMARK_TOKEN; for a job's own token, that CONFIG.actions.audience is the service's address.";
    return new Failure(EXIT.unread, `The service refused the token (401). ${check}`);
  }
  const message = `${error.message.replace(/\.?$/, ".")} ${NEXT_STEPS[error.code] ?? ""}`.trimEnd();
  const isRefusal = [400, 409, 413, 422].includes(error.status ?? 0);
  return new Failure(EXIT_FOR_ERROR[error.code] ?? (isRefusal ? EXIT.usage : EXIT.unread), message);
}

// src/cli/terminal.ts
var DRIVING = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
var escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
function harmless(text) {
  return text.replaceAll("\r\n", "\n").replace(DRIVING, escaped).split("\n").map((line) => line.trimStart().startsWith("::") ? line.replace(":", escaped) : line).join("\n").replace(/#(?=#(?:vso)?\[)/g, escaped);
}
var quoted = (text) => `  > ${text.trimEnd().replace(/\r\n|\r|\n/g, "\n  > ")}`;
var CLEAR_LINE = "\r\x1B[K";
var isTerminal = (stream) => "isTTY" in stream && stream.isTTY === true;
var Terminal = class {
  /** The reader of standard output has gone, as `head` does. */
  closed = false;
  #stdout;
  #stderr;
  #lastProgress = "";
  #written = Promise.resolve();
  #showsStatus = false;
  constructor(stdout, stderr) {
    this.#stdout = stdout;
    this.#stderr = stderr;
    stdout.on("error", (error) => {
      if (error.code !== "EPIPE") throw error;
      this.closed = true;
    });
    stderr.on("error", () => {
    });
  }
  /** A result. */
  print(text) {
    if (this.closed) return;
    if (isTerminal(this.#stdout)) this.#clearStatus();
    this.#written = new Promise((resolve) => {
      this.#stdout.write(`${harmless(text).trimEnd()}
`, (error) => {
        if (error) this.closed = true;
        resolve();
      });
    });
  }
  /** Resolves once the reader has taken all that was printed, or has gone. */
  flushed() {
    return this.#written;
  }
  json(value) {
    this.print(JSON.stringify(value, null, 2));
  }
  jsonLine(value) {
    this.print(JSON.stringify(value));
  }
  /** A warning, an error or the next step. */
  note(text) {
    this.#clearStatus();
    this.#stderr.write(`${harmless(text).trimEnd()}
`);
  }
  /** A note, unless it would repeat the last one. */
  progress(text) {
    if (text !== this.#lastProgress) this.note(text);
    this.#lastProgress = text;
  }
  /** One line that the next replaces. A log would only fill with them, so it gets none. */
  status(line) {
    if (!isTerminal(this.#stderr)) return;
    this.#stderr.write(`${CLEAR_LINE}${harmless(line)}`);
    this.#showsStatus = true;
  }
  #clearStatus() {
    if (this.#showsStatus) this.#stderr.write(CLEAR_LINE);
    this.#showsStatus = false;
  }
};

// src/rules/requester.ts
var LONGEST_NAME = 200;
var UNSAFE = /[^\p{L}\p{M}\p{N}._/+#-]|\p{Default_Ignorable_Code_Point}/gu;
var isBot = (login) => login.toLowerCase().endsWith("[bot]");
var fileOf = (workflow) => workflow && (/\.github\/workflows\/[^/]+\.ya?ml(?=@)/.exec(workflow)?.[0] ?? workflow);
var warningOfNewerRun = (run) => run ? `A newer run, ${tamed(run)}, has asked too. Passing this older one may undo what that one does.` : null;
function describeRun({ workflow, ref, sha }, quote = String) {
  const named = (word, name) => name ? ` ${word} ${quote(tamed(name))}` : "";
  const facts = named("of", fileOf(workflow)) + named("on", ref) + named("at", sha);
  return facts ? `A run${facts}` : null;
}
function tamed(name) {
  const spelt2 = [...name.replace(UNSAFE, percentEncoded)];
  return spelt2.length > LONGEST_NAME ? `${spelt2.slice(0, LONGEST_NAME).join("")}\u2026` : spelt2.join("");
}
var percentEncoded = (character) => Array.from(new TextEncoder().encode(character), (byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
function warningOfBot({ excludeRequester }, { actor, run, rerunBy }) {
  if (!(excludeRequester && run && actor && isBot(actor))) return null;
  return `A bot started the run, so excludeRequester rules out no person${rerunBy ? " but whoever re-ran it" : ""}.`;
}

// src/rules/wording.ts
var OUTCOMES = {
  attested: "Attested",
  approved: "Approved",
  "approved-with-comments": "Approved with comments",
  overridden: "Passed with an override",
  "changes-requested": "Changes requested",
  selected: "Signed",
  answered: "Answered"
};
var NO_DECISION = {
  stale: "Replaced by a newer round",
  exempt: "No longer needed, as no changed file is in the gate's paths",
  superseded: "Superseded by a newer run",
  expired: "Expired without a decision",
  request: "Cancelled through the API",
  closed: "Cancelled because the item was closed",
  gone: "Cancelled because the item was transferred or deleted",
  disabled: "Cancelled because the settings no longer allow it",
  stopped: "Cancelled because the item was stopped",
  left: "Left to the terminal"
};
var decidersOf = ({ passed, attestedBy, answers }) => passed && answers.length > 1 ? answers.map(({ actor }) => actor) : [attestedBy];
var endingOfDecision = (decision) => ({
  outcome: decision.outcome,
  by: decidersOf(decision),
  selected: decision.selected
});
function describeEnd(ending, style) {
  if ("without" in ending) return NO_DECISION[ending.without];
  const nothing = ending.selected?.length === 0 ? " (nothing selected)" : "";
  return `${OUTCOMES[ending.outcome]} by ${ending.by.map(style).join(", ")}${nothing}`;
}

// src/cli/describe.ts
var roundName = (name, round) => `${name}, round ${round}`;
function describeDecision(decision) {
  const { gate, round, answers, attestedAt, comment, selected, digest, validUntil, requestedBy } = decision;
  const fault = faultOfPass(decision, { at: Date.now() });
  return lines(
    `${roundName(gate, round)}: ${describeEnd(endingOfDecision(decision), String)} at ${attestedAt}`,
    `  ${comment}`,
    digest && `  Digest: ${digest}`,
    describeAttachment(decision.request),
    requestedBy && isNamed(requestedBy) && `  Asked by ${describeRequester(requestedBy)}`,
    decision.base && `  Base: ${decision.base}`,
    fault === "overturned" && `  This pass was overturned at ${decision.overturnedAt}, and allows nothing.`,
    fault === "lapsed" && `  This pass lapsed at ${validUntil}, and allows nothing. Ask again.`,
    fault === "stopped" && "  This pass allows nothing while the item is stopped.",
    fault === "contested" && "  This pass is contested: a no, a withdrawal or a stop may undo it, and is not judged yet.",
    !fault && validUntil && `  Valid until ${validUntil}`,
    decision.text === null && "  The words of the answer were erased.",
    selected && `  Selected: ${selected.join(", ") || "nothing"}`,
    describeWords(answers)
  );
}
var describeAttachment = ({ attachment } = {}) => attachment && `  Attachment: ${attachment.name}, with the SHA-256 ${attachment.sha256}`;
var describeWords = (answers) => lines(...answers.map(({ actor, text }) => text && `  ${actor} wrote:
${quoted(text)}`));
var STATES = {
  stale: "stale, replaced by a newer round or run, or no longer needed",
  expired: "expired without a decision",
  cancelled: "cancelled"
};
function describeGate(gate) {
  const { objections, stopped } = gate;
  return lines(
    describeRound(gate),
    ...objections.map(({ actor, comment }) => `  ${actor} objects: ${comment}`),
    stopped && `  ${stopped.actor} stopped the item at ${stopped.at}: ${stopped.comment}`,
    stopped && "  A reply of `tickmark resume` lifts the stop."
  );
}
function describeRound(gate) {
  const { name, round, state, decision, comment, blocked, slackBlocked, waitingFor, answers, request, expiresAt } = gate;
  if (decision) return describeDecision(decision);
  if (state !== "open") return lines(`${roundName(name, round)}: ${STATES[state] ?? state}`, comment && `  ${comment}`);
  const who = waitingFor.join(", ") || "nobody, since no authorized user may answer";
  const takesWords = gate.kind === "question" && (!request.via || request.via.includes("reply"));
  const answered = answers.map(({ actor }) => actor).join(", ");
  return lines(
    `${roundName(name, round)}: open, waiting for ${who}`,
    request.title && `  Title: ${request.title}`,
    describeAttachment(request),
    gate.newerRun && `  ${warningOfNewerRun(gate.newerRun)}`,
    `  ${comment ?? "Its comment is not posted yet."}`,
    gate.page && `  Page: ${gate.page}`,
    !!request.via?.length && `  A yes counts only by: ${request.via.join(", ")}`,
    takesWords && `  To answer, reply \`answer ${name}${round > 1 ? ` round ${round}` : ""}:\` and your words.`,
    request.quorum > 1 && `  Answers: ${answers.length} of ${request.quorum}${answered && ` (${answered})`}`,
    expiresAt && `  Expires at ${expiresAt}`,
    blocked && `  Blocked: ${blocked}`,
    blocked && request.approvers?.length !== 0 && "  The service keeps trying; tickmark doctor checks its access.",
    slackBlocked && `  Slack refuses the service: ${describeSlackError(slackBlocked)}. It can still be answered on GitHub.`
  );
}
var describeStop = ({ actor, command, comment }) => lines(`Stopped by ${actor}, with the command ${command}.`, comment && `  ${comment}`);
var isNamed = ({ caller }) => caller !== null && caller !== "api-token";
function describeRequester(requester) {
  const { caller, actor, run, rerunBy } = requester;
  if (caller === null) return "a policy";
  if (caller === "api-token") return "a caller with API_TOKEN";
  if (!run) return `the caller ${caller}${actor ? `, for ${actor}` : ""}`;
  const people = actor ? `, which ${actor} started${rerunBy ? ` and ${rerunBy} re-ran` : ""}` : "";
  const job = `GitHub Actions run ${run}${people}`;
  return [job, describeRun(requester)].filter(Boolean).join(". ");
}
var SLACK_ERRORS = {
  not_in_channel: "invite the bot to the channel",
  channel_not_found: "check the channel's id, and invite the bot if it is private",
  invalid_auth: "check SLACK_BOT_TOKEN",
  missing_scope: "tickmark doctor names the scope to add"
};
var describeSlackError = (word) => SLACK_ERRORS[word] ? `${word} (${SLACK_ERRORS[word]})` : word;
var lines = (...parts) => parts.filter(Boolean).join("\n");

// src/cli/job.ts
import { appendFile } from "node:fs/promises";

// src/rules/text/markers.ts
var isOwnComment = (body) => /^<!-- tickmark:nonce /m.test(body);
var isOwnIssue = (body) => /^<!-- tickmark:key /m.test(body);

// src/cli/files.ts
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, relative, sep } from "node:path";
import { pipeline } from "node:stream/promises";

// src/api/constants.ts
var LARGEST_ATTACHMENT = 1024 * 1024;
var DEFAULT_TIMEOUT = 9 * 60;

// src/cli/files.ts
var CAUSES = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder, so name the files in it",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8, so save it again as UTF-8"
};
function causeOf(error) {
  const { code = "", message } = error;
  return CAUSES[code] ?? message;
}
var unreadable = (path, error, exitCode) => new Failure(exitCode, `Could not read ${path}: ${causeOf(error)}.`);
var decoded = (bytes, ignoreBOM = false) => new TextDecoder("utf-8", { fatal: true, ignoreBOM }).decode(bytes);
var streamOf = (path) => path === "-" ? process.stdin : createReadStream(path);
async function readText(path, exitCode) {
  try {
    return decoded(await atMost(streamOf(path), Infinity));
  } catch (error) {
    throw unreadable(path, error, exitCode);
  }
}
async function readAttachment(path) {
  try {
    const bytes = await atMost(streamOf(path), LARGEST_ATTACHMENT, "1 MB");
    return { name: path === "-" ? "standard input" : basename(path), text: decoded(bytes, true) };
  } catch (error) {
    throw unreadable(path, error, EXIT.usage);
  }
}
async function atMost(stream, mostBytes, limit = `${mostBytes} bytes`) {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`it is too long, at more than ${limit}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
async function digestOfFiles(paths) {
  const names = [...new Set(paths.map((path) => relative("", path).replaceAll(sep, "/") || "."))].sort();
  const listing = createHash("sha256");
  for (const name of names) {
    const hash = createHash("sha256");
    await pipeline(createReadStream(name), hash).catch((error) => Promise.reject(unreadable(name, error, EXIT.usage)));
    if (names.length === 1) return hash.digest("hex");
    listing.update(`${hash.digest("hex")}  ${name}
`);
  }
  return listing.digest("hex");
}

// src/cli/job.ts
async function askAsJob(env, request, send, warn) {
  await refuseOwnEvent(env);
  const gate = await send({ ...request, rerunBy: rerunnerOf(env) }).catch(async (error) => {
    if (error instanceof TickmarkError && error.code === "stopped")
      await appendValues(env, "GITHUB_OUTPUT", { outcome: "stopped", passed: false });
    throw error;
  });
  const warning = warningOfBot(gate.request, gate.requestedBy);
  if (warning) warn(warning);
  return gate;
}
var eventIn = async ({ GITHUB_EVENT_PATH: path }) => path ? JSON.parse(await readText(path, EXIT.usage)) : {};
async function fitForLog(env, gate) {
  const { decision } = gate;
  const isOffGitHub = ({ via, text }) => text && (via === "slack" || via === "passkey");
  if (!env.GITHUB_EVENT_PATH || !decision?.answers.some(isOffGitHub)) return gate;
  const event = await eventIn(env).catch(() => null);
  if (event && event.repository?.private !== false) return gate;
  const answers = decision.answers.map((answer) => isOffGitHub(answer) ? { ...answer, text: null } : answer);
  return { ...gate, decision: { ...decision, answers } };
}
async function refuseOwnEvent(env) {
  if (env.GITHUB_EVENT_NAME !== "issue_comment" && env.GITHUB_EVENT_NAME !== "issues") return;
  const { sender, issue, comment } = await eventIn(env);
  const isOurs = comment ? isOwnComment(comment.body ?? "") : isOwnIssue(issue?.body ?? "") && sender?.id === issue?.user?.id;
  if (isOurs)
    throw misuse(
      `One of tickmark's own ${comment ? "comments" : "issues"} started this run, so it asks nothing. Skip such runs with \`if:\`.`
    );
}
function rerunnerOf(env) {
  const { GITHUB_RUN_ATTEMPT, GITHUB_ACTOR, GITHUB_TRIGGERING_ACTOR: login } = env;
  return Number(GITHUB_RUN_ATTEMPT) > 1 && login && login !== GITHUB_ACTOR && !isBot(login) ? login : void 0;
}
function outputsOf({ gate, stop }) {
  const { decision, round, comment, page } = gate;
  const status = stop ? "stopped" : statusOf(gate);
  const pass = status === "passed" ? decision : null;
  const stopper = stop ?? gate.stopped;
  return {
    // A workflow may test for `approved`, so a pass that does not hold never has its own outcome.
    outcome: pass || status === "rejected" ? decision?.outcome : status,
    passed: pass !== null,
    approver: pass?.attestedBy,
    approvers: pass?.answers.map(({ actor }) => actor).join(","),
    actor: stopper?.actor ?? decision?.attestedBy,
    comment: stopper?.comment ?? decision?.comment ?? comment,
    page,
    round,
    selected: pass?.selected?.join(",")
  };
}
function appendValues(env, variable, values) {
  const lines2 = Object.entries(values).map(([key, value]) => harmless(`${key}=${value ?? ""}`).replaceAll("\n", " "));
  return appendText(env, variable, lines2.join("\n"));
}
async function appendText(env, variable, text) {
  if (!env[variable]) return;
  await appendFile(env[variable], `${text}
`).catch(({ code }) => {
    throw new Failure(EXIT.unread, `Could not write to the file that ${variable} names (${code}).`);
  });
}

// src/cli/values.ts
var BadValue = class extends Error {
  code = "commander.invalidArgument";
  exitCode = EXIT.usage;
};
function filled(text) {
  if (text.trim()) return text.trim();
  throw new BadValue("Expected a value. Is a variable not set?");
}
function list(text, earlier = []) {
  const entries = text.split(/[\s,]+/).filter(Boolean);
  if (entries.length === 0) throw new BadValue("Expected at least one name; separate several with commas.");
  return [...earlier, ...entries];
}
var commands = (text, earlier) => list(text.toLowerCase(), earlier);
var repeated = (value, earlier = []) => [...earlier, value];
function oneOf(choices) {
  return (text) => {
    const choice = choices.find((each) => each === text.trim().toLowerCase());
    if (choice) return choice;
    throw new BadValue(`Allowed choices are ${choices.join(", ")}.`);
  };
}
function listOf(choices) {
  return (text, earlier) => list(text, earlier).map(oneOf(choices));
}
function wholeNumber(least, most = Number.MAX_SAFE_INTEGER) {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`;
    throw new BadValue(`Expected a whole number ${range}.`);
  };
}
var UNITS = { "": 1, s: 1, m: 60, h: 3600, d: 86400 };
function duration(text) {
  const [, count, unit = ""] = /^([1-9]\d*) ?([smhd]?)$/.exec(text.trim()) ?? [];
  if (count) return Number(count) * (UNITS[unit] ?? 1);
  throw new BadValue("Expected seconds, or a time such as 90s, 30m, 4h or 2d.");
}

// src/cli/request.ts
var flag = (usage, help, parse) => ({ usage, help, parse });
var repeating = (usage, help) => ({ usage, help, parse: repeated, repeats: true });
var REQUEST_FLAGS = {
  kind: flag(
    "--kind <kind>",
    "quiz, approval, selection or question; optional for spec-quiz and code-quiz, or where a policy fixes it",
    oneOf(["quiz", "approval", "selection", "question"])
  ),
  digest: flag(
    "--digest <digest>",
    "a hash of what is attested, or a CI run's id; a new one opens a new round",
    filled
  ),
  digestOf: repeating(
    "--digest-of <file...>",
    "use the file's SHA-256; for several, that of their sha256sum listing, sorted by relative path"
  ),
  title: flag("--title <text>", "one line that heads the comment and the lists; it is never private", filled),
  prompt: flag("--prompt <markdown>", "what to ask", String),
  promptFile: flag("--prompt-file <file>", "read the prompt from a file, or - for stdin", filled),
  attach: flag("--attach <file>", "show a plan or a diff whole and verbatim, up to 1 MB; - for stdin", filled),
  link: flag("--link <url>", "an address to show with the question", filled),
  statement: flag("--statement <text>", "quiz: the line to tick", filled),
  option: repeating("--option <id=label>", "selection: one option; repeat it"),
  checked: flag("--checked <ids>", "selection: the options that start ticked", list),
  slackChannel: flag("--slack-channel <id>", "announce the round there", filled),
  round: flag("--round <number>", "the current round + 1 asks the same question again", wholeNumber(1)),
  approvers: flag("--approvers <names>", "only these logins or org/team may answer", list),
  exclude: flag("--exclude <names>", "these logins or org/team may not answer", list),
  excludeAuthor: flag("--exclude-author", "the item's author may not answer"),
  excludeRequester: flag("--exclude-requester", "whoever started or re-ran the CI run may not answer"),
  excludeContributors: flag("--exclude-contributors", "pull requests: whoever committed or pushed may not approve"),
  quorum: flag("--quorum <number>", "how many accounts must answer", wholeNumber(1)),
  expiresInSeconds: flag(
    "--expires-in, --expires-in-seconds <time>",
    "end the round undecided after this long: seconds, 30m or 2d",
    duration
  ),
  validForSeconds: flag("--valid-for, --valid-for-seconds <time>", "ask again this long after the decision", duration),
  via: flag(
    "--via <routes>",
    "how a pass may be given: tick, reply, review, slack or passkey (default: all)",
    listOf(["tick", "reply", "review", "slack", "passkey"])
  ),
  private: flag("--private", "only its page and its caller see the prompt, and only a passkey passes"),
  strict: flag("--strict", "a reply approves only if it is the phrase and the gate's name"),
  followHead: flag("--follow-head", "pull requests: ask about the head commit, and again after a push"),
  reviews: flag("--reviews", "pull requests: a review's verdict answers"),
  notify: flag("--notify <names>", "mention these logins or org/team (default: who may answer)", list),
  notifyNobody: flag("--notify-nobody", "mention nobody"),
  remindAfterSeconds: flag("--remind-after, --remind-after-seconds <time>", "remind once, after this long", duration)
};
var nameOf = ({ usage }) => usage.replace(/[, ].*/, "");
var RIVALS = [
  ["digestOf", "digest"],
  ["promptFile", "prompt"],
  ["notifyNobody", "notify"]
];
async function requestOf(flags) {
  const rivals = RIVALS.find((fields2) => fields2.every((field) => flags[field] !== void 0));
  if (rivals) throw misuse(`${rivals.map((field) => nameOf(REQUEST_FLAGS[field])).join(" cannot be used with ")}.`);
  const { digestOf, promptFile, attach, option, checked, notifyNobody, ...fields } = flags;
  if (promptFile === "-" && attach === "-") throw misuse("--prompt-file and --attach cannot both read stdin.");
  const options = option?.map((text) => {
    const [id = "", ...label] = text.split("=");
    return { id: id.trim(), label: label.join("=") || id, checked: checked?.includes(id.trim()) ?? false };
  });
  const unknown = checked?.find((id) => !options?.some((each) => each.id === id));
  if (unknown) throw misuse(`--checked names "${unknown}", and no --option has that id.`);
  return {
    ...fields,
    options,
    ...notifyNobody && { notify: [] },
    ...attach && { attachment: await readAttachment(attach) },
    ...digestOf && { digest: await digestOfFiles(digestOf) },
    ...promptFile !== void 0 && { prompt: (await readText(promptFile, EXIT.usage)).replaceAll("\r\n", "\n") }
  };
}

// src/action/inputs.ts
var input = (env, name) => env[`INPUT_${name.toUpperCase()}`]?.trim() ?? "";
function required(env, name) {
  const value = input(env, name);
  if (value) return value;
  throw misuse(`The input ${name} is missing or empty.`);
}
function clientOf(env, signal) {
  const [url, token] = [required(env, "url"), input(env, "token")];
  if (!baseAddress(url)) throw misuse("The input url must start with https:// and hold no password.");
  if (!token && !actionsToken(env)) {
    throw misuse("The job has no OIDC token. Give it `permissions: { id-token: write }`, or set the input token.");
  }
  return connect({ env: { ...env, TICKMARK_URL: url, TICKMARK_TOKEN: token } }, signal);
}
var itemOfRun = (env) => `${env.GITHUB_REPOSITORY}#run-${env.GITHUB_RUN_ID}`;
function itemOf(env, { number }) {
  const item = input(env, "item") || number?.toString();
  if (!item && env.GITHUB_RUN_ID) return itemOfRun(env);
  if (!item)
    throw misuse(
      "This run has no id, and its event has no issue or pull request. Set the input item to the one that holds the gate."
    );
  return /^#?[a-z\d-]+$/i.test(item) ? `${env.GITHUB_REPOSITORY}#${item.replace("#", "")}` : item;
}
var requestFlagsOf = (env) => ({
  kind: "approval",
  ...flagsOf(env, REQUEST_FLAGS)
});
function flagsOf(env, table) {
  const fields = Object.entries(table).map(([field, flag2]) => [field, valueOfInput(env, flag2)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== void 0));
}
function valueOfInput(env, flag2) {
  const name = nameOf(flag2).slice("--".length);
  const text = input(env, name);
  if (!text) return void 0;
  try {
    if (flag2.repeats) return text.split("\n").flatMap((line) => line.trim() || []);
    if (flag2.parse) return flag2.parse(text);
    return oneOf(["true", "false"])(text) === "true" || void 0;
  } catch (error) {
    throw error instanceof BadValue ? misuse(`The input ${name} is invalid. ${error.message}`) : error;
  }
}
var QUEUE_BRANCH = /^(?:refs\/heads\/)?gh-readonly-queue\/.+\/pr-(\d+)-[0-9a-f]+$/;
async function eventOf({ GITHUB_EVENT_PATH: path }) {
  const payload = path ? JSON.parse(await readText(path, EXIT.usage)) : {};
  const { issue, pull_request, merge_group, workflow_run, check_run, check_suite } = payload;
  const queued = QUEUE_BRANCH.exec(merge_group?.head_ref ?? "")?.[1];
  return {
    number: queued ? Number(queued) : (pull_request ?? issue)?.number,
    queued: queued !== void 0,
    commit: pull_request?.head?.sha ?? (workflow_run ?? check_run ?? check_suite)?.head_sha
  };
}

// src/rules/text/unseen.ts
var UNSEEN = /(?![ \t\n])([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])\1*/gu;
function spelt(text) {
  return text.replace(/(.)\1*/gsu, (run, character) => {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `\u27E8U+${code}${run === character ? "" : ` \xD7${run.length / character.length}`}\u27E9`;
  });
}
var TO_SPELL = new RegExp(`${UNSEEN.source}|\u27E8+`, "gu");
var LONG_BACKTICKS = /`{32,}/g;
function codeBlock(text, language = "") {
  const shown = text.replace(LONG_BACKTICKS, spelt);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}
${shown}
${fence}`;
}

// src/action/runner.ts
var savePending = ({ env }, pending) => appendValues(env, "GITHUB_STATE", { pending: JSON.stringify(pending) });
var loadPending = ({ env }) => JSON.parse(env.STATE_pending || "null");
var LONGEST_TEXT = 2e4;
var cut = (text, length) => text.length > length ? `${text.slice(0, length)}\u2026` : text;
var shortened = (text) => harmless(cut(text, LONGEST_TEXT));
function withShortWords(gate) {
  if (!gate.decision) return gate;
  const share = LONGEST_TEXT / 2 / gate.decision.answers.length;
  const answers = gate.decision.answers.map((answer) => ({ ...answer, text: answer.text && cut(answer.text, share) }));
  return { ...gate, decision: { ...gate.decision, answers } };
}
function annotate({ stdout }, level, message) {
  stdout.write(`::${level}::${shortened(message).replace(/[%\n]/g, encodeURIComponent)}
`);
}
function explain(error) {
  if (!(error instanceof TickmarkError)) return failureOf(error).message;
  const check = "Check the input token; without one, that CONFIG.actions.audience is the same as the input url.";
  return error.code === "bad-token" ? `The service refused the token (401). ${check}` : error.message;
}
function summarize(runner, item, { gate, stop }, exitCode) {
  const heading = exitCode === EXIT.done ? `\u2705 \`${gate.name}\` passed` : `\u274C \`${gate.name}\` did not pass`;
  return writeSummary(runner, heading, lines(item, stop && describeStop(stop)), gate);
}
var PARKED = "The job is parked: it fails now to free its runner, and the gate stays open. When the gate passes, this run's failed jobs are re-run.";
async function reportParked(runner, item, gate) {
  await appendValues(runner.env, "GITHUB_OUTPUT", { ...outputsOf({ gate, stop: null }), outcome: "parked" });
  await writeSummary(runner, `\u23F8\uFE0F \`${gate.name}\` is parked`, lines(item, PARKED), gate);
  annotate(runner, "error", lines(PARKED, describeGate(gate)));
}
async function writeSummary({ env }, heading, lead, gate) {
  const address = parseUrl(gate.decision?.comment ?? gate.comment ?? "");
  const blocks = [
    `### ${heading}`,
    // It holds people's words, which must stay text.
    codeBlock(shortened(lines(lead, describeGate(withShortWords(gate))))),
    address && `<${address.href}>`
  ];
  await appendText(env, "GITHUB_STEP_SUMMARY", blocks.filter(Boolean).join("\n\n"));
}

export {
  SECOND,
  DAY,
  FIRST_CONTACT,
  isTransient,
  retry,
  statusOf,
  TickmarkError,
  isKeyed,
  itemParts,
  pinItem,
  gatePath,
  allEvents,
  waitUnlessStopped,
  cancelRound,
  until,
  EXIT,
  Failure,
  misuse,
  exitCodeOf,
  failureOf,
  Terminal,
  describeGate,
  describeStop,
  askAsJob,
  fitForLog,
  outputsOf,
  appendValues,
  BadValue,
  commands,
  duration,
  requestOf,
  required,
  clientOf,
  itemOfRun,
  itemOf,
  requestFlagsOf,
  flagsOf,
  eventOf,
  savePending,
  loadPending,
  annotate,
  explain,
  summarize,
  reportParked
};
