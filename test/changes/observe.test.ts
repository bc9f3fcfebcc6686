import { expect, test, vi } from 'vitest';
import * as content from '../../src/base/file-content';
import { observe } from '../../src/changes/store/observe';
import { Store } from '../../src/changes/store/store';
import { scratch } from '../support/scratch';

test('a file that is filled as it is looked at is seen whole, and not as the start of a write', () => {
  const { work, state } = scratch();
  const store = new Store(state.path);
  const { readContent } = content;
  vi.spyOn(content, 'readContent').mockImplementationOnce((...args) => {
    work.write('a', 'saved\n');
    return readContent(...args);
  });
  const { found, isPartial } = observe(store, work.write('a', ''));
  expect([store.read(found).bytes.toString(), isPartial]).toEqual(['saved\n', undefined]);
});
