// The price on paper: one gate's counted use, at Cloudflare's published rates. docs/performance.md has the assumptions.
import { figure, table } from "./report.ts";

const MILLION = 1_000_000;
const BASE_DOLLARS = 5;
/** What the paid plan includes each month, and dollars for each million more. */
const RATES = {
  workerRequests: { included: 10 * MILLION, dollars: 0.3 },
  objectRequests: { included: MILLION, dollars: 0.15 },
  rowsWritten: { included: 50 * MILLION, dollars: 1 },
  gigabyteSeconds: { included: 400_000, dollars: 12.5 },
};

export const OBJECT_GIGABYTES = 0.128;
const SECONDS_A_CALL = 0.5;
/** The PUT, the reading of the decision, and three deliveries: the post, the tick and the rewrite. */
const WORKER_REQUESTS = 5;

/** `used` is what a gate that is ticked after an hour was measured to use, and `waiting` what a held request adds. */
export function priceTable(used, waiting) {
  const unheld = {
    workerRequests: WORKER_REQUESTS,
    objectRequests: used.objectRequests,
    rowsWritten: used.rowsWritten + used.alarmsSet,
    gigabyteSeconds: (used.calls + used.authentication) * SECONDS_A_CALL * OBJECT_GIGABYTES,
  };
  const held = Object.fromEntries(
    Object.entries(unheld).map(([unit, amount]) => [unit, amount + (waiting[unit] ?? 0)]),
  );
  const rows = Object.entries({ "Reads the decision once": unheld, "Holds a request all hour": held }).map(
    ([name, gate]) => [
      name,
      ...Object.keys(RATES).map((unit) => figure(gate[unit], unit === "gigabyteSeconds" ? 1 : 0)),
      ...[1000, MILLION].map((gates) => `$${figure(monthlyDollars(gate, gates))}`),
    ],
  );
  const perGate = ["Worker requests", "Object requests", "Rows and alarms written", "GB-s"];
  return table(["The caller", ...perGate, "1,000 gates a month", "A million"], rows);
}

function monthlyDollars(gate, gates) {
  return Object.entries(RATES).reduce(
    (sum, [unit, { included, dollars }]) => sum + (Math.max(0, gate[unit] * gates - included) / MILLION) * dollars,
    BASE_DOLLARS,
  );
}
