// Callers wait on hibernating sockets, so that the object holds no request and no timer, and is not billed meanwhile.
// Whoever loses a socket connects again and is told if the wait is over, so nothing is lost with it.
import type { Gate } from "../../api/gate.ts";
import { marksOn } from "../../rules/holds.ts";
import { isOpen, type RoundId } from "../../rules/round.ts";
import { CONTESTED_TOPIC, INBOX_TOPIC, roundTopic, type Watch } from "./store/logs.ts";
import type { Store } from "./store/store.ts";

type Sockets = Pick<DurableObjectState, "acceptWebSocket" | "getWebSockets">;

/** In characters, and so under 1 MiB. A larger gate is left for the caller to read. */
const LONGEST_MESSAGE = 300_000;

/** Answers with a socket, or with 204 if there is nothing left to wait for. */
export function acceptWaiter(sockets: Sockets, { item, rounds, messages }: Store, watch: Watch): Response {
  const round = "round" in watch && rounds.get(watch.round);
  const isOver = round
    ? !isOpen(round) && !marksOn(round, item.get()).contested
    : "inboxAfter" in watch && messages.lastSeq() > watch.inboxAfter;
  if (isOver) return new Response(null, { status: 204 });
  const { 0: client, 1: server } = new WebSocketPair();
  sockets.acceptWebSocket(server, round ? [roundTopic(round), CONTESTED_TOPIC] : [INBOX_TOPIC]);
  server.serializeAttachment(watch);
  return new Response(null, { status: 101, webSocket: client });
}

/** Those who wait for a round are sent its gate, which spares each of them a call. */
export function wakeWaiters(sockets: Sockets, topics: Set<string>, gateOf: (id: RoundId) => Gate): void {
  const waiters = new Set([...topics].flatMap((topic) => sockets.getWebSockets(topic).filter(isConnected)));
  topics.clear();
  // Null while the wait goes on.
  const messages = new Map<string, string | null>();
  const messageFor = (id: RoundId) => {
    const gate = messages.has(roundTopic(id)) ? null : gateOf(id);
    if (gate)
      messages.set(roundTopic(id), gate.state === "open" || gate.decision?.contested ? null : JSON.stringify(gate));
    return messages.get(roundTopic(id)) ?? null;
  };
  for (const socket of waiters) {
    const watch: Watch = socket.deserializeAttachment();
    const message = "round" in watch ? messageFor(watch.round) : "";
    if (message === null) continue;
    if (message && message.length <= LONGEST_MESSAGE) socket.send(message);
    socket.close(1000);
  }
}

const isConnected = (socket: WebSocket): boolean => socket.readyState === WebSocket.OPEN;
