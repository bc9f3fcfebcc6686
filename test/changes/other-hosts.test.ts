// @module-tag posix
// @module-tag slow
// The command line changes a file of which the editor has unsaved text. Only VS Code is a stand-in.
import { statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { vscode } from '../support/model-editor';
import { startEditing } from '../support/editing-host';
import { manual, until } from '../support/scratch';

vi.mock('vscode', async () => (await import('../support/model-editor')).vscode);

const FIRST = 'teh first\n2\n3\n';
const rewrite = (word) => `sed 's/teh/${word}/' a.txt > ../new; cp ../new a.txt`;

async function setUp(command, keys = { access: 'edit' }) {
  const place = dispatchPlace([manual('fix', { command, ...keys })]);
  place.work.write('a.txt', FIRST);
  const subject = await startEditing(place);
  const run = async () => {
    const { stdout } = await cli(place, ['run', 'fix', '--file', 'a.txt', '--json']);
    return JSON.parse(stdout)[0];
  };
  return { ...place, ...subject, run };
}

test.each([
  ['of the same size', 'the', { access: 'edit' }],
  ['of another size', 'the very', { access: 'edit' }],
  ['to the file of its event', 'the very', {}],
])('a run’s change %s joins unsaved text', async (_name, word, keys) => {
  const { work, document, run } = await setUp(rewrite(word), keys);
  document.change(`${FIRST}typed\n`);
  await run();
  const both = `${word} first\n2\n3\ntyped\n`;
  await expect.poll(() => document.text).toBe(both);
  expect([await document.save(), work.read('a.txt')]).toEqual([true, both]);
});

test('a save right after the write of a run that goes on has both', async () => {
  const command = `: > ../started; ${until('../write')}; ${rewrite('thee')}; : > ../written; ${until('../end')}`;
  const { host, work, root, document, run } = await setUp(command);
  document.change(`${FIRST}typed\n`);
  const ending = run();
  await expect.poll(() => root.has('started') && host.mayBeWriting(work.at('a.txt'))).toBe(true);
  root.write('write');
  await expect.poll(() => root.has('written'), { interval: 2 }).toBe(true);
  await document.save();
  await expect.poll(() => work.read('a.txt')).toBe('thee first\n2\n3\ntyped\n');
  expect(document.refusals).toBe(0);
  root.write('end');
  await ending;
  await expect.poll(() => host.mayBeWriting(work.at('a.txt'))).toBe(false);
});

test('an undo joins unsaved text, or says that it does not', async () => {
  const place = await setUp(rewrite('thee'));
  const { work, document, run, logged } = place;
  const { id } = await run();
  document.reload();
  document.change(`${document.text}typed\n`);
  expect(await cli(place, ['undo', id])).toMatchObject({ code: 0 });
  await expect.poll(() => document.text).toBe(`${FIRST}typed\n`);
  expect(await document.save()).toBe(true);

  document.change(document.text.replace('first', 'line'));
  expect(await cli(place, ['redo', id])).toMatchObject({ code: 0 });
  await expect.poll(() => logged('EDIT_CLASHED')[0]?.message).toContain('an undo or a redo');
  expect([await document.save(), work.read('a.txt')]).toEqual([true, 'teh line\n2\n3\ntyped\n']);
});

test('a notebook’s unsaved work wins with a warning, and its save is not refused', async () => {
  const { work, document, run, logged } = await setUp(rewrite('thee'));
  const { textDocuments, notebookDocuments } = vscode.workspace;
  notebookDocuments.push(...textDocuments.splice(0));
  const known = statSync(work.at('a.txt')).mtimeMs;
  document.isDirty = true;
  await run();
  await expect.poll(() => logged('EDIT_CLASHED')[0]?.level).toBe('warning');
  expect(statSync(work.at('a.txt')).mtimeMs).toBeLessThanOrEqual(known);
  textDocuments.push(...notebookDocuments.splice(0));
});
