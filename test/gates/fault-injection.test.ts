// @module-tag linux
// @module-tag slow
import { expect, test } from 'vitest';
import { USUAL_FAULTS } from '../../bench/soak/faults/fault';
import { injectAll } from '../../bench/soak/faults/inject';
import { seededRandom } from '../../bench/soak/random';

test('no call passes a guard, whichever part is killed, frozen or starved at whichever step', async () => {
  const plan = { faults: USUAL_FAULTS, folders: 8, calls: 1, random: seededRandom() };
  const { trials, leftovers } = await injectAll(plan);
  expect(trials).toHaveLength(4 * 3 * 7);
  expect(
    trials.filter(
      ({ wasInjected, endings, hasRecovered }) =>
        !wasInjected || endings.includes('passed') || !hasRecovered,
    ),
  ).toEqual([]);
  expect(leftovers).toBe(0);
}, 900_000);
