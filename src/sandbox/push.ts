/** Stands in for every browser's push service. Like those it cannot read a message, and it reaches no device. */
export async function servePush(request: Request): Promise<Response> {
  const { headers } = request;
  const { byteLength } = await request.arrayBuffer();
  if (!headers.get("authorization")?.startsWith("vapid t=")) return new Response(null, { status: 401 });
  const isWhole = headers.get("ttl") && headers.get("content-encoding") === "aes128gcm" && byteLength <= 4096;
  return new Response(null, { status: isWhole ? 201 : 400 });
}
