// A person types on while a hook rewrites the file that they have just saved.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { addTools } from '../guides/reader';
import { cli } from '../support/cli';
import { hookFileOf } from '../support/guide';
import { formatted, FORMATTERS, holdFormatters } from '../support/held-formatter';
import { manual, onCommit, onSave, until } from '../support/scratch';
import { agentAt, guard, writeGuard } from './agent-calls';
import { inWorkbench } from './workbench';

const LONG = { timeout: 240_000 };
const CONFLICT = /is newer|failed to save|save conflict/i;
/** With these, the keys that are pressed are the text that is entered. */
const PLAIN_TYPING = {
  'editor.autoClosingBrackets': 'never',
  'editor.autoIndent': 'none',
  'editor.quickSuggestions': { other: 'off', comments: 'off', strings: 'off' },
  'editor.suggestOnTriggerCharacters': false,
  'editor.parameterHints.enabled': false,
  'javascript.validate.enable': false,
};

/** Opens a file with the cursor at its end, and from then on collects the notices, however briefly they show. */
async function edit({ page, work, open }, name) {
  await open(name);
  await page.locator('[id$="agentHooks.status"]').waitFor();
  await page.keyboard.press('Control+End');
  await page.evaluate(`{
    window.notices = new Set();
    new MutationObserver(() => {
      for (const notice of document.querySelectorAll('.notification-list-item-message'))
        notices.add(notice.textContent);
    }).observe(document.body, { childList: true, subtree: true });
  }`);
  const conflicts = async () =>
    (await page.evaluate('[...notices]')).filter((notice) => CONFLICT.test(notice));

  /** Waits for the value, and fails at once on a conflict. */
  async function expectSoon(read, value) {
    await expect.poll(async () => ((await conflicts()).length > 0 ? value : read())).toEqual(value);
    expect(await conflicts()).toEqual([]);
  }
  const shown = () =>
    page.locator('.editor-instance .view-line').evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll('\u00a0', ' '))
        .join('\n'),
    );
  return {
    shown,
    expectSoon,
    expectShown: (text) => expectSoon(shown, text),
    expectOnDisk: (text) => expectSoon(() => work.read(name), text),
    expectDirty: (isDirty) => expectSoon(() => page.locator('.tab.dirty').isVisible(), isDirty),
    cursor: () => page.locator('[id="status.editor.selection"]').innerText(),
  };
}

test.each(['off', 'afterDelay'])(
  'typing on through ten saves with Prettier meets no conflict, with auto-save %s',
  LONG,
  (autoSave) => {
    const prepare = (work) => {
      work.writeHooks(hookFileOf('docs/guides/format-and-lint.md'));
      addTools(work);
      work.write('app.js', 'console.log(0);\n');
    };
    const settings = { ...PLAIN_TYPING, 'files.autoSave': autoSave, 'files.autoSaveDelay': 250 };
    return inWorkbench({ prepare, settings }, async (workbench) => {
      const { page, work } = workbench;
      const { shown, expectSoon, expectShown, expectOnDisk, expectDirty } = await edit(
        workbench,
        'app.js',
      );
      const diskAndEditor = async () => work.read('app.js') + (await shown());
      let expected = work.read('app.js');
      for (let n = 1; n <= 10; n++) {
        // Half of such a line does not parse, so an early auto-save cannot have Prettier finish it.
        await page.keyboard.type('(console.', { delay: 40 });
        // Some lines race with the hook. For the others, it is sure to have met unsaved text.
        if (autoSave === 'off' && n % 3 === 2)
          await expectSoon(diskAndEditor, expect.stringContaining(`log(${n - 1});`));
        await page.keyboard.type(`log( ${n} ));\n`, { delay: 40 });
        if (autoSave === 'off') await page.keyboard.press('Control+S');
        await expectSoon(() => work.read('app.js'), expect.stringMatching(`log\\( ?${n}\\b`));
        expected += `console.log(${n});\n`;
      }
      await expectOnDisk(expected);
      await expectShown(expected);
      await expectDirty(false);
    });
  },
);

const FIRST = 'teh first\n2\n3\n4\n';
const SAVED = `${FIRST}saved\n`;

/** Saves a line, and goes on once the formatter has read the file. */
function whileFormatting(use) {
  let formatter;
  const prepare = (work) => {
    work.writeHooks([onSave('format', { ...FORMATTERS['a shell command'], timeoutMs: 200_000 })]);
    work.write('notes.txt', FIRST);
    formatter = holdFormatters(work);
  };
  return inWorkbench({ prepare, settings: PLAIN_TYPING }, async (workbench) => {
    const editor = await edit(workbench, 'notes.txt');
    await workbench.typeAndSave('saved\n');
    expect(await formatter.readBy(1)).toBe(SAVED);
    await use({ ...workbench, ...editor, ...formatter });
  });
}

test('a line that is saved while the formatter runs stays on disk and in the editor', LONG, () =>
  whileFormatting(async (editor) => {
    const { typeAndSave, expectOnDisk, expectShown, expectDirty, readBy, release } = editor;
    const mine = `${SAVED}meanwhile\n`;
    await typeAndSave('meanwhile\n');
    await expectOnDisk(mine);
    await expectDirty(false);
    release(1);
    // The second save's run starts when the first has ended.
    expect(await readBy(2)).toBe(formatted(mine));
    editor.releaseAll();
    await expectShown(formatted(mine));

    await typeAndSave('later\n');
    await expectOnDisk(formatted(`${mine}later\n`));
    await expectDirty(false);
  }),
);

test('the change joins unsaved text, and keeps the cursor and the undo stack', LONG, () =>
  whileFormatting(async (editor) => {
    const { page, expectOnDisk, expectShown, expectDirty, cursor, releaseAll } = editor;
    const { keyboard } = page;
    const mine = `${SAVED}unsaved`;
    await keyboard.type('unsaved');
    await keyboard.press('ArrowLeft');
    await expect.poll(cursor).toContain('Ln 6, Col 7');
    releaseAll();
    await expectShown(formatted(mine));
    expect(await cursor()).toContain('Ln 6, Col 7');
    await expectDirty(true);
    expect(editor.work.read('notes.txt')).not.toContain('unsaved');

    for (const [keys, text] of [
      ['Control+Z', mine],
      ['Control+Z', SAVED],
      ['Control+Shift+Z', mine],
      ['Control+Shift+Z', formatted(mine)],
    ]) {
      await keyboard.press(keys);
      await expectShown(text);
    }
    await keyboard.press('Control+S');
    await expectOnDisk(formatted(mine));
    await expectDirty(false);
  }),
);

test('a run in a terminal joins unsaved text, and loses to a notebook’s', LONG, () => {
  const cell = {
    cell_type: 'code',
    source: ['teh = 1'],
    metadata: {},
    outputs: [],
    execution_count: null,
  };
  const prepare = (work) => {
    work.writeHooks([manual('fix', { command: 'sed -i s/teh/thee/ ${file}' })]);
    work.write('notes.txt', FIRST);
    work.write(
      'book.ipynb',
      JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 1),
    );
  };
  return inWorkbench({ prepare, settings: PLAIN_TYPING }, async (workbench) => {
    const { page, work, place, notices } = workbench;
    const { expectShown, expectOnDisk, expectSoon, expectDirty } = await edit(
      workbench,
      'notes.txt',
    );
    const fix = async (name) =>
      expect(await cli(place, ['run', 'fix', '--file', name])).toMatchObject({ code: 0 });
    await page.keyboard.type('unsaved');
    await expectDirty(true);
    await fix('notes.txt');
    await expectShown('thee first\n2\n3\n4\nunsaved');
    await page.keyboard.press('Control+S');
    await expectOnDisk('thee first\n2\n3\n4\nunsaved');

    await page.locator('.command-center-center').click();
    await workbench.pick('book.ipynb');
    await page.locator('.notebook-editor .view-line', { hasText: 'teh' }).click();
    await page.keyboard.press('End');
    await page.keyboard.type('23');
    await expectDirty(true);
    await fix('book.ipynb');
    await notices().filter({ hasText: 'book.ipynb won over the hook "fix"' }).waitFor();
    await page.screenshot({ path: 'build/browser-clash.png' });
    await page.keyboard.press('Control+S');
    await expectSoon(() => work.read('book.ipynb'), expect.stringContaining('teh = 123'));
  });
});

/** Stages `FIRST`, and opens the file with this unstaged work. A commit's gate waits for `endCommit`. */
function withUnstaged(unstaged, use) {
  const command = `: > ../judging; ${until('../end')}`;
  const prepare = (work) => {
    work
      .init()
      .writeHooks([onCommit('check', { trigger: 'GitPreCommit', command, timeoutMs: 200_000 })]);
    work.write('notes.txt', FIRST);
    work.git('add', 'notes.txt');
    work.write('notes.txt', FIRST + unstaged);
  };
  return inWorkbench({ prepare, settings: PLAIN_TYPING }, async (workbench) => {
    const { page, work, place } = workbench;
    const editor = await edit(workbench, 'notes.txt');
    expect(await cli(place, ['install', 'git'])).toMatchObject({ code: 0 });
    const who = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const options = { cwd: work.path, env: { PATH: process.env.PATH, HOME: place.home.path } };
    let commit, check;
    await use({
      ...editor,
      page,
      work,
      keyboard: page.keyboard,
      startCommit() {
        commit = promisify(execFile)('git', [...who, 'commit', '-m', 'Add'], options);
        return editor.expectSoon(() => work.has('../judging'), true);
      },
      startCheck() {
        check = cli(place, ['check']);
        return editor.expectSoon(() => work.has('../judging'), true);
      },
      async endCheck() {
        work.write('../end');
        expect(await check).toMatchObject({ code: 0 });
        work.remove('../end');
        work.remove('../judging');
      },
      endCommit() {
        work.write('../end');
        return commit;
      },
    });
    expect(work.git('show', `${commit ? 'HEAD' : ''}:notes.txt`)).toBe(FIRST.trim());
  });
}

test('unsaved text can be saved while a commit has the file’s unstaged work aside', LONG, () =>
  withUnstaged('unstaged', async (editor) => {
    const { keyboard, expectShown, expectOnDisk, expectDirty, startCommit, endCommit } = editor;
    await keyboard.type(' and typed');
    await expectDirty(true);
    await startCommit();
    await keyboard.press('Control+S');
    await expectDirty(false);
    await endCommit();
    await expectOnDisk(`${FIRST}unstaged and typed`);
    await expectShown(`${FIRST}unstaged and typed`);
  }),
);

test('a line that is begun during a commit stays, though unstaged work begins alike', LONG, () =>
  withUnstaged('// one\n', async (editor) => {
    const { keyboard, expectShown, expectOnDisk, expectDirty, startCommit, endCommit } = editor;
    await startCommit();
    await expectShown(FIRST);
    await keyboard.type('// ');
    await expectDirty(true);
    await endCommit();
    await expectShown(`${FIRST}// one\n// `);
    await keyboard.type('two');
    await keyboard.press('Control+S');
    await expectOnDisk(`${FIRST}// one\n// two`);
  }),
);

test('what is typed during a check in a terminal is joined with the unstaged work', LONG, () =>
  withUnstaged('// one\n', async (editor) => {
    const { page, work, keyboard, expectShown, expectDirty, startCheck, endCheck } = editor;
    await startCheck();
    await expectShown(FIRST);
    await keyboard.type('// two');
    await expectDirty(true);
    await endCheck();
    await expectShown(`${FIRST}// one\n// two`);
    await keyboard.press('Control+S');
    await editor.expectOnDisk(`${FIRST}// one\n// two`);
    await expectDirty(false);

    await keyboard.type(' more');
    await expectDirty(true);
    await startCheck();
    await keyboard.press('Control+S');
    await page.locator('.notification-list-item-message', { hasText: CONFLICT }).waitFor();
    await endCheck();
    await expect.poll(() => work.read('notes.txt')).toBe(`${FIRST}// one\n// two more`);
    await expect.poll(() => page.locator('.tab.dirty').isVisible()).toBe(false);
  }),
);

test.each([
  ['edit tool', (agent) => agent.write('notes.txt', FIRST.replace('teh', 'the'))],
  ['shell', (agent) => agent.bash('sed -i s/teh/the/ notes.txt')],
])(
  'what an agent’s %s writes joins unsaved text, and the next save goes through',
  LONG,
  (_how, act) => {
    const prepare = (work) => {
      work.writeHooks([guard]);
      writeGuard(work);
      work.write('notes.txt', FIRST);
    };
    return inWorkbench({ prepare, settings: PLAIN_TYPING }, async (workbench) => {
      const { expectShown, expectOnDisk, expectDirty } = await edit(workbench, 'notes.txt');
      await workbench.page.keyboard.type('unsaved');
      await expectDirty(true);
      const agent = agentAt(workbench.place);
      agent.turn('Mend the typo', () => act(agent));
      const merged = `${FIRST.replace('teh', 'the')}unsaved`;
      await expectShown(merged);
      await workbench.typeAndSave(', then saved');
      await expectOnDisk(`${merged}, then saved`);
      await expectDirty(false);
    });
  },
);
