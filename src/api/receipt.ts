import * as z from "zod";
import { Answer, Decision } from "./gate.ts";

const TextSha256 = z.string().nullable().describe("Of the person's words, in hex. Null where there were none.");

/** A receipt's predicate: the decision with its repository's id, and a hash in place of everybody's words. */
export const Attestation = Decision.omit({ text: true }).extend({
  repositoryId: z.int(),
  textSha256: TextSha256.optional(),
  answers: z.array(Answer.omit({ text: true }).extend({ textSha256: TextSha256 })),
});
export type Attestation = z.infer<typeof Attestation>;

export const BUNDLE_TYPE = "application/vnd.dev.sigstore.bundle.v0.3+json";
export const PAYLOAD_TYPE = "application/vnd.in-toto+json";

/** A Sigstore bundle. */
export const Receipt = z
  .object({
    mediaType: z.literal(BUNDLE_TYPE),
    verificationMaterial: z.object({
      publicKey: z.object({ hint: z.string().describe("The SHA-256 of the public key's DER, in base64.") }),
    }),
    dsseEnvelope: z.object({
      payload: z
        .base64()
        .describe(
          "An in-toto Statement. Its predicate is the decision, with `repositoryId`, " +
            "`textSha256` for each person's words, and `promptSha256` for a private prompt. " +
            "Its subject is the work item. If the gate's digest is a commit, a SHA-256 or a SHA-512, the subject has it as it is. " +
            "Any other text is hashed as `sha256`, and a run's id also gives the run's `gitCommit`. " +
            "With no digest, and for a no, an overturned pass or a question, " +
            "the subject has the hash of the predicate (compact JSON, sorted keys), which matches no artefact.",
        ),
      payloadType: z.literal(PAYLOAD_TYPE),
      signatures: z.array(z.object({ sig: z.base64() })).length(1),
    }),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof Receipt>;
