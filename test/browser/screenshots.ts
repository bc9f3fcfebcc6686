// Takes a picture of each view in a light and a dark theme, into build/screenshots.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { agentAt, guard, writeGuard } from './agent-calls';
import { inWorkbench } from './workbench';

const REVIEW = `**One bug.** \`total\` starts at \`1\` on line 2, so every cart costs one too much.

\`\`\`js
let total = 0;
\`\`\`

- The empty cart is otherwise handled.
- No test covers this function yet.
`;

const CART =
  'export function totalOf(items) {\n  let total = 1;\n  for (const { price } of items) total += price;\n  return total;\n}\n';

const FIX =
  'sed -i "s/total = 1/total = 0/" src/cart.js; echo "// To do" > src/cart.test.js; until [ -e ../go ]; do sleep 0.1; done';

function prepare(work, home) {
  work.write('src/cart.js', CART);
  // The answer is scripted: no model is asked.
  work.write('.kiro/answer.md', REVIEW);
  writeGuard(work);
  work.write('README.md', '# Shop\n');
  const rule = {
    id: 'no-force',
    trigger: 'PreToolUse',
    commands: 'git push -f',
    decision: 'block',
    reason: 'Others have that history.',
  };
  work.write('team.json', JSON.stringify({ hooks: [rule] }));
  work.writeHooks({
    extends: './team.json',
    runners: { scripted: { type: 'command', command: 'cat .kiro/answer.md' } },
    hooks: [
      {
        id: 'review-on-save',
        description: 'Looks for bugs in the saved file.',
        trigger: 'FileSave',
        files: ['src/**'],
        prompt: 'Review ${relativeFile} for bugs:\n${fileContent}',
        runner: 'scripted',
      },
      { id: 'check-syntax', trigger: 'FileSave', files: '*.js', command: 'test -s ${file}' },
      {
        id: 'run-tests',
        trigger: 'FileSave',
        files: '*.js',
        command: 'echo "No test for" ${relativeFile}; false',
        retry: { count: 1, delayMs: 0 },
      },
      {
        id: 'build',
        trigger: 'FileSave',
        files: '*.js',
        command: 'echo Compiling 12 modules; echo Bundling; sleep 300',
        timeoutMs: 300_000,
      },
      { id: 'fix-bugs', trigger: 'Manual', access: 'edit', command: FIX },
      guard,
      { id: 'changelog', trigger: 'GitCommit', repositoryRoot: '.', prompt: 'Describe ${diff}' },
      {
        id: 'keep-env',
        trigger: 'PreToolUse',
        guard: 'secret-files',
        except: '.env.test',
        tests: [{ command: 'cat .env', expect: 'block' }],
      },
    ],
  });
  home.writeHooks([{ id: 'say-done', trigger: 'TaskEnd', command: 'echo Done', output: 'notify' }]);
}

/** The sleeps stand in for tools that wait. */
function prepareBusy(work) {
  work.writeHooks({
    concurrency: 3,
    hooks: [
      { id: 'review', trigger: 'FileSave', command: 'sleep 1.2' },
      {
        id: 'check-links',
        trigger: 'FileSave',
        command: 'sleep 0.5; test ${relativeFile} != src/part-5.js',
      },
      { id: 'sync', trigger: 'FileSave', command: 'sleep 0.3' },
    ],
  });
}

const shootAs = (name) => async (page, view) => {
  await page.mouse.move(20, 600);
  await page.waitForTimeout(700);
  await page.screenshot({ path: `build/screenshots/${view}-${name}.png` });
};

async function take(name, theme) {
  const settings = { 'workbench.colorTheme': theme };
  const shoot = shootAs(name);
  await inWorkbench(
    { prepare, settings },
    async ({
      page,
      place,
      command,
      open,
      typeAndSave,
      row,
      rowAction,
      unfold,
      webview,
      notices,
      dialog,
      pick,
    }) => {
      await command('View: Show Agent Hooks');
      await row('Hooks', 'changelog').waitFor();
      const calls = [
        'ls',
        'npm test',
        'rm notes.md',
        'git status',
        'git push',
        'npm publish',
        'git diff',
      ];
      const agent = agentAt(place);
      agent.turn('Release the cart', () => calls.forEach(agent.propose));
      await open('src/cart.js');
      await page.keyboard.press('Control+End');
      await typeAndSave('\n');
      await notices().first().waitFor();
      await row('Runs', /run-tests.*failed|failed.*run-tests/).click();
      await webview('.callout');
      await shoot(page, 'failure');
      await command('Notifications: Clear All Notifications');
      await row('Runs', 'review-on-save').click();
      await (await webview('.answer')).getByText('Prompt, as it was sent').click();
      await shoot(page, 'runs');
      await row('Runs', 'running').click();
      await webview('.live');
      await shoot(page, 'live');
      await rowAction(row('Runs', 'running'), 'Cancel Run');
      await row('Runs', 'cancelled').waitFor();
      await unfold(row('Runs', 'Release the cart'));
      await unfold(row('Runs', 'rewrote · Bash'));
      await row('Runs', 'rewrote · guard').click();
      await webview('.values');
      await shoot(page, 'call');
      await command('Agent Hooks: Filter Runs');
      await page.getByPlaceholder('Type a command').waitFor();
      await shoot(page, 'filter');
      await page.keyboard.press('Escape');
      await rowAction(row('Hooks', 'fix-bugs'), 'Run Hook');
      await webview('.status.running');
      await open('README.md');
      await typeAndSave('\n');
      await page.locator('.tab.dirty').waitFor({ state: 'detached' });
      place.work.write('../go');
      await row('Runs', 'changed 2 files').click();
      const run = await webview('.changes');
      await run.getByRole('button', { name: 'src/cart.js' }).click();
      await page.locator('.monaco-diff-editor').waitFor();
      await shoot(page, 'review');
      await command('View: Close All Editor Groups');
      place.work.write('src/cart.js', CART.replace('total = 1', 'total = 2'));
      await rowAction(row('Runs', 'changed 2 files'), 'Undo');
      await dialog().getByText('Nothing was undone').waitFor();
      await shoot(page, 'undo-refused');
      await dialog().getByRole('button', { name: 'OK' }).click();
      agent.turn('Publish it', () => agent.propose('npm publish --force'));
      await command('Agent Hooks: Connect Agent');
      await pick('Claude Code');
      await notices().filter({ hasText: 'Claude Code' }).waitFor();
      await command('Notifications: Clear All Notifications');
      await command('Agent Hooks: Connect Agent');
      await page.locator('.quick-input-list', { hasText: 'connected' }).waitFor();
      await shoot(page, 'connect');
      await page.keyboard.press('Escape');
      await rowAction(row('Hooks', 'review-on-save'), 'Edit Hooks');
      const form = await webview('.editor h1');
      await shoot(page, 'form');
      await form.getByLabel('Runner').fill('scriptid');
      await form.getByText('More options').click();
      await form.getByLabel('Runner').evaluate((field) => field.scrollIntoView());
      await shoot(page, 'form-error');
      await form.getByLabel('Runner').press('Escape');
      await form.getByText('File settings').click();
      await form.getByRole('button', { name: 'Add runner' }).click();
      await form.getByLabel('Type').last().selectOption({ label: 'openai' });
      await form.getByLabel('Base URL').scrollIntoViewIfNeeded();
      await shoot(page, 'form-runner');
      await form.getByRole('button', { name: 'Remove runner' }).last().click();
      await form.locator('.entry', { hasText: 'keep-env' }).click();
      await form
        .getByLabel('Except')
        .evaluate((field) => field.scrollIntoView({ block: 'center' }));
      await shoot(page, 'form-guard');
      await form.getByRole('button', { name: 'Try it' }).click();
      await form.getByLabel('Tool', { exact: true }).fill('Read');
      await form.getByLabel("The tool's arguments").fill('{ "file_path": ".env" }');
      await form.getByRole('button', { name: 'Run the hook' }).click();
      await form.getByText('Blocked').waitFor();
      await shoot(page, 'form-gate');
      await form.getByRole('button', { name: 'Run tests' }).click();
      await form.getByText('1 passed').scrollIntoViewIfNeeded();
      await shoot(page, 'form-tests');
      await form.getByRole('button', { name: 'Adjust no-force' }).click();
      await form.getByLabel('Commands').fill('git push --force-with');
      await shoot(page, 'form-draft');
    },
  );
  await inWorkbench({ settings }, async ({ page, command, pick }) => {
    await command('View: Show Agent Hooks');
    await command('Agent Hooks: Create Hook');
    await page.locator('.quick-input-list', { hasText: 'review-on-save' }).waitFor();
    await shoot(page, 'templates');
    await page.keyboard.press('Escape');
    await command('Agent Hooks: Choose Runner');
    await page.locator('.quick-input-list', { hasText: 'claude' }).waitFor();
    await shoot(page, 'runners');
    await page.keyboard.press('Escape');
    await command('Welcome: Open Walkthrough');
    await pick('Get Started with Agent Hooks');
    await page.getByText('Pick a template').waitFor();
    await shoot(page, 'welcome');
  });
}

function prepareTurns(work) {
  work.init();
  work.git('config', 'user.name', 'Agent');
  work.git('config', 'user.email', 'agent@example.com');
  writeGuard(work);
  work.writeHooks([
    guard,
    { id: 'format', trigger: 'FileSave', command: 'sed -i "s/ *$//" ${file}' },
    { id: 'run-tests', trigger: 'Stop', command: 'true' },
  ]);
  work.write('.gitignore', 'notes/\n');
  work.write('README.md', '# Shop\n');
  work.write('src/cart.js', 'export const total = 1;\n');
  work.write('scripts/clean.sh', 'rm -r notes\n');
  work.git('add', '.');
  work.git('commit', '--message', 'First');
  work.write('notes/plan.md', '# Plan\n\n- Ask about refunds\n- Gift cards\n');
}

/** The agent is scripted. */
async function takeTurns(name, theme) {
  const settings = { 'workbench.colorTheme': theme };
  const shoot = shootAs(name);
  await inWorkbench({ prepare: prepareTurns, settings }, async (workbench) => {
    const { page, place, command, row, rowAction, unfold } = workbench;
    await command('View: Show Agent Hooks');
    await row('Hooks', 'guard').waitFor();
    await workbench.view('Hooks').locator('.pane-header').click();
    const agent = agentAt(place);
    agent.turn('What does the cart do?', () => agent.bash('cat src/cart.js'));
    await workbench.open('README.md');
    await workbench.typeAndSave('A small shop.  \n');
    await row('Runs', 'format').waitFor();
    agent.turn('Tidy up the project and release it', () => {
      agent.bash('git status');
      agent.write('src/cart.js', 'export const total = 0;\n');
      agent.bash('sh scripts/clean.sh');
      agent.bash('git commit -qm Tidy src');
      agent.propose('npm publish');
    });
    agent.turn('Add a test for the cart', () => agent.write('src/cart.test.js', '// To do\n'));
    await unfold(row('Runs', 'Tidy up'));
    await unfold(row('Runs', 'files changed'));
    await unfold(row('Runs', 'npm publish'));
    await row('Runs', 'Tidy up').click();
    await page.locator('.multiDiffEntry', { hasText: 'refunds' }).waitFor();
    await shoot(page, 'turn');
    await row('Runs', 'moved').click();
    await page.getByText('reset').first().waitFor();
    await shoot(page, 'turn-git');
    await rowAction(row('Runs', 'Tidy up'), 'Undo Back to Before Turn');
    await workbench.dialog().waitFor();
    await shoot(page, 'turn-back');
    await workbench.dialog().getByRole('button', { name: 'Undo 2 Turns' }).click();
    await row('Runs', /undone · Tidy up/).hover();
    await page.waitForTimeout(2000);
    await page.screenshot({ path: `build/screenshots/turn-undone-${name}.png` });
  });
}

async function takeActivity(name, theme) {
  const settings = { 'workbench.colorTheme': theme };
  await inWorkbench(
    { prepare: prepareBusy, settings },
    async ({ page, place, command, webview }) => {
      await command('View: Show Agent Hooks');
      const files = Array.from({ length: 8 }, (_unset, n) => place.work.write(`src/part-${n}.js`));
      const args = ['emit', 'FileSave', ...files.flatMap((file) => ['--file', file])];
      spawnSync(process.execPath, [resolve('dist/cli.js'), ...args], {
        cwd: place.work.path,
        env: { PATH: process.env.PATH, HOME: place.home.path },
      });
      await command('Agent Hooks: Show Activity');
      const activity = await webview('.queue');
      await shootAs(name)(page, 'activity');
      await activity.getByRole('button', { name: 'Apply' }).first().click();
      await activity.getByText('is now').waitFor();
      await shootAs(name)(page, 'activity-applied');
    },
  );
}

function prepareFindings(work) {
  work.write('src/cart.js', CART);
  const findings = [
    [2, 'error', '`total` starts at 1, so every cart costs one too much.'],
    [3, 'warning', 'An item without a price makes the total NaN.'],
  ].map(([line, severity, message]) => ({ file: 'src/cart.js', line, severity, message }));
  work.write('.kiro/answer.json', JSON.stringify({ findings }));
  const review = {
    id: 'review',
    trigger: 'FileSave',
    prompt: 'Review ${file}',
    output: 'problems',
  };
  work.writeHooks({
    runners: { scripted: { type: 'command', command: 'cat .kiro/answer.json' } },
    hooks: [{ ...review, runner: 'scripted' }],
  });
}

async function takeFindings(name, theme) {
  const settings = { 'workbench.colorTheme': theme };
  await inWorkbench({ prepare: prepareFindings, settings }, async (workbench) => {
    const { page, command, row } = workbench;
    await command('View: Show Agent Hooks');
    await row('Hooks', 'review').waitFor();
    await command('Problems: Focus on Problems View');
    await workbench.open('src/cart.js');
    await page.keyboard.press('Control+End');
    await workbench.typeAndSave('\n');
    await row('Runs', 'unread').waitFor();
    await shootAs(name)(page, 'unread');
    await row('Runs', 'unread').click();
    await (await workbench.webview('.answer')).getByRole('link').first().click();
    await page.locator('.editor-instance .monaco-editor.focused').waitFor();
    await page.keyboard.press('Control+.');
    await page.locator('.action-widget .monaco-list-row', { hasText: 'Dismiss' }).waitFor();
    await shootAs(name)(page, 'finding');
  });
}

/** Arguments name the sets to take, which are `views`, `findings`, `turns` and `activity`. */
async function main() {
  const wanted = process.argv.slice(2);
  for (const [set, takeSet] of Object.entries({
    views: take,
    findings: takeFindings,
    turns: takeTurns,
    activity: takeActivity,
  })) {
    if (wanted.length > 0 && !wanted.includes(set)) continue;
    await takeSet('light', 'Default Light Modern');
    await takeSet('dark', 'Default Dark Modern');
  }
}

void main();
