// Comments whose purpose is to notify somebody, which an edit would not do.
import { mentionsOf } from "../../../rules/eligibility.ts";

import { isOpen, objectorsOf } from "../../../rules/round.ts";
import { explanationComment, notRerunComment, reminderComment } from "../../github/comments.ts";
import { audienceOf, pageFor } from "../state/views.ts";
import type { JobOf } from "../store/outbox.ts";
import { post } from "./posting.ts";
import type { Sender } from "./sender.ts";

export const explanation: Sender<JobOf<"explanation">> = {
  send(sending, { notes }) {
    const { rounds, standings } = sending.store;
    const names = new Set(
      notes.flatMap((note) => ("notice" in note && note.notice === "still-counts" ? [] : note.gates)),
    );
    const gates = [...names]
      .flatMap((name) => rounds.current(name) ?? [])
      .map((round) => ({
        round,
        objectors: objectorsOf(standings.get(round.name)),
        page: pageFor(sending, round),
      }));
    const body = explanationComment(notes, gates);
    return post(sending, body, { type: "note" });
  },
};

export const notRerun: Sender<JobOf<"not-rerun">> = {
  send(sending, job) {
    const { rounds, item } = sending.store;
    return post(sending, notRerunComment(rounds.get(job), job.run, job.cause, item.get().url), { type: "note" });
  },
};

export const reminder: Sender<JobOf<"reminder">> = {
  async send(sending, job) {
    const round = sending.store.rounds.get(job);
    if (!isOpen(round)) return;
    const body = reminderComment(round, mentionsOf(round, audienceOf(sending)), pageFor(sending, round));
    await post(sending, body, { type: "note" });
  },
};
