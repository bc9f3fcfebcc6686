// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { hookIds, startHost } from '../support/host';
import { manual, onSave, scratch } from '../support/scratch';
import { githubToken, keyBody, privateKey } from '../support/secrets';

const save = (file_path, more?) => ({ hook_event_name: 'FileSave', file_path, ...more });

test('when branches follows the current branch, by its whole name', async () => {
  const on = (id, branches) => onSave(id, { when: { branches }, command: 'true' });
  const { emit, settled, work } = await startHost([
    on('main', 'main'),
    on('feature', 'feature/*'),
    on('not-main', ['!main']),
  ]);
  await emit(save('a'));
  work.init();
  await emit(save('b'));
  expect(hookIds(await settled())).toEqual(['main']);
  work.git('checkout', '-b', 'feature/main');
  await emit(save('c'));
  expect(hookIds(await settled()).sort()).toEqual(['feature', 'main', 'not-main']);
});

test('a batch is one run for the matching files of a burst, even if the engine dies meanwhile', async () => {
  const { emit, settled, work, host } = await startHost([
    onSave('all', { files: '*.ts', batch: true, debounceMs: 2000, command: 'echo ${files}' }),
  ]);
  for (const name of ['a.ts', 'b.md', 'c.ts', 'a.ts']) await emit(save(name));
  process.kill(host.status().enginePid, 'SIGKILL');
  expect(await settled()).toMatchObject([{ output: `${work.at('a.ts')} ${work.at('c.ts')}\n` }]);
});

test('a terminal’s output is redacted before its tail is cut', async () => {
  const { emit, settled } = await startHost([
    { id: 'it', trigger: 'TerminalCommandEnd', command: 'cat > event.json; cat event.json' },
  ]);
  await emit({
    hook_event_name: 'TerminalCommandEnd',
    output: `${'y'.repeat(9000)}\n${privateKey}\n\x1b[31m${'x'.repeat(15_500)}\x1b]633;D\x07`,
  });
  const { output } = JSON.parse((await settled())[0].output);
  expect(output).toHaveLength(16_000);
  expect(output).toMatch(/y\n\[REDACTED\]\nx+$/);
  expect(output).not.toContain(keyBody.slice(0, 20));
});

test('an output file is appended to, redacted; one that cannot be fails the run', async () => {
  const { run, work } = await startHost([
    manual('it', {
      command: `printf ${githubToken}`,
      output: { file: 'notes/${fileBasename}.md' },
    }),
    manual('bad', { command: 'echo x', output: { file: '.kiro' } }),
  ]);
  await run('it', 'a');
  await run('it', 'a');
  expect(work.read('notes/a.md')).toBe('[REDACTED]\n[REDACTED]\n');
  expect(await run('bad')).toMatchObject({ code: 'OUTPUT_FAILED', output: 'x\n' });
});

test('lines with a place become problems', async () => {
  const lines = [
    'a b.ts:3:7: error: Wrong',
    'c.py:2: Odd',
    'd.ts(4,1): error TS1: Bad',
    '12:30:01: Started',
    'See http://localhost:80: here',
    'gone.ts:1: Not there',
    'Done',
  ];
  const { run, host, work } = await startHost([
    manual('it', { command: ['printf', '%s\n', ...lines], output: 'problems' }),
  ]);
  for (const name of ['a b.ts', 'c.py', 'd.ts']) work.write(name);
  const found = new Promise((resolve) => host.onDidEnd(({ problems }) => resolve(problems)));
  await run('it');
  expect((await found).map(Object.values)).toEqual([
    [work.at('a b.ts'), 3, 7, 'error', 'Wrong'],
    [work.at('c.py'), 2, 1, 'warning', 'Odd'],
    [work.at('d.ts'), 4, 1, 'error', 'TS1: Bad'],
  ]);
});

test('disable and enable are personal, and reach a host that is running', async () => {
  const place = scratch([onSave('it', { command: 'true' })]);
  const text = place.work.read('.kiro/hooks.json');
  const { host, emit, settled } = await startHost(
    undefined,
    { stateRoot: place.state.at('agent-hooks') },
    place,
  );
  expect((await cli(place, ['disable', 'it'])).stdout).toContain('it is off');
  await expect.poll(() => host.status().listeners).toEqual([]);
  await emit(save('a'));
  expect([await settled(), place.work.read('.kiro/hooks.json')]).toEqual([[], text]);
  await cli(place, ['enable', 'it']);
  await emit(save('a'));
  expect(await settled()).toHaveLength(1);
  expect(await cli(place, ['enable', 'id'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "it"'),
  });
});
