import { formatItem, type ItemName } from "../api/item.ts";
import type { Refinements } from "../api/refinements.ts";
import { workItem } from "../objects.ts";
import { unwrap } from "../problem.ts";
import type { Context } from "./context.ts";
import { admitLiveRead } from "./locate.ts";

export async function readRefinements(context: Context, item: ItemName): Promise<Refinements> {
  await admitLiveRead(context, item.repository);
  // An object of its own: parsing a long thread fits neither the Worker's 10 ms nor between a gate's answers.
  const reader = workItem(context.env, `refinements:${formatItem(item).toLowerCase()}`);
  return unwrap<Refinements>(await reader(async (stub) => stub.refinements(item)));
}
