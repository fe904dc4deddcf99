import { generateKeyPairSync, randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { EXIT, Failure, misuse } from "../exit.ts";
import type { CreatedApp } from "./create-app.ts";
import { ignoreInGit } from "./project.ts";

/** `wx` refuses whatever is there already, a symbolic link included. */
const NEW_AND_PRIVATE = { flag: "wx", mode: 0o600 };

/** Fails now, before an App is created whose key could not be kept. */
export async function prepareSecretsFile(path: string): Promise<void> {
  await writeFile(path, "", NEW_AND_PRIVATE).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "exists, and may hold the only copy of a key" : `cannot be written (${code})`;
    throw misuse(`${path} ${cause}. Name another with --secrets-file, or move it away.`);
  });
  await rm(path);
  await ignoreInGit(dirname(path), [patternFor(path)]);
}

/** The line of a .gitignore beside the file that matches it and nothing else. */
const patternFor = (path: string): string => `/${basename(path).replace(/[\\*?[ ]/g, "\\$&")}`;

/** Ed25519, as PKCS#8 PEM. */
export function newReceiptKey(): string {
  return generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

/** In the form that `wrangler secret bulk` reads. */
export async function writeSecrets(path: string, app: CreatedApp): Promise<void> {
  const secrets = {
    GITHUB_APP_ID: String(app.id),
    GITHUB_APP_PRIVATE_KEY: app.pem,
    GITHUB_WEBHOOK_SECRET: app.webhook_secret,
    API_TOKEN: randomBytes(32).toString("hex"),
    API_READ_TOKEN: randomBytes(32).toString("hex"),
    CALLBACK_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
    RECEIPT_KEY: newReceiptKey(),
  };
  await writeFile(path, `${JSON.stringify(secrets, null, 2)}\n`, NEW_AND_PRIVATE).catch(
    (error: NodeJS.ErrnoException) => {
      const advice = `Delete the App ${app.slug} on GitHub, and run tickmark setup again.`;
      throw new Failure(
        EXIT.unread,
        `The App was created, but ${path} could not be written (${error.code}). ${advice}`,
      );
    },
  );
}
