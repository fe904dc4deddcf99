// Comments whose purpose is to notify somebody, which an edit would not do.
import { mentionsOf } from "../../gates/audience.ts";
import { isOpen } from "../../gates/round.ts";
import { explanationComment, reminderComment } from "../../github/comments.ts";
import { audienceOf } from "../state/views.ts";
import type { JobOf } from "../store/outbox.ts";
import { post } from "./posting.ts";
import type { Sender } from "./sender.ts";

export const explanation: Sender<JobOf<"explanation">> = {
  send(sending, { notes }) {
    const names = new Set(notes.flatMap(({ gates }) => gates));
    const rounds = [...names].flatMap((name) => sending.store.rounds.current(name) ?? []);
    return post(sending, explanationComment(notes, rounds), { type: "note" });
  },
};

export const reminder: Sender<JobOf<"reminder">> = {
  async send(sending, job) {
    const round = sending.store.rounds.get(job);
    if (isOpen(round))
      await post(sending, reminderComment(round, mentionsOf(round, audienceOf(sending))), { type: "note" });
  },
};
