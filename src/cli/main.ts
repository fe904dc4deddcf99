#!/usr/bin/env node
// Nothing is imported until the guards stand, so that a broken installation is caught by them too.

// A hook's host runs the tool on any exit code but 2. For other commands a failure is 3, "could not read".
const isHook = process.argv[2] === "hook";
const FAILED = isHook ? 2 : 3;

// Node exits with 1 on a crash, which here means "changes requested", and with 0 when it runs out of work.
process.exitCode = FAILED;
process.on("uncaughtException", (error: unknown) => {
  try {
    console.error(`tickmark crashed: ${JSON.stringify(String(error))}`);
  } finally {
    process.exit(FAILED);
  }
});

/** The signals that end a Node process and can be caught. A platform ignores the names that it does not have. */
const SIGNALS = "INT TERM HUP QUIT ABRT ALRM VTALRM USR2 XCPU IO PWR SYS TRAP STKFLT BREAK"
  .split(" ")
  .map((name) => `SIG${name}`);
const interruption = new AbortController();
for (const signal of isHook ? SIGNALS : []) {
  process.on(signal, () => {
    // The first leaves the hook a moment to cancel its round.
    if (interruption.signal.aborted) process.exit(FAILED);
    interruption.abort(new Error(`Interrupted by ${signal}.`));
  });
}

async function main(): Promise<void> {
  const { run } = await import("./program.ts");
  const { env, stdout, stderr } = process;
  const surroundings = { env, stdout, stderr, stdin: () => process.stdin, interrupted: interruption.signal };
  // Not process.exit, which would cut piped output short.
  process.exitCode = await run(process.argv.slice(2), surroundings);
}

// The bundle is CommonJS, which has no top-level await.
void main();
