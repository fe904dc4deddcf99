import { expect, onTestFinished, test, vi } from "vitest";
import { actionsToken, Tickmark } from "../../src/client/index.ts";
import { scripted } from "../cli/launch.ts";

const jwt = (claims) => ({ value: `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.sig` });

async function job(...answers) {
  const runner = await scripted(...answers);
  const token = actionsToken({
    ACTIONS_ID_TOKEN_REQUEST_URL: `${runner.url}/?v=2`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "hunter2",
  });
  const sent = [];
  const fetch = async (_url, { headers }) => {
    sent.push(headers.authorization);
    return Response.json({ history: [] });
  };
  const client = new Tickmark({ url: "http://127.0.0.1/gates/", token, fetch });
  return { runner, sent, call: () => client.decisions("a/b#1") };
}

test("a token is for the service's address, and is renewed halfway through its life, whatever the issuer's clock says", async () => {
  const tokens = [jwt({ iat: 0, exp: 300, actor: "?>?>" }), jwt({ iat: 150, exp: 450 })];
  const { runner, sent, call } = await job(...tokens);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  for (const seconds of [0, 149, 1]) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    await call();
  }
  expect(sent).toEqual([0, 0, 1].map((at) => `Bearer ${tokens[at].value}`));
  expect(runner.requests[0]).toMatchObject({ v: "2", audience: "http://127.0.0.1/gates" });
});

test.each([
  [true, new Error("dropped")],
  [true, new Response(null, { status: 503 })],
  [false, new Response(null, { status: 401 })],
  [false, {}],
])("a runner that gives no token fails the call, transient: %s", async (transient, answer) => {
  const { call, sent } = await job(answer);
  await expect(call()).rejects.toMatchObject({ transient, message: expect.stringContaining("OIDC token") });
  expect(sent).toEqual([]);
});
