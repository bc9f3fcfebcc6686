// @module-tag posix
import { describe, expect, test } from 'vitest';
import { hookIds } from '../support/host';
import { startInProcess } from '../support/in-process';
import { onSave, scratch } from '../support/scratch';

const says = (id, keys = {}) => onSave(id, { command: `echo ${id}`, ...keys });

test('1.1, 1.3 the folder’s file loads, then the global one, in normal form', async () => {
  const place = scratch();
  place.home.writeHooks([says('mine')]);
  const retry = { count: 2, delayMs: 5, backoff: 'fixed' };
  const { host } = await startInProcess(
    [onSave('ours', { prompt: 'Look', timeoutMs: 9, retry })],
    undefined,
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
    const { host, reload, save, settled, log, work } = await startInProcess([says('good')]);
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

  test('leaves no hook or listener if it was never valid', async () => {
    const { host } = await startInProcess(broken);
    expect(host.status()).toMatchObject({ hooks: 0, listeners: [] });
  });
});

test('2.2 reloads never double a listener or a run, nor open the workspace again', async () => {
  const hooks = (n) => [
    says('it', { _n: n }),
    { id: 'open', trigger: 'WorkspaceOpen', command: 'true' },
  ];
  const { reload, save, settled, saveListeners } = await startInProcess(hooks(0));
  await settled();
  for (let n = 1; n <= 10; n++)
    await Promise.all([reload(n % 3 ? [] : hooks(-n)), reload(hooks(n))]);
  await reload([]);
  await reload(hooks(11));
  save('a');
  expect(hookIds(await settled())).toEqual(['open', 'it']);
  expect(saveListeners.size).toBe(1);
});

test('a save in nested folders runs each folder’s hooks, and a global hook once', async () => {
  const place = scratch();
  const inner = place.work.child('inner');
  inner.writeHooks([says('inner')]);
  place.home.writeHooks([says('global')]);
  const { save, settled } = await startInProcess(
    [says('outer')],
    undefined,
    { folders: [place.work.path, inner.path] },
    place,
  );
  save('a', inner);
  expect(hookIds(await settled()).sort()).toEqual(['global', 'inner', 'outer']);
});

test('the home folder, opened as a workspace, loads its file once', async () => {
  const place = scratch();
  const { host } = await startInProcess(
    [says('it')],
    undefined,
    {},
    { ...place, home: place.work },
  );
  expect(host.hooks()).toMatchObject([{ scope: 'global' }]);
});

test('an untrusted workspace runs nothing until it is trusted', async () => {
  const place = scratch();
  place.home.writeHooks([says('global')]);
  const hooks = [{ id: 'open', trigger: 'WorkspaceOpen', command: 'true' }];
  const { host, settled } = await startInProcess(hooks, undefined, { isTrusted: false }, place);
  expect(host.status()).toMatchObject({ hooks: 0, listeners: [] });
  await host.update({ isTrusted: true });
  expect(hookIds(await settled())).toEqual(['open']);
});
