import { defineConfig } from 'vitest/config';

// `npm test` builds the plugin, starts the servers and sets this variable. Plain `vitest` runs only the unit tests.
const hasBuildAndServers = process.env.TEST_CONTROL_PLANE !== undefined;

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: hasBuildAndServers ? [] : ['test/e2e/**'],
    setupFiles: ['test/support/seed.js'],
    testTimeout: 120_000,
    // Most of the time goes to waiting for other processes.
    maxWorkers: 3,
  },
});
