import { defineConfig } from "vitest/config";

export default defineConfig({
  ssr: { resolve: { conditions: ["source", "node"] } },
  test: {
    include: ["{packages,services,deploy,test}/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/seed.ts"],
    // Generous on purpose: a timeout here catches a hang. Speed is judged by the benchmarks.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    // The eventsource packages have a "source" export too, which Node cannot load.
    server: { deps: { inline: [/eventsource/, /@modelcontextprotocol\/client/] } },
  },
});
