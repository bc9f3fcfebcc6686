import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { historyFolder, pastBurst, storeRuns } from '../support/past-runs';
import { onSave } from '../support/scratch';
import { inWorkbench } from './workbench';

const LONG = { timeout: 240_000 };
const MARKUP = '<img src=x><b>bold</b>';

test('the page shows a queue, and Apply gives the next run a larger pool', LONG, () => {
  const prepare = (work) => {
    work.write('a.txt');
    work.writeHooks({
      concurrency: 2,
      hooks: [onSave('on-save', { files: '*.txt', command: 'true' })],
    });
  };
  return inWorkbench({ prepare }, async ({ work, place, command, webview, open, typeAndSave }) => {
    await command('Agent Hooks: Show Activity');
    let page = await webview('main.activity');
    await page.getByText('No runs yet.').waitFor();

    storeRuns(place, pastBurst({ at: Date.now() - 2 * 3_600_000, size: 2, hook: MARKUP }));
    appendFileSync(join(historyFolder(place), 'history-1.jsonl'), '{"torn\n');
    await page.getByRole('button', { name: 'Refresh' }).click();
    await page.getByText('Raise workers.count from 2 to 11.').waitFor();
    await page.getByText('1 unreadable line').waitFor();
    await page.getByRole('img', { name: 'Up to 30 runs waited for a worker' }).waitFor();
    const bars = page.locator('.lane', { hasText: 'Worker 2' }).getByRole('button');
    const [first, second] = [await bars.nth(0).boundingBox(), await bars.nth(1).boundingBox()];
    expect(await bars.count()).toBe(16);
    expect(first.width).toBeGreaterThan(20);
    expect(second.x).toBeCloseTo(first.x + first.width, 0);
    expect(await page.getByRole('rowheader').allInnerTexts()).toEqual([MARKUP, 'background']);
    expect(await page.locator('main img, main b').count()).toBe(0);

    await page.getByLabel('Range').selectOption('The last hour');
    await page.getByText('No run has ended in that time.').waitFor();
    await page.getByLabel('Range').selectOption('The last day');
    await page.getByRole('button', { name: 'Apply' }).click();
    await page.getByText('is now 11 in this workspace').waitFor();
    await page.getByRole('button', { name: 'Apply' }).waitFor({ state: 'detached' });
    expect(JSON.parse(work.read('.vscode/settings.json'))).toEqual({
      'agentHooks.workers.count': 11,
    });

    // Taken back by hand, it is advised again, and no longer said to be set.
    const applied = work.read('.vscode/settings.json');
    work.write('.vscode/settings.json', '{}');
    await page.getByRole('button', { name: 'Apply' }).waitFor();
    expect(await page.getByText('is now 11 in this workspace').count()).toBe(0);
    work.write('.vscode/settings.json', applied);
    await page.getByRole('button', { name: 'Apply' }).waitFor({ state: 'detached' });

    await bars.last().click();
    expect(await (await webview('.facts')).locator('h1').innerText()).toBe(MARKUP);

    // The file opens beside the page, which then follows the new run by itself.
    await command('View: Focus Last Editor Group');
    await open('a.txt');
    await typeAndSave('Text');
    page = await webview('main.activity');
    await page.getByRole('row', { name: /^background 11 2 30 of 33 runs/ }).waitFor();

    work.writeHooks('{ "hooks": [');
    await page.getByText('has errors').waitFor();
  });
});
