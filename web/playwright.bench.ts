import { defineConfig } from "@playwright/test";
import tests from "./playwright.config";

// `make bench-web` runs these. They print times, and judge none.
export default defineConfig({ ...tests, testMatch: "*.bench.ts", globalSetup: undefined });
