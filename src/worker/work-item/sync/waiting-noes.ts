// A no can be deleted, edited or dismissed while it waits for its turn. It is judged as it was first read.
import { isDeepStrictEqual } from "node:util";
import type { Act, ReplyAct, ReviewAct } from "../../../rules/act.ts";
import { meaningOf, whatSurvives } from "../../../rules/meaning.ts";
import { readProse } from "../../../rules/text/prose.ts";
import { stateOf } from "../state/commit.ts";
import type { WaitingNo } from "../store/unjudged.ts";
import { dismissalOf, type FoundAct, mayBeAuthorized, type SyncContext } from "./sources.ts";

/** A request for changes from before the gate opened ends with its dismissal anyway. */
const isPost = (act: Act): act is ReplyAct | ReviewAct =>
  act.via === "reply" || (act.via === "review" && !act.precedes);

const noIn = (sync: SyncContext, act: Act) => (isPost(act) ? whatSurvives(meaningOf(stateOf(sync), act)) : null);

/** For an act that has been put off. */
export function keepNo(sync: SyncContext, { key, act }: FoundAct): void {
  const meaning = noIn(sync, act);
  if (!meaning || !isPost(act)) return;
  const { via, person, url, id, nodeId, position, at } = act;
  sync.store.waitingNoes.add({ key, post: { via, person, url, id, nodeId, position, at }, meaning });
}

function actOf({ post, meaning }: WaitingNo): Act {
  const blank = { text: "", prose: readProse(""), isMinimized: false, edit: null };
  return { ...post, ...blank, begunAt: post.at, verdict: null, inline: [], keptMeaning: meaning };
}

/** What a read has found, with each kept no in the place of a post that is gone or no longer says the same. */
export async function withKeptNoes(sync: SyncContext, found: FoundAct[]): Promise<FoundAct[]> {
  const { store, thread, lookups } = sync;
  const acts = new Set(found);
  for (const no of store.waitingNoes.all()) {
    const { key, post } = no;
    const shown = found.find((each) => each.key === key && isPost(each.act));
    if (shown) acts.delete(shown);
    else if (!mayBeAuthorized(await lookups.authorization(post.person))) {
      store.waitingNoes.remove(key);
      continue;
    }
    acts.add({
      ...(shown ?? { key, commentId: post.via === "reply" ? post.id : null }),
      act: shown && isDeepStrictEqual(noIn(sync, shown.act), no.meaning) ? shown.act : actOf(no),
      markJudged(result) {
        store.waitingNoes.remove(key);
        // This read may only have lagged, and the next one must not take the post for new.
        if (post.via === "reply") store.replies.put(post.id, "");
        else store.replies.addReview(post.id);
        shown?.markJudged(result);
      },
    });
    const dismissed = thread.reviews.find(({ nodeId, state }) => nodeId === post.nodeId && state === "DISMISSED");
    if (dismissed) acts.add(dismissalOf(post.nodeId, dismissed.updatedAt));
  }
  return [...acts];
}
