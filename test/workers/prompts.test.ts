// @module-tag posix
import { describe, expect, test } from 'vitest';
import { startHost } from '../support/host';
import { echoRunner, manual, onSave } from '../support/scratch';

const withEcho = (...hooks) => ({ runners: echoRunner, hooks });
const ask = (prompt) => startHost(withEcho(manual('it', { prompt, runner: 'echo' })));

test('3.2 a save sends each of a hook’s prompts to its runner, and the answer is logged', async () => {
  const steps = [
    { prompt: 'Review ${relativeFile}: ${fileContent}\n', runner: 'echo' },
    { promptFile: 'second.md', runner: 'echo' },
  ];
  const { save, settled, work, log } = await startHost(withEcho(onSave('it', { steps })));
  work.write('second.md', 'Then ${fileBasename} ${unknown}');
  work.write('src/a.ts', 'const a = `${file}`');
  save('src/a.ts');
  const expected = 'Review src/a.ts: const a = `${file}`\nThen a.ts ${unknown}';
  expect(await settled()).toMatchObject([{ status: 'succeeded', output: expected }]);
  expect(work.read('prompts.log')).toBe(expected);
  expect(log()).toMatch(/\[it\] \| Then a\.ts/);
});

test.each([
  ['binary', Buffer.of(1, 0, 2, 0, 0, 3), '[The file is binary, 6 bytes]'],
  ['large', 'x'.repeat(2_000_000), '[The file of 2000000 bytes is too large to send'],
  ['UTF-16', Buffer.from('\ufeffhé', 'utf16le'), 'hé'],
  ['missing', undefined, '[The file does not exist]'],
])('the content of a %s file', async (_kind, content, expected) => {
  const { run, work } = await ask('${fileContent}');
  if (content) work.write('a', content);
  expect((await run('it', 'a')).output).toContain(expected);
});

test('values that only together pass 1 MB are described until the prompt fits', async () => {
  const { run, work } = await ask('${fileContent} ${fileContent}');
  work.write('a', 'x'.repeat(600_000));
  await run('it', 'a');
  expect(work.read('prompts.log')).toMatch(/^\[\$\{fileContent\} is too large to send.*\] x+$/);
  expect(work.read('prompts.log').length).toBeLessThan(700_000);
});

test('${diff} is the file against HEAD, and runs none of the repository’s helpers', async () => {
  const { run, work } = await ask('${diff}');
  work.init().commit('old', 'src/a.txt');
  work.write('.gitattributes', '* diff=spy filter=spy');
  for (const key of ['diff.external', 'diff.spy.textconv', 'filter.spy.clean', 'core.fsmonitor']) {
    work.git('config', key, 'touch helper-ran; cat');
  }
  work.git('config', 'filter.spy.required', 'true');
  work.write('src/a.txt', 'new\n');
  work.write('src/-b.txt', 'untracked\n');
  expect((await run('it', 'src/a.txt')).output).toContain('-old\n+new\n');
  expect((await run('it', 'src/-b.txt')).output).toContain(
    '+++ b/src/-b.txt\n@@ -0,0 +1 @@\n+untracked',
  );
  expect((await run('it')).output).toContain('+new');
  expect(work.has('helper-ran')).toBe(false);
});

test('${diff} outside a repository fails with git’s reason', async () => {
  const { run, work } = await ask('${diff}');
  work.write('a');
  expect(await run('it', 'a')).toMatchObject({
    code: 'GIT_FAILED',
    reason: expect.stringContaining('not a git repo'),
  });
});

test('a runner’s stderr is shown only when it fails', async () => {
  const runners = {
    r: { type: 'command', command: 'echo progress >&2; echo answer; exit $(cat)' },
  };
  const hooks = ['0', '3'].map((code) => manual(code, { prompt: code, runner: 'r' }));
  const { run } = await startHost({ runners, hooks });
  expect((await run('0')).output).toBe('answer\n');
  expect(await run('3')).toMatchObject({
    output: 'answer\nprogress\n',
    reason: 'The runner exited with code 3.',
  });
});

describe('a prompt that names no runner', () => {
  const hooks = withEcho(manual('it', { prompt: 'Hello ${fileBasename}' }));
  const says = (word) => ({ type: 'command', command: `echo ${word}` });

  test('is skipped, keeps its prompt, and says how to choose one', async () => {
    const { run, work } = await startHost(hooks);
    expect(await run('it', 'a.ts')).toMatchObject({
      status: 'skipped',
      code: 'NO_RUNNER',
      prompt: 'Hello a.ts',
      reason: expect.stringContaining('Choose Runner'),
    });
    expect(work.has('prompts.log')).toBe(false);
  });

  test('takes the setting before the global file’s default', async () => {
    const { run, home, host } = await startHost(hooks);
    home.writeHooks({ defaultRunner: 'a', runners: { a: says('file'), b: says('setting') } });
    await host.load();
    expect((await run('it', 'x')).output).toBe('file\n');
    await host.update({ defaultRunner: 'b' });
    expect((await run('it', 'x')).output).toBe('setting\n');
  });
});
