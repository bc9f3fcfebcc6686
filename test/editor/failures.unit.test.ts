// @module-tag posix
import { expect, test } from 'vitest';
import { Failures } from '../../src/editor/views/failures';
import { scratch } from '../support/scratch';

const KEY = 'hooks.json#lint';
const run = (second, status, files, more = {}) => ({
  hook: 'lint',
  hookFile: 'hooks.json',
  trigger: 'FileSave',
  endedAt: new Date(second * 1000).toISOString(),
  status,
  files,
  ...more,
});

test.each([
  ['a pass on another file', [['a'], ['b']], {}, ['a']],
  ['a pass on that file', [['a'], ['a']], {}, undefined],
  ['a pass on a part of a batch', [['a', 'b'], ['a']], {}, ['b']],
  ['any pass, if it had no file', [[], ['b']], {}, undefined],
  ['the next commit', [['a'], ['b']], { trigger: 'GitCommit' }, undefined],
  ["a gate's next call", [['a'], ['b']], { trigger: 'PreToolUse', decision: 'allow' }, undefined],
])('what is left of a failure after %s, in either order', (_what, [bad, good], more, left) => {
  const runs = [
    run(1, 'failed', bad, more),
    run(2, 'succeeded', good, more),
    run(3, 'skipped', bad),
  ];
  for (const order of [runs, [...runs].reverse()]) {
    const failures = new Failures();
    failures.add(order);
    expect(failures.of(KEY)?.files).toEqual(left);
  }
});

test('a failure ends with its file', async () => {
  const { work } = scratch();
  const failures = new Failures();
  failures.add([run(1, 'timedOut', [work.write('kept'), work.at('gone')])]);
  expect(await failures.forgetMissingFiles()).toBe(true);
  expect(failures.of(KEY).files).toEqual([work.at('kept')]);
});
