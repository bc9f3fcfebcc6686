// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../../support/cli';
import { openAiRunner, startModelServer } from '../../support/model-server';
import { echoRunner, manual, onCommit, onSave, scratch } from '../../support/scratch';
import { token, tokenPattern } from '../../support/secrets';

/** A PATH with no agent on it, and a program that only records that it was started. */
function withDecoy(place, name) {
  chmodSync(
    place.root.write(`bin/${name}`, `#!/bin/sh\n: > '${place.root.at('started')}'\n`),
    0o755,
  );
  return { env: { PATH: place.root.at('bin') } };
}

test('an agent is never picked, nor started by doctor, just because it is on the PATH', async () => {
  const place = scratch([manual('a', { prompt: 'Hi' })]);
  const options = withDecoy(place, 'claude');
  expect((await cli(place, ['run', 'a', '--json'], options)).json()).toMatchObject([
    { code: 'NO_RUNNER', prompt: 'Hi' },
  ]);
  const { code, stdout } = await cli(place, ['doctor'], options);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /problem +git +git was not found[^]*problem +hook a +The prompt has no runner[^]*claude \(Claude Code\)/,
  );
  expect(place.root.has('started')).toBe(false);
});

test.each([
  ['codex', 'Codex is not on the PATH. Install it ("npm install -g @openai/codex")'],
  ['lost', 'Gemini CLI is not at ./nowhere'],
  ['editor', 'works only in the editor'],
])('the runner %s fails at once, with a remedy', async (runner, reason) => {
  const runners = { lost: { type: 'gemini', path: './nowhere' } };
  const place = scratch({ runners, hooks: [manual('a', { prompt: 'Hi', retry: { count: 3 } })] });
  const result = await cli(
    place,
    ['run', 'a', '--json', '--runner', runner],
    withDecoy(place, 'other'),
  );
  expect(result.json()).toMatchObject([
    { code: 'RUNNER_UNAVAILABLE', attempts: 1, reason: expect.stringContaining(reason) },
  ]);
});

test('a workspace can redefine a built-in for its own hooks, but not the user’s default', async () => {
  const hooks = [
    manual('named', { prompt: 'Hi', runner: 'editor' }),
    manual('default', { prompt: 'Hi' }),
  ];
  const place = scratch({ runners: { editor: echoRunner.echo }, hooks });
  place.home.writeHooks({ defaultRunner: 'editor' });
  const runs = (await cli(place, ['emit', 'Manual', '--json'])).json();
  expect(runs.map((run) => run.code ?? run.output)).toEqual(['Hi', 'RUNNER_UNAVAILABLE']);
});

test('doctor checks repositories, programs and endpoints, and sends no prompt', async () => {
  const model = await startModelServer({ takesAnyRequest: true });
  const runners = {
    ...echoRunner,
    absent: { type: 'command', command: 'no-such-program --flag' },
    served: openAiRunner(model),
    misnamed: openAiRunner(model, { model: 'typo' }),
    keyless: openAiRunner(model, { apiKeyEnv: 'UNSET_KEY' }),
  };
  const hooks = Object.keys(runners).map((runner) => manual(runner, { prompt: 'Hi', runner }));
  const place = scratch({ runners, hooks: [...hooks, onCommit('commit', { command: 'true' })] });
  const findings = (await cli(place, ['doctor', '--json'])).json();
  expect(
    Object.fromEntries(findings.map(({ subject, status }) => [subject, status])),
  ).toMatchObject({
    git: 'ok',
    'runner echo': 'ok',
    'runner absent': 'problem',
    'runner served': 'ok',
    'runner misnamed': 'problem',
    'runner keyless': 'problem',
    [`repository ${place.work.path}`]: 'problem',
  });
  expect(model.requests).toEqual([]);
  place.work.writeHooks({ runners, hooks: hooks.slice(0, 1) });
  expect((await cli(place, ['doctor'])).code).toBe(0);
});

test('explain gives each hook’s verdict and the exact redacted prompt, and runs nothing', async () => {
  const hooks = [
    onSave('review', { prompt: 'Review ${fileContent}${diagnostics}', runner: 'echo' }),
    onSave('styles', { files: '*.css', command: 'touch ran' }),
    onSave('named', { matcher: 'b.*', command: 'touch ran' }),
    onSave('off', { enabled: false, command: 'touch ran' }),
    manual('by-hand', { command: 'touch ran' }),
  ];
  const place = scratch({ secretPatterns: [tokenPattern], runners: echoRunner, hooks });
  place.work.write('a.ts', `key = ${token}\n`);
  const event = ['FileSave', '--file', 'a.ts'];
  const prompt = 'Review key = [REDACTED]\n[Diagnostics are not available outside the editor]';
  expect((await cli(place, ['explain', ...event])).stdout.split('\n')).toEqual([
    'review would run on a.ts.',
    '--- Prompt of step 1, for echo, with read access',
    ...prompt.split('\n'),
    '--- End',
    'styles would not run on a.ts. Its "files" do not match.',
    'named would not run on a.ts. Its "matcher" does not match.',
    'off would not run on a.ts. The hook has "enabled": false.',
    'by-hand would not run on a.ts. Its trigger is Manual.',
    '',
  ]);
  expect((await cli(place, ['explain', ...event, '--json'])).json()[0]).toMatchObject({
    wouldRun: true,
    prompts: [{ prompt }],
  });
  expect([place.work.has('prompts.log'), (await cli(place, ['history', '--json'])).json()]).toEqual(
    [false, []],
  );
  await cli(place, ['emit', ...event]);
  expect(place.work.read('prompts.log')).toBe(prompt);
});

test('a file cannot give an agent a slash command, but a hook’s author can', async () => {
  const hooks = ['${fileContent}', '/review'].map((prompt, n) =>
    onSave(`h${n}`, { prompt, runner: 'claude' }),
  );
  const place = scratch(hooks);
  place.work.write('a.txt', '/logout');
  const explained = (await cli(place, ['explain', 'FileSave', '--file', 'a.txt', '--json'])).json();
  expect(explained.map(({ prompts }) => prompts[0].prompt)).toEqual(['Input:\n/logout', '/review']);
});

test.each([
  [{ type: 'opnai' }, 2, 'Unknown kind of runner "opnai". Did you mean "openai"?'],
  [{ command: 'x' }, 2, 'runners.r needs the key "type"'],
  [{ type: 'openai', model: 'm' }, 2, 'runners.r needs the key "baseUrl"'],
  [{ type: 'openai', model: 'm', baseUrl: 'localhost:11434' }, 2, 'Must be an address such as'],
  [{ type: 'openai', model: 'm', baseUrl: 'http://[' }, 2, 'not a valid address'],
  [
    { type: 'openai', model: 'm', baseUrl: 'http://localhost', apiKeyEnv: 'sk-a' },
    2,
    'not the key itself',
  ],
  [{ type: 'claude', arg: [] }, 2, 'Unknown key "arg". Did you mean "args"?'],
  [{ type: 'claude', args: ['--dangerously-skip-permissions'] }, 0, 'RUNNER_UNGUARDED'],
])('the runner %j is reported', async (r, code, message) => {
  const result = await cli(scratch({ runners: { r } }), ['validate']);
  expect([result.code, result.stderr]).toEqual([code, expect.stringContaining(message)]);
});
