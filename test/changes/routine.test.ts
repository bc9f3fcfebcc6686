// @module-tag posix
// A hook with no "access" key, in a host that is told of each save.
import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isRoutine } from '../../src/model/runs/row';
import { formatted, FORMATTERS, holdFormatters } from '../support/held-formatter';
import { startHost } from '../support/host';
import { manual, onSave, scratch } from '../support/scratch';
import { token } from '../support/secrets';

const FIRST = 'teh first\n2\n3\n';
const SHELL = FORMATTERS['a shell command'];

/** Starts the hook on the first text, and saves this one once it has read that. */
async function savedMeanwhile(hook, text, options?) {
  const place = scratch();
  const formatter = holdFormatters(place.work);
  place.work.write('a', FIRST);
  const subject = await startHost([hook], options?.(place), place);
  await subject.start(hook.id, 'a');
  await formatter.readBy(1);
  const file_path = place.work.write('a', text);
  await subject.host.fire({ fields: { hook_event_name: 'FileSave', file_path } }, place.work.path);
  formatter.releaseAll();
  return subject;
}

test('its run is routine, and leaves no copy of a file that it did not change', async () => {
  const { work, state, run } = await startHost([
    manual('it', { command: 'echo x >> a; : ${file}' }),
  ]);
  work.write('a');
  work.write('.env', `KEY=${token}\n`);
  const [changed, unchanged] = [await run('it', 'a'), await run('it', '.env')];
  expect([changed.changedFiles, isRoutine(changed)]).toEqual([[work.at('a')], true]);
  expect(unchanged.changedFiles).toBeUndefined();
  const files = state
    .list()
    .map(state.at)
    .filter((path) => statSync(path).isFile());
  expect(files.filter((path) => readFileSync(path).includes(token))).toEqual([]);
});

test('after a clash, a hook that skips saves while it is busy still runs again', async () => {
  const mine = FIRST.replace('first', 'start');
  const { work, logged, settled } = await savedMeanwhile(
    onSave('it', { ...SHELL, onBusy: 'skip' }),
    mine,
  );
  await expect.poll(() => work.read('a')).toBe(formatted(mine));
  expect((await settled()).map(({ clashedFiles }) => clashedFiles)).toEqual([
    undefined,
    [work.at('a')],
    undefined,
  ]);
  expect(logged('EDIT_CLASHED')).toMatchObject([{ level: 'info' }]);
});

test('after a clash, a hook that does not run again gives a warning', async () => {
  const mine = FIRST.replace('first', 'start');
  const { work, logged, settled } = await savedMeanwhile(manual('it', SHELL), mine);
  expect([(await settled()).length, work.read('a')]).toEqual([1, mine]);
  expect(logged('EDIT_CLASHED')).toMatchObject([
    { level: 'warning', message: expect.stringContaining('in a won over the hook "it"') },
  ]);
});

test('with no state folder to write in, a save is merged all the same', async () => {
  const mine = `${FIRST}mine\n`;
  const unwritable = ({ root }) => ({ stateRoot: root.write('a file') });
  const { work, settled } = await savedMeanwhile(manual('it', SHELL), mine, unwritable);
  expect([(await settled())[0].status, work.read('a')]).toEqual(['succeeded', formatted(mine)]);
});
