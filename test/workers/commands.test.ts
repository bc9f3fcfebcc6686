// @module-tag posix
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildCommandLine } from '../../workers/process/command-line';
import { startHost } from '../support/host';
import { expectGone, isAlive, pidsIn } from '../support/processes';
import { manual, onSave } from '../support/scratch';

async function runOnce(keys, file?) {
  const subject = await startHost([manual('it', keys)]);
  return { ...subject, record: await subject.run('it', file) };
}

describe('3.4 a timeout ends the whole tree, frees the worker, and logs its start and end', () => {
  test.each([
    'sleep 300 & echo $! >> pids; echo $$ >> pids; wait',
    `trap '' TERM; echo $$ >> pids; sh -c 'echo $$ >> pids; exec sleep 300'`,
  ])('%s', async (command) => {
    const hooks = [
      manual('slow', { command: `echo begun; ${command}`, timeoutMs: 1000 }),
      manual('next', { command: 'true' }),
    ];
    const { run, work, log } = await startHost({ concurrency: 1, hooks });
    await run('next');
    const record = await run('slow');
    expect(record).toMatchObject({ status: 'timedOut', code: 'HOOK_TIMEOUT' });
    expect(record.output).toContain('begun');
    await expectGone(await pidsIn(work, 'pids', 2));
    const [, start, end] = /\[slow\] HOOK_TIMEOUT .*started (\S+), ended (\S+)\)/.exec(log());
    expect(Date.parse(end)).toBeGreaterThan(Date.parse(start));
    expect((await run('next')).status).toBe('succeeded');
  });

  test('a command is asked to stop before it is killed', async () => {
    const command = `trap 'echo tidied; exit 0' TERM; sleep 300 & wait`;
    const { record } = await runOnce({ command, timeoutMs: 1500 });
    expect(record).toMatchObject({ status: 'timedOut', output: 'tidied\n' });
  });
});

test('a run ends when its shell does, and takes its background jobs with it', async () => {
  const { record, work } = await runOnce({ command: 'sleep 300 & echo $! > pids; echo done' });
  expect(record).toMatchObject({ status: 'succeeded', output: 'done\n' });
  await expectGone(await pidsIn(work, 'pids', 1));
});

test('a descendant that detaches itself lives on, and does not hold the run', async () => {
  const script = `const c = require('child_process').spawn('sleep', ['30'], { detached: true, stdio: 'inherit' }); c.unref(); console.log(c.pid)`;
  const { record } = await runOnce({ command: [process.execPath, '-e', script] });
  expect(record.status).toBe('succeeded');
  expect(isAlive(Number(record.output))).toBe(true);
  process.kill(Number(record.output));
});

test('`cat` gets the event on stdin, and ends', async () => {
  const { record, work } = await runOnce({ command: 'cat' }, 'a.ts');
  const event = JSON.parse(record.output);
  expect(event).toEqual({
    hook_event_name: 'Manual',
    uuid: record.event,
    sessionID: expect.any(String),
    session_id: event.sessionID,
    cwd: work.path,
    files: [work.at('a.ts')],
    file_path: work.at('a.ts'),
    context: { workspaceFolder: work.path, source: 'editor' },
  });
});

test('a 2 MB event troubles only a command that puts it in an argument', async () => {
  const { host, work, settled } = await startHost({
    concurrency: 1,
    hooks: [
      manual('ignores', { command: 'true' }),
      manual('uses', { command: 'echo ${event.big}' }),
    ],
  });
  await host.fire({ fields: { hook_event_name: 'Manual', big: 'x'.repeat(2_000_000) } }, work.path);
  expect(await settled()).toMatchObject([
    { status: 'succeeded' },
    { status: 'failed', reason: expect.stringContaining('Read the event from stdin') },
  ]);
});

test.each([
  ['with', 'yes "a line of ordinary output"'],
  ['without', `tr '\\0' x < /dev/zero`],
])(
  'a command that prints 500 MB %s line ends runs to its end on a 64 MB heap',
  { tags: 'slow' },
  async (_, source) => {
    const command = `echo first; ${source} | head -c 500000000; echo last`;
    const { run, log } = await startHost([manual('it', { command, timeoutMs: 200_000 })], {
      workers: { memoryMb: 64 },
    });
    const record = await run('it');
    expect(record.status).toBe('succeeded');
    expect(record.output).toMatch(/^first\n[^]*\n\[… 49\d{7} bytes of output cut …\]\n[^]*last\n$/);
    expect(Buffer.byteLength(record.output)).toBeLessThanOrEqual(1024 * 1024);
    expect(log().length).toBeLessThan(100_000);
  },
);

describe('a file name is one literal argument', () => {
  const show = `printf '[%s]'`;
  const forms = [
    `${show} \${relativeFile}`,
    `${show} "\${relativeFile}"`,
    `${show} '\${relativeFile}'`,
    `${show} "$(printf %s \${relativeFile})"`,
    `${show} "\`printf %s '\${relativeFile}'\`"`,
    `${show} "\${UNSET:-\${relativeFile}}"`,
    `${show} "$(case a in a) printf %s \${relativeFile};; esac)"`,
    `# it's a comment\nf() { ${show} \${relativeFile}; }; f other`,
    `tr -d '\\n' <<EOF\n[\${relativeFile}]\nEOF\n`,
    `: <<'EOF'\nit's\nEOF\n: $((1 << 2)); ${show} \${relativeFile}`,
    ['printf', '[%s]', '${relativeFile}'],
  ];
  test.each([
    [`a b'"$(touch X)`, `[a b'"$(touch X)]`],
    ['`touch X`; * ${file} \\', '[`touch X`; * ${file} \\]'],
    ['-rf', '[./-rf]'],
  ])('%s', async (name, expected) => {
    const hooks = forms.map((command, index) => onSave(`form-${index}`, { command }));
    const { save, settled, work } = await startHost({ concurrency: 1, hooks });
    save(name);
    expect((await settled()).map((run) => run.output)).toEqual(forms.map(() => expected));
    expect(work.has('X')).toBe(false);
  });

  test('${files} is one argument for each file, and no command runs on none', async () => {
    const commands = [
      `${show} \${files} end`,
      `${show} "\${files}" end`,
      ['printf', '[%s]', '${files}', 'end'],
    ];
    const hooks = commands.map((command, index) => manual(`form-${index}`, { command }));
    const { host, work, settled } = await startHost(hooks);
    const files = Array.from({ length: 12 }, (_, n) => work.at(`a ${n}`));
    await host.fire({ fields: { hook_event_name: 'Manual', files } }, work.path);
    const expected = `${files.map((file) => `[${file}]`).join('')}[end]`;
    expect((await settled()).map((run) => run.output)).toEqual([expected, expected, expected]);
    await host.fire({ fields: { hook_event_name: 'Manual' } }, work.path);
    const skipped = { status: 'skipped', code: 'NO_FILES' };
    expect((await settled()).slice(3)).toMatchObject([skipped, skipped, skipped]);
  });

  test('a line for cmd with a variable is refused', async () => {
    await expect(buildCommandLine('type ${file}', {}, 'cmd', 'win32')).rejects.toThrow(
      'array form',
    );
  });
});

test('the variables, `cwd`, `env` and the PATH', async () => {
  const command = [
    'echo ${fileBasename} ${fileBasenameNoExtension} ${fileExtname} ${branch} ${event.context.source}',
    'echo "${GREETING}" \\${file} "${event.no.such}" "$ELECTRON_RUN_AS_NODE$GLIBC_TUNABLES"',
    'echo ${fileDirname}; pwd; tool',
  ].join('\n');
  const env = { GREETING: 'hi ${relativeFile}' };
  const { run, work } = await startHost([manual('it', { command, cwd: '${fileDirname}', env })]);
  work.init().write('src/a.test.ts');
  chmodSync(work.write('node_modules/.bin/tool', '#!/bin/sh\necho local tool'), 0o755);
  expect((await run('it', 'src/a.test.ts')).output.split('\n')).toEqual([
    'a.test.ts a.test .ts main editor',
    'hi src/a.test.ts ${file}  ',
    work.at('src'),
    work.at('src'),
    'local tool',
    '',
  ]);
});

test.each([
  [{ command: ['no-such-program'] }, 'HOOK_FAILED', 'not found'],
  [{ command: 'true', cwd: 'missing' }, 'HOOK_FAILED', 'does not exist. Check "cwd"'],
  [{ command: 'kill -9 $$' }, 'HOOK_FAILED', 'killed by SIGKILL'],
  [{ command: 'echo ${fileDirname}/tmp', retry: { count: 3 } }, 'VARIABLE_MISSING', '--file'],
])('%j fails with its cause', async (keys, code, reason) => {
  const { record } = await runOnce(keys);
  expect(record).toMatchObject({
    status: 'failed',
    code,
    attempts: 1,
    reason: expect.stringContaining(reason),
  });
});
