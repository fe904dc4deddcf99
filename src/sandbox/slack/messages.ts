import * as z from "zod";

const text = (longest: number) => z.looseObject({ type: z.string(), text: z.string().min(1).max(longest) });

const Button = z.looseObject({
  type: z.literal("button"),
  text: text(75),
  action_id: z.string().max(255).optional(),
  value: z.string().max(2000).optional(),
  style: z.enum(["primary", "danger"]).optional(),
});

const TextInput = z.looseObject({ type: z.literal("plain_text_input"), action_id: z.string().max(255) });
export const LONGEST_INPUT = 3000;

const style = z.partialRecord(z.enum(["bold", "italic", "strike", "code"]), z.boolean()).optional();

const RichText = z.looseObject({
  type: z.enum(["rich_text_section", "rich_text_quote", "rich_text_preformatted"]),
  elements: z.array(
    z.discriminatedUnion("type", [
      z.looseObject({ type: z.literal("text"), text: z.string().min(1), style }),
      z.looseObject({ type: z.literal("link"), url: z.url(), text: z.string().optional(), style }),
    ]),
  ),
});
export type RichText = z.infer<typeof RichText>;

const block = z.looseObject({ block_id: z.string().max(255).optional() });

/** The kinds of block that the service sends, with Slack's limits. */
export const Blocks = z
  .array(
    z.discriminatedUnion("type", [
      block.extend({ type: z.literal("section"), text: text(3000) }),
      block.extend({ type: z.literal("rich_text"), elements: z.array(RichText).min(1) }),
      block.extend({ type: z.literal("input"), label: text(2000), element: TextInput }),
      block.extend({
        type: z.literal("actions"),
        elements: z
          .array(Button)
          .min(1)
          .max(25)
          .refine((buttons) => {
            const ids = buttons.flatMap(({ action_id }) => action_id ?? []);
            return new Set(ids).size === ids.length;
          }, "action_id must be unique within a block"),
      }),
    ]),
  )
  .max(50);

export type Block = z.infer<typeof Blocks>[number];
export type Button = z.infer<typeof Button>;

export interface Message {
  type: "message";
  channel: string;
  ts: string;
  user: string;
  /** As Slack carries it, with `&`, `<` and `>` escaped unless they are markup. */
  text: string;
  thread_ts?: string;
  subtype?: string;
  bot_id?: string;
  blocks?: Block[];
}

export function buttonsOf({ blocks = [] }: Message): Button[] {
  return blocks.flatMap((each) => (each.type === "actions" ? each.elements : []));
}

/** The `state.values` of a press: every input of the message, with null where nothing was typed. */
export function inputValues({ blocks = [] }: Message, typed = ""): object {
  const value = typed.slice(0, LONGEST_INPUT) || null;
  const inputs = blocks.filter((each) => each.type === "input");
  return Object.fromEntries(inputs.map(({ block_id, element }) => [block_id, { [element.action_id]: { value } }]));
}

/** What Slack does to the words that a person types. */
export function escapeText(typed: string): string {
  return typed.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
