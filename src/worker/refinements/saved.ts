// A thread saved by `gh issue view --json comments`, judged offline by the same rule as a live one.
import * as z from "zod";
import { formatItem } from "../../api/item.ts";
import { describeIssues } from "../../api/problem.ts";
import type { Refinements } from "../../api/refinements.ts";
import type { Person } from "../../rules/eligibility.ts";
import { DEFAULT_KEYWORDS } from "../../rules/text/keywords.ts";
import { screener, selectRefinements } from "./authority.ts";
import { itemAt } from "./declarations.ts";

const ISSUES_SHOWN = 3;

// Logins and addresses stand unquoted in the digest, so each must be one word.
const Address = z.string().regex(/^[!-~]*$/, "expected an address");

/** `gh` gives a deleted account as an empty login, and a bot as `app/name` where it tells bots apart at all. */
const Author = z
  .object({
    login: z
      .string()
      .regex(/^[\p{L}\p{M}\p{N}_./[\]-]*$/u, "expected a login")
      .nullish(),
    is_bot: z.boolean().optional(),
    __typename: z.string().optional(),
  })
  .nullish()
  .transform((author): Person | null => {
    if (!author?.login) return null;
    const { login, is_bot, __typename = "User" } = author;
    return { login, id: 0, bot: is_bot || __typename !== "User" || /^app\/|\[bot\]$/.test(login) };
  });

const Saved = z.object({
  url: Address.optional(),
  title: z.string().nullish(),
  body: z.string().nullish(),
  author: Author,
  comments: z.array(
    z.object({
      author: Author,
      body: z.string(),
      createdAt: z.iso.datetime({ offset: true }),
      url: Address.default(""),
      isMinimized: z.boolean().default(false),
      includesCreatedEdit: z.boolean().default(false),
      /** Null stands for a lookup that failed. */
      writeAccess: z.boolean().nullish(),
    }),
  ),
});

/** `caveats` tell what the file could not say. */
export function judgeSaved(text: string, agentMarkers: string[]): { refinements: Refinements; caveats: string[] } {
  const { url, title, body, author, comments: saved } = parse(text);
  // Each comment has an author object of its own, so one comment's writeAccess vouches for no other.
  const asked = saved.filter(({ author, writeAccess }) => writeAccess !== null && author && !author.bot);
  const writes = new Map(asked.map(({ author, writeAccess }) => [author, writeAccess === true]));
  const access = (person: Person) => writes.get(person);
  const screen = screener(access, { keywords: DEFAULT_KEYWORDS, agentMarkers });
  const comments = saved.map(({ author, body, createdAt, url, isMinimized }, position) => {
    const id = Number(/#issuecomment-(\d+)$/.exec(url)?.[1] ?? position);
    return screen({ id, url, author, body, createdAt, minimized: isMinimized, editedAt: null, editor: null });
  });

  const item = itemAt(url ?? saved[0]?.url ?? "");
  const home = { repository: item?.repository ?? "", host: item?.host ?? "" };
  const workItem = item ? formatItem(item) : "a saved thread";
  const thread = { ...home, workItem, title: title ?? "", body: body ?? "", author: author?.login ?? null, comments };
  const refinements = selectRefinements(thread, access);
  if (!refinements) throw new Error("No commenter's write access is known: writeAccess is null wherever it matters.");

  const caveats = [
    asked.length > 0 &&
      saved.every(({ writeAccess }) => writeAccess === undefined) &&
      'No comment has a writeAccess field, so none counts. Add "writeAccess": true where the author has it.',
    asked.some(({ writeAccess, includesCreatedEdit }) => writeAccess && includesCreatedEdit) &&
      "Some comments were edited, and the file does not say by whom. They are taken as their authors' words.",
  ];
  return { refinements, caveats: caveats.filter((caveat) => typeof caveat === "string") };
}

function parse(text: string): z.infer<typeof Saved> {
  const advice = "Save it with: gh issue view 12 --json title,body,author,url,comments";
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which would put a stranger's words in the digest.
    const position = /at position \d+/.exec(String(error))?.[0];
    throw new Error(
      `The file is ${text.trim() ? "not valid JSON" : "empty"}${position ? ` ${position}` : ""}. ${advice}`,
    );
  }
  const { data, error } = Saved.safeParse(json);
  if (data) return data;
  const issues = describeIssues({ issues: error.issues.slice(0, ISSUES_SHOWN) });
  throw new Error(`The file is not a saved thread (${issues}). ${advice}`);
}
