// @module-tag posix
import { expect, test } from 'vitest';
import { Dismissals } from '../../src/editor/reported/dismissals';
import { scratch } from '../support/scratch';

const review = { key: 'review', steps: [{ type: 'prompt' }] };
const lint = { key: 'lint', steps: [{ type: 'command' }] };
const LINE = 'let total = 1;';
const REMARK = '`total` starts at 1, so every cart costs one too much.';

/** Dismisses a remark, moves its line to 5, and opens another window. */
async function afterDismissing(hook, message) {
  const { work, state } = scratch();
  const file = work.write('src/a.js', `1\n2\n3\n4\n\tlet total=1;\r\n6\n7\n8\n`);
  const id = await new Dismissals(state.path, work.path).add(hook.key, file, LINE, message);
  const dismissals = new Dismissals(state.path, work.path);
  await dismissals.load();
  async function isHidden(line, said, by = hook, name = 'src/a.js') {
    const finding = { file: work.at(name), line, column: 1, message: said };
    await dismissals.mark(by, [finding]);
    return finding.dismissal === id;
  }
  return { work, state, dismissals, id, isHidden };
}

test.each([
  [5, REMARK, true],
  [5, 'The total is initialised to 1, which makes each cart one too expensive.', true],
  [5, 'Starting total at 1 overcharges all carts.', true],
  [6, 'Every cart costs one too much, as total starts at 1.', true],
  [5, '`total` should be a const.', false],
  [6, 'The total of a cart may be negative.', false],
  [8, REMARK, false],
])("on line %i, a model's %j is hidden: %s", async (line, said, expected) => {
  expect(await (await afterDismissing(review, REMARK)).isHidden(line, said)).toBe(expected);
});

test("a linter's message is hidden only word for word, on its line, and for its hook", async () => {
  const message = "'total' is never used [no-unused-vars]";
  const { isHidden } = await afterDismissing(lint, message);
  expect(await isHidden(5, message)).toBe(true);
  expect(await isHidden(6, message)).toBe(false);
  expect(await isHidden(5, message.replace('total', 'sum'))).toBe(false);
  expect(await isHidden(5, message, review)).toBe(false);
});

test('a dismissal follows a rename, stores no code, and can be taken back', async () => {
  const { work, state, dismissals, id, isHidden } = await afterDismissing(review, REMARK);
  work.write('lib/a.js', work.read('src/a.js'));
  const isHiddenInLib = () => isHidden(5, REMARK, review, 'lib/a.js');
  expect(await isHiddenInLib()).toBe(false);
  await dismissals.rename(new Map([[work.at('src'), work.at('lib')]]));
  expect(await isHiddenInLib()).toBe(true);
  expect(state.read(state.list().at(-1))).not.toContain('let');
  await dismissals.remove(new Set([id]));
  await dismissals.load();
  expect(await isHiddenInLib()).toBe(false);
});
