// What Cloudflare does between Durable Objects (calls, crashes, deploys), on the simulation's clock.
import { Directory } from "../../../src/index.ts";
import { databaseIn } from "./database.ts";
import { never, running } from "./life.ts";

const LATENCY = 3;
const INQUIRIES = ["logins", "firstAccount", "pushers"];

export class Platform {
  /** An item's object restarts when this many more awaits have been reached. */
  awaitsToCrash = 0;
  #world;
  #storage;
  #directories = new Map();
  #databases = new Map();

  constructor(world, storage) {
    this.#world = world;
    this.#storage = storage;
  }

  bindings = {
    WORK_ITEM: namespace((key, method, args) =>
      this.#cross(() => this.#world.itemNumbered(key.split("#")[1]).object.call(method, args)),
    ),
    DIRECTORY: namespace(async (name, method, args) => {
      const { clock, truth } = this.#world;
      const [sentAt, item] = [clock.now, running.getStore()?.item];
      const result = await this.#cross(() => this.directory(name)[method](...args));
      if (item && INQUIRIES.includes(method)) truth.inquiries.push({ item, sentAt, answeredAt: clock.now });
      return result;
    }),
  };

  /** Marks a point at which an object can restart. False if this life is over. */
  reachAwait(life) {
    if (life && !life.ended && !this.#world.observing && --this.awaitsToCrash === 0) life.item.object.restart();
    return !life?.ended;
  }

  /** A deploy restarts every object, with the new variables. */
  deploy() {
    for (const { object } of [...this.#world.items, ...this.#world.itemless.values()]) object.restart();
    this.#directories.clear();
  }

  databaseOf(name) {
    if (!this.#databases.has(name)) this.#databases.set(name, databaseIn(this.#storage, `o${this.#databases.size}`));
    return this.#databases.get(name);
  }

  directory(name) {
    if (!this.#directories.has(name)) {
      const { exec, ...rest } = this.databaseOf(name);
      const state = { storage: { sql: { exec }, ...rest }, getWebSockets: () => [] };
      this.#directories.set(name, new Directory(state, this.#world.env));
    }
    return this.#directories.get(name);
  }

  /** A call to an object. If its caller is an object too, it takes time, and the caller may restart on either side. */
  async #cross(call) {
    const caller = running.getStore();
    if (!caller) return call();
    if (!this.reachAwait(caller)) return never();
    await this.#world.clock.sleep(LATENCY);
    // The callee does not share its caller's fate.
    const result = await running.run(undefined, call);
    return this.reachAwait(caller) ? result : never();
  }
}

/** Arguments and results are copied, as they are between objects. */
function namespace(call) {
  const method =
    (name, key) =>
    async (...args) =>
      structuredClone(await call(name, key, structuredClone(args)));
  return { getByName: (name) => new Proxy({}, { get: (_, key) => method(name, key) }) };
}
