import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGlob } from '../../src/config/filters/globs';

const PIECES = 'src a-1 and or env ts id * ** / / / . .ts .env .{ts,js} .{ts} , ! ...'.split(' ');

test('the short way for ordinary globs gives what the long way does', () => {
  const glob = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 });
  const meaningOf = ({ entries, error, warning }: ReturnType<typeof readGlob>) => [
    entries,
    error,
    warning,
  ];
  fc.assert(
    fc.property(glob, fc.constantFrom('stops', 'runs', 'permits'), (pieces, stance) => {
      // The space is trimmed, but only on the long way.
      const [short, long] = ['', ' '].map((space) => readGlob(space + pieces.join(''), stance));
      expect(meaningOf(short)).toEqual(meaningOf(long));
    }),
    { numRuns: 3000 * Number(process.env.SCALE ?? 1), seed: Number(process.env.SEED ?? 1) },
  );
});
