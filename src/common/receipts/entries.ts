// Reads a receipt, an export or one line of it. Only receipts are believed, but people read an export's other fields,
// so a line that says anything else than its receipt is refused.
import { hash, type KeyObject } from "node:crypto";
import { type Answer, Decision } from "../../api/gate.ts";
import { answerText } from "../../rules/text/reply.ts";
import { sortedJson } from "../../rules/text/sorted-json.ts";
import { publicRequest } from "../passkeys/statement.ts";
import { type Genuine, NO_RECEIPT, openReceipt, parseJson, ReceiptRefused, type Verified } from "./verify.ts";

type Fields = Record<string, unknown>;

export interface Entry extends Genuine {
  /** A receipt by itself, and no export's line. */
  isBare: boolean;
  /** The answers of an export's line, with the words that its receipt vouches for. */
  answers: Answer[];
}

/** Each receipt in turn. Throws ReceiptRefused at the first entry that is not genuine. */
export async function* entriesIn(lines: AsyncIterable<string>, keys: KeyObject[]): AsyncGenerator<Entry> {
  for await (const { json, number } of valuesIn(lines)) {
    const isBare = !(isObject(json) && ("receipt" in json || "workItem" in json));
    try {
      if (isBare)
        yield { ...openReceipt(json, keys, number === 1 ? NO_RECEIPT : "It is not a receipt"), isBare, answers: [] };
      else if (!isUndecided(json)) yield { ...openLine(json, keys), isBare };
    } catch (error) {
      if (!(error instanceof ReceiptRefused) || (isBare && number === 1)) throw error;
      throw new ReceiptRefused(`Line ${number}: ${error.message}`);
    }
  }
}

/** JSON Lines, or one indented value. */
async function* valuesIn(lines: AsyncIterable<string>): AsyncGenerator<{ json: unknown; number: number }> {
  const indented: string[] = [];
  let [number, isFirst] = [0, true];
  for await (const line of lines) {
    number++;
    if (!line.trim()) continue;
    if (indented.length || (isFirst && !isJson(line))) indented.push(line);
    else yield { json: parseJson(line, `Line ${number} is damaged or cut short`), number };
    isFirst = false;
  }
  if (indented.length) yield { json: parseJson(indented.join("\n"), NO_RECEIPT), number: 1 };
}

/** A line that `export --all` writes for a round that ended with no decision. It has no receipt, and claims no answer. */
const isUndecided = (line: Fields): boolean =>
  line.passed === false &&
  typeof line.state === "string" &&
  line.state !== "decided" &&
  !("outcome" in line || "receipt" in line);

function openLine({ receipt, ...line }: Fields, keys: KeyObject[]): Omit<Entry, "isBare"> {
  if (!receipt) throw new ReceiptRefused("The decision has no receipt. Export it with --receipts.");
  const genuine = openReceipt(receipt, keys, "Its receipt is not one");
  const signed = asExported(genuine.decision, line);
  // A field that no decision has, such as an auditor's note, claims nothing.
  const claims = Object.keys(line).filter((field) => field in signed || field in Decision.shape);
  const field = claims.find((each) => sortedJson(line[each]) !== sortedJson(signed[each]));
  if (field) throw new ReceiptRefused(`The line's ${field} is not what its receipt says.`);
  return { ...genuine, answers: signed.answers };
}

/** The line that a receipt stands for. It has only hashes of words, so the line's own are taken where they fit. */
function asExported(decision: Verified, line: Fields): Fields & { answers: Answer[] } {
  const answers = decision.answers.map(({ textSha256, ...answer }, at) => {
    const text: unknown = Array.isArray(line.answers) ? line.answers[at]?.text : null;
    return { ...answer, text: typeof text === "string" && hash("sha256", text) === textSha256 ? text : null };
  });
  const reply = answers.at(-1)?.text ?? null;
  const request = line.request as Decision["request"];
  const isSignedRequest = isObject(request) && sortedJson(publicRequest(request)) === sortedJson(decision.request);
  return {
    ...decision,
    state: "decided",
    answers,
    text: reply && (decision.kind === "question" ? answerText(reply) : undefined),
    request: isSignedRequest ? request : decision.request,
  };
}

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

function isJson(text: string): boolean {
  try {
    JSON.parse(text.trim());
    return true;
  } catch {
    return false;
  }
}
