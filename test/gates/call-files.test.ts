// @module-tag posix
import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readCall } from '../../src/shell/read-call';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { startInProcess } from '../support/in-process';
import { bash, gate, manual, says, scratch, toolCall } from '../support/scratch';

const AFTER = { hook_event_name: 'PostToolUse' };
const LIST = `printf '%s\\n' \${files} >> ../files`;
const format = (keys?) => ({
  id: 'format',
  trigger: 'PostToolUse',
  writes: '*.py',
  command: LIST,
  ...keys,
});

/** The plan that a hook gets for a call, in a folder with a few files. A line has run by its PostToolUse. */
async function planOf(hook, call) {
  let plan;
  const { work, emit } = await startInProcess([hook], (task) => void (plan = task));
  for (const name of ['a.py', 'other.py', 'notes.md', 'sub/c.py', 'pkg/d.py'])
    work.write(name, 'x\n');
  const { command } = call.tool_input;
  if (command && call.hook_event_name === 'PostToolUse')
    execFileSync('sh', ['-c', command], { cwd: work.path });
  await emit(call);
  const names = (files) => files.map((file) => relative(work.path, file)).sort();
  return { files: names(plan.files), shown: names(plan.event.files), doubt: plan.filesDoubt };
}

describe('the files of a call', () => {
  test.each([
    ['echo x > b.py', ['b.py']],
    ['echo x > b.py; echo y >> notes.md; cat a.py 2> /dev/null', ['b.py']],
    ['cd sub && echo x | tee b.py ../e.py', ['e.py', 'sub/b.py']],
    ['sed -i.bak s/x/y/ sub/*.py a.py', ['a.py', 'sub/c.py']],
    ['mv a.py b.py', ['b.py']],
    ['mv pkg lib', ['lib/d.py']],
    ['cp a.py sub', ['sub/a.py']],
    ['cp pkg/*.py sub/', ['sub/d.py']],
    ['cp -r pkg copy', ['copy/d.py']],
    ['echo x > t.py && rm t.py a.py', []],
    ['rm a.py; echo x > a.py', ['a.py']],
    ['false && echo x > b.py || true', []],
    ['for f in b e; do echo x > $f.py; done', ['b.py', 'e.py']],
    [`echo x > '[id].py'`, ['[id].py']],
    [`find sub -name '*.py' -exec touch {} +`, ['sub/c.py']],
  ])('after `%s` they are %j', async (line, files) => {
    expect(await planOf(format(), bash(line, AFTER))).toEqual({ files, shown: files });
  });

  test.each([
    ['echo x > "$(date +%s).py"', []],
    ['echo x > b.py; echo x > "$(date +%s).py"', ['b.py']],
    ['tar cf p.tar a.py; tar xf p.tar; touch b.py; chmod -R u+w .', ['b.py']],
  ])('`%s` leaves a doubt, and no name is guessed', async (line, files) => {
    expect(await planOf(format({ writes: ['*', '!*.tar'] }), bash(line, AFTER))).toEqual({
      files,
      shown: files,
      doubt: expect.stringContaining('does not say which files it writes'),
    });
  });

  test.each([
    [{}, bash('cat a.py > new.txt'), ['new.txt']],
    [{ writes: '*.py' }, bash('rm -r sub; touch new.py new.txt'), ['new.py', 'sub/c.py']],
    [{ reads: '*.md' }, bash('cat a.py notes.md > new.md'), ['notes.md']],
    [{ reads: '*.md', writes: '*.py' }, bash('cp notes.md new.py'), ['new.py']],
    [{}, toolCall('Read', { file_path: 'a.py' }), ['a.py']],
    [{ writes: '*.py' }, toolCall('mcp__fs__save', { filename: 'new.py' }), ['new.py']],
  ])('before it, the filters %j choose among them', async (filters, call, files) => {
    const hook = gate('scan', { ...filters, command: LIST });
    expect(await planOf(hook, call)).toEqual({ files, shown: files });
  });

  test.each([
    ['gemini', 'dir_path', 'sub/b.py'],
    ['codex', 'workdir', 'sub/b.py'],
    ['claude', 'workdir', 'b.py'],
  ])('with %s and its argument %s, a line writes %s', (source, key, file) => {
    const call = toolCall(
      'Bash',
      { command: 'date > b.py', [key]: 'sub' },
      { context: { source } },
    );
    expect(readCall({ ...call, cwd: '/work' }).writes).toMatchObject([{ path: `/work/${file}` }]);
  });

  test('a `cd` counts once if the agent reports the folder in which the line ended', () => {
    const { work } = scratch();
    const call = bash('cd src/app/ && date > b.py', { ...AFTER, cwd: work.child('src/app').path });
    expect(readCall(call).writes).toMatchObject([{ path: work.at('src/app/b.py') }]);
  });

  test("the event keeps every file of a tool's arguments", async () => {
    const call = toolCall('mcp__fs__write', { paths: ['notes.md', 'a.py'] }, AFTER);
    expect(await planOf(format(), call)).toEqual({ files: ['a.py'], shown: ['a.py', 'notes.md'] });
  });

  test('a file that a tool has removed stays in the event, and is not in ${files}', async () => {
    const call = toolCall('Edit', { file_path: 'gone.py', deletes_file: true }, AFTER);
    expect(await planOf(format(), call)).toEqual({ files: [], shown: ['gone.py'] });
  });
});

describe('a command that takes ${files}', () => {
  test('gets what the shell wrote, and is skipped when that is gone', async () => {
    const { root, work, emit, settled } = await startHost([format()]);
    work.write('b.py');
    expect(await emit(bash('echo x > b.py', AFTER))).toEqual({});
    expect(await emit(bash('rm a.py', AFTER))).toEqual({});
    expect(root.read('files')).toBe(`${work.at('b.py')}\n`);
    expect(await settled()).toMatchObject([
      { status: 'succeeded' },
      { status: 'skipped', code: 'NO_FILES', reason: expect.stringContaining('leaves no file') },
    ]);
  });

  test('is not run on none, by whatever way it takes them', async () => {
    const hooks = [
      manual('env', { env: { ALL: '${files}' }, command: 'touch ran $ALL' }),
      manual('runner', { prompt: 'Fix', runner: 'fixer' }),
      manual('steps', { steps: [{ command: 'touch ran ${files}' }, { command: 'echo next' }] }),
    ];
    const runners = { fixer: { type: 'command', command: ['touch', 'ran', '${files}'] } };
    const { work, run } = await startHost({ runners, hooks });
    for (const id of ['env', 'runner'])
      expect(await run(id)).toMatchObject({ status: 'skipped', code: 'NO_FILES' });
    expect(await run('steps')).toMatchObject({
      status: 'succeeded',
      output: expect.stringMatching(/no file for.*\nnext\n$/),
    });
    expect(work.has('ran')).toBe(false);
  });

  test('does not let files pass in silence that it could not be given', async () => {
    const { emit, root } = await startHost([
      format(),
      format({ id: 'strict', writes: '*.sql', onError: 'block' }),
      gate('scan', { writes: '*.py', command: LIST }),
      { id: 'never', trigger: 'SessionEnd', command: LIST },
    ]);
    expect(await emit(bash('date > $(date).py', AFTER))).toMatchObject({
      systemMessage: expect.stringContaining('"format" cannot be given all the files'),
    });
    expect(await emit(bash('date > $(date).sql', AFTER))).toMatchObject({ decision: 'block' });
    expect(await emit({ hook_event_name: 'SessionEnd' })).toEqual({
      systemMessage: expect.stringContaining('SessionEnd has no files'),
    });
    expect(root.has('files')).toBe(false);
    expect(await emit(bash('touch a.py $(date).py'))).toMatchObject({ decision: 'ask' });
    expect(root.lines('files')).toHaveLength(1);
  });

  test('gets the files of the call as an earlier step rewrote it', async () => {
    const steps = [says({ updatedInput: { command: 'touch new.py new.md' } }), { command: LIST }];
    const { emit, root, work } = await startHost([gate('scan', { writes: '*.py', steps })]);
    await emit(bash('touch old.py'));
    expect(root.lines('files')).toEqual([work.at('new.py')]);
  });

  test('is treated alike by explain, test and run', { tags: ['slow'] }, async () => {
    const tests = [
      { command: 'echo x > b.py', expect: 'block' },
      { command: 'rm b.py', expect: 'pass' },
    ];
    const place = scratch([format({ command: 'echo ${files} >&2; exit 2', tests })]);
    const explain = async (command) => {
      const data = JSON.stringify({ tool_name: 'Bash', tool_input: { command } });
      return (await cli(place, ['explain', 'PostToolUse', '--data', data])).stdout;
    };
    expect(await explain('echo x > b.py')).toContain('format would run');
    expect(await explain('rm b.py')).toMatch(/format would not run.*no file for/);
    expect((await cli(place, ['test'])).stdout).toContain('2 passed');
    expect((await cli(place, ['run', 'format', '--json'])).json()).toMatchObject([
      { code: 'NO_FILES' },
    ]);
    const file = place.work.write('notes.md');
    expect((await cli(place, ['run', 'format', '--file', file])).stdout).toContain(file);
  });
});
