import { expect, test } from 'vitest';
import { agentAt, guard, writeGuard } from './agent-calls';
import { inWorkbench } from './workbench';

const LONG = { timeout: 240_000 };
const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

function prepareProject(work) {
  work.init();
  work.git('config', 'user.name', 'Agent');
  work.git('config', 'user.email', 'agent@example.com');
  work.write('.gitignore', 'notes/\n.kiro/\n');
  work.write('cart.txt', 'committed\n');
  work.write('mine.txt', 'mine\n');
  work.write('clean.sh', 'rm -r notes\n');
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.write('cart.txt', 'uncommitted\n');
  work.write('notes/plan.md', 'irreplaceable\n');
}

test('a bad turn is found, read in one diff and taken back', LONG, () => {
  const prepare = (work) => {
    prepareProject(work);
    writeGuard(work);
    work.writeHooks([guard]);
  };
  return inWorkbench({ prepare }, async (workbench) => {
    const { page, work, place, row, rowAction, labels, unfold, dialog } = workbench;
    const shows = (rows) => expect.poll(() => labels('Runs')).toEqual(rows);
    const holds = (...texts) =>
      expect.poll(() => ['cart.txt', 'notes/plan.md', 'new.txt'].map(work.read)).toEqual(texts);
    await workbench.command('View: Show Agent Hooks');
    await row('Hooks', 'guard').waitFor();
    await workbench.view('Hooks').locator('.pane-header').click();
    const agent = agentAt(place);
    agent.turn('Explain $(bug) and [this](command:x)', () => agent.bash('cat cart.txt'));
    agent.prompt('Tidy up');
    agent.bash('sh clean.sh');
    await workbench.open('mine.txt');
    await workbench.typeAndSave('Still ');
    await expect.poll(() => work.read('mine.txt')).toBe('Still mine\n');
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });
    agent.propose('npm publish');
    agent.bash('git checkout -q cart.txt && git branch release');
    agent.stop();
    agent.turn('Add a file', () => agent.write('new.txt', 'new\n'));

    const [later, bad] = ['1 file · Add a file', '1 blocked · Tidy up'];
    const earlier = 'Explain $ (bug) and [this] (command:x)';
    await shows([later, bad, earlier]);
    await unfold(row('Runs', bad));
    await unfold(row('Runs', 'npm publish'));
    await shows([
      ...[later, bad, '2 files changed', 'moved release'],
      '1 file · Bash git checkout -q cart.txt && git branch release',
      ...['blocked · Bash npm publish', 'blocked · guard', '1 file · Bash sh clean.sh', earlier],
    ]);

    // Now, since VS Code drops an unfolding that meets a refresh of the turn.
    await unfold(row('Runs', '2 files changed'));
    await row('Runs', 'plan.md').waitFor();
    await row('Runs', 'moved release').click();
    await page.locator('.view-line', { hasText: /git.branch.-D.release/ }).waitFor();
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await rowAction(row('Runs', 'moved release'), 'Copy Git Commands');
    await expect
      .poll(() => page.evaluate('navigator.clipboard.readText()'))
      .toBe('git branch -D release');

    await row('Runs', bad).click();
    for (const text of ['uncommitted', 'irreplaceable'])
      await page.locator('.multiDiffEntry .editor.original', { hasText: text }).waitFor();
    const title = page.locator('.editor-actions');
    await press(title, 'Undo or Redo a File of a Turn…');
    await page.getByPlaceholder('Choose a file of this turn').waitFor();
    await workbench.pick('plan.md', 'Undo notes/plan.md');
    await holds('committed\n', 'irreplaceable\n', 'new\n');
    await row('Runs', 'partly undone · Tidy up').waitFor();
    await press(title, 'Undo Turn');
    await holds('uncommitted\n', 'irreplaceable\n', 'new\n');
    await rowAction(row('Runs', 'undone · cart.txt'), 'Redo Changes');
    await holds('committed\n', 'irreplaceable\n', 'new\n');
    await row('Runs', 'partly undone · Tidy up').waitFor();
    await rowAction(row('Runs', 'Tidy up'), 'Redo Turn');
    await holds('committed\n', '', 'new\n');

    await row('Runs', bad).waitFor();
    await press(title, 'Undo Back to Before Turn');
    await press(dialog(), 'Undo 2 Turns');
    await holds('uncommitted\n', 'irreplaceable\n', '');
    await row('Runs', 'undone · Add a file').waitFor();
    expect(work.read('mine.txt')).toBe('Still mine\n');
    await workbench.notices().getByText('Claude Code also moved release').first().waitFor();
  });
});

test(
  'turns show with no hook file, from before the window opened and from another host',
  LONG,
  () =>
    inWorkbench({ prepare: prepareProject }, async (workbench) => {
      const { work, place } = workbench;
      await workbench.command('View: Show Agent Hooks');
      await workbench.view('Runs').getByText('each turn of a connected agent').waitFor();
      const agent = agentAt(place);
      agent.turn('Tidy up', () => agent.bash('sh clean.sh'));
      await workbench.row('Runs', '1 file · Tidy up').waitFor();

      const second = await workbench.secondWindow();
      await second.command('View: Show Agent Hooks');
      await second.row('Runs', '1 file · Tidy up').waitFor();
      agent.turn('Add a file', () => agent.write('new.txt', 'new\n'));
      await second.row('Runs', '1 file · Add a file').waitFor();
      await second.command('Agent Hooks: Filter Runs');
      await second.page.getByPlaceholder('Type a command').waitFor();
      await second.pick('notes/plan');
      await expect
        .poll(() => second.labels('Runs'))
        .toEqual(['1 file · Tidy up', '1 file changed', '1 file · Bash sh clean.sh']);
      await second.rowAction(second.row('Runs', 'Tidy up'), 'Undo Turn');
      await workbench.row('Runs', 'undone · Tidy up').waitFor();
      expect(work.read('notes/plan.md')).toBe('irreplaceable\n');
    }),
);
