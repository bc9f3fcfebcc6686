// @module-tag linux
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CpuGauge } from '../../src/engine/pool/cpu-gauge';

test('the gauge counts what a program that has ended computed', () => {
  const before = new CpuGauge().read();
  const spin = 'while (process.cpuUsage().user < 150_000);';
  execFileSync(process.execPath, ['-e', spin]);
  expect(new CpuGauge().read().usedMs - before.usedMs).toBeGreaterThan(100);
});
