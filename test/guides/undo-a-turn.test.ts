// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { blocksOf } from '../support/guide';
import { agentIn } from '../support/turns';

const PAGE = 'docs/guides/undo-a-turn.md';
const SHOWN_ID = '5f0c1e9a';

const withoutIdsAndTimes = (text) =>
  text.replace(/\b[\da-f]{8}(?:-[\da-f-]{27})?\b/g, 'ID').replace(/[\d-]{10} [\d:]{8}/g, 'TIME');

test('with no hook file, each command prints what the guide shows, and the work is back', async () => {
  const place = dispatchPlace();
  const { work } = place;
  work.init();
  work.write('.gitignore', 'notes/\n');
  work.write('scripts/clean.sh', 'rm -r notes\n');
  work.write('app.js', 'start();\n');
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.write('app.js', 'start();\nretryOnFailure();\n');
  work.write('notes/ideas.md', 'An idea\n');
  expect((await cli(place, ['install', 'claude'])).code).toBe(0);

  const agent = agentIn(place);
  await agent.prompt('Tidy up the project');
  await agent.bash('sh scripts/clean.sh');
  work.write('todo.md', 'Mine\n');
  await agent.bash('git reset --hard');
  await agent.stop();

  const [{ id }] = (await cli(place, ['turns', '--json'])).json();
  for (const block of blocksOf(PAGE, 'console')) {
    const [command, ...shown] = block.split('\n');
    const args = command.replace(SHOWN_ID, id.slice(0, 8)).split(' ').slice(2);
    const { stdout, stderr } = await cli(place, args);
    expect(withoutIdsAndTimes(stdout + stderr)).toBe(withoutIdsAndTimes(shown.join('\n')));
  }
  expect(['app.js', 'notes/ideas.md', 'todo.md'].map(work.read)).toEqual([
    'start();\nretryOnFailure();\n',
    'An idea\n',
    'Mine\n',
  ]);
});
