import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeNames, encodeNames } from '../../src/base/file-names';

test('any bytes come back as they were, and the text among them stays text', () => {
  const text = fc.string({ unit: 'binary' });
  const property = fc.property(fc.uint8Array(), text, (bytes, name) => {
    const mixed = Buffer.concat([bytes, Buffer.from(`/${name}`)]);
    expect(encodeNames(decodeNames(mixed))).toEqual(mixed);
    expect(decodeNames(mixed).endsWith(`/${name}`)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
