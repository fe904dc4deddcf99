// What a file's receipts say when they are read together, in whatever order they come.
import { artefactsOf } from "../../rules/holds.ts";
import { wholeSecond } from "../../time.ts";
import type { Entry } from "./entries.ts";
import { requireSignatures, type Signers } from "./passkeys.ts";
import { type Expected, type Genuine, ReceiptRefused, type Verified, whyUnrelated, whyUnusable } from "./verify.ts";

type RoundOf = Pick<Verified, "workItem" | "openedAt" | "round">;

/** A request for changes, or the overturning of a pass. */
type No = RoundOf & { at: string };

/** Rounds count from 1 again after a loss of storage, so the time comes first. */
const inOrder = (a: RoundOf, b: RoundOf): number =>
  Date.parse(a.openedAt) - Date.parse(b.openedAt) || a.round - b.round;

export class Findings {
  readonly #expected: Expected;
  readonly #signers: Signers | undefined;
  readonly #matches: Entry[] = [];
  /** By subject. */
  readonly #noes = new Map<string, No[]>();
  /** With no gate expected, each gate that was asked about the rest. The caller may mean any, so all must pass. */
  readonly #asked = new Set<string>();
  #whyOtherGate: string | null = null;
  #whyUnrelated: string | null = null;
  #whyUnusable: string | null = null;
  #whyUnsigned: string | null = null;

  constructor(expected: Expected, signers?: Signers) {
    this.#expected = expected;
    this.#signers = signers;
  }

  async add(receipt: Entry): Promise<void> {
    const { decision } = receipt;
    // Even if it does not match, since it may be on another item or run than the pass that it ends.
    if (!decision.passed || decision.overturnedAt) this.#addNo(decision);
    const otherGate = whyUnrelated(decision, { gate: this.#expected.gate });
    const [unrelated, unusable] = [whyUnrelated(decision, this.#expected), whyUnusable(decision, this.#expected)];
    if (!this.#expected.gate && !unrelated && isAbout(decision, this.#expected)) this.#asked.add(decision.gate);
    if (otherGate) this.#whyOtherGate = otherGate;
    else if (unrelated) this.#whyUnrelated = unrelated;
    else if (unusable) this.#whyUnusable = unusable;
    else {
      const unsigned = await whyUnsigned(receipt, this.#signers);
      if (unsigned) this.#whyUnsigned = unsigned;
      else this.#matches.push(receipt);
    }
  }

  /** The matching passes that hold, and the matching requests for changes, oldest first, and the gates that void the passes. */
  get matches(): { passes: Entry[]; rejections: Entry[]; unpassed: string[] } {
    const all = this.#matches.toSorted((a, b) => inOrder(a.decision, b.decision));
    const passes = all.filter(({ decision }) => decision.passed && !this.#isEnded(decision));
    const passed = new Set(passes.map(({ decision }) => decision.gate));
    const unpassed = passes.length ? [...this.#asked].filter((gate) => !passed.has(gate)) : [];
    return { passes, rejections: all.filter(({ decision }) => !decision.passed), unpassed };
  }

  /** If nothing matches, what was wrong with the receipt that came nearest. */
  get nearestMiss(): string | null {
    if (this.#matches.length) return "The pass was overturned by a later no, as another receipt in the file shows.";
    return this.#whyUnsigned ?? this.#whyUnusable ?? this.#whyUnrelated ?? this.#whyOtherGate;
  }

  #addNo(decision: Verified): void {
    const { workItem, openedAt, round, overturnedAt, attestedAt } = decision;
    const no = { workItem, openedAt, round, at: overturnedAt ?? attestedAt };
    // A no that names no digest is about the commit of the run that asked, too.
    const ofCommit = decision.digest ? [] : subjectsOf({ ...decision, digest: decision.requestedBy?.sha ?? null });
    for (const subject of [...subjectsOf(decision), ...ofCommit])
      this.#noes.set(subject, [...(this.#noes.get(subject) ?? []), no]);
  }

  #isEnded(pass: Verified): boolean {
    return subjectsOf(pass).some((subject) => this.#noes.get(subject)?.some((no) => ends(no, pass)));
  }
}

/** Whether it is about the expected digest and attachment, whether or not it holds. */
function isAbout(decision: Verified, expected: Expected): boolean {
  const digest = decision.digest ?? decision.requestedBy?.sha ?? null;
  return whyUnusable({ ...decision, passed: false, digest }, expected) === null;
}

/** GitHub's times are whole seconds. Within one the no wins, unless the pass is of a later round of its item. */
function ends(no: No, pass: Verified): boolean {
  const later = wholeSecond(Date.parse(no.at)) - wholeSecond(Date.parse(pass.attestedAt));
  return later > 0 || (itemOf(no) === itemOf(pass) ? inOrder(pass, no) <= 0 : later === 0);
}

/** A no counts by every route, and lets nothing through, so only a pass needs its passkeys. */
export async function whyUnsigned(receipt: Genuine, signers: Signers | undefined): Promise<string | null> {
  try {
    if (signers && receipt.decision.passed) await requireSignatures(receipt, signers);
    return null;
  } catch (error) {
    if (error instanceof ReceiptRefused) return error.message;
    throw error;
  }
}

/** One gate of one repository, and each thing that it was asked about. With no digest, that is its item. */
function subjectsOf(decision: Verified): string[] {
  const { repositoryId, gate, digest } = decision;
  return (digest ? artefactsOf(decision) : [itemOf(decision)]).map((it) => JSON.stringify([repositoryId, gate, it]));
}

/** Its number or its key, which outlast a rename. */
const itemOf = ({ workItem }: RoundOf): string | undefined => workItem.split("#")[1];
