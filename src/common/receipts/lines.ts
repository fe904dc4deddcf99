// What `export` and `verify` must agree on.

/** `pattern` is a name, or the start of one and `*`. */
export const matchesGate = (pattern: string, gate: string): boolean =>
  pattern.endsWith("*") ? gate.startsWith(pattern.slice(0, -1)) : gate === pattern;
