// @module-tag posix
import { expect, test } from 'vitest';
import { startHost } from '../support/host';
import { echoRunner, manual } from '../support/scratch';

const mark = (word, then = 'true') => ({ command: `echo ${word} | tee -a order; ${then}` });

test('steps run in order, and after a failure only those marked for it', async () => {
  const rescue = { ...mark('rescue'), if: 'failed' };
  const { run } = await startHost([
    manual('passes', { steps: [mark('a'), rescue, mark('b')] }),
    manual('fails', { steps: [mark('a'), mark('b', 'exit 4'), mark('c'), rescue] }),
  ]);
  expect(await run('passes')).toMatchObject({ status: 'succeeded', output: 'a\nb\n' });
  expect(await run('fails')).toMatchObject({
    status: 'failed',
    output: 'a\nb\nrescue\n',
    reason: 'Step 2: The command exited with code 4.',
  });
});

test.each([
  ['a failure', 'exit 1'],
  ['a timeout', 'sleep 300'],
])('a retry after %s resumes at that step, with the output before it', async (_name, fail) => {
  const steps = [
    mark('first'),
    { prompt: 'saw ${previousOutput}', runner: 'flaky' },
    { prompt: 'then ${previousOutput}', runner: 'echo' },
  ];
  const flaky = { type: 'command', command: `[ -e tried ] || { touch tried; ${fail}; }; cat` };
  const hook = manual('it', { steps, timeoutMs: 2500, retry: { count: 1, delayMs: 0 } });
  const { run, work } = await startHost({ runners: { ...echoRunner, flaky }, hooks: [hook] });
  expect(await run('it')).toMatchObject({ status: 'succeeded', attempts: 2 });
  expect(work.lines('order')).toEqual(['first']);
  expect(work.read('prompts.log')).toBe('then saw first\n');
});
