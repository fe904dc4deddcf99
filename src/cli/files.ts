import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, relative, sep } from "node:path";
import { addAbortSignal, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { LARGEST_ATTACHMENT } from "../api/constants.ts";
import { EXIT, type ExitCode, Failure } from "./exit.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder, so name the files in it",
  EACCES: "permission is denied",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8, so save it again as UTF-8",
};

export function causeOf(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return CAUSES[code] ?? message;
}

const unreadable = (path: string, error: unknown, exitCode: ExitCode): Failure =>
  new Failure(exitCode, `Could not read ${path}: ${causeOf(error)}.`);

const decoded = (bytes: Uint8Array, ignoreBOM = false): string =>
  new TextDecoder("utf-8", { fatal: true, ignoreBOM }).decode(bytes);

/** `-` is standard input. */
const streamOf = (path: string): Readable => (path === "-" ? process.stdin : createReadStream(path));

export async function readText(path: string, exitCode: ExitCode): Promise<string> {
  try {
    return decoded(await atMost(streamOf(path), Infinity));
  } catch (error) {
    throw unreadable(path, error, exitCode);
  }
}

/** It keeps every byte, so that its hash is the file's. */
export async function readAttachment(path: string): Promise<{ name: string; text: string }> {
  try {
    const bytes = await atMost(streamOf(path), LARGEST_ATTACHMENT, "1 MB");
    return { name: path === "-" ? "standard input" : basename(path), text: decoded(bytes, true) };
  } catch (error) {
    throw unreadable(path, error, EXIT.usage);
  }
}

async function atMost(stream: AsyncIterable<Buffer>, mostBytes: number, limit = `${mostBytes} bytes`): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`it is too long, at more than ${limit}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A line at a time, so that the file may be of any size. Not readline, which hides bytes that are not UTF-8. */
export async function* readLines(path: string, exitCode: ExitCode): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  let begun = "";
  try {
    for await (const chunk of streamOf(path)) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = begun + lines[0];
      begun = lines.pop() ?? "";
      yield* lines;
    }
    // The last line goes first, so that a file which was cut inside a character is called cut, and not badly encoded.
    yield begun;
    decoder.decode();
  } catch (error) {
    throw unreadable(path, error, exitCode);
  }
}

/** Standard input from a program that may send too much, or never end it. */
export async function readInput(stdin: Readable, mostBytes: number, signal: AbortSignal): Promise<string> {
  try {
    return decoded(await atMost(addAbortSignal(signal, stdin), mostBytes));
  } catch (error) {
    signal.throwIfAborted();
    throw unreadable("standard input", error, EXIT.usage);
  }
}

/** One file's SHA-256; for several, that of their `sha256sum` listing by name, so that their order does not matter. */
export async function digestOfFiles(paths: string[]): Promise<string> {
  const names = [...new Set(paths.map((path) => relative("", path).replaceAll(sep, "/") || "."))].sort();
  const listing = createHash("sha256");
  for (const name of names) {
    const hash = createHash("sha256");
    await pipeline(createReadStream(name), hash).catch((error) => Promise.reject(unreadable(name, error, EXIT.usage)));
    if (names.length === 1) return hash.digest("hex");
    listing.update(`${hash.digest("hex")}  ${name}\n`);
  }
  return listing.digest("hex");
}
