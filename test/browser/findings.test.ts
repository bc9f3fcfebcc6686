import { expect, test } from 'vitest';
import { call, openAiRunner, startModelServer } from '../support/model-server';
import { onSave } from '../support/scratch';
import { inWorkbench } from './workbench';

const LONG = { timeout: 240_000 };
const FILE = 'cart.txt';
const CART = 'first\nsecond\ntotal = 1\nlast\n';
const REMARK = 'The total starts at 1, so each cart costs too much.';
const reviewOf = (...findings) => ({
  text: JSON.stringify({
    findings: findings.map(([line, message]) => ({ file: FILE, line, severity: 'error', message })),
  }),
});

/** Saves the file, which the scripted model then reviews. */
async function afterReview(replies, use) {
  const model = await startModelServer(...replies);
  const prepare = (work) => {
    work.write(FILE, CART.trimEnd());
    const keys = { files: FILE, prompt: 'Review ${file}', runner: 'model', output: 'problems' };
    work.writeHooks({ runners: { model: openAiRunner(model) }, hooks: [onSave('review', keys)] });
  };
  // The notice of the model's port could cover a finding.
  const settings = { 'remote.autoForwardPorts': false };
  return inWorkbench({ prepare, settings }, async (workbench) => {
    const { page, command } = workbench;
    const problem = (text) => page.locator('.markers-panel .monaco-list-row', { hasText: text });
    await expect.poll(workbench.statusText).toContain('Hooks');
    await command('View: Show Agent Hooks');
    await command('Problems: Focus on Problems View');
    await workbench.open(FILE);
    await page.locator('.monaco-editor.focused', { hasText: 'second' }).waitFor();
    await page.keyboard.press('Control+End');
    await workbench.typeAndSave('\n');
    await problem(REMARK).waitFor();
    await use({ ...workbench, problem });
  });
}

test('a review’s finding leads to its line, is fixed, and the fix is undone', LONG, () => {
  const edit = call('Edit', { file_path: FILE, old_string: 'total = 1', new_string: 'total = 0' });
  return afterReview([reviewOf([3, REMARK]), edit, { text: 'Fixed.' }], async (workbench) => {
    const { page, work, row, rowAction, problem, quickFix } = workbench;
    await row('Runs', 'unread, 1 finding · review').waitFor();
    const status = page.locator('[id$="agentHooks.answers"]');
    await status.getByText('review: 1 finding').click();
    const run = await workbench.webview('.answer');
    await status.waitFor({ state: 'hidden' });
    await run.getByRole('link', { name: `${FILE}:3` }).click();
    await page.locator('[id="status.editor.selection"]', { hasText: 'Ln 3,' }).waitFor();

    await quickFix(problem(REMARK), 'Fix: The total');
    await row('Runs', 'changed 1 file · review (fix)').waitFor();
    expect(work.read(FILE)).toBe(CART.replace('1', '0'));
    await problem(REMARK).waitFor({ state: 'hidden' });
    await rowAction(row('Runs', 'review (fix)'), 'Undo Changes');
    await expect.poll(() => work.read(FILE)).toBe(CART);
    await problem(REMARK).getByText('[Ln 3,').waitFor();
  });
});

test('a finding follows typing, and stays dismissed until it is restored', LONG, () => {
  const again = 'Each cart costs one too much, as its total starts at 1.';
  const replies = [reviewOf([3, REMARK]), reviewOf([4, again], [5, 'It ends early.'])];
  return afterReview(replies, async (workbench) => {
    const { page, command, problem, quickFix } = workbench;
    await page.keyboard.press('Control+Home');
    await page.keyboard.type('mine\n');
    await problem(REMARK).getByText('[Ln 4,').waitFor();
    await page.keyboard.press('Control+End');
    for (const key of ['ArrowUp', 'ArrowUp', 'End', '0']) await page.keyboard.press(key);
    await quickFix(problem(REMARK), 'Fix: The total');
    await workbench.notices().getByText('Save it first').first().waitFor();
    await command('Notifications: Clear All Notifications');
    await quickFix(problem(REMARK), 'Dismiss: The total');
    await problem(REMARK).waitFor({ state: 'hidden' });

    await command('File: Save All Files');
    await problem('It ends early.').waitFor();
    expect(await problem(again).count()).toBe(0);
    await command('Agent Hooks: Restore Dismissed Findings');
    await page.locator('.quick-input-list .monaco-list-row', { hasText: REMARK }).click();
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await problem(again).getByText('[Ln 4,').waitFor();
  });
});
