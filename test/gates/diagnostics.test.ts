// @module-tag posix
// @module-tag slow
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { markOf } from '../../src/model/events/problems-before';
import { dispatchPlace } from '../support/dispatch';
import { startHost } from '../support/host';
import { agentIn } from '../support/turns';

const hookOn = (trigger, keys?) => ({
  id: trigger,
  trigger,
  additionalContext: '${diagnostics}',
  ...keys,
});
const HEADING = 'The editor reports new problems in the changed files:';
const contextOf = (answer) => answer?.hookSpecificOutput?.additionalContext;

/** To this editor, each use of a name that its file does not define with `let` is an error. */
function check(file) {
  if (!existsSync(file)) return { file, problems: [] };
  const text = readFileSync(file, 'utf8');
  if (text.includes('unsaved')) return { file, unchecked: 'it has unsaved changes' };
  const problems = text.split('\n').flatMap((line, index) => {
    const [, message] = /use (\w+)/.exec(line) ?? [];
    if (!message || text.includes(`let ${message}`)) return [];
    const marks = { kind: markOf(message), lineMark: markOf(line) };
    return { file, line: index + 1, column: 1, severity: 'error', message, ...marks };
  });
  return { file, problems, hash: createHash('sha256').update(text).digest('hex') };
}

async function start(hooks) {
  const place = dispatchPlace();
  place.work.init().commit('First', 'a.ts', 'let b\nuse old\nuse b\n');
  const asked = [];
  const editor = {
    unsavedFiles: () => [],
    rewritten: () => [],
    checkFiles: async ({ files }) => (asked.push(files), files.map(check)),
  };
  const stateRoot = place.state.at('agent-hooks');
  const host = await startHost(hooks, { editor, stateRoot }, place);
  return { ...host, asked, agent: agentIn(place) };
}

test('after a call, only its own problems are told', async () => {
  const { agent, asked, work } = await start([hookOn('PostToolUse', { files: '*.ts' })]);
  expect(await agent.write('a.ts', '\nlet b\n  use old\nuse b\n')).toBeUndefined();
  // One is on a line that did not change, and one is the second of its kind.
  expect(contextOf(await agent.write('a.ts', 'use old too\nuse old\nuse b\n'))).toBe(
    `${HEADING}\na.ts:1:1: error: old\na.ts:3:1: error: b`,
  );
  expect(await agent.bash('mv a.ts moved.ts')).toBeUndefined();
  work.write('script.sh', 'echo use late >> moved.ts; echo use fresh > new.ts');
  expect(contextOf(await agent.bash('sh script.sh'))).toBe(
    `${HEADING}\nmoved.ts:4:1: error: late\nnew.ts:1:1: error: fresh`,
  );
  asked.length = 0;
  await agent.bash('cat new.ts');
  await agent.write('notes.md', 'use this');
  expect(asked).toEqual([]);
  expect(await agent.write('new.ts', 'unsaved')).toEqual({
    systemMessage: expect.stringContaining('did not check new.ts (it has unsaved changes)'),
  });
});

test.each([true, false])(
  'a stop is turned down only for what the turn has left broken (keepTurns: %s)',

  async (keepTurns) => {
    const { agent } = await start({ keepTurns, hooks: [hookOn('Stop')] });
    await agent.prompt('First');
    await agent.write('a.ts', 'use old\nuse b\n');
    await agent.write('a.ts', 'use old\nuse b\n\n');
    expect(await agent.stop()).toEqual({
      decision: 'block',
      reason: `${HEADING}\na.ts:2:1: error: b`,
    });
    expect(await agent.stop()).toBeUndefined();
    await agent.prompt('Second');
    await agent.write('a.ts', '\n\nuse old\nuse b\n');
    expect(await agent.stop()).toBeUndefined();
  },
);

test('with no such hook, the editor is asked nothing', async () => {
  const { agent, asked } = await start([hookOn('PostToolUse', { additionalContext: 'Hello' })]);
  expect(contextOf(await agent.write('a.ts', 'use b'))).toBe('Hello');
  expect(asked).toEqual([]);
});

test('with no editor, the person is told and the model is not', async () => {
  const place = dispatchPlace([hookOn('PostToolUse'), hookOn('Stop')]);
  place.work.init();
  const agent = agentIn(place);
  const told = { systemMessage: expect.stringContaining('not available outside the editor') };
  await agent.prompt('Go');
  expect(await agent.bash('ls')).toBeUndefined();
  expect(await agent.write('a.ts', 'use b')).toEqual(told);
  expect(await agent.stop()).toEqual(told);
});
