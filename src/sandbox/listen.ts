import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

export interface Listener {
  url: string;
  close(): Promise<void>;
}

/** Serves a web-standard handler on loopback. A handler that throws breaks the connection, as a network would. */
export async function listen(handler: (request: Request) => Promise<Response> | Response, port = 0): Promise<Listener> {
  const server = createServer(
    getRequestListener(
      async (request, { outgoing }) => {
        try {
          return await handler(request);
        } catch {
          outgoing.destroy();
          return new Response(null, { status: 500 });
        }
      },
      { overrideGlobalObjects: false },
    ),
  );
  // Closing an idle connection just as workerd reuses it would show as a failure that nobody asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

/** A loopback address by name. Browsers make no passkey for an IP address. */
export const onLocalhost = (url: string): string => `http://localhost:${new URL(url).port}`;

/** A free address, for a server that must know its own before it starts. */
export async function freeAddress(): Promise<string> {
  const { url, close } = await listen(() => new Response());
  await close();
  return onLocalhost(url);
}

/**
 * Guards a loopback server against the other pages open in the user's browser. Such a page names itself in `Origin`
 * when it posts, and shows in `Host` if it has pointed a name of its own at 127.0.0.1.
 */
export function sameOriginOnly(
  handler: (request: Request) => Promise<Response> | Response,
): (request: Request) => Promise<Response> | Response {
  return (request) => {
    const { hostname, origin } = new URL(request.url);
    const isOurs =
      ["127.0.0.1", "localhost"].includes(hostname) && (request.headers.get("origin") ?? origin) === origin;
    return isOurs ? handler(request) : new Response("The sandbox answers only its own page.", { status: 403 });
  };
}
