// A page object: the installed extension in code-server, worked with keys and clicks.
import { setTimeout } from 'node:timers/promises';
import { withWorkbench } from '../../scripts/editors/code-server';
import { temporaryFolder } from '../support/folder';

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'chat.disableAIFeatures': true,
};

/** `beside` names further folders of the workspace, next to `work`. */
export async function inWorkbench(
  { prepare = () => {}, settings = {}, isTrusted = true, beside = [] },
  use,
) {
  const root = temporaryFolder();
  const [work, home] = [root.child('shop'), root.child('home')];
  root.write('data/User/settings.json', JSON.stringify({ ...SETTINGS, ...settings }));
  prepare(work, home, ...beside.map((name) => root.child(name)));
  const folders = ['shop', ...beside].map((path) => ({ path }));
  const workspace =
    beside.length > 0 ? root.write('all.code-workspace', JSON.stringify({ folders })) : work.path;
  const env = { PATH: process.env.PATH, HOME: home.path };
  try {
    await withWorkbench({ root: root.path, workspace, isTrusted, env }, async (page, url) => {
      const secondWindow = async () => {
        const other = pageObject(await page.context().browser().newPage());
        await other.page.goto(url.href);
        await other.ready();
        return other;
      };
      const place = { work, home, state: home.child('.local/state') };
      const workbench = { work, place, secondWindow, ...pageObject(page) };
      await page.goto(url.href);
      await workbench.ready();
      await use(workbench).catch(async (error) => {
        await page.screenshot({ path: 'build/browser-failure.png' });
        throw error;
      });
    });
  } finally {
    root.remove();
  }
}

function pageObject(page) {
  page.setDefaultTimeout(30_000);
  const picker = page.locator('.quick-input-widget');
  async function pick(typed, label = typed, timeout = 30_000) {
    await picker.locator('input').fill(typed, { timeout });
    await picker.locator('.monaco-list-row.focused', { hasText: label }).waitFor({ timeout });
    await picker.locator('input').press('Enter', { timeout });
  }
  /** A webview that finishes loading takes the focus, which closes the picker, and may get its Enter. */
  const palette = (typed, label) =>
    retrying(async () => {
      if (await picker.isVisible()) await page.keyboard.press('Escape');
      await page.locator('.command-center-center').click();
      // Left there, the pointer would bring up a tooltip that covers the tabs.
      await page.mouse.move(200, 15);
      await page.evaluate(`{
        window.isEnterDue = true;
        window.noteEnter ??= ({ key, target }) => {
          if (key === 'Enter' && target.closest('.quick-input-widget')) window.isEnterDue = false;
        };
        window.addEventListener('keydown', noteEnter, true);
      }`);
      await pick(typed, label, 5000);
      // A page that is reloading cannot be asked, and has had its Enter.
      if (await page.evaluate('window.isEnterDue').catch(() => false))
        throw new Error(`The picker closed before ${label} was chosen`);
    });
  const view = (name) =>
    page.locator('.pane', { has: page.locator(`.pane-header[aria-label^="${name}"]`) });
  return {
    page,
    pick,
    view,
    ready: () => page.locator('.activitybar [aria-label^="Agent Hooks"]').first().waitFor(),
    command: (title) => palette(`>${title}`, title),
    /** Unlike the browser's own reload, this lets the editor store its tabs first. */
    async reload() {
      await Promise.all([page.waitForEvent('load'), palette('>Reload Window', 'Reload Window')]);
    },
    async open(name) {
      await palette(name, name.split('/').at(-1));
      await page.locator('.editor-instance .monaco-editor.focused').waitFor();
    },
    async typeAndSave(text) {
      await page.keyboard.type(text);
      await page.keyboard.press('Control+S');
    },
    row: (name, text) => view(name).locator('.monaco-list-row', { hasText: text }).first(),
    /** A row may move from under the pointer as its view refreshes. */
    async rowAction(row, title) {
      await page.evaluate(`{
        window.wasPressed = false;
        window.notePress ??= ({ target }) => {
          if (target.closest('.monaco-list-row .action-item')) window.wasPressed = true;
        };
        document.addEventListener('click', notePress, true);
      }`);
      await retrying(async () => {
        // On a busy machine a click can arrive and still time out, and it must not be made twice.
        if (await page.evaluate('wasPressed')) return;
        await row.hover();
        await row.getByRole('button', { name: title }).click({ timeout: 1000 });
      });
    },
    /** Goes to a row of the Problems view in its file, and picks from the light bulb's menu there. */
    async quickFix(problem, title) {
      const action = page.locator('.action-widget .monaco-list-row', { hasText: title });
      await retrying(async () => {
        await page.keyboard.press('Escape');
        await problem.dblclick({ timeout: 5000 });
        await page.locator('.editor-instance .monaco-editor.focused').waitFor({ timeout: 5000 });
        await page.keyboard.press('Control+.');
        // The menu takes no click until the pointer has moved.
        await action.hover({ force: true, timeout: 5000 });
      });
      await action.click();
    },
    /** A click on the rest of a row may open it instead. */
    unfold: (row) =>
      retrying(async () => {
        if ((await row.getAttribute('aria-expanded')) !== 'true')
          await row.locator('.monaco-tl-twistie').click({ timeout: 1000 });
        await row.and(page.locator('[aria-expanded="true"]')).waitFor({ timeout: 1000 });
      }),
    statusText: () => page.locator('[id$="agentHooks.status"]').innerText(),
    /** The state and the name that start each row of a view. */
    labels: (name) => view(name).locator('.monaco-list-row .label-name').allInnerTexts(),
    dialog: () => page.locator('.monaco-dialog-box'),
    notices: () => page.locator('.notification-toast'),
    /** The frame of the webview that holds this element. */
    webview: (selector) =>
      retrying(async () => {
        for (const frame of page.frames().filter((each) => each.name().endsWith('-frame'))) {
          if (await frame.locator(selector).count()) return frame;
        }
        throw new Error(`No webview holds ${selector}`);
      }),
  };
}

export async function retrying(action) {
  for (const end = Date.now() + 30_000; ; await setTimeout(50)) {
    try {
      return await action();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
