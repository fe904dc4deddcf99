import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/browser/**"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/after-file.ts",
    // No test waits on a timer; these only end one that hangs, and leave room for a busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: "100%",
    // Loading Miniflare and GitHub's schema anew for each file would take longer than the tests.
    isolate: false,
  },
});
