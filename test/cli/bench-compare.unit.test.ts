import { expect, test } from 'vitest';
import { compare } from '../../src/cli/bench/compare';

const USUAL = [95, 98, 100, 104, 110];
const times = (factor, samples = USUAL) => samples.map((ms) => ms * factor);
const machine = (process, work = process) => ({ process: times(process), work: times(work) });

test.each([
  ['the same times', USUAL, times(1), machine(1), false],
  ['twice the times', USUAL, times(2), machine(1), true],
  ['a machine that is four times as slow', USUAL, times(4), machine(4), false],
  ['one that is slow only to start a process', USUAL, times(3), machine(3, 1), false],
  ['one that is slow only to work', USUAL, times(3), machine(1, 3), false],
  ['twice the cost on a slow machine', USUAL, times(8), machine(4), true],
  ['the same times on one that is twice as fast', USUAL, times(1), machine(0.5), true],
  ['noise in most of the samples', USUAL, [100, 120, 400, 900, 2000], machine(1), false],
  ['one lucky sample among slow ones', USUAL, [100, 300, 300, 300, 300], machine(1), true],
  ['three times a few milliseconds', times(0.03), times(0.09), machine(1), false],
])('against a baseline, %s', (_name, before, samples, yardstick, hasRegressed) => {
  const id = 'enqueued';
  const baseline = { file: 'a', yardstick: machine(1), samples: new Map([[id, before]]) };
  expect(compare({ id, name: '', unit: 'ms', samples }, baseline, yardstick)).toMatchObject({
    hasRegressed,
  });
});
