// Callers wait on hibernating sockets, so that the object holds no request and no timer, and is not billed meanwhile.
// A socket carries no news. Its closing only says "read again", so losing one loses nothing.
import { isOpen } from "../gates/round.ts";
import type { Tables } from "./store/store.ts";
import { INBOX_TOPIC, roundTopic, type Watch } from "./topics.ts";

type Sockets = Pick<DurableObjectState, "acceptWebSocket" | "getWebSockets">;

/** Answers with a socket, or with 204 if there is nothing left to wait for. */
export function acceptWaiter(
  sockets: Sockets,
  { rounds, messages }: Tables<"rounds" | "messages">,
  watch: Watch,
): Response {
  const isOver = "round" in watch ? !isOpen(rounds.get(watch.round)) : messages.lastSeq() > watch.inboxAfter;
  if (isOver) return new Response(null, { status: 204 });
  const { 0: client, 1: server } = new WebSocketPair();
  sockets.acceptWebSocket(server, ["round" in watch ? roundTopic(watch.round) : INBOX_TOPIC]);
  return new Response(null, { status: 101, webSocket: client });
}

/** Returns whether there were any. */
export function wakeWaiters(sockets: Sockets, topics: Set<string>): boolean {
  const waiters = [...topics].flatMap((topic) => sockets.getWebSockets(topic));
  for (const socket of waiters) socket.close(1000);
  topics.clear();
  return waiters.length > 0;
}
