import { refusalComment } from "../../github/comments.ts";
import type { JobOf } from "../store/outbox.ts";
import { gateOf } from "../views.ts";
import type { Effect } from "./effect.ts";
import { post } from "./posting.ts";

export const explanation: Effect<JobOf<"explanation">> = {
  send: (sending, job) =>
    post(sending, refusalComment(gateOf(sending, sending.store.rounds.get(job)), job.refusal), { type: "note" }),
};
