import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts', 'test/{simulator,unit}/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 120_000,
          maxConcurrency: 2,
        },
      },
      {
        test: {
          name: 'host',
          include: ['test/{host,browser}/*.test.ts'],
          globalSetup: 'test/support/template.ts',
          testTimeout: Number(process.env.COHORT_TEST_TIMEOUT_MS ?? 120_000),
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
})
