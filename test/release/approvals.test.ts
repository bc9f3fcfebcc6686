// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { startHost } from '../support/host';
import { recordedHome } from './recorded-home';

test('the hooks that were approved run, and the one that was not is still held', async () => {
  const place = recordedHome('approvals');
  const { host, save, settled } = await startHost(
    undefined,
    { onArrival: 'hold', stateRoot: place.stored.path },
    place,
  );
  const held = host.hooks().filter((hook) => hook.disabledBecause?.code === 'HOOK_HELD');
  expect(held.map(({ id }) => id)).toEqual(['still-held']);

  place.work.write('a.txt');
  save('a.txt');
  const outcomes = (await settled()).map(({ hook, status }) => [hook, status]);
  expect(Object.fromEntries(outcomes)).toEqual({
    mine: 'succeeded',
    'approved-command': 'succeeded',
    'approved-module': 'succeeded',
    'approved-prompt': 'succeeded',
  });
});
