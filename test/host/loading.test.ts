// @module-tag posix
import { renameSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { createHost, hookIds, startHost } from '../support/host';
import { expectGone } from '../support/processes';
import { manual, onCommit, onSave, scratch, until } from '../support/scratch';

const says = (id, keys = {}) => onSave(id, { command: `echo ${id}`, ...keys });
const ids = (host) => host.hooks().map((hook) => hook.id);

test('1.1, 1.3 the folder’s file loads, then the global one, in normal form', async () => {
  const place = scratch();
  place.home.writeHooks([says('mine')]);
  const retry = { count: 2, delayMs: 5, backoff: 'fixed' };
  const { host } = await startHost(
    [onSave('ours', { prompt: 'Look', timeoutMs: 9, retry })],
    {},
    place,
  );
  expect(host.hooks()).toMatchObject([
    {
      id: 'ours',
      trigger: 'FileSave',
      prompt: 'Look',
      enabled: true,
      concurrency: 4,
      timeoutMs: 9,
      retry,
    },
    { id: 'mine', scope: 'global' },
  ]);
});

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

describe.each([
  [
    'the schema',
    { hooks: [says('good'), says('new'), says('bad', { timout: 5 })] },
    'Unknown key "timout"',
  ],
  ['RE2', { secretPatterns: ['(?<=key=)\\w+'], hooks: [says('new')] }, 'look-behind'],
  ['the matcher', { hooks: [says('new', { matcher: '*.ts' })] }, 'For a glob, use "files"'],
])('1.2 a file that %s rejects', (_name, broken, cause) => {
  test('is logged, and its last valid version stays in force', async () => {
    const { host, reload, save, settled, log, work } = await startHost([says('good')]);
    await reload(broken);
    expect(log()).toMatch(/CONFIG_INVALID .*hooks\.json:\d+:\d+: /);
    expect(log()).toContain(cause);
    expect(log()).toContain('Its last valid version, with 1 hook, stays in force.');
    expect(host.status().invalidFiles).toEqual([work.at('.kiro/hooks.json')]);
    save('a.ts');
    expect(hookIds(await settled())).toEqual(['good']);
    await reload([says('mended')]);
    expect(host.status().invalidFiles).toEqual([]);
  });

  test('leaves no hook, listener or engine if it was never valid', async () => {
    const { host } = await startHost(broken);
    expect(host.status()).toMatchObject({ hooks: 0, listeners: [], enginePid: undefined });
  });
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

test('2.2 reloads never double a listener or a run, nor open the workspace again', async () => {
  const hooks = (n) => [
    says('it', { _n: n }),
    { id: 'open', trigger: 'WorkspaceOpen', command: 'true' },
  ];
  const { reload, save, settled, saveListeners } = await startHost(hooks(0));
  await settled();
  for (let n = 1; n <= 10; n++)
    await Promise.all([reload(n % 3 ? [] : hooks(-n)), reload(hooks(n))]);
  await reload([]);
  await reload(hooks(11));
  save('a');
  expect(hookIds(await settled())).toEqual(['open', 'it']);
  expect(saveListeners.size).toBe(1);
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

test('a save in nested folders runs each folder’s hooks, and a global hook once', async () => {
  const place = scratch();
  const inner = place.work.child('inner');
  inner.writeHooks([says('inner')]);
  place.home.writeHooks([says('global')]);
  const { save, settled } = await startHost(
    [says('outer')],
    { folders: [place.work.path, inner.path] },
    place,
  );
  save('a', inner);
  expect(hookIds(await settled()).sort()).toEqual(['global', 'inner', 'outer']);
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

test('the home folder, opened as a workspace, loads its file once', async () => {
  const place = scratch();
  const { host } = await startHost([says('it')], {}, { ...place, home: place.work });
  expect(host.hooks()).toMatchObject([{ scope: 'global' }]);
});

test('an untrusted workspace runs nothing until it is trusted', async () => {
  const place = scratch();
  place.home.writeHooks([says('global')]);
  const hooks = [{ id: 'open', trigger: 'WorkspaceOpen', command: 'true' }];
  const { host, settled } = await startHost(hooks, { isTrusted: false }, place);
  expect(host.status()).toMatchObject({ hooks: 0, listeners: [], enginePid: undefined });
  await host.update({ isTrusted: true });
  expect(hookIds(await settled())).toEqual(['open']);
});

test('switching the extension off cancels its runs and ends the engine', async () => {
  const { host, start, settled } = await startHost([manual('it', { command: until('never') })]);
  await start('it');
  const { enginePid } = host.status();
  await host.update({ isEnabled: false });
  expect(await settled()).toMatchObject([{ status: 'cancelled', code: 'HOST_STOPPED' }]);
  await expectGone([enginePid]);
});
