// @module-tag posix
// @module-tag slow
import { expect, onTestFinished, test, vi } from 'vitest';
import { createHookHost } from '../../src/index';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { manual } from '../support/scratch';
import { agentIn } from '../support/turns';

const HOOKS = [
  {
    id: 'no-publish',
    trigger: 'PreToolUse',
    commands: 'npm publish',
    decision: 'block',
    reason: 'CI publishes this package.',
  },
  manual('edit', { command: 'echo by the hook > b.txt', access: 'edit' }),
];

function project() {
  const place = dispatchPlace(HOOKS);
  const { work } = place;
  work.init();
  work.write('.gitignore', '.kiro/\n');
  for (const name of ['a.txt', 'b.txt']) work.write(name, 'first\n');
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.git('branch', '--move', 'main');
  const agent = agentIn(place);
  async function turn(prompt, ...commands) {
    await agent.prompt(prompt);
    for (const command of commands) await agent.bash(command);
    await agent.stop();
    return (await cli(place, ['turns', '--json'])).json().at(-1).id;
  }
  return { ...place, agent, turn, run: (...args) => cli(place, args) };
}

const commandsIn = (output) => output.match(/^ {2}git .*/gm) ?? [];

test('turns are listed, and one is shown, within 80 columns', async () => {
  const place = project();
  const { work, agent, turn, run } = place;
  expect((await run('turns')).stdout).toContain('No turns yet');
  const long = `touch ${Array.from({ length: 14 }, (_, n) => `a-long-name-${n}.txt`).join(' ')}`;
  const id = await turn('Tidy up. '.repeat(30), 'rm a.txt', 'npm publish', long);
  await agentIn(place).write('b.txt', 'other\n');

  const list = (await run('turns')).stdout;
  expect(list).toMatch(new RegExp(`^${id.slice(0, 8)} .* claude ${agent.session.slice(0, 8)}\n`));
  expect(list).toContain('3 calls, 1 blocked; changed a-long-name-0.txt');
  expect(list).toContain('open\n  (no prompt was reported)\n  1 call; changed b.txt\n');
  const shown = (await run('turns', id.slice(0, 8))).stdout;
  expect(shown).toContain('  1. Bash rm a.txt\n   | changed: a.txt\n  2. Bash npm publish\n');
  expect(shown).toMatch(/gates: no-publish blocked\n.*blocked: .*CI publishes this package/);
  expect(shown).toContain('  deleted  a.txt\n');
  expect((list + shown).split('\n').filter((line) => line.length > 80)).toEqual([]);

  const agents = async (...flags) =>
    (await run('turns', '--json', ...flags)).json().map(({ calls }) => calls);
  expect(await agents('--since', '1h')).toEqual([3, 1]);
  expect(await agents('--session', agent.session.slice(0, 8))).toEqual([3]);
  expect(await agents('--limit', '1')).toEqual([1]);
  expect((await run('turns', '--since', '2999-01-01')).stdout).toContain('None of the 2');
  const [details] = (await run('turns', id, '--json')).json();
  expect(details.callList[0].changedFiles).toEqual([work.at('a.txt')]);
});

test('diff, undo and redo take a turn, some of its files, and the later turns', async () => {
  const { work, turn, run } = project();
  const id = (await turn('One', 'echo one | tee a.txt > b.txt')).slice(0, 8);
  await turn('Two', 'echo two | tee a.txt > c.txt');
  const idle = await turn('Three', 'ls');
  expect((await run('diff', id)).stdout).toMatch(/a\/a.txt[^]*-first\n\+one\n[^]*a\/b.txt/);
  expect((await run('diff', id, '--file', 'b.txt')).stdout).not.toContain('a.txt');
  expect(await run('undo', idle)).toMatchObject({ code: 0, stderr: 'The turn changed no file.\n' });
  expect(await run('undo', id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('add --and-later'),
  });
  expect((await run('undo', id, '--file', 'b.txt')).stdout).toBe('Undid b.txt\n');
  expect((await run('undo', id, '--and-later', '--file', 'c.txt')).stdout).toBe('Undid c.txt\n');
  expect(await run('undo', id, '--and-later')).toMatchObject({ code: 0, stdout: 'Undid a.txt\n' });
  expect(work.git('status', '--short')).toBe('');
  expect((await run('turns')).stdout.match(/undone/g)).toHaveLength(2);
  expect(await run('redo', id, '--and-later')).toMatchObject({ code: 0 });
  expect(['a.txt', 'b.txt', 'c.txt'].map(work.read)).toEqual(['two\n', 'one\n', 'two\n']);
});

test('an undo gives the commands that put git back, and none that would move another branch', async () => {
  const { work, agent, turn, run } = project();
  const refs = () => [work.git('for-each-ref'), work.git('status', '--short', '--branch')];
  const before = refs();
  const id = await turn('One', 'echo one > a.txt; git commit -qam One');
  await turn('Two', 'git switch -qc topic; echo two > a.txt; git commit -qam Two');
  await turn('Three', 'echo three > b.txt; git stash -q; git stash apply -q');
  const { stdout: shown } = await run('turns', id);
  expect([commandsIn(shown), shown]).toEqual([[], expect.stringContaining('Switch to that')]);

  const { stdout } = await run('undo', id, '--and-later');
  expect(stdout).not.toContain('moved since');
  for (const command of commandsIn(stdout)) await agent.shell(command);
  expect(refs()).toEqual(before);
  expect((await run('turns', id)).stdout).toContain('put back already');
  work.commit('Mine', 'mine.txt', 'mine\n');
  expect((await run('turns', id)).stdout).toContain('moved since');
});

test('an agent’s text stays text, and a later pattern hides its secrets', async () => {
  const { work, turn, run } = project();
  const secret = ['plain', 'word', 4711].join('-');
  const id = await turn(
    `\x1b[2J\u202e ${secret}\nTurn     forged`,
    `echo ${secret} > ${secret}.txt; git branch ${secret}; touch '\x1b[31m\nx' # \x9b`,
  );
  work.writeHooks({ hooks: HOOKS, secretPatterns: ['plain-word-\\d+'] });
  const lines = [['turns'], ['turns', id]].flatMap((args) => [args, [...args, '--json']]);
  for (const args of [...lines, ['undo', id, '--file', 'none'], ['undo', id]]) {
    const { stdout, stderr } = await run(...args);
    expect(stdout + stderr).toContain('[REDACTED]');
    expect(stdout + stderr).not.toMatch(/4711|[^\P{Cc}\n]|\u202e|^Turn +forged/mu);
  }
});

test('bad input gets an error that says what to do', async () => {
  const { turn, run } = project();
  const id = await turn('One', 'rm a.txt');
  const [record] = (await run('run', 'edit', '--json')).json();
  for (const [args, message] of [
    [['turns', 'zzz'], 'No turn\'s id starts with "zzz"'],
    [['turns', ''], 'Give more of one'],
    [['turns', id, '--since', '1h'], 'Give either'],
    [['turns', '--since', 'soon'], 'It must be a duration'],
    [['turns', '--session', ''], 'must not be empty'],
    [['undo', '../zzz'], '"agent-hooks turns" list them'],
    [['undo', ''], 'Give more of one'],
    [['undo', record.id, '--and-later'], "Only an agent's turn"],
    [['diff', id, '--file', 'a.text'], 'The turn did not change "a.text". Did you mean "a.txt"?'],
  ])
    expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('the library lists, shows, undoes and redoes as the command line does', async () => {
  const { work, home, state, turn, run } = project();
  const id = await turn('One hidden-17', 'echo one | tee a.txt > b.txt');
  await turn('Two', 'mkdir lib; echo two > lib/c.txt');
  work.writeHooks({ hooks: HOOKS, secretPatterns: ['hidden-\\d+'] });
  vi.stubEnv('HOME', home.path);
  vi.stubEnv('XDG_STATE_HOME', state.path);
  const host = await createHookHost({ workspace: work.path });
  onTestFinished(() => host.dispose());

  expect(await host.turns()).toEqual((await run('turns', '--json')).json());
  expect(await host.turns({ limit: 1 })).toMatchObject([{ prompt: 'Two' }]);
  expect([await host.turn(id)]).toEqual((await run('turns', id, '--json')).json());
  expect(await host.turn('zzz')).toBeUndefined();
  expect(await host.diff(id)).toBe((await run('diff', id)).stdout);
  expect(await host.diff(id, { files: ['b.txt'] })).not.toContain('a.txt');
  expect(await host.undo(id, { andLater: true, files: ['lib', 'a.txt'] })).toEqual({
    written: [work.at('lib/c.txt'), work.at('a.txt')],
    left: [],
  });
  expect(await host.redo(id)).toEqual({ written: [work.at('a.txt')], left: [] });

  const [record] = (await run('run', 'edit', '--json')).json();
  expect(await host.undo(id)).toMatchObject({ clashes: [{ path: work.at('b.txt') }] });
  expect(await host.diff(record.id)).toContain('+by the hook');
  await host.undo(record.id);
  expect(work.read('b.txt')).toBe('one\n');

  for (const [call, message] of [
    [() => host.undo(id, { file: ['a.txt'] }), 'Did you mean "files"?'],
    [() => host.undo(id, { files: [] }), 'one or more paths'],
    [() => host.undo(id, { files: ['none'] }), 'The turn did not change "none"'],
    [() => host.undo('zzz'), 'Give a whole id'],
    [() => host.undo(record.id, { andLater: true }), "Only an agent's turn"],
    [() => host.diff(), 'Give the "id"'],
    [() => host.turns({ since: '2h' }), 'milliseconds'],
  ])
    await expect(call()).rejects.toMatchObject({
      code: 'USAGE',
      message: expect.stringContaining(message),
    });
});
