import { findItem } from "../../github/find.ts";
import { UpstreamError } from "../../upstream.ts";
import type { Effect } from "../effects/effect.ts";
import { autoOpen } from "../read/endings.ts";
import { lagsBehind } from "../read/plan.ts";
import { LAG_LIMIT } from "../schedule.ts";
import { track } from "../state/track.ts";
import type { JobOf } from "../store/outbox.ts";

/** Starts to track a pull request that no caller has asked about, because a policy puts a gate on it. */
export const discover: Effect<JobOf<"discover">> = {
  async send(sending, { repositoryId, number, doorbell }) {
    const { store, github, entry } = sending;
    const found = await findItem(github, number);
    if (!("repository" in found) || found.repositoryId !== repositoryId) {
      if (Date.now() - entry.since < LAG_LIMIT)
        throw new UpstreamError("github", "GitHub does not show the pull request yet.");
      return store.deliveries.forget([doorbell]);
    }
    store.transaction(() => {
      track(store, found);
      autoOpen(sending, found, []);
      if (lagsBehind(found, doorbell)) store.doorbells.add(doorbell);
    });
  },
  onAbandoned: ({ store }, { doorbell }) => store.deliveries.forget([doorbell]),
};
