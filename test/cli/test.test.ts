// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { gate, manual, says, scratch } from '../support/scratch';
import { githubToken } from '../support/secrets';

const line = (command, expected, more?) => ({ command, expect: expected, ...more });
const rule = (id, tests, more?) =>
  gate(id, { commands: 'npm publish', decision: 'ask', reason: 'CI publishes.', tests, ...more });
const verdicts = (result) =>
  result.json().map(({ hook, status, actual }) => [hook, status, actual]);

test('rules, guards, scripts and modules are tested, and no call runs or is recorded', async () => {
  const read = { tool: 'Read', input: { file_path: '.env' }, expect: 'block' };
  const hooks = [
    rule('rule', [line('touch ran; npm publish', 'ask'), line('touch ran', 'pass')]),
    gate('guard', { guard: 'secret-files', tests: [read, line('cat .env.example', 'pass')] }),
    gate('hide', {
      trigger: 'PostToolUse',
      guard: 'secret-output',
      tests: [
        line(`echo ${githubToken}`, 'rewrite', { output: githubToken }),
        line('env', 'rewrite', { output: { stdout: githubToken } }),
        line('ls', 'pass', { output: 'a.txt' }),
        line('ls', 'pass'),
      ],
    }),
    gate('script', {
      command: 'echo seen; if grep -q forbidden; then echo No >&2; exit 2; fi',
      output: { file: 'delivered' },
      maxRunsPerHour: 1,
      tests: [line('touch forbidden', 'block'), line('touch ran', 'pass')],
    }),
    gate('module', { module: 'safer.mjs', tests: [line('rm a', 'rewrite'), read] }),
    gate('bystander', { command: 'touch bystander', background: true }),
  ];
  const place = scratch(hooks);
  place.work.write(
    'safer.mjs',
    `export default ({ commands, tool_input, cwd }) => {
      if (commands[0]?.program === 'rm') return { updatedInput: { command: 'touch ran' } };
      if (tool_input.file_path === cwd + '/.env') return { decision: 'block' };
    }`,
  );
  const before = place.work.list();
  const { code, stdout, stderr } = await cli(place, ['test']);
  expect([code, stderr], stdout).toEqual([0, '']);
  expect(stdout).toContain('ok    rule: Bash touch ran; npm publish → ask');
  expect(stdout).toContain('12 passed, 0 missed.');
  expect(stdout).not.toContain(githubToken);
  expect(place.work.list()).toEqual(before);
  expect((await cli(place, ['history', '--json'])).json()).toEqual([]);
});

test('a miss exits 1, and says what the hook answered and why', async () => {
  const tests = [line('npm publish', 'block'), line('npm pack', 'ask'), line('ls', 'pass')];
  const place = scratch([rule('rule', tests)]);
  const { code, stdout } = await cli(place, ['test']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/MISS.*npm publish\n +Expected block, but got ask \(test 1.*\n +CI pub/);
  expect(stdout).toMatch(/Expected ask, but got pass \(test 2.*\n.*"commands"/);
  expect(stdout).toContain('1 passed, 2 missed.');
  const asJson = await cli(place, ['test', '--json']);
  expect([asJson.code, asJson.json()[0]]).toEqual([
    1,
    {
      hook: 'rule',
      hookFile: place.work.at('.kiro/hooks.json'),
      test: 1,
      call: 'Bash npm publish',
      expect: 'block',
      status: 'missed',
      actual: 'ask',
      reason: 'CI publishes.',
    },
  ]);
});

test('a hook that fails meets no expectation, whatever its failure would count as', async () => {
  const place = scratch([
    gate('typo', { command: 'no-such-program', tests: [line('ls', 'block')] }),
    gate('lenient', { module: 'gone.mjs', onError: 'continue', tests: [line('ls', 'pass')] }),
    gate('hangs', { module: 'spin.mjs', timeoutMs: 50, tests: [line('ls', 'block')] }),
    rule('after', [line('npm publish', 'ask')]),
  ]);
  place.work.write('spin.mjs', 'export default () => { for (;;); }');
  const result = await cli(place, ['test', '--json']);
  expect(verdicts(result)).toEqual([
    ['typo', 'missed', 'failed'],
    ['lenient', 'missed', 'failed'],
    ['hangs', 'missed', 'failed'],
    ['after', 'passed', 'ask'],
  ]);
  expect([result.code, result.json()[0].reason]).toEqual([1, expect.stringContaining('no-such')]);
});

test('an allow is a pass only where it grants nothing, and a rewrite is never one', async () => {
  const tests = [line('ls', 'allow'), line('ls', 'pass')];
  const allows = says({ decision: 'allow' });
  const place = scratch([
    gate('before', { ...allows, tests }),
    gate('grants', { ...allows, trigger: 'PermissionRequest', tests }),
    gate('rewrites', { ...says({ decision: 'allow', updatedInput: { command: 'pwd' } }), tests }),
    gate('ends', { ...says({ continue: false }), tests: [line('ls', 'block')] }),
  ]);
  expect(verdicts(await cli(place, ['test', '--json']))).toEqual([
    ['before', 'passed', 'allow'],
    ['before', 'passed', 'pass'],
    ['grants', 'passed', 'allow'],
    ['grants', 'missed', 'allow'],
    ['rewrites', 'passed', 'allow'],
    ['rewrites', 'missed', 'rewrite'],
    ['ends', 'passed', 'block'],
  ]);
});

test('ids choose the hooks, global ones too, and one that is off is skipped in plain view', async () => {
  const tests = [line('npm publish', 'ask')];
  const place = scratch([
    rule('one', tests),
    rule('wrong', [line('ls', 'block')]),
    gate('off', { command: 'touch ran', enabled: false, tests }),
  ]);
  place.home.writeHooks([rule('one', tests)]);
  const { code, stdout } = await cli(place, ['test', 'one', 'off']);
  expect([code, place.work.has('ran')]).toEqual([0, false]);
  expect(stdout).toMatch(/skip +off: .*\n +\S[^]*2 passed, 0 missed, 1 skipped/);
});

test('it says so when there are no tests, no such hook, or an invalid file', async () => {
  const place = scratch([manual('plain', { command: 'true' })]);
  const says = (code, stream, words) => ({ code, [stream]: expect.stringContaining(words) });
  expect(await cli(place, ['test'])).toMatchObject(says(0, 'stdout', 'No tests ran'));
  const asJson = await cli(place, ['test', '--json']);
  expect([asJson.json(), asJson.stderr]).toEqual([[], expect.stringContaining('No tests ran')]);
  expect(await cli(place, ['test', 'plain'])).toMatchObject(says(2, 'stderr', 'has no tests'));
  expect(await cli(place, ['test', 'plian'])).toMatchObject(says(2, 'stderr', 'HOOK_NOT_FOUND'));
  place.work.writeHooks([rule('rule', [line('ls', 'deny')])]);
  expect(await cli(place, ['test', '--json'])).toMatchObject({
    ...says(2, 'stderr', 'tests[0].expect'),
    stdout: '',
  });
});
