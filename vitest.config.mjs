import { defineConfig } from 'vitest/config';

const { SUITE } = process.env;
const UNIT_FILES = 'test/**/*.unit.test.ts';

const unit = {
  name: 'unit',
  include: [UNIT_FILES],
  globalSetup: 'test/support/unit-validators.ts',
  setupFiles: 'test/support/unit-limits.ts',
  maxWorkers: 2,
  sequence: { groupOrder: 1 },
};

const built = {
  name: 'built',
  include: ['test/**/*.test.ts'],
  exclude: [UNIT_FILES, 'test/{agents,browser,package}/**'],
  globalSetup: 'test/support/warm-code.ts',
  // These tests spend much of their time waiting for processes.
  maxWorkers: 4,
  sequence: { groupOrder: 2 },
};

export default defineConfig({
  test: {
    // The agents' tests run only through test/agents/launch.ts, which cuts off the network. The
    // browser's need code-server, and the package's a registry.
    ...(SUITE
      ? { include: [`test/${SUITE}/*.test.ts`], fileParallelism: false }
      : { projects: [unit, built].map((test) => ({ extends: true, test })) }),
    tags: [
      { name: 'slow', description: 'Left out of `npm test`, and run by `npm run test:slow`.' },
      {
        name: 'posix',
        description: 'Needs /bin/sh, signals or POSIX paths.',
        ...(process.platform === 'win32' && { skip: true }),
      },
      {
        name: 'linux',
        description: 'Needs /proc, inotify, or the GNU or util-linux form of a program.',
        ...(process.platform !== 'linux' && { skip: true }),
      },
    ],
    // Loading the source afresh for each file would take longer than most files' tests do.
    isolate: Boolean(SUITE),
    unstubEnvs: true,
    // These only end a test that hangs: speed is measured in bench/.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    env: {
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      // Extra certificates add 70 ms to each start of Node, and only a registry may need them.
      ...(!SUITE && { NODE_EXTRA_CA_CERTS: '' }),
    },
  },
});
