import { defineConfig } from "@playwright/test";

// `make test-web` builds ../blazar and finds the browser. Nothing is timed: the limits only end a test that hangs.
export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/setup.ts",
  reporter: "list",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1366, height: 768 },
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
