import * as z from "zod";
import { Time } from "./gate.ts";

/** In the order in which they are tried. */
export const DropReason = z.enum([
  "no-author",
  "bot",
  "own-comment",
  "minimized",
  "empty",
  "command-only",
  "no-write-access",
  "permission-unknown",
  "edited-by-untrusted",
]);
export type DropReason = z.infer<typeof DropReason>;

export const Declarations = z
  .object({
    targetBranch: z
      .string()
      .nullable()
      .describe(
        "A valid git branch name, safe to hand to git. " +
          "It can also be declared as the first code span under a `Target branch` heading.",
      ),
    archonPlan: z.string().nullable().describe("A relative path or an https address."),
    dependsOn: z.array(z.string()).describe("Each as owner/repo#12."),
    warnings: z.array(z.string()).describe("A line for each unsafe or second value, which is left out."),
  })
  .meta({ id: "Declarations" });
export type Declarations = z.infer<typeof Declarations>;

export const Refinement = z
  .object({ author: z.string(), createdAt: Time, editedAt: Time.nullable(), url: z.string(), body: z.string() })
  .meta({ id: "Refinement" });
export type Refinement = z.infer<typeof Refinement>;

export const Refinements = z
  .object({
    workItem: z.string(),
    title: z.string(),
    author: z.string().nullable(),
    body: z.string(),
    declarations: Declarations,
    refinements: z.array(Refinement).describe("Comments that override the body, oldest first."),
    dropped: z
      .array(z.object({ url: z.string(), author: z.string().nullable(), reason: DropReason }))
      .describe("The other comments, without their text."),
    unresolvedAuthors: z.array(z.string()).describe("People whose access could not be asked about."),
  })
  .meta({ id: "Refinements" });
export type Refinements = z.infer<typeof Refinements>;
