import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineFinder } from '../../../src/manifests/read/lines.ts';

test('line numbers are correct for positions that are asked in any order', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '\n') }), fc.array(fc.nat(12)), (content, positions) => {
      expect(positions.map(lineFinder(content))).toEqual(
        positions.map((position) => content.slice(0, position).split('\n').length),
      );
    }),
  );
});
