import * as z from "zod";
import { oneLine, SlackChannel, SlackTs } from "./names.ts";
import { STATUSES } from "./problem.ts";

export interface ItemName {
  /** `owner/repo` */
  repository: string;
  number: number;
}

/** An item whose issue the service opens when it is first needed, or one that has no thread. */
export interface KeyedItem {
  repository: string;
  key: string;
}

/** A work item as a caller names it. */
export type ItemRef = ItemName | KeyedItem;

/** GitHub's numbers are 32-bit integers. Inside the service, an item with no thread has a number beyond them. */
export const LARGEST_NUMBER = 2 ** 31 - 1;
export const hasThread = ({ number }: { number: number }): boolean => number <= LARGEST_NUMBER;

export const ItemKey = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,62}$/, "expected up to 63 of a-z, 0-9 and -, starting with a letter");

export const formatItem = (item: ItemRef): string => `${item.repository}#${"key" in item ? item.key : item.number}`;

const REPOSITORY = /([A-Za-z0-9][\w-]{0,99}\/(?!\.\.?[#/])[\w.-]{1,100})/.source;
const NUMBERED = new RegExp(`^(?:@?|https?://[^/]+/)${REPOSITORY}(?:#|/issues/|/pull/)([1-9]\\d{0,8})(?:[/?#].*)?$`);
const KEYED = new RegExp(`^@?${REPOSITORY}#(.*)$`);

/** `owner/repo#12`, `owner/repo#a-key`, or the item's address on GitHub. */
export const ItemReference = z
  .string()
  .trim()
  .transform((text, context): ItemRef => {
    const [, repository, id = ""] = NUMBERED.exec(text) ?? KEYED.exec(text) ?? [];
    if (repository && ItemKey.safeParse(id).success) return { repository, key: id };
    if (repository && NUMBERED.test(text)) return { repository, number: Number(id) };
    context.addIssue(
      "expected owner/repo#12, owner/repo#a-key in lower case, or the address of an issue or pull request",
    );
    return z.NEVER;
  });

export const ItemTitle = oneLine(256).describe(
  "For a key: the title of its issue, if this opens one. Default: the key.",
);

export const ItemRequest = z.strictObject({ title: ItemTitle.optional() });
export type ItemRequest = z.infer<typeof ItemRequest>;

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
  .object({
    items: z.array(
      z.object({
        number: z.int(),
        key: z.string().optional().describe("Names an item that has no thread. Its `number` serves only as `after`."),
        waiting: z.array(z.string()),
      }),
    ),
  })
  .meta({ id: "Items" });
export type Items = z.infer<typeof Items>;

const CODES = Object.entries(STATUSES).map(([code, status]) => `${code} (${status})`);
const Code = z.string().describe(`Stable, and explained by \`detail\`: ${CODES.join(", ")}.`);

export const ProblemDocument = z
  .object({ type: z.string(), title: z.string(), status: z.int(), code: Code, detail: z.string() })
  .extend({ field: z.string().optional().describe("With a 422: the request's field at fault.") })
  .meta({ id: "Problem" });
export type ProblemDocument = z.infer<typeof ProblemDocument>;

export const Erased = z
  .object({ workItem: z.string(), erased: z.int().describe("How many of the person's texts were removed.") })
  .meta({ id: "Erased" });
export type Erased = z.infer<typeof Erased>;
