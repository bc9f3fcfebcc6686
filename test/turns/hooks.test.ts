// @module-tag posix
// @module-tag slow
// What the hooks on Stop and PostToolUse are told of a turn's changes.
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace, recorded, recorders, told } from '../support/dispatch';
import { agentIn, keptTurns } from '../support/turns';

const onStop = (keys) => ({ id: 'check', trigger: 'Stop', ...keys });
const afterCall = (keys) => ({ id: 'after', trigger: 'PostToolUse', ...keys });
const LIST = 'for file in ${files}; do basename "$file"; done >> ../listed';
const contextOf = (answer) => answer?.hookSpecificOutput?.additionalContext;

test('on Stop, files are those that the turn changed, and not the person', async () => {
  const place = dispatchPlace([
    onStop({ files: '*.ts', command: `${LIST}; echo ran >> ../listed` }),
    ...recorders(['Stop']),
  ]);
  const { work, root } = place;
  for (const name of ['old.ts', 'gone.ts', 'mine.ts']) work.write(name, 'before');
  const agent = agentIn(place);
  await agent.prompt('Write notes');
  await agent.write('notes.md', 'Notes');
  work.write('mine.ts', 'after');
  await agent.stop();
  await agent.prompt('Write code');
  await agent.bash('echo a > new.ts; echo b > old.ts; rm gone.ts; touch brief.ts');
  await agent.bash('rm brief.ts');
  await agent.stop();
  expect(root.lines('listed')).toEqual(['new.ts', 'old.ts', 'ran']);
  expect(recorded(place).map(({ files }) => files)).toEqual([
    [work.at('notes.md')],
    ['new.ts', 'old.ts', 'gone.ts'].map((name) => work.at(name)),
  ]);
  expect(recorded(place)[1]).not.toHaveProperty('recorded');
});

test('what a formatter on Stop does is undone with the turn', async () => {
  const place = dispatchPlace([onStop({ command: 'echo formatted > ${files}' })]);
  place.work.write('a.ts', 'mine\n');
  const agent = agentIn(place);
  await agent.prompt('Change it');
  await agent.write('a.ts', 'theirs\n');
  await agent.stop();
  expect(place.work.read('a.ts')).toBe('formatted\n');
  const turns = keptTurns(place);
  const { id } = await turns.last();
  await expect.poll(() => turns.undo(id).then(() => place.work.read('a.ts'))).toBe('mine\n');
});

test.each(['files', 'writes'])('after a call, %s finds what a script wrote', async (key) => {
  const place = dispatchPlace([afterCall({ [key]: '*.ts', command: LIST })]);
  const { work, root } = place;
  work.write('make.sh', 'echo made > made.ts; echo log > made.log');
  work.write('recent.ts', 'same');
  const agent = agentIn(place);
  await agent.prompt('Generate');
  await agent.bash('./nothing 2>/dev/null || true');
  await agent.bash('cat make.sh | tr -d X | env sh');
  await agent.bash('grep -l made *.ts | xargs -I % sh -c "echo again >> %"');
  expect(root.lines('listed')).toEqual(['made.ts', 'made.ts']);
});

test('the event of a call has what it wrote, and that of a Read the file read', async () => {
  const place = dispatchPlace([{ ...recorders(['PostToolUse'])[0], files: '*.ts' }]);
  const { work } = place;
  const agent = agentIn(place);
  await agent.prompt('Go');
  const unknown = await agent.begin('mcp__forge__generate', {});
  await agent.shell('echo made > made.ts');
  await unknown.end();
  await agent.write('made.ts', 'again');
  await (await agent.begin('Read', { file_path: work.at('made.ts') })).end();
  const made = [work.at('made.ts')];
  expect(recorded(place).map(({ files, writes }) => [files, writes])).toEqual([
    [made, made],
    [made, made],
    [made, []],
  ]);
});

test('${diff} is the change of the call, or of the turn, with secrets hidden', async () => {
  const place = dispatchPlace({
    secretPatterns: ['badge-\\d+'],
    runners: { echo: { type: 'command', command: 'cat > ../prompt' } },
    hooks: [
      afterCall({ additionalContext: '<${diff}>' }),
      onStop({ prompt: '${diff}END', runner: 'echo' }),
    ],
  });
  place.work.write('a.txt', 'one\n');
  const agent = agentIn(place);
  await agent.prompt('Count');
  expect(contextOf(await agent.write('a.txt', 'two\n'))).toContain('-one\n+two\n');
  const second = contextOf(await agent.bash('echo three > a.txt; echo badge-42 > new.txt'));
  expect(second).toContain('-two\n+three\n');
  expect(second).toContain('+++ b/new.txt\n@@ -0,0 +1,1 @@\n+[REDACTED]');
  expect(contextOf(await agent.bash('ls'))).toBe('<>');
  await agent.stop();
  await expect
    .poll(() => place.root.read('prompt'))
    .toMatch(/-one\n\+three\n.*\+\[REDACTED].*END/s);
});

test('where no turn is kept, a hook on Stop runs whatever its files', async () => {
  const place = dispatchPlace({
    keepTurns: false,
    hooks: [
      onStop({ files: '*.ts', command: 'echo ran >> ../listed' }),
      onStop({ id: 'lint', files: '*.ts', command: LIST, onError: 'block' }),
    ],
  });
  const agent = agentIn(place);
  await agent.prompt('Write notes');
  await agent.write('notes.md', 'Notes');
  expect(await agent.stop()).toEqual(told('What the turn changed is not known'));
  expect(place.root.lines('listed')).toEqual(['ran']);
});

test('emit takes the files of a Stop from --file', async () => {
  const place = dispatchPlace([onStop({ files: '*.ts', command: LIST })]);
  const emit = (...names) => cli(place, ['emit', 'Stop', ...names.flatMap((it) => ['--file', it])]);
  expect(await emit('a.md')).toMatchObject({ code: 0 });
  expect(await emit('a.ts', 'b.md', 'c.ts')).toMatchObject({ code: 0 });
  expect(place.root.lines('listed')).toEqual(['a.ts', 'c.ts']);
});
