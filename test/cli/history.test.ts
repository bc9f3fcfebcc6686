// @module-tag posix
import { expect, test } from 'vitest';
import { workspaceStateFolder } from '../../src/base/state-folder';
import { History } from '../../src/engine/history/history';
import { cli } from '../support/cli';
import { gate, says, scratch } from '../support/scratch';

const HOUR = 3_600_000;

function placeWithRuns(more = []) {
  const place = scratch([]);
  const run = (id, time, fields) => ({
    ...{ id, hook: 'guard', trigger: 'PreToolUse', status: 'succeeded', files: [], output: '' },
    ...{ workspaceFolder: place.work.path, startedAt: time, endedAt: time, ...fields },
  });
  const ago = (hours) => new Date(Date.now() - hours * HOUR).toISOString();
  const call = (session, command) => ({
    source: 'claude',
    session,
    subject: 'Bash',
    toolInput: { command },
  });
  const usage = { inputTokens: 1200, cachedTokens: 800, outputTokens: 35, costUsd: 0.0042 };
  new History(workspaceStateFolder(place.state.at('agent-hooks'), place.work.path)).append([
    run('old', '2020-03-14T23:30:00.000Z', { decision: 'block' }),
    run('block', ago(30), { ...call('one-1', 'npm publish'), decision: 'block' }),
    run('ask', ago(3), { ...call('two-2', 'git push'), decision: 'ask' }),
    run('failed', ago(1), { hook: 'review', status: 'failed', output: 'No NPM here', usage }),
    run('pass', ago(0), { ...call('one-1', 'npm test'), decision: 'allow' }),
    ...more.map((fields, n) => run(`more${n}`, ago(0), { ...call('three', 'ls'), ...fields })),
  ]);
  return place;
}

test.each([
  ['--hook review', 'failed'],
  ['--hook review --hook guard --limit 2', 'failed pass'],
  ['--status failed,timedout', 'failed'],
  ['--decision block', 'old block'],
  ['--decision block --limit 1', 'block'],
  ['--decision ask --decision allow', 'ask pass'],
  ['--session one', 'block pass'],
  ['--since 2h', 'failed pass'],
  ['--since 1d12h', 'block ask failed pass'],
  ['--since 2020-03-15', 'old block ask failed pass'],
  ['--since 2020-03-15T00:00Z', 'block ask failed pass'],
  ['--since 2020-03-14T23:00-0100', 'block ask failed pass'],
  ['--grep npm', 'block failed pass'],
  ['--grep npm --session one --decision block --since 1w', 'block'],
  ['--grep .*', ''],
])('history %s', async (flags, ids) => {
  const env = { TZ: 'Europe/Berlin' };
  const { json } = await cli(placeWithRuns(), ['history', '--json', ...flags.split(' ')], { env });
  expect(
    json()
      .map(({ id }) => id)
      .join(' '),
  ).toBe(ids);
});

test.each([
  ['--status', 'blocked', 'one of succeeded, failed'],
  ['--decision', 'deny', 'one of block, ask, allow, rewrite'],
  ['--since', '2', 'such as 2h'],
  ['--since', '2026-02-30', 'such as 2026-03-14'],
  ['--grep', '', 'must not be empty'],
  ['--status', '\x1b[2J', "'�[2J' is invalid"],
])('history %s "%s" is refused', async (flag, value, remedy) => {
  expect(await cli(scratch([]), ['history', flag, value])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(remedy),
  });
});

test('a gate that had no objection is told from one that granted', async () => {
  const place = placeWithRuns([{ trigger: 'PermissionRequest', decision: 'allow' }]);
  const answers = async (decision) =>
    (await cli(place, ['history', '--decision', decision])).stdout.match(/→ \w+/g);
  expect(await answers('allow')).toEqual(['→ pass', '→ allow']);
  expect(await answers('pass')).toEqual(['→ pass']);
});

test('a misspelt hook gets a hint, and a run shows what it used', async () => {
  const place = placeWithRuns();
  expect((await cli(place, ['history', '--hook', 'gard'])).stdout).toContain('mean "guard"?');
  expect((await cli(place, ['history', 'failed'])).stdout).toContain(
    '1,200 tokens in (800 cached), 35 tokens out, $0.0042',
  );
});

test('a gate that ended the turn is found among the blocks', async () => {
  const place = placeWithRuns([{ decision: 'allow', continue: false }]);
  const found = async (decision) =>
    (await cli(place, ['history', '--json', '--decision', decision])).json().map(({ id }) => id);
  expect([await found('block'), await found('allow')]).toEqual([
    ['old', 'block', 'more0'],
    ['pass'],
  ]);
});

test('the table tells apart sessions whose ids begin alike, even when it shows only one', async () => {
  const sessions = ['01a2ab64-1f00-7000', '01a2ab64-1e00-7000'];
  const place = placeWithRuns(sessions.map((session) => ({ source: 'codex', session })));
  expect((await cli(place, ['history', '--limit', '1'])).stdout).toContain('codex 01a2ab64-1e ');
});

test('a long command or path keeps its end, and its rewrite', async () => {
  const folder = 'folder/'.repeat(100);
  const command = (last) => ({ command: `cd ${folder} && ${last}` });
  const place = placeWithRuns([
    { toolInput: command('npm publish') },
    { toolInput: command('rm -r out'), rewrite: { updatedInput: command('trash out') } },
    { toolInput: { file_path: `${folder}.env` } },
    { toolInput: { command: `${' '.repeat(400)}git push${' '.repeat(400)}` } },
    { toolInput: { command: ['git', 'clean'] } },
  ]);
  const { stdout } = await cli(place, ['history', '--session', 'three']);
  const rows = stdout.trim().split('\n').slice(1);
  expect(rows.map((row) => /Bash (.*?) +succeeded/.exec(row)[1])).toEqual([
    expect.stringMatching(/^cd folder.{20,30}….{10,30} && npm publish$/),
    expect.stringMatching(/^cd f.+….+ && rm -r out → cd f.+….+ && trash out$/),
    expect.stringMatching(/^folder.+….+\/\.env$/),
    'git push',
    'git clean',
  ]);
});

test('JSON holds the very text, with no control character left bare', async () => {
  const toolInput = { command: 'a\x1b\x7f\x9b2J\u202e' };
  const { stdout, json } = await cli(placeWithRuns([{ toolInput }]), ['history', 'more', '--json']);
  expect(stdout).toContain(String.raw`"a\u001b\u007f\u009b2J\u202e"`);
  expect(json()).toMatchObject([{ toolInput }]);
});

test('the command or path stands beside the decision, and cannot drive the terminal', async () => {
  const place = scratch([
    gate('guard', { matcher: 'Write', ...says({ decision: 'block', reason: 'No' }) }),
    gate('safer', { matcher: 'Bash', ...says({ updatedInput: { command: 'trash a' } }) }),
  ]);
  for (const [tool_name, tool_input] of [
    ['Write', { content: 'Text', file_path: place.work.at('db/a.sql') }],
    ['Bash', { command: 'rm a\x1b[2J\u202e\x9b\nls' }],
  ])
    await cli(place, ['emit', 'PreToolUse', '--data', JSON.stringify({ tool_name, tool_input })]);

  const table = (await cli(place, ['history'])).stdout;
  expect(table).toMatch(/guard +PreToolUse Write db\/a\.sql +succeeded → block/);
  expect(table).toMatch(/PreToolUse Bash rm a�\[2J�� ⏎ ls → trash a +succeeded → rewrite/);
  const [{ id }] = (await cli(place, ['history', '--json', '--decision', 'rewrite'])).json();
  expect((await cli(place, ['history', id])).stdout).toContain(
    'Arguments:\n  command: rm a�[2J��\n    | ls\n\nRewritten arguments:\n  command: trash a\n',
  );
});
