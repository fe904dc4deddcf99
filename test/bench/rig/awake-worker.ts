// The metered Worker, which also adds up how long objects cannot hibernate: while a call or a timer is open in them.
// For the controlled clock, where alarms are calls too. Runs in workerd.
import { AsyncLocalStorage } from "node:async_hooks";
import * as metered from "./metered-worker.ts";

/** The id of the object whose code is running. */
const current = new AsyncLocalStorage();
/** What keeps each object awake. */
const reasons = new Set();
let [awakeMs, countedTo] = [0, 0];

function catchUp() {
  const now = performance.now();
  awakeMs += new Set([...reasons].map(({ id }) => id)).size * (now - countedTo);
  countedTo = now;
}

/** Returns the function that ends it. */
function keepAwake(id) {
  const reason = { id };
  catchUp();
  reasons.add(reason);
  return () => {
    catchUp();
    reasons.delete(reason);
  };
}

const timers = new Map();
const [realSet, realClear] = [setTimeout, clearTimeout];
globalThis.setTimeout = (run, ms) => {
  const id = current.getStore();
  if (!id) return realSet(run, ms);
  const timer = realSet(() => {
    run();
    clearTimeout(timer);
  }, ms);
  timers.set(`${id} ${timer}`, keepAwake(id));
  return timer;
};
globalThis.clearTimeout = (timer) => {
  timers.get(`${current.getStore()} ${timer}`)?.();
  realClear(timer);
};

/** Calls are timed from outside, so that the wait for storage before an answer is counted. */
function timeCalls(namespaces, method) {
  const original = namespaces[method];
  namespaces[method] = function (...parameters) {
    const stub = original.apply(this, parameters);
    const timed =
      (name) =>
      (...input) =>
        Promise.resolve(stub[name](...input)).finally(keepAwake(stub.id.toString()));
    return new Proxy({}, { get: (_, name) => timed(name) });
  };
}

/** Makes every method of the class and of those that it extends run under its object's id. */
function identified(Base) {
  class Identified extends Base {}
  for (let level = Base.prototype; level !== Object.prototype; level = Object.getPrototypeOf(level)) {
    for (const name of Object.getOwnPropertyNames(level).filter((each) => each !== "constructor")) {
      Identified.prototype[name] = function (...input) {
        return current.run(this.ctx.id.toString(), () => Base.prototype[name].apply(this, input));
      };
    }
  }
  return Identified;
}

export class WorkItem extends identified(metered.WorkItem) {}
export class Directory extends identified(metered.Directory) {}

let timingCalls = false;

export default {
  async fetch(request, env, ctx) {
    if (!timingCalls)
      for (const method of ["get", "getByName"]) timeCalls(Object.getPrototypeOf(env.WORK_ITEM), method);
    timingCalls = true;
    const response = await metered.default.fetch(request, env, ctx);
    if (!request.url.endsWith("/__meter")) return response;
    catchUp();
    const reading = { awakeMs };
    awakeMs = 0;
    return Response.json({ ...(await response.json()), ...reading });
  },
};
