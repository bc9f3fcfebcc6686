// @module-tag posix
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { startHost, statuses } from '../support/host';
import { expectGone, pidsIn } from '../support/processes';
import { manual, until } from '../support/scratch';

const THREAD = `import { threadId } from 'node:worker_threads'; export default () => process.pid + ':' + threadId;`;

async function withModule(source, keys = {}, options?) {
  const hooks = [manual('it', { module: 'it.mjs', ...keys }), manual('ok', { module: 'ok.mjs' })];
  const subject = await startHost({ concurrency: 1, hooks }, options);
  subject.work.write('it.mjs', source);
  subject.work.write('ok.mjs', THREAD);
  return subject;
}

test('a module gets the event and `env`; its console and its answer are the output', async () => {
  const source = `export default async (event) => {
    console.log('on', event.hook_event_name, process.env.A, process.cwd() === event.cwd);
    console.error('careful');
    return { fine: true };
  }`;
  const { run } = await withModule(source, { env: { A: 'set' } });
  expect(await run('it')).toMatchObject({
    status: 'succeeded',
    output: 'on Manual set true\ncareful\n{"fine":true}',
  });
});

test.each([
  ['a.cjs', 'module.exports = () => "ran"'],
  ['a.js', 'exports.__esModule = true; exports.default = () => "ran"'],
])('%s loads', async (module, source) => {
  const { run, work } = await startHost([manual('it', { module })]);
  work.write(module, source);
  expect((await run('it')).output).toBe('ran');
});

test('7.3 a module runs in a warm worker, in another process than the host', async () => {
  const { run, host } = await withModule(THREAD);
  const { output } = await run('it');
  expect(output).toMatch(new RegExp(`^${host.status().enginePid}:[1-9]`));
  expect(host.status().enginePid).not.toBe(process.pid);
  expect((await run('it')).output).toBe(output);
});

test('an edit to a module, or to one that it imports, holds for the next run', async () => {
  const { run, work } = await withModule('export default () => {');
  expect((await run('it')).status).toBe('failed');
  work.write('word.mjs', 'export default "one"');
  work.write('it.mjs', 'import word from "./word.mjs"; export default () => word');
  expect((await run('it')).output).toBe('one');
  work.write('word.mjs', 'export default "two"');
  expect((await run('it')).output).toBe('two');
  work.write('it.mjs', 'export default () => "three"');
  expect(await run('it')).toMatchObject({ output: 'three', attempts: 1 });
});

describe(
  'a module that misbehaves fails alone, and its worker is replaced',
  { tags: 'slow' },
  () => {
    const fs = `(await import('node:fs'))`;
    test.each([
      ['spins', 'for (;;);', 'timedOut', 'Timed out'],
      ['never returns', 'await new Promise(() => {})', 'timedOut', 'Timed out'],
      ['exits', 'process.exit(0)', 'failed', 'process.exit(0)'],
      [
        'throws after returning',
        'setTimeout(() => { throw new Error("late") }, 50)',
        'failed',
        'late',
      ],
      ['drops a rejection', 'Promise.reject(new Error("dropped"))', 'failed', 'dropped'],
      ['blocks on a FIFO', `${fs}.readFileSync('fifo')`, 'timedOut', 'Timed out'],
      ['waits on a FIFO', `await ${fs}.promises.readFile('fifo')`, 'timedOut', 'Timed out'],
    ])('one that %s', async (_name, body, status, reason) => {
      const source = `export default async () => { console.log('last words'); ${body} }`;
      const { run, work } = await withModule(source, {
        timeoutMs: status === 'timedOut' ? 700 : 30_000,
      });
      execFileSync('mkfifo', [work.at('fifo')]);
      const before = await run('ok');
      expect(await run('it')).toMatchObject({
        status,
        reason: expect.stringContaining(reason),
        output: expect.stringContaining('last words'),
      });
      const after = await run('ok');
      expect(after.status).toBe('succeeded');
      expect(after.output).not.toBe(before.output);
    });

    test.each(['a.push({ n: a.length })', 'a.push(a.length)'])(
      'one that grows: %s',
      async (grow) => {
        const source = `export default () => { const a = []; for (;;) ${grow}; }`;
        const { run } = await withModule(source, {}, { workers: { memoryMb: 64 } });
        const { status, reason } = await run('it');
        expect(['failed', 'interrupted']).toContain(status);
        expect(reason).toContain('out of memory');
        expect((await run('ok')).status).toBe('succeeded');
      },
    );

    test('one that leaves a timer running', async () => {
      const { run } = await withModule('export default () => { setInterval(() => {}, 10) }');
      const before = await run('ok');
      expect(await run('it')).toMatchObject({
        status: 'succeeded',
        output: expect.stringContaining('left a timer'),
      });
      expect((await run('ok')).output).not.toBe(before.output);
    });
  },
);

test('an error from a finished run is laid at its door, not at that of the run under way', async () => {
  const hooks = [
    manual('late', { module: 'late.mjs' }),
    manual('other', { command: `touch begun; ${until('go')}` }),
  ];
  const { run, work, logged } = await startHost({ concurrency: 1, hooks });
  work.write(
    'late.mjs',
    `import { existsSync } from 'node:fs';
     export default () => { const t = setInterval(() => { if (existsSync('begun')) { clearInterval(t); throw new Error('boo') } }, 5).unref() }`,
  );
  await run('late');
  const other = run('other');
  await expect.poll(() => logged('MODULE_LATE_ERROR')).toMatchObject([{ hook: 'late' }]);
  work.write('go');
  expect((await other).status).toBe('succeeded');
});

test.each([
  ['returns', ''],
  ['spins', 'for (;;);'],
])('the processes of a module that %s do not outlive it', async (_name, then) => {
  const { run, work } = await withModule(
    `import { exec } from 'node:child_process';
     export default () => { exec('sleep 300 & echo $! >> pids; echo $$ >> pids; wait'); ${then} }`,
    { timeoutMs: 2000 },
  );
  await run('it');
  await expectGone(await pidsIn(work, 'pids', 2));
});

test(
  'a stuck thread moves new runs to a new engine while the old one drains',
  { tags: 'slow' },
  async () => {
    const { run, start, settled, host, work, logged, history } = await startHost([
      manual('stuck', { module: 'stuck.cjs', timeoutMs: 1500 }),
      manual('long', { command: `echo x >> starts; ${until('go')}; echo $PPID` }),
      manual('engine', { command: 'echo $PPID' }),
    ]);
    work.write(
      'stuck.cjs',
      `module.exports = () => require('child_process').execSync('echo $$ > pids; exec sleep 300')`,
    );
    const old = host.status().enginePid;
    await start('long');
    await run('stuck');
    await expect.poll(() => logged('ENGINE_REPLACED')).toHaveLength(1);
    await start('long');
    const fresh = Number((await run('engine')).output);
    expect(fresh).not.toBe(old);
    expect(work.lines('starts')).toHaveLength(1);

    work.write('go');
    const long = (await settled()).filter((record) => record.hook === 'long');
    expect(long.map((record) => Number(record.output))).toEqual([old, fresh]);
    expect(statuses(history())).toEqual(['timedOut', 'succeeded', 'succeeded', 'succeeded']);
    await expectGone([old, ...(await pidsIn(work, 'pids', 1))]);
  },
);
