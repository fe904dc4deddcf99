import * as z from "zod";
import { SlackChannel, SlackTs } from "./names.ts";

/** A work item as a caller names it. */
export interface ItemName {
  /** `owner/repo` */
  repository: string;
  number: number;
}

export const formatItem = ({ repository, number }: ItemName): string => `${repository}#${number}`;

const REFERENCE =
  /^(?:@?|https?:\/\/[^/]+\/)([A-Za-z0-9][\w-]{0,99}\/(?!\.\.?[#/])[\w.-]{1,100})(?:#|\/issues\/|\/pull\/)([1-9]\d{0,8})(?:[/?#].*)?$/;

/** `owner/repo#12`, or the item's address on GitHub. */
export const ItemReference = z
  .string()
  .trim()
  .transform((text, context): ItemName => {
    const [, repository, number] = REFERENCE.exec(text) ?? [];
    if (repository) return { repository, number: Number(number) };
    context.addIssue("expected owner/repo#12, or the address of an issue or pull request");
    return z.NEVER;
  });

export const Tracked = z.object({ workItem: z.string() }).meta({ id: "Tracked" });
export type Tracked = z.infer<typeof Tracked>;

export const Synced = z
  .object({
    workItem: z.string(),
    pending: z.int().describe("Replies and ticks that were read but must wait, as for a lookup that failed."),
  })
  .meta({ id: "Synced" });
export type Synced = z.infer<typeof Synced>;

export const SlackThread = z.strictObject({ channel: SlackChannel, threadTs: SlackTs }).meta({ id: "SlackThread" });
export type SlackThread = z.infer<typeof SlackThread>;

export const Items = z
  .object({ items: z.array(z.object({ number: z.int(), waiting: z.array(z.string()) })) })
  .meta({ id: "Items" });
export type Items = z.infer<typeof Items>;

export const ProblemDocument = z
  .object({ type: z.string(), title: z.string(), status: z.int(), code: z.string(), detail: z.string() })
  .meta({ id: "Problem" });
export type ProblemDocument = z.infer<typeof ProblemDocument>;

export const Erased = z
  .object({ workItem: z.string(), erased: z.int().describe("How many of the person's texts were removed.") })
  .meta({ id: "Erased" });
export type Erased = z.infer<typeof Erased>;
