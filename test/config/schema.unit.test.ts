import { expect, test } from 'vitest';
import manifest from '../../package.json';
import schema from '../../schemas/hooks.schema.json';
import { DEFAULT_SETTINGS, SETTING_RANGES } from '../../src/model/worker-settings';

function* keysOf(node) {
  if (typeof node !== 'object' || node === null) return;
  yield* Object.entries(node.properties ?? {}).filter(([, key]) => !key.const || key.description);
  for (const [name, child] of Object.entries(node)) {
    if (name === 'properties') for (const key of Object.values(child)) yield* keysOf(key);
    else yield* keysOf(child);
  }
}

test('the editor can explain every key', () => {
  const keys = [...keysOf(schema)];
  expect(keys.length).toBeGreaterThan(40);
  expect(keys.filter(([, key]) => !key.description).map(([name]) => name)).toEqual([]);
});

test.each([
  ['count', 'workers.count'],
  ['idleTimeoutMs', 'workers.idleTimeoutMs'],
  ['memoryMb', 'workers.memoryMb'],
  ['queueMax', 'queue.max'],
])('the manifest and the engine agree on %s', (name, key) => {
  const setting = manifest.contributes.configuration.properties[`agentHooks.${key}`];
  expect([setting.minimum, setting.maximum]).toEqual(SETTING_RANGES[name]);
  expect(setting.default).toBe(DEFAULT_SETTINGS[name] ?? null);
});
