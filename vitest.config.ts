import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/browser/**"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/after-file.ts",
    // These only end one that hangs, and leave room for a busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // One more than the cores, since a few tests wait in real time.
    maxWorkers: availableParallelism() + 1,
    // Loading Miniflare and GitHub's schema anew for each file would take longer than the tests.
    isolate: false,
  },
});
