// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { manual, scratch } from '../support/scratch';

test.each(['--max-old-space-size=8192', '--max_old_space_size=8192 --max-semi-space-size=512'])(
  'workers.memoryMb holds under NODE_OPTIONS=%s, which commands still get',
  async (NODE_OPTIONS) => {
    const place = scratch([
      manual('hog', { module: 'hog.cjs' }),
      manual('env', { command: 'printf %s "$NODE_OPTIONS"' }),
    ]);
    const hog = 'Array.from({ length: 300 }, () => Array(125_000).fill(0.5)).length';
    place.work.write('hog.cjs', `module.exports = () => ${hog};`);
    const args = ['emit', 'Manual', '--json', '--worker-memory-mb', '64'];
    const runs = (await cli(place, args, { env: { NODE_OPTIONS } })).json();
    expect(runs.toSorted((a, b) => a.hook.localeCompare(b.hook))).toMatchObject([
      { output: NODE_OPTIONS },
      { status: 'failed', reason: expect.stringContaining('workers.memoryMb') },
    ]);
  },
);
