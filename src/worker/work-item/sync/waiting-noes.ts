// A no can be deleted, edited or dismissed while it waits for its turn. What a read has shown is judged all the same.
import type { Act, ReplyAct, ReviewAct } from "../../../rules/act.ts";
import type { Person } from "../../../rules/eligibility.ts";
import {
  meaningOf,
  stakeOf,
  stakeOfAct,
  takesBackAllOf,
  takingBackBoth,
  whatSurvives,
} from "../../../rules/meaning.ts";
import { readProse } from "../../../rules/text/prose.ts";
import { stateOf } from "../state/commit.ts";
import { noteContested } from "../state/contested.ts";
import type { WaitingNo } from "../store/unjudged.ts";
import { bareReviews, dismissalOf, type FoundAct, mayBeAuthorized, SOURCES, type SyncContext } from "./sources.ts";

/** The acts that a read shows, and each kept no that it does not. If a source fails, the noes that show are kept, and contest their gates. */
export async function findActs(sync: SyncContext): Promise<FoundAct[]> {
  const acts: FoundAct[] = [];
  try {
    for (const source of SOURCES) acts.push(...(await source(sync)));
  } catch (error) {
    acts.push(...(await bareReviews(sync)));
    sync.store.transaction(() => putOffNoes(sync, acts));
    throw error;
  }
  const kept = sync.store.waitingNoes.all();
  const others = acts.filter((found) => !kept.some((no) => isOf(no, found)));
  for (const no of kept) {
    const shown = acts.find((found) => isOf(no, found));
    others.push(...(await actsOf(sync, no, shown)));
  }
  return others;
}

/** A request for changes from before the gate opened ends with its dismissal anyway. */
const isPost = (act: Act): act is ReplyAct | ReviewAct =>
  act.via === "reply" || (act.via === "review" && !act.precedes);

const isOf = (no: WaitingNo, { key, act }: FoundAct): boolean => key === no.key && isPost(act);

/** For an act that has been put off. A later reading adds to the kept one, and takes nothing from it. */
export function keepNo(sync: SyncContext, { key, act }: FoundAct): void {
  if (!isPost(act)) return;
  const { waitingNoes } = sync.store;
  const [meaning, kept] = [whatSurvives(meaningOf(stateOf(sync), act)), waitingNoes.find(key)?.meaning];
  const { via, person, url, id, nodeId, position, at } = act;
  if (!meaning) return;
  const post = { via, person, url, id, nodeId, position, at };
  waitingNoes.put({ key, post, meaning: kept ? takingBackBoth(kept, meaning) : meaning });
}

function putOffNoes(sync: SyncContext, found: FoundAct[]): void {
  const { item, waitingNoes } = sync.store;
  for (const each of found) keepNo(sync, each);
  const [noes, { waiting, heldOn = [] }] = [waitingNoes.all(), item.get()];
  const since = Object.fromEntries(noes.map(({ key }) => [key, Date.now()]));
  if (noes.length) item.update({ waiting: { ...since, ...waiting }, waitsOnlyForRecords: false });
  const state = stateOf(sync);
  const stakes = [
    ...noes.map(({ meaning, post }) => stakeOf(state, meaning, post.position)),
    ...found.map(({ act }) => stakeOfAct(state, act)),
  ];
  noteContested(sync, [...new Set([...heldOn, ...stakes.flatMap(({ gates, takesBack }) => (takesBack ? gates : []))])]);
}

/** The post as this read shows it, unless that has lost some of the no. */
async function actsOf(sync: SyncContext, no: WaitingNo, shown: FoundAct | undefined): Promise<FoundAct[]> {
  const { store, thread, lookups } = sync;
  const { key, post } = no;
  const isWhole = shown && isPost(shown.act) && takesBackAllOf(meaningOf(stateOf(sync), shown.act), no.meaning);
  if (shown && !isWhole) keepNo(sync, shown);
  // By the account, since its login may have changed.
  const writer = isWhole ? null : await lookups.user({ github: post.person.login, githubId: post.person.id });
  if (!shown && writer !== "failed" && !mayBeAuthorized(await lookups.authorization(writer ?? post.person))) {
    store.waitingNoes.remove(key);
    return [];
  }
  const found: FoundAct = {
    ...(shown ?? { key, commentId: post.via === "reply" ? post.id : null }),
    act: isWhole ? shown.act : keptAct(sync, no, writer),
    markJudged(result) {
      store.waitingNoes.remove(key);
      // This read may only have lagged, and the next one must not take the post for new.
      if (post.via === "reply") store.replies.put(post.id, "");
      else store.replies.addReview(post.id);
      shown?.markJudged(result);
    },
  };
  const dismissed = thread.reviews.find(({ nodeId, state }) => nodeId === post.nodeId && state === "DISMISSED");
  return dismissed ? [found, dismissalOf(post.nodeId, dismissed.updatedAt)] : [found];
}

function keptAct({ store }: SyncContext, { key, post }: WaitingNo, writer: Person | null | "failed"): Act {
  return {
    ...post,
    ...(writer === "failed" ? { lookupFailed: true } : { person: writer ?? post.person }),
    text: "",
    prose: readProse(""),
    isMinimized: false,
    edit: null,
    begunAt: post.at,
    verdict: null,
    inline: [],
    // Read as it is judged, since its words can be erased during a lookup.
    keptMeaning: () => store.waitingNoes.find(key)?.meaning,
  };
}
