import { SoftwarePasskey } from "./authenticator.ts";
import { runDemo } from "./demo.ts";
import { type Listener, listen, onLocalhost, sameOriginOnly } from "./listen.ts";
import { pageFor } from "./page/routes.ts";
import { approver, CONFIG, writer } from "./samples.ts";
import { Sandbox } from "./sandbox.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A checkout has no installed command to run. */
const COMMAND = import.meta.url.endsWith(".ts") ? "npx tsx src/cli/main.ts" : "npx --no tickmark";

/** Serves the page until interrupted, or with `demo` tells the story and returns. `port` is the page's. */
export async function runSandbox(options: { demo: boolean; port?: number }): Promise<void> {
  const interruption = new AbortController();
  const { signal } = interruption;
  const interrupt = (): void => interruption.abort(new Error("Interrupted."));
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  try {
    await (options.demo ? tellStory(signal) : servePage(options.port, signal));
  } catch (error) {
    // Ctrl-C is how the page is meant to end, but a demo cut short has proved nothing.
    if (options.demo || error !== signal.reason) throw error;
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  }
}

function tellStory(signal: AbortSignal): Promise<void> {
  const passkey = new SoftwarePasskey(approver);
  return withSandbox(new Sandbox({ passkeys: [passkey.entry] }), signal, (sandbox) => runDemo(sandbox, passkey));
}

async function servePage(port: number | undefined, signal: AbortSignal): Promise<void> {
  let serve = (_request: Request): Promise<Response> | Response =>
    new Response("The sandbox is starting.", { status: 503, headers: { refresh: "1" } });
  // Before anything slow, so that a taken port is reported at once.
  const page = await listenOn(port, (request) => serve(request));
  const webUrl = onLocalhost(page.url);
  try {
    await withSandbox(new Sandbox({ webUrl }), signal, async (sandbox) => {
      await sandbox.open("quiz");
      await sandbox.open("approval");
      serve = pageFor(sandbox).fetch;
      console.log(welcome(webUrl, sandbox));
      await sandbox.worker.crashed;
    });
  } finally {
    await page.close();
  }
}

async function withSandbox(sandbox: Sandbox, signal: AbortSignal, use: (it: Sandbox) => Promise<void>): Promise<void> {
  console.error("Starting the Worker under wrangler dev, with a local GitHub and Slack…");
  try {
    await sandbox.start(signal);
    const interrupted = new Promise<never>((_, reject) =>
      signal.addEventListener("abort", () => reject(signal.reason)),
    );
    await Promise.race([use(sandbox), sandbox.worker.crashed, interrupted]);
  } finally {
    await sandbox.stop();
  }
}

async function listenOn(port: number | undefined, handler: Parameters<typeof listen>[0]): Promise<Listener> {
  try {
    return await listen(sameOriginOnly(handler), port);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    throw new Error(`Port ${port} is taken. Choose another with --port, or leave it out to get a free one.`);
  }
}

function welcome(pageUrl: string, { worker, apiToken, issue, actions }: Sandbox): string {
  const { env } = actions.job({ repository: issue.repository, actor: writer, ...CONFIG.actions });
  return `
Open ${pageUrl} and tick a box, or make a passkey and answer with that.

To try the command line, in another terminal:

  export TICKMARK_URL=${worker.url}
  export TICKMARK_TOKEN=${apiToken}
  ${COMMAND} wait '${issue.reference}' spec-quiz

To call as a GitHub Actions job would, set these in place of the token:

  export ACTIONS_ID_TOKEN_REQUEST_URL='${env.ACTIONS_ID_TOKEN_REQUEST_URL}'
  export ACTIONS_ID_TOKEN_REQUEST_TOKEN=${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}

Nothing leaves this machine, and nothing is kept. Ctrl-C stops it.`;
}
