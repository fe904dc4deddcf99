/** Stands for the base class in `cloudflare:workers`, which only the runtime may construct. */
export class DurableObject {
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
}
