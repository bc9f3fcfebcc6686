import { expect, test } from 'vitest';
import { createHost } from '../support/host';
import { openAiRunner, startModelServer } from '../support/model-server';
import { bash, manual, until } from '../support/scratch';
import { githubToken } from '../support/secrets';
import { agentAt, guard, writeGuard } from './agent-calls';
import { inWorkbench } from './workbench';

const LONG = { timeout: 240_000 };

test('a blocked call stands out among 200 passes, and is found by its command', LONG, () => {
  const prepare = (work) => {
    writeGuard(work);
    work.writeHooks([guard]);
  };
  return inWorkbench({ prepare }, async (workbench) => {
    const { page, place, row, labels, command, pick, unfold } = workbench;
    await command('View: Show Agent Hooks');
    await row('Hooks', 'guard').waitFor();
    const [first, second] = [agentAt(place), agentAt(place, 'second-session')];
    first.prompt('Release it');
    first.propose('npm publish --tag next');
    const blocks = page.locator('[id$="agentHooks.blocks"]');
    await blocks.getByText('guard blocked Bash npm publish --tag next').waitFor();
    first.propose('git push');
    second.turn('Clean up', () => second.propose('rm notes.md'));
    // The passes come through another host, since a process for each would take long.
    const state = place.state.child('agent-hooks');
    const other = createHost(
      { ...place, state },
      { listenerFactories: undefined, role: undefined },
    );
    await other.host.load();
    for (let n = 0; n < 200; n++) await other.emit(bash(`cat part-${n}.md`));
    const shows = (rows) => expect.poll(() => labels('Runs')).toEqual(rows);
    const [release, publish] = ['1 blocked · Release it', 'blocked · Bash npm publish --tag next'];
    await shows(['200 gates passed', 'Clean up', release]);
    await unfold(row('Runs', release));
    await shows(['200 gates passed', 'Clean up', release, 'asked · Bash git push', publish]);
    const filter = async (typed, label?) => {
      await command('Agent Hooks: Filter Runs');
      await page.getByPlaceholder('Type a command').waitFor();
      await pick(typed, label);
    };

    await filter('NPM publish');
    await shows([release, publish]);
    first.propose('ls');
    first.propose('npm publish --force');
    await shows(['2 blocked · Release it', 'blocked · Bash npm publish --force', publish]);
    await filter('part-137.');
    await shows(['passed · Bash cat part-137.md']);
    await filter('no such command');
    await workbench.view('Runs').getByText('Nothing in the history matches.').waitFor();
    await command('Agent Hooks: Clear Filter');
    await command('Agent Hooks: Filter Runs');
    await page.getByRole('option', { name: 'rewrote' }).click();
    await shows(['rewrote · Bash rm notes.md → trash notes.md']);

    await row('Runs', 'rewrote').click();
    const run = await workbench.webview('.status.rewrote');
    const values = (name) => run.getByRole('region', { name, exact: true }).locator('pre');
    expect(await values('Arguments').allInnerTexts()).toEqual(['rm notes.md', 'The next step']);
    expect(await values('Arguments, as rewritten').first().innerText()).toBe('trash notes.md');
    expect(await run.locator('.facts').innerText()).toMatch(/Source\s+claude/);
    await command('Agent Hooks: Clear Filter');
    await row('Runs', '200 gates passed').click();
    await row('Runs', 'passed · Bash cat part-199.md').waitFor();
    await run.getByRole('button', { name: 'second-session' }).click();
    await shows(['Clean up', 'rewrote · Bash rm notes.md']);
    await blocks.getByText('gates blocked 2 times').click();
    await run.getByText('Releases are made by CI.', { exact: true }).waitFor();
    await blocks.waitFor({ state: 'hidden' });
  });
});

test(
  'a page has live output and usage, and history shows in a second window and with a broken file',
  LONG,
  () => {
    const script = `echo One $TOKEN; ${until('go')}; echo Two; ${until('end')}`;
    const prepare = (work) =>
      work.writeHooks([
        manual('slow', { command: script, env: { TOKEN: githubToken }, timeoutMs: 200_000 }),
      ]);
    return inWorkbench({ prepare }, async (workbench) => {
      const { page, work, place, row, labels } = workbench;
      await workbench.command('View: Show Agent Hooks');
      await workbench.rowAction(row('Hooks', 'slow'), 'Run Hook');
      const run = await workbench.webview('.live');
      const output = () => run.locator('pre').innerText();
      await expect.poll(output).toBe('One [REDACTED]\n');
      await workbench.command('Agent Hooks: Filter Runs');
      await page.getByRole('option', { name: 'rewrote' }).click();
      await workbench.view('Runs').getByText('Nothing in the history matches.').waitFor();
      await row('Runs', 'running · slow').hover();
      await row('Runs', 'running · slow').getByRole('button', { name: 'Cancel Run' }).waitFor();
      await workbench.command('Agent Hooks: Clear Filter');
      work.write('go');
      await expect.poll(output).toBe('One [REDACTED]\nTwo\n');

      const second = await workbench.secondWindow();
      await second.command('View: Show Agent Hooks');
      await second.row('Hooks', 'not run yet').waitFor();
      work.write('end');
      await run.locator('.status.succeeded').waitFor();
      await second.row('Runs', /succeeded · slow.*(just now|min ago)/).waitFor();
      await second.row('Hooks', 'succeeded').waitFor();
      await second.page.close();

      const model = await startModelServer({ text: 'Fine', cost: 0.25 });
      const runners = { model: openAiRunner(model) };
      work.writeHooks({ runners, hooks: [manual('review', { prompt: 'Well?', runner: 'model' })] });
      await workbench.rowAction(row('Hooks', 'review'), 'Run Hook');
      await run.getByText(/\d tokens in.*\d tokens out, \$0\.25$/).waitFor();

      // Without the copy of the last valid version, no hook is left to keep an engine going.
      work.writeHooks('{ "hooks": 1 }');
      place.state.remove('agent-hooks/hook-files');
      await page.reload();
      await row('Hooks', 'Line 1').waitFor();
      expect(await labels('Hooks')).toHaveLength(2);
      await row('Runs', 'succeeded · slow').click();
      const past = await workbench.webview('.facts');
      await expect.poll(() => past.locator('pre').innerText()).toContain('Two');
    });
  },
);
