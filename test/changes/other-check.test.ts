// @module-tag linux
// @module-tag slow
// `check` sets unstaged work aside in a process of its own, while a person types. Only VS Code is a stand-in.
import { describe, expect, test, vi } from 'vitest';
import { cli, startCli } from '../support/cli';
import { commitGate, commitPlace } from '../support/commit-place';
import { startEditing } from '../support/editing-host';
import { kill } from '../support/processes';
import { until } from '../support/scratch';

vi.mock('vscode', async () => (await import('../support/model-editor')).vscode);

const STAGED = 'teh first\n2\n3\nstaged\n';
const OWN = 'teh first\n2\n3\nstaged and unstaged\n';
const SAVED = 'a saved line with more words than the unstaged work has';
const WAIT = `: > ../started; ${until('../go')}`;

/** Each starts from a gate that waits, and resolves once the work is back. */
const ENDINGS = {
  async passes({ root, check }) {
    root.write('go');
    await check.closed;
  },
  async 'is killed'(place) {
    const ownEngine = place.host.status().enginePid;
    for (const pid of place.engines()) if (pid !== ownEngine) kill(pid, 'SIGKILL');
    place.check.child.kill('SIGKILL');
    await place.check.closed;
    await cli(place, ['doctor']);
  },
};

async function checking(gates, typedBefore = '') {
  const place = await commitPlace(gates);
  place.base({ 'a.txt': 'one\n' });
  place.stage('a.txt', STAGED, OWN);
  const subject = await startEditing(place);
  const { document } = subject;
  if (typedBefore) document.change(`${typedBefore}${OWN}`);
  const check = startCli(place, ['check']);
  const isNoticed = () => subject.host.mayBeWriting(document.uri.fsPath);
  await expect.poll(() => place.root.has('started') && isNoticed()).toBe(true);
  return { ...place, ...subject, check };
}

describe.each(Object.keys(ENDINGS))('when a check %s', (ending) => {
  test.each([
    ['another line', '2', 'typed', OWN.replace('2', 'typed')],
    ['the unstaged line', 'staged', 'staged and typed', `${OWN}staged and typed\n`],
  ])('the work returns to a document that was typed in on %s', async (_name, old, typed, both) => {
    const place = await checking([commitGate('wait', { command: WAIT })]);
    const { work, document } = place;
    document.reload();
    document.change(STAGED.replace(old, typed));
    await ENDINGS[ending](place);
    await expect.poll(() => document.text).toBe(both);
    expect([await document.save(), work.read('a.txt')]).toEqual([true, both]);
    await expect.poll(() => place.host.mayBeWriting(work.at('a.txt'))).toBe(false);
  });
});

test('a document that had the unstaged work all along is saved as it is', async () => {
  const place = await checking([commitGate('wait', { command: WAIT })], 'typed\n');
  await ENDINGS.passes(place);
  expect([await place.document.save(), place.work.read('a.txt')]).toEqual([true, `typed\n${OWN}`]);
});

test('a save that VS Code refuses meanwhile is made once the work is back', async () => {
  const place = await checking([commitGate('wait', { command: WAIT })], 'typed\n');
  expect(await place.document.save()).toBe(false);
  await ENDINGS.passes(place);
  await expect.poll(() => place.work.read('a.txt')).toBe(`typed\n${OWN}`);
});

test('a save of what was typed in the staged text is joined with the work', async () => {
  const place = await checking([commitGate('wait', { command: WAIT })]);
  const { work, document } = place;
  document.reload();
  document.change(STAGED.replace('2', SAVED));
  expect(await document.save()).toBe(true);
  document.change(`typed\n${document.text}`);
  await ENDINGS.passes(place);
  const all = `typed\n${OWN.replace('2', SAVED)}`;
  await expect.poll(() => document.text).toBe(all);
  expect([await document.save(), work.read('a.txt')]).toEqual([true, all]);
});

test('a document that has followed a fix of the staged text gets the unstaged line too', async () => {
  const fix = commitGate('fix', { command: `${WAIT}; sed -i s/teh/the/ a.txt`, stageFixes: true });
  const place = await checking([fix]);
  const { work, document } = place;
  document.reload();
  document.change(STAGED.replace('staged', 'staged and typed'));
  await ENDINGS.passes(place);
  await expect.poll(() => document.text).toContain('staged and unstaged\nstaged and typed\n');
  expect([await document.save(), work.read('a.txt')]).toEqual([true, document.text]);
});
