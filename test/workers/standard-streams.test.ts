// @module-tag posix
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { openPipes } from '../../src/engine/pool/open-pipes';
import { acceptPipes, OFFER_PIPES, TAKE_PIPES } from '../../workers/process/pipes';
import { startHost } from '../support/host';
import { bash, gate, manual } from '../support/scratch';
import { githubToken } from '../support/secrets';

describe('a command can open its standard streams by name', () => {
  test.each([
    ['sleep 0.1; grep -o Manual /dev/stdin', 'Manual\n'],
    ['grep -o Manual < /dev/fd/0 > /dev/fd/1', 'Manual\n'],
    ['echo a > /dev/stdout; echo b > /dev/stdout; echo c >> /dev/stdout', 'a\nb\nc\n'],
    ['echo a | tee /dev/stderr', 'a\na\n'],
    [`echo ${githubToken} > /dev/stderr`, '[REDACTED]\n'],
    ['for n in 3 4 5 6; do [ ! -e /dev/fd/$n ] || echo $n is open; done', ''],
  ])('case %#', async (command, output) => {
    const { run } = await startHost([manual('it', { command })]);
    expect(await run('it')).toMatchObject({ status: 'succeeded', output });
  });

  test('as a gate on a large event, and as a runner', async () => {
    const command = '[ $(wc -c < /dev/stdin) -gt 3000000 ] && echo No > /dev/stderr && exit 2';
    const { emit, run } = await startHost({
      runners: { copy: { type: 'command', command: 'cat /dev/stdin > /dev/stdout' } },
      hooks: [gate('it', { command }), manual('ask', { prompt: 'Hello', runner: 'copy' })],
    });
    expect(await emit(bash('x'.repeat(3_000_000)))).toEqual({ decision: 'block', reason: 'No' });
    expect((await run('ask')).output).toContain('Hello');
  });
});

describe('the pipes', { tags: 'linux' }, () => {
  test.each([
    ['bash', {}, openPipes, 'pipe'],
    ['a bash that keeps here-documents in files', { BASH_COMPAT: '50' }, openPipes, 'pipe'],
    ['a sandbox that forbids them', {}, () => undefined, 'socket'],
  ])('under %s', async (_name, env, open, kind) => {
    const script = `${OFFER_PIPES}; ${TAKE_PIPES}; cat; [ -p /dev/stdout ] && echo pipe || echo socket`;
    const child = spawn('bash', ['--norc', '--posix', '-c', script], {
      env: { ...process.env, ...env },
    });
    const exited = once(child, 'exit');
    const { stdin, stdout, stderr } = await acceptPipes(child, async (pid) => open(pid));
    stdin.end('a ');
    expect(await Promise.all([text(stdout), text(stderr)])).toEqual([`a ${kind}\n`, '']);
    await exited;
  });

  test('are all closed after their runs', async () => {
    const { run, host } = await startHost({
      concurrency: 1,
      hooks: [manual('it', { command: 'true' })],
    });
    const count = () => readdirSync(`/proc/${host.status().enginePid}/fd`).length;
    await run('it');
    const before = count();
    for (let n = 0; n < 20; n++) await run('it');
    await expect.poll(count).toBeLessThanOrEqual(before);
  });
});

describe("what a module's children inherit, and its own descriptors, lead to the run", () => {
  const imports = `import { spawn, fork, spawnSync, execSync, execFileSync } from 'node:child_process';
    import fs, { writeSync } from 'node:fs';
    const line = 'echo out $SECRET; echo err >&2'; const out = 'out ' + process.env.SECRET + '\\n';`;
  async function withModule(body, hook = manual) {
    const subject = await startHost([
      hook('it', { module: 'it.mjs', env: { SECRET: githubToken } }),
    ]);
    subject.work.write('it.mjs', `${imports} export default async () => { ${body} }`);
    subject.work.write('child.cjs', `console.log('out', process.env.SECRET); console.error('err')`);
    return subject;
  }

  test.each([
    `spawn('sh', ['-c', line], { stdio: 'inherit' })`,
    `spawn(line + '; sleep 300 &', { shell: true, stdio: ['ignore', 1, 2] })`,
    `spawn(line, { shell: true, stdio: [process.stdin, process.stdout, process.stderr] })`,
    `fork('child.cjs')`,
    `if (spawnSync('sh', ['-c', line], { stdio: 'inherit' }).stdout !== null) throw 1`,
    `execSync(line, { stdio: 'inherit' })`,
    `try { execSync(line + '; exit 3', { stdio: 'inherit' }) } catch (e) { if (e.status === 3) return } throw 1`,
    `console.log(execFileSync('sh', ['-c', line], { stdio: [0, 'pipe', 2], encoding: 'utf8' }).trim())`,
    `writeSync(1, out); fs.writeSync(2, Buffer.from('..err\\n..'), 2, 4)`,
    `fs.writeFileSync('/dev/stdout', out); await fs.promises.appendFile('/dev/stderr', 'err\\n')`,
    `fs.createWriteStream('', { fd: process.stdout.fd }).write(out); fs.write(2, 'err\\n', () => {})`,
  ])('%s', async (body) => {
    const { status, output } = await (await withModule(body)).run('it');
    expect([status, output.trim().split('\n').sort()]).toEqual([
      'succeeded',
      ['err', 'out [REDACTED]'],
    ]);
  });

  test('and may be the answer', async () => {
    const body = `execFileSync('echo', ['{"decision":"ask"}'], { stdio: 'inherit' })`;
    expect(await (await withModule(body, gate)).emit(bash('ls'))).toMatchObject({
      decision: 'ask',
    });
  });
});
