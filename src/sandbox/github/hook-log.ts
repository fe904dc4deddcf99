import { timestamp } from "./payloads.ts";

export interface HookAttempt {
  guid: string;
  event: string;
  payload: { action?: string; installation?: { id: number }; repository?: { id: number } };
  at: number;
  /** What the Worker answered; 0 if it did not. */
  status: number;
}

const ATTEMPTS_KEPT = 100;

/** The App's recent deliveries, as its settings page and the API list them. */
export class HookLog {
  /** Newest first. */
  readonly entries: object[] = [];
  #lastId = 0;

  record({ guid, event, payload, at, status }: HookAttempt): void {
    this.entries.unshift({
      id: ++this.#lastId,
      guid,
      delivered_at: timestamp(at),
      redelivery: false,
      status: describe(status),
      status_code: status,
      event,
      action: payload.action ?? null,
      installation_id: payload.installation?.id ?? null,
      repository_id: payload.repository?.id ?? null,
    });
    this.entries.splice(ATTEMPTS_KEPT);
  }
}

function describe(status: number): string {
  if (status === 0) return "failed to connect to host";
  return status < 300 ? "OK" : `Invalid HTTP Response: ${status}`;
}
