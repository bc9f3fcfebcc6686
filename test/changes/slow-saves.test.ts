// @module-tag linux
// @module-tag slow
// On a busy machine, seconds pass between the steps of one save. Only VS Code is a stand-in.
import { expect, test, vi } from 'vitest';
import { commitGate, commitPlace } from '../support/commit-place';
import { startEditing } from '../support/editing-host';
import { manual, until } from '../support/scratch';

vi.mock('vscode', async () => (await import('../support/model-editor')).vscode);

const FIRST = 'teh first\n2\n3\n';
const FIXED = 'the very first\n2\n3\n';
const PAUSE = `: > ../started; ${until('../go')}`;
const FIX = `sed -i 's/teh/the very/' a.txt; : > ../written`;

async function setUp(hook) {
  const place = await commitPlace([hook]);
  place.base({ 'a.txt': FIRST });
  const subject = await startEditing(place);
  const { document } = subject;
  const type = (line) => document.change(`${document.text}${line}\n`);
  const reached = (step) => expect.poll(() => place.root.has(step)).toBe(true);
  const undo = (id) => subject.host.ask('undo', place.work.path, id, { direction: 'undo' });
  return { ...place, ...subject, type, reached, undo };
}

test.each(['beforeWrite', 'beforeReport'])(
  'a run that writes and ends %s of a save loses neither text, and its undo takes only its own',
  async (step) => {
    const place = await setUp(manual('fix', { command: `${PAUSE}; ${FIX}`, access: 'edit' }));
    const { root, work, document, type, reached } = place;
    await place.start('fix');
    await reached('started');
    type('one');
    await document.save({
      async [step]() {
        type('two');
        root.write('go');
        await reached('written');
        await expect.poll(() => document.text).toContain(FIXED);
      },
    });
    const [run] = await place.settled();
    await expect.poll(() => work.read('a.txt')).toContain(`${FIXED}one\n`);
    type('three');
    expect(await document.save()).toBe(true);
    expect(work.read('a.txt')).toBe(`${FIXED}one\ntwo\nthree\n`);
    expect([run.doubtfulFiles, place.logged('EDIT_CLASHED')]).toEqual([undefined, []]);
    await place.undo(run.id);
    expect(work.read('a.txt')).toBe(`${FIRST}one\ntwo\nthree\n`);
  },
);

test('a save that is reported only once its file is aside doubles no unstaged line', async () => {
  const place = await setUp(commitGate('fix', { command: `${PAUSE}; ${FIX}`, stageFixes: true }));
  const { root, work, document, type, reached } = place;
  type('teh staged');
  await document.save();
  work.git('add', 'a.txt');
  type('unstaged');
  let commit;
  await document.save({
    async beforeReport() {
      type('typed');
      commit = place.startCommit();
      await reached('started');
    },
  });
  await place.host.ask('redact', []);
  root.write('go');
  expect((await commit.done).code).toBe(0);
  const all = `${FIXED}the very staged\nunstaged\ntyped\n`;
  await expect.poll(() => document.text).toContain(FIXED);
  expect([await document.save(), work.read('a.txt')]).toEqual([true, all]);
});

test('an undo brings lines back although the person has typed on in their place', async () => {
  const place = await setUp(manual('reset', { command: 'git reset --hard', access: 'edit' }));
  const { work, document, type } = place;
  type('before');
  await document.save();
  const { id } = await place.run('reset');
  document.reload();
  type('after');
  await document.save();
  expect(work.read('a.txt')).toBe(`${FIRST}after\n`);
  await place.undo(id);
  expect(work.read('a.txt')).toBe(`${FIRST}before\nafter\n`);
  await place.host.ask('undo', work.path, id, { direction: 'redo' });
  expect(work.read('a.txt')).toBe(`${FIRST}after\n`);
});
