import { createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import * as z from "zod";
import { Problem } from "../problem.ts";

const Id = z
  .string()
  .regex(/^\d{1,15}$/)
  .transform(Number);

const Claims = z.object({
  repository: z.string(),
  repository_id: Id,
  actor: z.string().nullable().default(null),
  actor_id: Id.nullable().default(null),
  run_id: z.string().nullable().default(null),
});

/** By issuer. Each set caches its keys, and fetches them again when it meets an unknown one. */
const keySets = new Map<string, JWTVerifyGetKey>();

/** Checks a GitHub Actions job's OIDC token. Any repository on GitHub can get one for this audience. */
export async function verifyJobToken(token: string, issuer: string, audience: string): Promise<z.infer<typeof Claims>> {
  const address = audience.replace(/\/$/, "");
  const { payload } = await jwtVerify(token, keysOf(issuer), {
    algorithms: ["RS256"],
    issuer,
    audience: [address, `${address}/`],
    requiredClaims: ["exp"],
    currentDate: new Date(Date.now()),
  }).catch((error: unknown) => {
    throw error instanceof errors.JOSEError ? refusal(causeOf(error)) : error;
  });
  const { data, error } = Claims.safeParse(payload);
  if (error) throw refusal(`its claim ${error.issues[0]?.path.join(".")} is missing or malformed`);
  return data;
}

function keysOf(issuer: string): JWTVerifyGetKey {
  const keys = keySets.get(issuer) ?? createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks`));
  keySets.set(issuer, keys);
  return async (header, token) => {
    try {
      return await keys(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      throw new Problem("unavailable", "The keys of ACTIONS_ISSUER_URL could not be fetched. Try again.");
    }
  };
}

function causeOf(error: errors.JOSEError): string {
  if (error instanceof errors.JWTExpired) return "it has expired";
  if (!(error instanceof errors.JWTClaimValidationFailed)) return "it is not signed by ACTIONS_ISSUER_URL";
  return error.claim === "aud" ? "its audience is not CONFIG.actions.audience" : `its claim ${error.claim} is wrong`;
}

const refusal = (cause: string): Problem => new Problem("bad-token", `The OIDC token is refused: ${cause}.`);
