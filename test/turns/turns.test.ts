// @module-tag posix
// @module-tag slow
import { readFileSync, truncateSync } from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dispatchPlace, enginesOf, told } from '../support/dispatch';
import { kill } from '../support/processes';
import { manual, until } from '../support/scratch';
import { agentIn, keptTurns } from '../support/turns';
import { treeOf, untilObserved } from '../support/undo';

const COMMITTED = {
  '.gitignore': 'notes/\ndist/\n.kiro/\n',
  'a.txt': '1\n2\n3\n',
  'b.txt': 'b\n',
  'lib/c.txt': 'c\n',
};

function project(hooks = [manual('unused', { command: 'true' })]) {
  const place = dispatchPlace(hooks);
  const { work } = place;
  work.init();
  for (const [name, text] of Object.entries(COMMITTED)) work.write(name, text);
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.write('a.txt', '1\n2\n3\nuncommitted\n');
  work.write('draft.txt', 'untracked\n');
  work.write('notes/deep/one.md', 'ignored\n');
  const names = (paths) => paths?.map((path) => relative(work.path, path));
  return { ...place, agent: agentIn(place), turns: keptTurns(place), names };
}

test('all that a turn’s shell and tools did is undone, and nothing that the person did between its calls', async () => {
  const { work, agent, turns, names } = project([
    {
      id: 'no-publish',
      trigger: 'PreToolUse',
      commands: 'npm publish',
      decision: 'block',
      reason: 'Not here.',
    },
  ]);
  const before = treeOf(work);
  await agent.prompt('Tidy up');
  await agent.bash('mv b.txt draft.txt');
  work.write('lib/c.txt', 'the person’s\n');
  await agent.bash('ls -la && git status');
  await agent.bash('npm publish');
  work.write('mine.txt', 'the person’s too\n');
  await agent.bash('rm -r notes; git checkout -q a.txt; mkdir -p new/deep; echo x > new/deep/x');
  await agent.bash('echo y >> new/deep/x');
  await agent.write('written.txt', 'new\n');
  await agent.stop();

  const turn = await turns.last();
  expect(turn).toMatchObject({
    agent: 'claude',
    session: agent.session,
    prompt: 'Tidy up',
    state: 'stopped',
    calls: 6,
    blocked: 1,
  });
  expect(turn.doubtfulFiles).toBeUndefined();
  expect(turn.callList.map(({ changedFiles }) => names(changedFiles))).toEqual([
    ['b.txt', 'draft.txt'],
    [],
    [],
    ['a.txt', 'new/deep/x', 'notes/deep/one.md'],
    ['new/deep/x'],
    ['written.txt'],
  ]);
  expect(turn.callList[2]).toMatchObject({
    toolInput: { command: 'npm publish' },
    decision: 'block',
    reason: expect.stringContaining('Not here.'),
    gates: [{ hook: 'no-publish', state: 'blocked' }],
  });

  expect(await turns.undo(turn.id)).toMatchObject({ left: [] });
  expect([work.read('lib/c.txt'), work.read('mine.txt')]).toEqual([
    'the person’s\n',
    'the person’s too\n',
  ]);
  work.write('lib/c.txt', 'c\n');
  work.remove('mine.txt');
  expect(treeOf(work)).toEqual(before);
  expect(await turns.last()).toMatchObject({ isUndone: true });

  const { additionalContext } = (await agent.prompt('Again')).hookSpecificOutput;
  expect(additionalContext).toMatch(/undid.*"a.txt".*"written.txt"/);
  expect(await agent.prompt('And again')).toBeUndefined();
});

test('what the person writes between two calls is kept before the next one destroys it', async () => {
  const { work, agent, turns } = project();
  await agent.prompt('Clean');
  await agent.bash('touch first');
  work.write('b.txt', 'typed later\n');
  work.write('later/on/d.txt', 'in a new folder\n');
  await agent.bash('touch second');
  work.write('later/on/d.txt', 'and changed there\n');
  await agent.bash('git reset -q --hard; git clean -qfd');
  await turns.undo((await turns.last()).id);
  expect(['a.txt', 'b.txt', 'later/on/d.txt'].map(work.read)).toEqual([
    '1\n2\n3\nuncommitted\n',
    'typed later\n',
    'and changed there\n',
  ]);
  expect(['first', 'second'].filter(work.has)).toEqual([]);
});

describe('a turn that twice takes the person’s text gives both back', () => {
  async function undoneTwice(command) {
    const { work, agent, turns } = project();
    await agent.prompt('Clean');
    await agent.bash(`${command}; rm draft.txt`);
    work.write('a.txt', '1\n2\n3\ntyped again\n');
    await agent.bash(command);
    const { left } = await turns.undo((await turns.last()).id);
    expect(work.read('draft.txt')).toBe('untracked\n');
    return { text: work.read('a.txt'), left };
  }

  test('in the file, where both are new lines', async () => {
    const { text } = await undoneTwice('git checkout -q a.txt');
    expect(text).toBe('1\n2\n3\nuncommitted\ntyped again\n');
  });

  test('with the earlier in a copy, where they cannot be merged', async () => {
    const { text, left } = await undoneTwice('rm a.txt');
    expect(text).toBe('1\n2\n3\ntyped again\n');
    // A write within a tick of a call's end may be in doubt, which is noted first.
    const [, earlier] = /is in (.+)\.$/.exec(left.at(-1).reason);
    expect(readFileSync(earlier, 'utf8')).toBe('1\n2\n3\nuncommitted\n');
  });
});

test('the person is told of a call that leaves the folder, or takes the agent’s entries', async () => {
  const { work, agent, turns } = project();
  work.write('.claude/settings.local.json', '{}');
  await agent.prompt('Clean');
  const outside = await agent.begin('Bash', { command: 'cd .. && make' });
  expect(outside.answer).toEqual(told('other folders'));
  await outside.end();
  expect(await agent.bash('rm -r .claude')).toEqual(told('agent-hooks install claude'));
  await agent.prompt('<task-notification>\n<task-id>1</task-id>');
  expect(await turns.all()).toHaveLength(1);
});

test('a folder that is moved comes back, and build output is not the turn’s', async () => {
  const { work, agent, turns, names } = project();
  await agent.prompt('Build');
  await agent.bash('mkdir dist; echo built > dist/out.js');
  await agent.bash('mv lib src; echo again > dist/out.js');
  await agent.bash('echo more >> src/c.txt');
  const turn = await turns.last();
  expect(names(turn.changedFiles)).toEqual(['lib/c.txt', 'src/c.txt']);
  await turns.undo(turn.id);
  expect([work.read('lib/c.txt'), work.has('src')]).toEqual(['c\n', false]);
});

test('going back through later turns is all or nothing, and leaves other sessions alone', async () => {
  const place = project();
  const { work, agent, turns } = place;
  const other = agentIn(place);
  for (const word of ['first', 'second', 'third']) {
    await agent.prompt(word);
    await agent.bash(`echo ${word} > b.txt; touch ${word}`);
  }
  await other.prompt('Elsewhere');
  await other.write('other.txt', 'other\n');
  const [, second] = await turns.all({ session: agent.session });
  expect(await turns.undo(second.id)).toHaveProperty('clashes');

  work.write('second', 'the person’s\n');
  expect(await turns.undo(second.id, { andLater: true })).toMatchObject({
    clashes: [{ path: work.at('second') }],
  });
  expect(work.has('third')).toBe(true);
  work.write('second', '');
  await turns.undo(second.id, { andLater: true });
  expect([
    work.read('b.txt'),
    ...['first', 'second', 'third', 'other.txt'].filter(work.has),
  ]).toEqual(['first\n', 'first', 'other.txt']);
  await turns.undo(second.id, { andLater: true, direction: 'redo' });
  expect(work.read('b.txt')).toBe('third\n');
});

describe('two agents are kept apart', () => {
  test('in one folder, while their calls overlap', async () => {
    const place = project();
    const { work, agent, turns, names } = place;
    const other = agentIn(place);
    await Promise.all([agent.prompt('One'), other.prompt('Two')]);
    const command = 'echo one > one.txt; sh ../script';
    place.root.write('script', 'echo unnamed > unnamed.txt');
    const { end } = await agent.begin('Bash', { command });
    await other.write('two.txt', 'two\n');
    const editing = await other.begin('Write', { file_path: work.at('b.txt') });
    await agent.shell(command);
    work.write('b.txt', 'two\n');
    await editing.end();
    await other.bash('echo three > three.txt');
    await end();
    const own = async ({ session }) =>
      (await turns.all({ session })).flatMap(({ changedFiles }) => names(changedFiles));
    expect([await own(agent), await own(other)]).toEqual([
      ['one.txt', 'unnamed.txt'],
      ['b.txt', 'three.txt', 'two.txt'],
    ]);
  });

  test('when one works in a worktree beside the folder, through the folder’s entry', async () => {
    const place = project();
    const { work, root, agent, turns } = place;
    work.git('worktree', 'add', '--quiet', root.at('tree'));
    const tree = root.child('tree');
    tree.write('b.txt', 'uncommitted there\n');
    const other = agentIn(place, { cwd: tree.path });
    await Promise.all([agent.prompt('One'), other.prompt('Two')]);
    await Promise.all([agent.bash('touch made'), other.bash('git checkout -q .')]);
    const there = keptTurns({ ...place, work: tree });
    expect(await turns.all()).toMatchObject([{ changedFiles: [work.at('made')] }]);
    expect(await there.all()).toMatchObject([{ prompt: 'Two', changedFiles: [tree.at('b.txt')] }]);
    await there.undo((await there.last()).id);
    expect(tree.read('b.txt')).toBe('uncommitted there\n');

    const strayed = agentIn(place, { cwd: root.path, session_id: agent.session });
    expect((await strayed.begin('Bash', { command: 'make' })).answer).toEqual(
      told('can undo only what they change in'),
    );
  });

  test('when one works in a worktree inside the folder', async () => {
    const { work, agent, turns, names } = project();
    work.git('worktree', 'add', '--quiet', 'trees/other');
    await agent.prompt('One');
    const { end } = await agent.begin('Bash', { command: 'make' });
    await agent.shell('touch made; cd trees/other; echo other > b.txt; git commit -qam Other');
    await end();
    const { changedFiles, refs } = await turns.last();
    expect([names(changedFiles), refs]).toEqual([['made'], []]);
  });
});

describe('a turn can be undone', () => {
  test('while its call has not reported back', async () => {
    const { work, agent, turns } = project();
    await agent.prompt('Clean');
    await agent.begin('Bash', { command: 'make clean' });
    await agent.shell('rm -r notes');
    const { id, state } = await turns.last();
    expect([state, await turns.undo(id)]).toMatchObject(['open', { left: [] }]);
    expect(work.read('notes/deep/one.md')).toBe('ignored\n');
    await agent.prompt('Never mind');
    const [first] = await turns.all();
    expect(first).toMatchObject({ state: 'interrupted', isUndone: true });
  });

  test('with a subagent’s call that goes on after the next prompt', async () => {
    const place = project();
    const { work, agent, turns } = place;
    const subagent = agentIn(place, { session_id: agent.session, agent_id: 'helper' });
    await agent.prompt('Clean in the background');
    const { end } = await subagent.begin('Bash', { command: 'make clean' });
    await agent.stop();
    await agent.prompt('Meanwhile');
    await agent.shell('rm draft.txt');
    await end();
    work.write('mine.txt', 'mine\n');
    const [first] = await turns.all();
    expect(first).toMatchObject({ state: 'stopped', changedFiles: [work.at('draft.txt')] });
  });

  test('after its engine was killed in a call, and goes on with the next', async () => {
    const place = project();
    const { work, agent, turns } = place;
    await agent.prompt('Clean');
    await agent.bash('echo changed > b.txt');
    const { end } = await agent.begin('Bash', { command: 'make clean' });
    await agent.shell('rm -r notes');
    const engines = enginesOf(place);
    for (const pid of engines) kill(pid, 'SIGKILL');
    await expect.poll(() => enginesOf(place).filter((pid) => engines.includes(pid))).toEqual([]);
    await end();
    await agent.bash('rm draft.txt');
    const [turn, ...others] = await turns.all();
    expect([turn.calls, others]).toEqual([3, []]);
    await turns.undo(turn.id, { withDoubtful: true });
    expect(['b.txt', 'notes/deep/one.md', 'draft.txt'].map(work.read)).toEqual([
      'b\n',
      'ignored\n',
      'untracked\n',
    ]);
  });

  test('with what a formatter made of its edit', async () => {
    const { work, agent, turns } = project([
      {
        id: 'format',
        trigger: 'PostToolUse',
        writes: '*.txt',
        command: 'sed -i.bak s/teh/the/ ${files}; rm *.bak',
      },
    ]);
    await agent.prompt('Write');
    await agent.write('b.txt', 'teh\n');
    await agent.write('b.txt', `${work.read('b.txt')}teh end\n`);
    await agent.stop();
    expect(work.read('b.txt')).toBe('the\nthe end\n');
    await turns.undo((await turns.last()).id);
    expect(work.read('b.txt')).toBe('b\n');
  });
});

test.each([
  'git commit -qam Second',
  'git commit -qam Second; git switch -qc topic; git commit -q --allow-empty -m Third',
  'git switch -q old; git branch -qD main',
  'git checkout -q --detach; git branch -qf old main',
  'git stash drop -q; git stash -qm "it\'s new"',
])('the commands that a turn gives put back what this moved: %s', async (command) => {
  const { work, agent, turns } = project();
  work.git('branch', '--move', 'main');
  work.git('branch', 'old');
  work.git('commit', '--allow-empty', '--message', 'Later');
  await agent.shell('git stash -qm "the person\'s"; git stash apply -q');
  const refs = () => [
    work.git('for-each-ref', 'refs/heads'),
    work.git('stash', 'list', '--format=%H %gs'),
    work.git('status', '--short', '--branch'),
  ];
  const before = refs();
  await agent.prompt('Use git');
  await agent.bash(command);
  const turn = await turns.last();
  await turns.undo(turn.id);
  for (const move of turn.refs) await agent.shell(move.command);
  expect(refs()).toEqual(before);
});

test('if the folder cannot be kept, the person is asked until they agree, and then told', async () => {
  const { work, agent, turns } = project();
  truncateSync(work.write('notes/huge.bin'), 5 * 1024 ** 3);
  await agent.prompt('Clean');
  const asked = {
    permissionDecision: 'ask',
    permissionDecisionReason: expect.stringMatching(/cannot undo.*over 4 GB.*notes/),
  };
  expect((await agent.begin('Bash', { command: 'make' })).answer.hookSpecificOutput).toMatchObject(
    asked,
  );
  expect((await agent.begin('Bash', { command: 'cat a.txt' })).answer).toBeUndefined();
  const agreed = await agent.begin('Bash', { command: 'make' });
  expect(agreed.answer.hookSpecificOutput).toMatchObject(asked);
  await agreed.end();
  expect((await agent.begin('Bash', { command: 'make' })).answer).toEqual({
    systemMessage: expect.stringContaining('cannot undo'),
  });
  await agent.write('b.txt', 'still kept\n');
  expect(await turns.last()).toMatchObject({
    changedFiles: [work.at('b.txt')],
    cannotUndo: expect.stringContaining('over 4 GB'),
  });
});

test('a secret in a prompt or a command is not stored', async () => {
  const { agent, state, turns } = project();
  const token = ['ghp', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'].join('_');
  await agent.prompt(`Use ${token}`);
  await agent.bash(`true ${token}; ${until('a.txt')}`);
  expect(await turns.last()).toMatchObject({ prompt: expect.stringMatching(/^Use \S/), calls: 1 });
  const logs = state.list().filter((name) => name.endsWith('.jsonl'));
  expect(logs.map(state.read).join('')).not.toContain(token);
});

test.each([
  ['new.txt', 'echo first > new.txt', 'echo final > new.txt', 'final\n'],
  ['new.txt', 'echo first > new.txt', 'mv draft.txt new.txt', 'untracked\n'],
  ['b.txt', 'echo debug on >> b.txt', 'printf "b\\nx\\n" > b.txt', 'b\nx\n'],
])('a command’s last write to %s stands: %s; %s', async (name, first, last, expected) => {
  const place = project();
  const { work, agent, turns } = place;
  const before = treeOf(work);
  await agent.prompt('Write');
  const { end } = await agent.begin('Bash', { command: 'make' });
  await agent.shell(first);
  await untilObserved(place, work.read(name));
  await agent.shell(last);
  await end();
  const { id } = await turns.last();
  expect(work.read(name)).toBe(expected);
  await turns.undo(id);
  expect(treeOf(work)).toEqual(before);
});
