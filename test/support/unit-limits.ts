// Holds each unit test to its tier: it starts no process, and uses nothing from a build.
import childProcess from 'node:child_process';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { afterEach, expect, vi } from 'vitest';

const REMEDY = 'Move the test to a file whose name has no ".unit".';
const STARTERS = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'];

/** Kept as well as thrown, since the code under test may catch the error. */
const refused = (globalThis.refusedStarts ??= []) as string[];

for (const name of STARTERS) {
  childProcess[name] = (program) => {
    refused.push(program);
    throw new Error(`A unit test may not start ${program}. ${REMEDY}`);
  };
}
syncBuiltinESMExports();

afterEach(() => expect(refused.splice(0), `A unit test started a process. ${REMEDY}`).toEqual([]));

// The build only copies RE2, so it can be read where it was installed. No other built file exists.
vi.mock('../../src/base/bundle-path', async (original) => ({
  ...(await original()),
  bundlePath: (name) =>
    name === 're2.js'
      ? createRequire(import.meta.url).resolve('re2-wasm/build/wasm/re2.js')
      : `/not-built-for-unit-tests/${name}`,
}));
