// @module-tag linux
// @module-tag slow
import { spawnSync } from 'node:child_process';
import { renameSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PUT_BACK_MS } from '../../src/model/contracts/host-engine';
import { cli } from '../support/cli';
import { commitGate, commitPlace, textsAside } from '../support/commit-place';
import { startHost } from '../support/host';
import { expectGone, kill } from '../support/processes';
import { manual, until } from '../support/scratch';

const [STAGED, MINE] = ['two\n.\n.\none\n', 'two\n.\n.\nmine\n'];
const SHELF = '.git/agent-hooks-aside/main/current';
const waiting = (first = 'true', keys = {}) =>
  commitGate('wait', { command: `${first}; echo >> ../in; ${until('../go')}`, ...keys });
const NEEDS_HOST = commitGate('later', { command: 'true', background: true });

/** A commit whose gate waits, with work aside. A background hook makes it start a host. */
async function midCommit(gate = waiting(), { hasHost = true } = {}) {
  const place = await commitPlace([gate, ...(hasHost ? [NEEDS_HOST] : [])]);
  place.stage('a', STAGED, MINE);
  const git = place.startCommit();
  await expect.poll(() => place.root.has('in')).toBe(true);
  return { ...place, git };
}

/** As a power cut would: none of them gets to act on another's end. */
async function killAll({ git, hosts, engines }) {
  const pids = [...engines(), ...hosts()];
  for (const pid of pids) kill(pid, 'SIGSTOP');
  git.signal('SIGKILL');
  for (const pid of pids) kill(pid);
  await expectGone(pids);
}

describe.each([true, false])('with a host: %s', (hasHost) => {
  test.each([
    ['Ctrl+C', ({ git }) => git.signal('SIGINT')],
    ['SIGKILL of git and its hook', ({ git }) => git.signal('SIGKILL')],
    ['SIGKILL of git alone', ({ git }) => git.child.kill('SIGKILL')],
    ['SIGKILL of the client', ({ clients }) => clients().forEach((pid) => kill(pid))],
  ])('the work is back after %s', async (_name, end) => {
    const place = await midCommit(waiting(), { hasHost });
    expect([place.work.read('a'), place.engines().length]).toEqual([STAGED, +hasHost]);
    end(place);
    await expect.poll(() => place.work.has('.git/agent-hooks-aside')).toBe(false);
    expect(place.work.read('a')).toBe(MINE);
  });
});

test.each([
  ['SIGKILL', 'hosts'],
  ['SIGTERM', 'hosts'],
  ['SIGKILL', 'engines'],
])('after %s of the %s, the commit is refused with the work back', async (signal, whom) => {
  const place = await midCommit(waiting('sed -i s/two/neat/ a', { stageFixes: true }));
  const { root, work, git } = place;
  for (const pid of place[whom]()) kill(pid, signal);
  expect(await git.done).toEqual({ code: 1, output: expect.stringContaining('could not run') });
  expect([work.read('a').endsWith('mine\n'), work.git('show', ':a')]).toEqual([
    true,
    STAGED.trim(),
  ]);
  root.write('go');
  expect((await place.commit()).code).toBe(0);
  expect(work.git('show', 'HEAD:a')).toBe(STAGED.replace('two', 'neat').trim());
  expect(work.read('a')).toBe(MINE.replace('two', 'neat'));
});

test.each([['list'], ['doctor'], ['validate'], ['explain', 'GitPreCommit']])(
  'after all were killed, "%s" puts the work back and says so',
  async (...args) => {
    const place = await midCommit();
    await killAll(place);
    expect([place.work.read('a'), place.work.read(`${SHELF}/unstaged/a`)]).toEqual([STAGED, MINE]);
    expect(place.work.read(`${SHELF}/README.txt`)).toContain('To do it by hand');
    expect((await cli(place, args)).stderr).toContain('Your unstaged work on a is back.');
    expect([place.work.read('a'), place.work.has('.git/agent-hooks-aside')]).toEqual([MINE, false]);
  },
);

test.each([['list'], ['history'], ['stats'], ['uninstall', 'git']])(
  '"%s" ends only when all of 1,200 files are back',
  async (...args) => {
    const place = await commitPlace([waiting(), NEEDS_HOST]);
    const names = Array.from({ length: 1200 }, (_unset, n) => `${n % 10}/${n}`);
    place.base(Object.fromEntries(names.map((name) => [name, STAGED])));
    for (const name of names) place.work.write(name, MINE);
    const git = place.startCommit('--allow-empty');
    await expect.poll(() => place.root.has('in')).toBe(true);
    await killAll({ ...place, git });
    await cli(place, args);
    expect(names.filter((name) => place.work.read(name) !== MINE)).toEqual([]);
  },
);

/** Loaded into an engine, which then takes longer to put a file back than it is given to wind down. */
const SLOW_DISK = `
const fs = require('node:fs/promises');
const { link } = fs;
fs.link = (...args) => new Promise((go) => setTimeout(go, ${PUT_BACK_MS + 1500})).then(() => link(...args));`;

test('a host that is disposed of at once waits for a slow recovery', async () => {
  const place = await midCommit();
  await killAll(place);
  vi.stubEnv('NODE_OPTIONS', `--require=${place.root.write('slow.cjs', SLOW_DISK)}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host } = await startHost(undefined, {}, place);
  await host.dispose();
  expect(place.work.read('a')).toBe(MINE);
});

describe('a commit that read the tree while work was aside stops, and has the work when run again', () => {
  async function expectRetryToHaveWork({ work, commit }, first, args) {
    expect(first).toEqual({ code: 1, output: expect.stringContaining('would lack that work') });
    expect([(await commit(...args)).code, work.git('show', 'HEAD:a')]).toEqual([0, MINE.trim()]);
  }

  test.each([['-a'], ['a'], ['-i', 'a']])('commit %s, after a crash', async (...args) => {
    const place = await midCommit();
    await killAll(place);
    place.root.write('go');
    await expectRetryToHaveWork(place, await place.commit(...args), args);
  });

  test('if no gate matches', async () => {
    const place = await midCommit();
    await killAll(place);
    place.work.writeHooks([waiting('true', { files: '*.js' })]);
    await expectRetryToHaveWork(place, await place.commit('-a'), ['-a']);
  });

  test('if another process puts the work back before its hook starts', async () => {
    const place = await midCommit();
    const { root, work } = place;
    await killAll(place);
    const hook = work.read('.git/hooks/pre-commit');
    work.write('.git/hooks/pre-commit', hook.replace('\n', `\ntouch ../read; ${until('../go')}\n`));
    const { done } = place.startCommit('-a');
    await expect.poll(() => root.has('read')).toBe(true);
    await cli(place, ['list']);
    root.write('go');
    await expectRetryToHaveWork(place, await done, ['-a']);
  });

  test('but not if the work was back before it began', async () => {
    const place = await midCommit();
    await killAll(place);
    place.root.write('go');
    await cli(place, ['list']);
    expect([(await place.commit('-a')).code, place.work.git('show', 'HEAD:a')]).toEqual([
      0,
      MINE.trim(),
    ]);
  });
});

test('after a crash, a partly staged file is as it was in the index too', async () => {
  const fix = commitGate('fix', { command: 'sed -i s/two/neat/ a', stageFixes: true });
  const place = await commitPlace([fix, waiting(), NEEDS_HOST]);
  const { work } = place;
  place.stage('a', STAGED, MINE);
  const git = place.startCommit();
  await expect.poll(() => place.root.has('in')).toBe(true);
  await killAll({ ...place, git });
  await cli(place, ['list']);
  expect([work.git('show', ':a'), work.read('a'), textsAside(work)]).toEqual([
    STAGED.trim(),
    MINE,
    [],
  ]);
});

test('the next commit puts the work back too', async () => {
  const place = await midCommit();
  await killAll(place);
  place.root.write('go');
  expect(await place.commit()).toEqual({ code: 0, output: expect.stringContaining('a is back.') });
  expect(place.work.read('a')).toBe(MINE);
});

test.each([
  ['joins it', STAGED.replace('two', 'edit'), MINE.replace('two', 'edit'), [], /Both changes/],
  ['stays if they clash', 'edit', 'edit', [MINE], /is not back.*kept-.*unstaged\/a/],
])('an edit after a crash %s', async (_name, edit, after, aside, told) => {
  const place = await midCommit();
  const { work } = place;
  await killAll(place);
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(work.at(`${SHELF}/manifest.json`), anHourAgo, anHourAgo);
  work.write('a', edit);
  expect((await cli(place, ['list'])).stderr).toMatch(told);
  expect([work.read('a'), textsAside(work)]).toEqual([after, aside]);
  const { stdout } = await cli(place, ['doctor']);
  expect(/problem +unstaged work +.*still aside in .*kept-/.test(stdout)).toBe(aside.length > 0);
  place.root.write('go');
  expect((await place.commit()).output.includes('still aside')).toBe(aside.length > 0);
});

test('work that cannot go back blocks commits, and comes back once it can', async () => {
  const place = await midCommit();
  const { root, work } = place;
  await killAll(place);
  root.write('go');
  // A link to itself makes every look into the folder fail, even for root.
  renameSync(work.at(`${SHELF}/staged`), root.at('staged'));
  symlinkSync('staged', work.at(`${SHELF}/staged`));
  expect(await place.commit()).toEqual({
    code: 1,
    output: expect.stringMatching(/could not be put back, and is safe in .*current.*ELOOP/),
  });
  expect((await cli(place, ['doctor'])).stdout).toMatch(/problem .*still aside in .*current/);
  work.remove(`${SHELF}/staged`);
  renameSync(root.at('staged'), work.at(`${SHELF}/staged`));
  await cli(place, ['doctor']);
  expect([work.read('a'), work.has('.git/agent-hooks-aside')]).toEqual([MINE, false]);
});

test.each([true, false])(
  "the main checkout sees to a worktree's work. It exists: %s",
  async (exists) => {
    const place = await commitPlace([waiting(), NEEDS_HOST]);
    const { root, work } = place;
    place.base({ a: STAGED });
    const linked = root.child('linked');
    work.git('worktree', 'add', '-q', linked.path);
    linked.write('a', MINE);
    const git = place.startGit(['commit', '--allow-empty', '-m', 'Change'], linked);
    await expect.poll(() => root.has('in')).toBe(true);
    await killAll({ ...place, git });
    if (!exists) work.git('worktree', 'remove', linked.path);
    const { stdout } = await cli(place, ['doctor']);
    expect([linked.read('a'), textsAside(work), stdout.includes('still aside')]).toEqual(
      exists ? [MINE, [], false] : ['', [MINE], true],
    );
  },
);

test('a manifest that leads out of the tree is not followed, and the work is kept', async () => {
  const place = await midCommit();
  const { work } = place;
  await killAll(place);
  const files = [{ name: '../in', isDeleted: true }];
  work.write(`${SHELF}/manifest.json`, JSON.stringify({ turn: 'a', files, folders: [] }));
  expect((await cli(place, ['list'])).stderr).toContain('still aside');
  expect([place.root.has('in'), textsAside(work)]).toEqual([true, [MINE]]);
});

test('another engine leaves the work of a living one aside, and its commit waits', async () => {
  const place = await midCommit(waiting('cat a >> ../seen'));
  const { root, work, git } = place;
  expect((await cli(place, ['doctor'])).stdout).toContain("A commit's gates are running");
  const other = await startHost(undefined, { role: undefined }, place);
  const second = other.emit({ hook_event_name: 'GitPreCommit' });
  const third = place.startGit(['hook', 'run', 'pre-commit']);
  await expect.poll(() => place.clients().length).toBeGreaterThan(1);
  expect([work.read('a'), root.read('in')]).toEqual([STAGED, '\n']);
  root.write('go');
  expect([(await git.done).code, await second, (await third.done).code]).toEqual([0, {}, 0]);
  expect([root.read('seen'), work.read('a')]).toEqual([STAGED.repeat(3), MINE]);
});

test('a process of a stopped gate that is slow to die does not write over the work', async () => {
  const late = `setsid sh -c ': > ../apart; while kill -0 $0; do sleep 0.02; done; sleep 0.2; echo late > a' $$ >/dev/null 2>&1 & true`;
  const { root, work, git } = await midCommit(waiting(late));
  // Until it has left the gate's group, it would die with the gate.
  await expect.poll(() => root.has('apart')).toBe(true);
  git.signal('SIGINT');
  await expect.poll(() => textsAside(work)).toEqual(['late\n']);
  expect(work.read('a')).toBe(MINE);
});

test('an engine with a stuck worker finishes its commit before it is replaced', async () => {
  const { root, work, emit, start, logged } = await startHost([
    waiting('sed -i s/two/neat/ a', { stageFixes: true }),
    manual('stuck', { module: 'stuck.cjs', timeoutMs: 500 }),
    manual('long', { command: until('../never') }),
  ]);
  spawnSync('mkfifo', [root.at('fifo')]);
  work.write(
    'stuck.cjs',
    `const fs = require('fs');
    module.exports = () => (fs.writeFileSync('../reading', ''), fs.readFileSync('../fifo'));`,
  );
  work.init().write('a', STAGED);
  work.git('add', 'a');
  work.write('a', MINE);
  const answer = emit({ hook_event_name: 'GitPreCommit' });
  await expect.poll(() => root.has('in')).toBe(true);
  await start('long');
  // On a busy machine its time can be up before it has begun to read.
  for (let tries = 1; !root.has('reading'); tries++) {
    await start('stuck');
    await expect.poll(() => logged('HOOK_TIMEOUT').length).toBe(tries);
  }
  root.write('go');
  expect((await answer).decision).toBeUndefined();
  await expect.poll(() => logged('ENGINE_REPLACED').length).toBe(1);
  expect(work.git('show', ':a')).toBe(STAGED.replace('two', 'neat').trim());
  expect(work.read('a')).toBe(MINE.replace('two', 'neat'));
});

test('a host that is disposed of ends only once the work is back', async () => {
  const { root, work, emit, host } = await startHost([waiting()]);
  work.init().commit('One', 'a', STAGED);
  work.write('a', MINE);
  const answer = emit({ hook_event_name: 'GitPreCommit' }).catch(() => undefined);
  await expect.poll(() => root.has('in')).toBe(true);
  await host.dispose();
  expect(work.read('a')).toBe(MINE);
  await answer;
});
