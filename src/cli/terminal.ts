// All output goes through here, so that nobody's text can drive a terminal or a CI runner.
import type { Writable } from "node:stream";

/** Controls other than tab and line feed, the two Unicode line ends, and whatever reorders text. */
const DRIVING = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * GitHub's runner also obeys `::` at the start of a line and `##[` anywhere, and Azure's obeys `##vso[`.
 * The escapes are JSON's own, so JSON keeps its values.
 */
export function harmless(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(DRIVING, escaped)
    .split("\n")
    .map((line) => (line.trimStart().startsWith("::") ? line.replace(":", escaped) : line))
    .join("\n")
    .replace(/#(?=#(?:vso)?\[)/g, escaped);
}

/** Somebody's words, set apart so that they cannot pass for ours. */
export const quoted = (text: string): string => `  > ${text.trimEnd().replace(/\r\n|\r|\n/g, "\n  > ")}`;

const CLEAR_LINE = "\r\x1b[K";

const isTerminal = (stream: Writable): boolean => "isTTY" in stream && stream.isTTY === true;

export class Terminal {
  /** The reader of standard output has gone, as `head` does. */
  closed = false;
  readonly #stdout: Writable;
  readonly #stderr: Writable;
  #lastProgress = "";
  #written: Promise<void> = Promise.resolve();
  #showsStatus = false;

  constructor(stdout: Writable, stderr: Writable) {
    this.#stdout = stdout;
    this.#stderr = stderr;
    stdout.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
      this.closed = true;
    });
    // Progress that nobody reads is no reason to stop.
    stderr.on("error", () => {});
  }

  /** A result. */
  print(text: string): void {
    if (this.closed) return;
    if (isTerminal(this.#stdout)) this.#clearStatus();
    this.#written = new Promise((resolve) => {
      this.#stdout.write(`${harmless(text).trimEnd()}\n`, (error) => {
        if (error) this.closed = true;
        resolve();
      });
    });
  }

  /** Resolves once the reader has taken all that was printed, or has gone. */
  flushed(): Promise<void> {
    return this.#written;
  }

  json(value: unknown): void {
    this.print(JSON.stringify(value, null, 2));
  }

  jsonLine(value: unknown): void {
    this.print(JSON.stringify(value));
  }

  /** A warning, an error or the next step. */
  note(text: string): void {
    this.#clearStatus();
    this.#stderr.write(`${harmless(text).trimEnd()}\n`);
  }

  /** A note, unless it would repeat the last one. */
  progress(text: string): void {
    if (text !== this.#lastProgress) this.note(text);
    this.#lastProgress = text;
  }

  /** One line that the next replaces. A log would only fill with them, so it gets none. */
  status(line: string): void {
    if (!isTerminal(this.#stderr)) return;
    this.#stderr.write(`${CLEAR_LINE}${harmless(line)}`);
    this.#showsStatus = true;
  }

  #clearStatus(): void {
    if (this.#showsStatus) this.#stderr.write(CLEAR_LINE);
    this.#showsStatus = false;
  }
}
