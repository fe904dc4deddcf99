#!/usr/bin/env node
import { EXIT } from "./exit.ts";

// Node exits with 1 on a crash, which here means "changes requested", and with 0 when it runs out of work.
process.exitCode = EXIT.unread;
process.on("uncaughtException", (error: unknown) => {
  console.error(`tickmark crashed: ${JSON.stringify(String(error))}`);
  process.exit(EXIT.unread);
});

// Loaded only now, so that a broken installation is such a crash too.
const { run } = await import("./program.ts");
// Not process.exit, which would cut piped output short.
process.exitCode = await run(process.argv.slice(2), process);
