import { createLocalJWKSet, jwtVerify } from "jose";
import { expect, test } from "vitest";
import { Actions } from "../../src/sandbox/actions.ts";
import { walter } from "../support/cast.ts";
import { localGitHub } from "./stand-ins.ts";

test("a job's runner gives it a token that the published key verifies, for five minutes", async () => {
  const { repo, clock } = localGitHub();
  const actions = Object.assign(new Actions({ now: () => clock.now }), { url: "http://127.0.0.1" });
  const get = (url, token = "") => actions.fetch(new Request(url, { headers: { authorization: `Bearer ${token}` } }));
  const { env } = actions.job({ repository: repo, actor: walter, runId: 77 });
  const address = `${env.ACTIONS_ID_TOKEN_REQUEST_URL}&audience=gates`;
  expect((await get(address, "guess")).status).toBe(401);

  const { value } = await (await get(address, env.ACTIONS_ID_TOKEN_REQUEST_TOKEN)).json();
  const keys = createLocalJWKSet(await (await get(`${actions.url}/.well-known/jwks`)).json());
  const verify = () =>
    jwtVerify(value, keys, { issuer: actions.url, audience: "gates", currentDate: new Date(clock.now) });
  expect((await verify()).payload).toMatchObject({ repository_id: String(repo.id), actor_id: "1005", run_id: "77" });
  clock.now += 300_000;
  await expect(verify()).rejects.toThrow(/"exp"/);
});
