import { hashOf } from "../../gates/history.ts";
import { roundsOf } from "../../gates/kinds/kind.ts";
import { type Reading, readReply } from "../../gates/reply.ts";
import type { Written } from "../../gates/timeline.ts";
import { commentsOf, type Reply } from "../../github/thread.ts";
import { SELF_MARKER } from "../../text/markers.ts";
import { type Line, readProse } from "../../text/prose.ts";
import { ignore } from "../refusals.ts";
import type { JudgedReply } from "../store/replies.ts";
import { type Activity, activityOf, type Read, type Source } from "./source.ts";

export const replyKey = ({ id }: Reply): string => `reply ${id}`;

/** Comments that people typed on GitHub. */
export const replies: Source = async (read) => {
  const activities: Activity[] = [];
  for (const reply of commentsOf(read.thread)) {
    const activity = read.store.writes.purposeOf(reply.id) ? null : await activityIn(read, reply);
    if (activity) activities.push(activity);
  }
  return activities;
};

/** Null for a comment that is not to be read: a stranger's, or one that has been read as it stands. */
async function activityIn(read: Read, reply: Reply): Promise<Activity | null> {
  const { store, config, lookups } = read;
  const { id, author, body, createdAt: at, editedAt } = reply;
  if (!author || author.bot || id <= store.item.get().trackedAfter) return null;
  const earlier = store.replies.find(id);
  if (earlier && (earlier.counted || editedAt === null || earlier.hash === hashOf(body))) return null;

  const authorization = await lookups.authorization(author);
  const prose = (authorization === "eligible" || authorization === "lookup-failed") && readProse(body);
  const marked = prose && [SELF_MARKER, ...config.agentMarkers].some(prose.carries);
  if (!prose || marked || reply.isMinimized) {
    ignore(store, author.login, !prose ? "unauthorized-actor" : marked ? "marked" : "minimized");
    return null;
  }

  const typed = { at, commentId: id };
  const reading = editedAt === null ? readAt(read, prose.lines, typed) : readEdited(read, reply, prose.lines, earlier);
  const origin = { actor: author.login, via: "reply", slack: null } as const;
  const forInbox = !earlier && !reply.editedByOther;
  return {
    key: replyKey(reply),
    commentId: id,
    at,
    isTick: false,
    ...activityOf(read, {
      origin,
      person: author,
      authorization,
      text: body,
      reading,
      forInbox,
      at,
      actedAt: at,
      typed,
      comment: reply.url,
    }),
    markJudged: (counted) => store.replies.put(id, { hash: hashOf(body), command: reading.command, counted }),
  };
}

/** An edit may have made an answer or a command, or unmade one that was never read. Either is refused, not lost. */
function readEdited(read: Read, reply: Reply, lines: Line[], earlier: JudgedReply | undefined): Reading {
  const now = readAt(read, lines, { at: reply.updatedAt, commentId: Infinity });
  const unread = earlier
    ? null
    : readAt(read, readProse(reply.firstBody).lines, { at: reply.createdAt, commentId: reply.id });
  const attempt = now.attempts[0] ?? unread?.attempts[0];
  const delivered = earlier ? earlier.command : reply.editedByOther ? null : now.command;
  const lostCommand = [now.command, reply.editedByOther && unread?.command].some(
    (command) => command && command !== delivered,
  );
  const refusal = { rounds: attempt ? roundsOf(attempt) : [], refused: "edited" } as const;
  return { command: now.command, attempts: attempt || lostCommand ? [refusal] : [], outranked: [] };
}

function readAt({ store, config }: Read, lines: Line[], written: Written): Reading {
  return readReply(lines, written, store.rounds.around(written.at), config.keywords);
}
