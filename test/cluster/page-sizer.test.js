import { expect, test } from 'vitest';
import { PageSizer } from '../../src/cluster/page-sizer.ts';

function pagesFor(total, bytesEach) {
  const sizer = new PageSizer();
  const pages = [];
  for (let listed = 0; listed < total; listed += pages.at(-1)) {
    pages.push(sizer.next);
    sizer.note(pages.at(-1), pages.at(-1) * bytesEach);
  }
  return pages;
}

test("pages begin at kubectl's size, and grow up to a mebibyte", () => {
  const pages = pagesFor(100_000, 512);
  expect([pages.slice(0, 5), pages.at(-1)]).toEqual([[500, 500, 1000, 2000, 2048], 2048]);
});

test('pages of large objects do not grow', () => {
  expect(new Set(pagesFor(100_000, 4096))).toEqual(new Set([500]));
});
