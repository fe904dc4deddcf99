import type { Diagnosis } from "../api/doctor.ts";
import type { ItemName } from "../api/item.ts";
import { doctorDirectory } from "../objects.ts";
import { unwrap } from "../problem.ts";
import { requireOperator } from "./caller.ts";
import type { Context } from "./context.ts";

/** `origin` is where the service was reached. */
export async function diagnose({ env, caller }: Context, origin: string, item?: ItemName): Promise<Diagnosis> {
  requireOperator(caller, "read");
  return unwrap<Diagnosis>(await doctorDirectory(env)((stub) => stub.diagnose(origin, item)));
}
