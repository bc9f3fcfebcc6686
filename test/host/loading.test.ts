// @module-tag posix
import { renameSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createHost, startHost } from '../support/host';
import { expectGone } from '../support/processes';
import { manual, onCommit, onSave, scratch, until } from '../support/scratch';

const says = (id, keys = {}) => onSave(id, { command: `echo ${id}`, ...keys });
const ids = (host) => host.hooks().map((hook) => hook.id);

test('a file that appears, is replaced or goes away loads by itself; no hooks, no engine', async () => {
  const { host, work } = await startHost(undefined);
  expect(host.status().enginePid).toBeUndefined();
  work.writeHooks([says('a')]);
  await expect.poll(() => ids(host)).toEqual(['a']);
  renameSync(
    work.write('next', JSON.stringify({ hooks: [says('b')] })),
    work.at('.kiro/hooks.json'),
  );
  await expect.poll(() => ids(host)).toEqual(['b']);
  const { enginePid } = host.status();
  work.remove('.kiro');
  await expectGone([enginePid]);
  expect(host.status()).toMatchObject({ hooks: 0, listeners: [], enginePid: undefined });
  work.writeHooks([says('c')]);
  await expect.poll(() => ids(host)).toEqual(['c']);
});

test('2.1 there is a listener for each distinct trigger in use, and for no other', async () => {
  const place = scratch();
  place.work.init();
  const hooks = [
    says('a'),
    says('b'),
    onCommit('c', { command: 'true' }),
    manual('d', { command: 'true' }),
  ];
  const { host, reload, saveListeners } = await startHost(hooks, {}, place);
  const triggers = () => host.status().listeners.map((listener) => listener.trigger);
  expect(triggers()).toEqual(['FileSave', 'GitCommit', 'Manual']);
  await reload([says('a', { enabled: false }), hooks[3]]);
  expect(triggers()).toEqual(['Manual']);
  expect(saveListeners.size).toBe(0);
});

test('2.1 the first load listens before other work in the process gets a turn', async () => {
  const place = scratch();
  place.home.writeHooks([manual('mine', { command: 'true' })]);
  place.work.writeHooks([says('a')]);
  const { host } = createHost(place);
  const loaded = host.load();
  await setImmediate();
  expect(host.status().listeners.map(({ trigger }) => trigger)).toEqual(['FileSave', 'Manual']);
  await loaded;
});

test('2.3 a listener that fails is logged with a code, and only its hooks are disabled', async () => {
  const FileSave = () => {
    throw new Error('No such event');
  };
  const hooks = [
    says('save'),
    onCommit('commit', { command: 'true' }),
    manual('other', { command: 'true' }),
  ];
  const { host, logged, run, work, reload } = await startHost(hooks, { listeners: { FileSave } });
  const enabled = () => host.hooks().map((hook) => hook.enabled);
  expect(logged('LISTENER_FAILED').map((entry) => entry.message)).toEqual([
    expect.stringContaining('No such event'),
    expect.stringContaining('not a git repository'),
  ]);
  expect(enabled()).toEqual([false, false, true]);
  expect(await run('save', 'a')).toMatchObject({ status: 'skipped', code: 'LISTENER_FAILED' });
  work.init();
  await reload({ _again: true, hooks });
  expect(enabled()).toEqual([false, true, true]);
});

test('with two folders and hooks in the second, only its files fire, with its own paths', async () => {
  const place = scratch();
  const second = place.root.child('second');
  second.writeHooks([onSave('it', { command: 'echo "$PWD" ${relativeFile}', files: 'src/*' })]);
  const { save, settled } = await startHost(
    undefined,
    { folders: [place.work.path, second.path] },
    place,
  );
  save('src/a');
  save('src/b', second);
  expect(await settled()).toMatchObject([
    { output: `${second.path} src/b\n`, workspaceFolder: second.path },
  ]);
});

test('a repository cannot put its code or its runner in a global hook’s place', async () => {
  const place = scratch();
  const file = (word, hooks) => ({
    runners: { r: { type: 'command', command: 'cat word' + word } },
    hooks,
  });
  const steps = [{ module: 'm.mjs' }, { promptFile: 'word', runner: 'r' }, { command: 'cat word' }];
  place.home.writeHooks(file('', [manual('it', { steps })]));
  for (const [name, folder] of Object.entries({ home: place.home, work: place.work })) {
    folder.write('m.mjs', `export default () => '${name}'`);
    folder.write('word', name);
  }
  const { run } = await startHost(file('-of-the-repository', []), {}, place);
  expect((await run('it')).output).toBe('home\nhome\nhome');
});

test('switching the extension off cancels its runs and ends the engine', async () => {
  const { host, start, settled } = await startHost([manual('it', { command: until('never') })]);
  await start('it');
  const { enginePid } = host.status();
  await host.update({ isEnabled: false });
  expect(await settled()).toMatchObject([{ status: 'cancelled', code: 'HOST_STOPPED' }]);
  await expectGone([enginePid]);
});

test.each([
  ['was never valid', { secretPatterns: ['(?<=a)b'], hooks: [says('it')] }, {}],
  ['is in an untrusted workspace', [says('it')], { isTrusted: false }],
])('a file that %s leaves no engine', async (_name, file, options) => {
  const { host } = await startHost(file, options);
  expect(host.status()).toMatchObject({ hooks: 0, listeners: [], enginePid: undefined });
});
