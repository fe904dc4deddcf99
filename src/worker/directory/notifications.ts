// One person's subscribed devices, and the notifications that they are owed. A push service that is down holds up only this.
import { isDeepStrictEqual } from "node:util";
import { Problem, problemOf } from "../../api/problem.ts";
import { configOf, ownerOf } from "../../common/config/config.ts";
import type { Passkey } from "../../common/config/options.ts";
import { log } from "../../log.ts";
import { pageOf } from "../../rules/kinds.ts";
import { earliest, HOUR, SECOND } from "../../time.ts";
import type { Env } from "../objects.ts";
import type { PushKey, Subscription } from "../web-push.ts";
import { approverCheck, type Known } from "./approver.ts";
import type { RoundEntry } from "./rounds.ts";

export interface Device extends Subscription {
  passkey: Passkey;
  /** The stamp of its latest session. It outlasts a session that lapses, but not one that is signed out of. */
  stamp: string;
}

/** Kept until the round ends, so that it notifies once. */
interface Notification {
  round: RoundEntry;
  /** The endpoints that have yet to get it. */
  owed: string[];
  tries: number;
  dueAt: number;
  known?: Known;
}

const MOST_DEVICES = 10;
/** About a day's worth. */
const MOST_TRIES = 35;

export class Notifications {
  readonly #storage: DurableObjectStorage;
  readonly #env: () => Env;
  readonly #sending = new Map<string, Promise<void>>();

  constructor(storage: DurableObjectStorage, env: () => Env) {
    this.#storage = storage;
    this.#env = env;
  }

  /** It is stored, and not derived from a secret, so that changing a secret silences no device. */
  async key(): Promise<PushKey> {
    const { kv } = this.#storage;
    const key = kv.get<PushKey>("push key");
    if (key) return key;
    const made = await (await import("../web-push.ts")).makeKey();
    if (!kv.get("push key")) kv.put("push key", made);
    return this.key();
  }

  /** The device that was seen longest ago makes room. */
  subscribe(device: Device): void {
    const others = this.#devices().filter(({ endpoint }) => endpoint !== device.endpoint);
    this.#storage.kv.put("devices", [...others, device].slice(-MOST_DEVICES));
  }

  /** Moves a subscription to the device's present session. False if it has ended. */
  renew(endpoint: string, stamp: string): boolean {
    const device = this.#devices().find((each) => each.endpoint === endpoint);
    if (device && device.stamp !== stamp) this.subscribe({ ...device, stamp });
    return device !== undefined;
  }

  unsubscribe(isOver: (device: Device) => boolean): void {
    const kept = this.#devices().filter((device) => !isOver(device));
    this.#storage.kv.put("devices", kept);
  }

  /** It returns before anything is sent. */
  async note(round: RoundEntry): Promise<void> {
    const { kv } = this.#storage;
    const key = `round ${round.repositoryId} ${round.number} ${round.name} ${round.round}`;
    const noted = kv.get<Notification>(key);
    const owed = this.#devices().map(({ endpoint }) => endpoint);
    if (round.state !== "open") kv.delete(key);
    else if (noted?.owed.length) kv.put(key, { ...noted, round });
    else if (!noted && owed.length) {
      kv.put(key, { round, owed, tries: 0, dueAt: Date.now() });
      // Begun here, since the alarm may be waiting for a service that hangs.
      this.#start(key);
      await this.#storage.setAlarm(Date.now());
    }
  }

  /** One round at a time, which keeps within the limit on an alarm's calls. */
  async retry(): Promise<void> {
    const owed = () => [...this.#storage.kv.list<Notification>({ prefix: "round " })].filter(([, n]) => n.owed.length);
    const [key] = owed().find(([, { dueAt }]) => dueAt <= Date.now()) ?? [];
    if (key) this.#start(key);
    await Promise.all(this.#sending.values());
    const next = earliest(owed().map(([, { dueAt }]) => dueAt));
    if (next !== null) await this.#storage.setAlarm(next);
  }

  #start(key: string): void {
    if (this.#sending.has(key)) return;
    const sending = this.#attempt(key).finally(() => this.#sending.delete(key));
    this.#sending.set(key, sending);
  }

  async #attempt(key: string): Promise<void> {
    const { kv } = this.#storage;
    const current = () => kv.get<Notification>(key);
    // The round can end, or a device be signed out, during any call.
    const change = (changes: Partial<Notification>) => current() && kv.put(key, { ...current(), ...changes });
    const devices = () => this.#devices().filter(({ endpoint }) => current()?.owed.includes(endpoint));
    const { round, tries, known } = current() as Notification;
    const note = (error: unknown) =>
      log("push.failed", { workItem: round.workItem, detail: problemOf(error).message, count: tries + 1 });
    try {
      const { github: login, githubId: id } = devices()[0]?.passkey ?? {};
      const mayAnswer =
        login && (await approverCheck(this.#env(), ownerOf(round.repository), { login, id }, known)(round));
      if (!mayAnswer) return void change({ owed: [] });
      if (mayAnswer !== true) return void change(mayAnswer);
      const send = async (device: Device) => {
        await this.#push(device, round);
        change({ owed: current()?.owed.filter((endpoint) => endpoint !== device.endpoint) });
      };
      await Promise.all(devices().map((device) => send(device).catch(note)));
    } catch (error) {
      note(error);
    }
    const dueAt = Date.now() + Math.min(SECOND * 2 ** tries, HOUR);
    change(tries < MOST_TRIES ? { tries: tries + 1, dueAt, known: undefined } : { owed: [] });
  }

  async #push(device: Device, round: RoundEntry): Promise<void> {
    const config = configOf(this.#env());
    const { push } = await import("../web-push.ts");
    const message = { title: round.title ?? round.name, url: pageOf(config.publicUrl, round, round) };
    const status = await push(config, await this.key(), device, message);
    if (status === 404 || status === 410) this.unsubscribe(({ endpoint }) => endpoint === device.endpoint);
    else if (status >= 300) throw new Problem("upstream-failed", `The push service answered HTTP ${status}.`);
  }

  /** A device counts only while the entry of its passkey stays as it was. */
  #devices(): Device[] {
    const { passkeys } = configOf(this.#env());
    const devices = this.#storage.kv.get<Device[]>("devices") ?? [];
    return devices.filter(({ passkey }) => passkeys.some((entry) => isDeepStrictEqual(entry, passkey)));
  }
}
