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
