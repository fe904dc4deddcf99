// The routes of the approvers' page. They are no part of the API, and are loaded when first asked for.
import { type Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { TrieRouter } from "hono/router/trie-router";
import { secureHeaders } from "hono/secure-headers";
import * as z from "zod";
import { Assertion, Outcome, PasskeyProof } from "../../api/gate.ts";
import { Name } from "../../api/names.ts";
import { Problem, problemOf } from "../../api/problem.ts";
import type { Passkey } from "../../common/config/options.ts";
import { holderOfSession, SESSION_LIFE, stampOf } from "../../common/passkeys/stamps.ts";
import { keyInAttestation } from "../../common/passkeys/verify.ts";
import { SECOND } from "../../time.ts";
import { signInDirectory } from "../objects.ts";
import { enrolPage, listPage, noticePage, signInPage } from "../page/entrance.ts";
import { CONTENT_SECURITY_POLICY } from "../page/layout.ts";
import { ICON, MANIFEST, SERVICE_WORKER } from "../page/live.ts";
import { roundPage } from "../page/round.ts";
import * as approvers from "../service/approvers.ts";
import { answerError, checked, jsonOf, readBody } from "./route.ts";

type Bindings = { Bindings: approvers.Site };
type Http = Context<Bindings>;

const COOKIE = "tickmark";
const LONGEST_WORDS = 8000;
const ROUND = "/gates/:repositoryId/:number/:name/:round";

const Id = z.coerce.number().int().min(1);
const Address = z.object({ repositoryId: Id, number: Id, name: Name, round: Id });
const Words = z
  .string()
  .overwrite((words) => words.replace(/\r\n?/g, "\n").trim())
  .max(LONGEST_WORDS, `expected at most ${LONGEST_WORDS} characters`)
  .default("");
const Enrolment = z.object({ attestation: z.base64url() });
const Verdict = z.strictObject({ outcome: Outcome, words: Words, selected: z.array(Name).max(50).optional() });
const Signed = PasskeyProof.extend({ words: Words });
const SignIn = Assertion.extend({ challenge: z.string() });
const Endpoint = z.object({ endpoint: z.url().max(2048) });
const Subscription = Endpoint.extend({ keys: z.object({ p256dh: z.string().max(100), auth: z.string().max(100) }) });

export const page = new Hono<Bindings>({ router: new TrieRouter() });

page.use(
  secureHeaders({
    contentSecurityPolicy: CONTENT_SECURITY_POLICY,
    xFrameOptions: "DENY",
    // With no referrer at all, some browsers send no Origin either.
    referrerPolicy: "same-origin",
    // That is for whoever owns the domain to decide.
    strictTransportSecurity: false,
  }),
  (http, next) => {
    http.header("cache-control", "no-store");
    const { origin } = http.env;
    if (!["GET", "HEAD"].includes(http.req.method) && http.req.header("origin") !== origin)
      throw new Problem("bad-origin", `This works only from the page at ${origin}.`);
    return next();
  },
);

page.get("/enrol", (http) => http.html(enrolPage(http.env.origin)));

page.post("/enrol", async (http) => {
  const publicKey = await keyInAttestation((await bodyOf(http, Enrolment)).attestation).catch(() => {
    throw new Problem("invalid-request", "The device gave no ES256 or RS256 key. Try another device or browser.");
  });
  return http.json({ publicKey });
});

page.get("/", (http) =>
  signedIn(http, async (person) => {
    const waiting = await approvers.listWaiting(http.env, person);
    return http.html(listPage({ origin: http.env.origin, person }, waiting));
  }),
);

page.get(ROUND, (http) =>
  signedIn(http, async (person) => {
    const { origin, config } = http.env;
    const { data: address } = Address.safeParse(http.req.param());
    const view = address && (await approvers.viewRound(http.env, address, person));
    if (!view) throw new Problem("not-found", `This round does not exist, or ${person.github} may not answer it.`);
    const keys = config.passkeys.filter(({ githubId }) => githubId === person.githubId).map(({ id }) => id);
    return http.html(roundPage({ origin, person }, view, keys));
  }),
);

page.post(`${ROUND}/challenge`, async (http) => {
  const person = await requirePerson(http);
  return http.json(await approvers.challengeToAnswer(http.env, addressOf(http), person, await bodyOf(http, Verdict)));
});

page.post(`${ROUND}/answer`, async (http) => {
  const { words, ...proof } = await bodyOf(http, Signed);
  return http.json(await approvers.answer(http.env, addressOf(http), words, proof));
});

page.post(`${ROUND}/leave`, async (http) => {
  const person = await requirePerson(http);
  await approvers.leave(http.env, addressOf(http), person);
  return http.body(null, 204);
});

page.get(`${ROUND}/answers/:nonce`, async (http) => {
  const person = await requirePerson(http);
  return http.json(await approvers.resultOfAnswer(http.env, addressOf(http), person, http.req.param("nonce")));
});

// A person's session, and what hangs on it: the page's socket, and notifications.

page.post("/session/challenge", (http) => http.json(approvers.challengeToSignIn(http.env)));

page.post("/session", async (http) => {
  const { challenge, ...assertion } = await bodyOf(http, SignIn);
  setCookie(http, COOKIE, await approvers.signIn(http.env, challenge, assertion), cookieOptions(http));
  return http.body(null, 204);
});

page.delete("/session", async (http) => {
  const person = await personOf(http);
  if (person) await directoryOf(http, person)((stub) => stub.endSession(stampOf(sessionOf(http))));
  deleteCookie(http, COOKIE, cookieOptions(http));
  return http.body(null, 204);
});

page.get("/live", async (http) => {
  // A browser lets any site open a socket.
  if (http.req.header("origin") !== http.env.origin)
    throw new Problem("bad-origin", `This works only from the page at ${http.env.origin}.`);
  const directory = directoryOf(http, await requirePerson(http));
  if (http.req.header("upgrade")?.toLowerCase() !== "websocket")
    throw new Problem("invalid-request", "Upgrade: expected websocket");
  const headers = { upgrade: "websocket", session: sessionOf(http) };
  const { webSocket } = await directory((stub) => stub.fetch(http.req.url, { headers }));
  return new Response(null, { status: 101, webSocket });
});

page.post("/session/push-key", async (http) =>
  http.json({ key: await directoryOf(http, await requirePerson(http))((stub) => stub.pushKey()) }),
);

page.put("/session/subscription", async (http) => {
  const passkey = await requirePerson(http);
  const subscription = await bodyOf(http, Subscription);
  await (await import("../web-push.ts")).checkSubscription(http.env.config, subscription);
  const device = { ...subscription, passkey, stamp: stampOf(sessionOf(http)) };
  return http.json({ subscribed: await directoryOf(http, passkey)((stub) => stub.subscribe(device)) });
});

page.patch("/session/subscription", async (http) => {
  const directory = directoryOf(http, await requirePerson(http));
  const { endpoint } = await bodyOf(http, Endpoint);
  const stamp = stampOf(sessionOf(http));
  return http.json({ subscribed: await directory((stub) => stub.renewSubscription(endpoint, stamp)) });
});

page.get("/service-worker.js", (http) => http.body(SERVICE_WORKER, 200, { "content-type": "text/javascript" }));
page.get("/manifest.webmanifest", (http) => http.json(MANIFEST, 200, { "content-type": "application/manifest+json" }));
page.get("/icon.png", (http) => http.body(Buffer.from(ICON, "base64"), 200, { "content-type": "image/png" }));

page.notFound((http) => {
  if (http.req.method !== "GET") throw new Problem("not-found", `There is no ${http.req.method} route here.`);
  const problem = new Problem("not-found", "There is no page at this address. It may be mistyped, or cut short.");
  return http.html(noticePage({ origin: http.env.origin }, problem), 404);
});
page.onError(answerError);

/** For what a browser shows: it asks a stranger to sign in, and tells of a failure in HTML. */
async function signedIn(http: Http, show: (person: Passkey) => Promise<Response>): Promise<Response> {
  const { origin } = http.env;
  const person = await personOf(http);
  if (!person) return http.html(signInPage(origin));
  return show(person).catch((error: unknown) => {
    const problem = problemOf(error);
    return http.html(noticePage({ origin, person }, problem), problem.status);
  });
}

const addressOf = (http: Http): approvers.RoundAddress => checked(Address, http.req.param());

/** Safari drops a secure cookie on http://localhost, which is the only address that may lack TLS. */
function cookieOptions({ env }: Http) {
  const prefix = env.origin.startsWith("https:") ? "host" : undefined;
  return { prefix, httpOnly: true, sameSite: "Lax", maxAge: SESSION_LIFE / SECOND } as const;
}

const sessionOf = (http: Http): string => getCookie(http, COOKIE, cookieOptions(http).prefix) ?? "";

const directoryOf = (http: Http, { githubId }: Passkey) => signInDirectory(http.env.env, githubId);

async function personOf(http: Http): Promise<Passkey | null> {
  const session = sessionOf(http);
  const person = holderOfSession(http.env.config, session);
  return person && !(await directoryOf(http, person)((stub) => stub.hasEnded(stampOf(session)))) ? person : null;
}

async function requirePerson(http: Http): Promise<Passkey> {
  const person = await personOf(http);
  if (!person)
    throw new Problem("no-session", "You are not signed in, or your session has ended. Reload the page to sign in.");
  return person;
}

const bodyOf = async <T>(http: Http, shape: z.ZodType<T>): Promise<T> => checked(shape, jsonOf(await readBody(http)));
