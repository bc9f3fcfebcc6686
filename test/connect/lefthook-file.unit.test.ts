import { expect, test } from 'vitest';
import { lefthookFile, lefthookPath } from '../../src/connect/install/lefthook-file';
import { scratch } from '../support/scratch';

test.each([
  [['lefthook.toml'], 'lefthook-local.yml'],
  [['.lefthook.yaml'], '.lefthook-local.yml'],
  [['lefthook.yml', '.config/lefthook-local.yaml'], '.config/lefthook-local.yaml'],
])('beside %j, our command goes into %s', async (files, expected) => {
  const { work } = scratch();
  for (const file of files) work.write(file, '');
  const addition = lefthookFile(lefthookPath(work.path), ['pre-push']);
  expect(addition.path).toBe(work.at(expected));
  expect(await addition.add(undefined)).toContain(`echo ${expected}`);
});

test('a local file that is not YAML is neither edited nor hidden by a second one', async () => {
  const { work } = scratch();
  const path = work.write('lefthook-local.toml', '');
  const addition = lefthookFile(lefthookPath(work.path), ['pre-commit']);
  await expect(addition.add('colors = false')).rejects.toThrow(`lefthook reads ${path}`);
  expect(await addition.remove('colors = false')).toBe('colors = false');
});
