// @module-tag posix
// @module-tag slow
import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { gitGate, gitPlace } from '../support/git-gates';
import { modelIn, withJudges } from '../support/judge';
import { resultsIn } from '../support/sarif';

const NAME = 'src/a, b: 100%.js';
const HOSTILE =
  '100% [here](https://example.com) {0}\n::error::forged\r\n  ::stop-commands::x ##[error]';

/** A branch with two commits, on which a judge and then a linter run side by side. */
function branch(
  judge = {},
  command = 'echo src/lint.js:2:3: warning: Unused; echo gone.js:1: Odd',
) {
  const file = withJudges(
    gitGate('rules', 'pre-commit', { output: 'problems', parallel: true, ...judge }),
  );
  const lint = gitGate('lint', 'pre-commit', { command, parallel: true });
  const place = gitPlace({ ...file, hooks: [...file.hooks, lint] });
  const { work } = place;
  work.commit('Old', 'old.txt', 'on main\n');
  work.git('checkout', '-b', 'topic');
  work.commit('First', NAME, 'first\n');
  work.commit('Second', 'src/lint.js', 'second\n');
  const model = modelIn(place);
  const findings = [{ file: NAME, line: 1, severity: 'error', message: HOSTILE }];
  model.says({ decision: 'block', reason: HOSTILE, findings });
  return {
    ...place,
    ...model,
    check: (...args) => cli(place, ['check', '--from', 'main', ...args]),
  };
}

test('a judge sees the branch’s whole change, and the records have the findings', async () => {
  const { check, prompts, work } = branch();
  work.write('src/lint.js', 'second\nuncommitted\n');
  const { code, json } = await check('--json');
  expect(prompts()[0].match(/^\+\w.*/gm)).toEqual(['+first', '+second', '+uncommitted']);
  expect([code, Object.fromEntries(json().map(({ hook, findings }) => [hook, findings]))]).toEqual([
    1,
    {
      rules: [{ file: work.at(NAME), line: 1, column: 1, severity: 'error', message: HOSTILE }],
      lint: [
        {
          file: work.at('src/lint.js'),
          line: 2,
          column: 3,
          severity: 'warning',
          message: 'Unused',
        },
      ],
    },
  ]);
});

test('with --all-files it sees them all', async () => {
  const place = branch();
  await cli(place, ['check', '--all-files']);
  expect(place.prompts()[0]).toMatch(/^\+on main$[^]*^\+second$/m);
});

test('--format github prints one annotation for each finding, and no text becomes a command', async () => {
  const { code, stdout, stderr } = await branch().check('--format', 'github');
  expect([code, stdout.split('\n').sort()]).toEqual([
    1,
    [
      '',
      '::error file=src/a%2C b%3A 100%25.js,line=1,col=1,title=rules::100%25 [here](https://example.com) {0}%0A::error::forged%0D%0A  ::stop-commands::x ##[error]',
      '::warning file=src/lint.js,line=2,col=3,title=lint::Unused',
    ],
  ]);
  expect(stderr).toContain('forged');
  expect(stderr).not.toMatch(/^\s*::|##\[/m);
});

test('--format sarif is valid, and has a block that names no line too', async () => {
  const { stdout } = await branch({}, 'echo Not tidy; exit 1').check('--format', 'sarif');
  expect(resultsIn(stdout).sort()).toEqual([
    ['lint', 'error', '.kiro/hooks.json', 1, expect.stringContaining('Not tidy')],
    [
      'rules',
      'error',
      'src/a%2C%20b%3A%20100%25.js',
      1,
      expect.stringMatching(/^100% \\\[here\\]\(https:.* \{\{0}}\n/),
    ],
  ]);
});

test.each([
  { runner: undefined, onError: 'continue' },
  { runner: undefined, onError: 'warn' },
  { runner: undefined },
])('a missing runner fails the check: %j', async (keys) => {
  const { check, says } = branch(keys);
  const { code, stdout, stderr } = await check('--format', 'sarif');
  expect([code, stderr]).toEqual([1, expect.stringContaining('has no runner')]);
  expect([
    resultsIn(stdout).length,
    JSON.parse(stdout).runs[0].invocations[0].executionSuccessful,
  ]).toEqual([1, false]);
  says({ decision: 'allow', reason: '', findings: [] });
  expect((await check('--runner', 'model')).code).toBe(0);
});

test('a command runner whose program is missing fails the check too', async () => {
  const place = branch({ onError: 'warn' });
  place.work.write(
    '.kiro/hooks.json',
    place.work.read('.kiro/hooks.json').replace('cat ../answer', 'no-such-model'),
  );
  expect(await place.check('--format', 'github')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^::error title=rules::.*not found/m),
  });
});

test('the reason of a block is annotated if its findings hold no error', async () => {
  const { check, says } = branch();
  says({
    decision: 'block',
    reason: 'It removes the tests.',
    findings: [{ file: NAME, line: 1, severity: 'nit', message: 'Odd' }],
  });
  expect((await check('--format', 'github')).stdout).toMatch(
    /^::notice .*\n::error title=rules::.*It removes the tests/m,
  );
});

test('a change cannot hide from a judge as binary, and what is not shown is told', async () => {
  const { check, prompts, work } = branch();
  work.commit('Attributes', '.gitattributes', '*.js -diff\n');
  work.commit('NUL', 'run.sh', '# \0\nhidden\n');
  for (const name of ['tool.bin', 'logo.png'])
    work.commit('Binary', name, Buffer.alloc(999, 'fe00', 'hex'));
  const { stderr } = await check();
  expect(prompts()[0].match(/^\+[a-z]+$|^Binary.*/gm)).toEqual([
    expect.stringContaining('logo.png'),
    '+hidden',
    '+first',
    '+second',
    expect.stringContaining('tool.bin'),
  ]);
  expect(stderr).toContain('not shown what changed in tool.bin, as');
});

test.each([
  ['below it', (text) => text.replace('port: 80', 'port: 81')],
  ['in its middle', (text) => text.split('\n').toSpliced(12, 1).join('\n')],
])('no line of a private key reaches the model for a change %s', async (_name, change) => {
  const place = branch();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const lines = privateKey.export({ type: 'pkcs8', format: 'pem' }).trim().split('\n');
  const text = `key: |\n${lines.map((line) => `  ${line}\n`).join('')}port: 80\n`;
  place.work.commit('Key', 'app.yml', text);
  place.stage('app.yml', change(text));
  await cli(place, ['check']);
  const [prompt] = place.prompts();
  expect([
    prompt.includes('app.yml'),
    lines.slice(1, -1).filter((line) => prompt.includes(line)),
  ]).toEqual([true, []]);
});
