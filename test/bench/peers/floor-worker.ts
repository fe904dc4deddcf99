// The least that a durable receiver of deliveries can do: verify the signature and write one row. Runs in workerd.
import { DurableObject } from "cloudflare:workers";
import { createHmac, timingSafeEqual } from "node:crypto";

export class Rows extends DurableObject {
  constructor(ctx, env) {
    super(ctx, env);
    ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, comment INTEGER)");
  }

  add(comment) {
    this.ctx.storage.sql.exec("INSERT INTO rows (comment) VALUES (?)", comment);
  }

  count() {
    return this.ctx.storage.sql.exec("SELECT count(*) AS rows FROM rows").one();
  }
}

export default {
  async fetch(request, env) {
    if (request.method === "GET") {
      const number = new URL(request.url).searchParams.get("item");
      return Response.json(number ? await env.ROWS.getByName(number).count() : {});
    }
    const body = await request.text();
    const expected = Buffer.from(`sha256=${createHmac("sha256", env.SECRET).update(body).digest("hex")}`);
    const given = Buffer.from(request.headers.get("x-hub-signature-256") ?? "");
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return new Response(null, { status: 401 });
    }
    const { issue, comment } = JSON.parse(body);
    await env.ROWS.getByName(String(issue.number)).add(comment.id);
    return new Response(null, { status: 202 });
  },
};
