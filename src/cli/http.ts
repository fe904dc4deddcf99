// Node's `fetch` takes as long to load as three bare starts, and a hook would pay that on every call.
import { request as http } from "node:http";
import { request as https } from "node:https";
import type { Reply, Sending } from "../client/connection.ts";

export function send(url: string, { method, headers, body, signal }: Sending): Promise<Reply> {
  const request = url.startsWith("https:") ? https : http;
  return new Promise((resolve, reject) => {
    const fail = (cause: unknown): void => reject(new Error("The request failed.", { cause }));
    request(url, { method, headers: { "user-agent": "tickmark", ...headers }, signal })
      .on("error", fail)
      .on("response", (response) => {
        const { statusCode: status = 0, headers } = response;
        const get = (name: string) => headers[name]?.toString() ?? null;
        const whole = (chunks: Buffer[]) =>
          resolve({ status, headers: { get }, arrayBuffer: async () => Buffer.concat(chunks) });
        response.toArray().then(whole, fail);
      })
      .end(body);
  });
}
