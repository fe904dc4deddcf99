// GitHub's manifest flow: a browser posts the manifest, GitHub sends it back with a code, and the code buys the App's key.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "@octokit/request";
import { Hono } from "hono";
import { html } from "hono/html";
import { secureHeaders } from "hono/secure-headers";
import { timingSafeEqual } from "hono/utils/buffer";
import * as z from "zod";
import { listen, sameOriginOnly } from "../../sandbox/listen.ts";
import { HOUR, SECOND } from "../../time.ts";
import { failureOf } from "../../worker/github/failure.ts";
import { EXIT, Failure, misuse } from "../exit.ts";
import type { AppManifest } from "./manifests.ts";

const CreatedApp = z.object({
  id: z.number(),
  slug: z.string(),
  html_url: z.url({ protocol: /^https?$/ }),
  pem: z.string(),
  webhook_secret: z.string(),
});
export type CreatedApp = z.infer<typeof CreatedApp>;

interface Flow {
  port: number | undefined;
  formUrl: string;
  apiUrl: string;
  manifest: AppManifest;
  onListening(address: string): void;
  /** Stores the App's secrets. The browser is told of success only after that. */
  keep(app: CreatedApp): Promise<void>;
}

type Html = ReturnType<typeof html>;

export async function createApp({ port, formUrl, apiUrl, manifest, onListening, keep }: Flow): Promise<CreatedApp> {
  const state = randomBytes(16).toString("hex");
  let finish = (_result: Promise<CreatedApp>): void => {};
  const finished = new Promise<CreatedApp>((resolve, reject) => {
    finish = resolve;
    const late = new Failure(EXIT.unread, "GitHub did not send the browser back within an hour. Run setup again.");
    setTimeout(reject, HOUR, late).unref();
  });
  // Kept, so that a reloaded page does not spend the code twice.
  let result: Promise<CreatedApp> | undefined;

  const pages = new Hono()
    // The default policy would have the browser post to GitHub with `Origin: null`.
    .use(secureHeaders({ referrerPolicy: "strict-origin" }))
    .get("/", (c) => {
      const redirect_url = new URL("/created", c.req.url).href;
      return c.html(startPage(`${formUrl}?state=${state}`, { ...manifest, redirect_url }));
    })
    .get("/created", async (c) => {
      const { code, state: returned = "" } = c.req.query();
      if (!code || !(await timingSafeEqual(returned, state))) {
        return c.html(page(html`<p>This answer is not for this run of setup. <a href="/">Start again.</a></p>`), 400);
      }
      result ??= convert(apiUrl, code).then((app) => keep(app).then(() => app));
      finish(result);
      return result.then(
        (app) => c.html(donePage(app)),
        () => c.html(page(html`<p>That failed. The terminal says why.</p>`), 502),
      );
    });

  const server = await listen(sameOriginOnly(pages.fetch), port).catch(({ code }: NodeJS.ErrnoException) => {
    throw misuse(`Could not listen on port ${port} (${code}). Choose another with --port, or leave it out.`);
  });
  try {
    onListening(`${server.url}/`);
    return await finished;
  } finally {
    // Closing breaks every connection, and the last page is still on its way.
    await sleep(SECOND / 4);
    await server.close();
  }
}

async function convert(baseUrl: string, code: string): Promise<CreatedApp> {
  const advice = "If GitHub lists the new App, delete it. Then run tickmark setup again.";
  const options = { baseUrl, code, request: { signal: AbortSignal.timeout(30 * SECOND) } };
  const response = await request("POST /app-manifests/{code}/conversions", options).catch((error: unknown) => {
    throw new Failure(EXIT.unread, `The App's key could not be fetched. ${failureOf(error, code).message}\n${advice}`);
  });
  const { data } = CreatedApp.safeParse(response.data);
  if (data) return data;
  throw new Failure(EXIT.unread, `GitHub's answer lacks the App's key or webhook secret. ${advice}`);
}

function page(content: Html): Html {
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><title>Set up tickmark</title>
<body style="font: 1rem/1.5 system-ui; max-width: 36rem; margin: 4rem auto"><h1>Set up tickmark</h1>${content}</body></html>`;
}

function startPage(action: string, manifest: AppManifest & { redirect_url: string }): Html {
  const permissions = Object.entries(manifest.default_permissions).map(
    ([name, level]) => html`<li>${name}: ${level}</li>`,
  );
  return page(html`<p>GitHub will ask you to confirm a ${manifest.public ? "public" : "private"} App that delivers to
<code>${manifest.hook_attributes.url}</code>, with these permissions:</p><ul>${permissions}</ul>
<form method="post" action="${action}"><input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">
<button style="font: inherit">Create the GitHub App</button></form>`);
}

function donePage({ slug, html_url }: CreatedApp): Html {
  return page(html`<p>${slug} is created, and its secrets are saved.</p>
<p>Go back to the terminal and upload them. Then <a href="${html_url}/installations/new">install the App</a>.</p>`);
}
