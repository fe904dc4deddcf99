// The routes of the approvers' page. They are no part of the API, and are loaded when first asked for.

import { type Context, Hono } from "hono";
import { TrieRouter } from "hono/router/trie-router";
import { secureHeaders } from "hono/secure-headers";
import * as z from "zod";
import { Outcome, PasskeyProof } from "../../api/gate.ts";
import { Name } from "../../api/names.ts";
import { Problem, problemOf } from "../../api/problem.ts";
import type { Passkey } from "../../common/config/options.ts";
import { keyInAttestation } from "../../common/passkeys/verify.ts";
import { enrolPage, listPage, noticePage, signInPage } from "../page/entrance.ts";
import { CONTENT_SECURITY_POLICY } from "../page/layout.ts";
import { roundPage } from "../page/round.ts";
import * as approvers from "../service/approvers.ts";
import { bodyOf, live, personOf, requirePerson } from "./live.ts";
import { answerError, checked } from "./route.ts";

type Bindings = { Bindings: approvers.Site };
type Http = Context<Bindings>;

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

page.route("/", live);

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
