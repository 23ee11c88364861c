import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

/** Every test under `test/` runs once on each database. */
const onDatabase = (database: "embedded" | "postgres"): TestProjectInlineConfiguration => ({
  extends: true,
  test: {
    name: database,
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});

export default defineConfig({
  resolve: {
    alias: {
      "@": import.meta.dirname,
      "haltline-guard/team": `${import.meta.dirname}/lib/guard/src/team/index.ts`,
      "haltline-guard": `${import.meta.dirname}/lib/guard/src/index.ts`,
    },
  },
  test: {
    maxWorkers: 2,
    silent: "passed-only",
    projects: [
      { extends: true, test: { name: "unit", include: ["{lib,components}/**/*.test.ts"], testTimeout: 30_000 } },
      onDatabase("embedded"),
      onDatabase("postgres"),
    ],
  },
});
