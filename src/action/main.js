// The runner starts a .js file, and its Node runs the TypeScript behind it as it is.
// Until the gate has passed the step fails, also if Node merely runs out of work.
process.exitCode = 1;
const { ask } = await import("./ask.ts");
process.exitCode = await ask(process);
