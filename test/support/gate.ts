/** An open gate as the API shows it, for tests of what is written about one. */
export function openGate(request) {
  return {
    name: "design",
    kind: request.kind,
    round: 1,
    digest: null,
    statement: request.statement ?? null,
    state: "open",
    comment: null,
    expiresAt: null,
    waitingFor: ["alice"],
    answers: [],
    decision: null,
    request: { quorum: 1, ...request },
  };
}
