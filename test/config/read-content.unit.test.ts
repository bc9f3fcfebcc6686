import { expect, test } from 'vitest';
import { YIELDING_DISK } from '../../src/base/disk';
import { readContent } from '../../src/config/read-content';
import { scratch } from '../support/scratch';

test('a file that a save has just emptied is read again, so that its guards hold meanwhile', async () => {
  const { work } = scratch('');
  const readFile = (path) => YIELDING_DISK.readFile(path).finally(() => work.writeHooks('Full'));
  const stat = async (path) =>
    Object.assign(await YIELDING_DISK.stat(path), { mtimeMs: Date.now() });
  const content = await readContent(work.at('.kiro/hooks.json'), {
    ...YIELDING_DISK,
    stat,
    readFile,
  });
  expect(String(content)).toBe('Full');
});
