// @module-tag linux
// @module-tag slow
import { describe, expect, test } from 'vitest';
import { commitGate, commitPlace } from '../support/commit-place';
import { startHost } from '../support/host';
import { bash, gate, until } from '../support/scratch';

const pause = commitGate('pause', { command: `cat a > ../seen; touch ../in; ${until('../go')}` });
const answer = (decision) => `{ decision: '${decision}', reason: 'mine' }`;
const MODULE = [`module.exports = () => ({});`, `module.exports = () => (${answer('block')});`];
const SCRIPT = ['true', 'echo mine >&2; exit 2'];

/** Each: the guard's keys, the file that the person edits with its two texts, and other files. */
const GUARDS = [
  ['a module', { module: 'tools/guard.cjs' }, 'tools/guard.cjs', MODULE, {}],
  [
    "a module's import",
    { module: 'tools/guard.cjs' },
    'lib/rules.js',
    MODULE,
    { 'tools/guard.cjs': `module.exports = require('../lib/rules');` },
  ],
  ['a script', { command: 'sh "${workspaceFolder}"/guard.sh' }, 'guard.sh', SCRIPT, {}],
  [
    'what a script reads',
    { command: 'sh tools/guard' },
    'tools/lib.sh',
    SCRIPT,
    { 'tools/guard': '. "$(dirname "$0")/lib.sh"' },
  ],
];
const DENIED = { hookSpecificOutput: { permissionDecision: 'deny' } };

async function midCommit(place) {
  place.stage('a', 'staged', 'unstaged');
  const git = place.startCommit();
  await expect.poll(() => place.root.has('in')).toBe(true);
  expect(place.root.read('seen')).toBe('staged');
  return git;
}

describe.each([true, false])("the person's version guards, with a host: %s", (hasHost) => {
  test.each(GUARDS)('for %s', async (_name, keys, file, [old, mine], others) => {
    const place = await commitPlace([pause, gate('guard', keys)]);
    if (hasHost) await startHost(undefined, place.hostOptions, place);
    place.base({ ...others, [file]: old });
    place.work.write(file, mine);
    const git = await midCommit(place);
    expect(await place.dispatch('claude', 'PreToolUse')).toMatchObject(DENIED);
    place.root.write('go');
    expect(await git.done).toEqual({
      code: 0,
      output: expect.stringContaining(`changes in ${file}`),
    });
  });
});

test('for the hook file of a package, and a personal one', async () => {
  const place = await commitPlace([pause]);
  const { work, home } = place;
  work.child('pkg').writeHooks([gate('guard', { module: 'guard.cjs' })]);
  home.writeHooks([gate('own', { command: 'sh own.sh' })]);
  place.base({ 'pkg/guard.cjs': 'old', 'own.sh': 'old', 'pkg/other.cjs': 'old' });
  for (const name of ['pkg/guard.cjs', 'own.sh', 'pkg/other.cjs']) work.write(name, 'mine');
  const git = await midCommit(place);
  expect(['pkg/guard.cjs', 'own.sh', 'pkg/other.cjs'].map(work.read)).toEqual([
    'mine',
    'mine',
    'old',
  ]);
  place.root.write('go');
  expect((await git.done).code).toBe(0);
});

test('a guard that is part of the commit goes aside, and only the calls that need it wait', async () => {
  const place = await commitPlace([
    pause,
    gate('guard', { matcher: 'Bash', module: 'guard.cjs' }),
    gate('other', { matcher: 'Read', command: 'true' }),
  ]);
  const { emit } = await startHost(undefined, place.hostOptions, place);
  place.stage('guard.cjs', ...MODULE);
  const git = await midCommit(place);
  const waiting = emit(bash('ls'));
  expect(await emit({ ...bash('ls'), tool_name: 'Read' })).toEqual({});
  expect(place.work.read('guard.cjs')).toBe(MODULE[0]);
  place.root.write('go');
  expect([(await git.done).code, await waiting]).toMatchObject([0, { decision: 'block' }]);
});

describe('a call that is under way when its guard goes aside', () => {
  const HOLD = `touch ../began; ${until('../read')}`;
  const WAIT = `import { execSync } from 'node:child_process';
    const wait = (line) => execSync(line, { cwd: new URL('.', import.meta.url) });`;
  const DONE = `touch ../has-read; ${until('../end')}`;

  test.each([
    [
      'a script',
      { command: `${HOLD}; (. ./rules.sh); s=$?; ${DONE}; exit $s` },
      'rules.sh',
      SCRIPT,
    ],
    [
      'a file that the environment names',
      { command: `${HOLD}; sh "$RULES"; s=$?; ${DONE}; exit $s` },
      'rules.sh',
      SCRIPT,
    ],
    ["a module's import", { module: 'guard.mjs' }, 'rules.cjs', MODULE],
  ])('does not go by the staged version of %s', async (_name, keys, file, texts) => {
    const place = await commitPlace([pause, gate('guard', keys)]);
    const { root, work } = place;
    work.write(
      'guard.mjs',
      `${WAIT}
      wait(${JSON.stringify(HOLD)});
      const rules = await import('./rules.cjs');
      wait(${JSON.stringify(DONE)});
      export default rules.default;`,
    );
    place.stage(file, ...texts);
    const { host } = await startHost(undefined, place.hostOptions, place);
    const call = host.fire(
      { fields: bash('ls'), env: { ...place.env, RULES: work.at(file) } },
      work.path,
    );
    await expect.poll(() => root.has('began')).toBe(true);
    const git = await midCommit(place);
    root.write('read');
    await expect.poll(() => root.has('has-read')).toBe(true);
    root.write('go');
    // Nothing of the commit is left by the time that the guard answers.
    expect((await git.done).code).toBe(0);
    root.write('end');
    expect(await call).toMatchObject({
      answer: { decision: 'block', reason: expect.stringContaining('mine') },
    });
  });

  test('waits for it, if an earlier gate has had the call until then', async () => {
    const place = await commitPlace([
      pause,
      gate('first', { command: `${HOLD}; touch ../has-read` }),
      gate('guard', { command: 'echo >> ../runs; sh rules.sh' }),
    ]);
    const { root } = place;
    place.stage('rules.sh', ...SCRIPT);
    const { emit } = await startHost(undefined, place.hostOptions, place);
    const call = emit(bash('ls'));
    await expect.poll(() => root.has('began')).toBe(true);
    await midCommit(place);
    root.write('read');
    await expect.poll(() => root.has('has-read')).toBe(true);
    root.write('go');
    expect([await call, root.read('runs')]).toMatchObject([{ decision: 'block' }, '\n']);
  });

  test('is not run again for a commit that it makes itself', async () => {
    const place = await commitPlace([
      commitGate('pass', { command: 'true' }),
      gate('commit', { command: 'echo >> ../runs; sh own.sh' }),
    ]);
    place.stage('own.sh', 'true', 'git commit -qm Own');
    const { host } = await startHost(undefined, place.hostOptions, place);
    await host.fire({ fields: bash('ls'), env: place.env }, place.work.path);
    expect([place.work.git('log', '--format=%s'), place.root.read('runs')]).toEqual(['Own', '\n']);
  });
});
