import { expect, test } from 'vitest';
import { PageSizer } from '../../src/cluster/page-sizer.ts';

function pageSizesFor(objectCount, bytesPerObject) {
  const sizer = new PageSizer();
  const pages = [];
  for (let listed = 0; listed < objectCount; listed += pages.at(-1)) {
    pages.push(sizer.nextPageSize);
    sizer.recordPage(pages.at(-1), pages.at(-1) * bytesPerObject);
  }
  return pages;
}

test('the page size starts at 500, as in kubectl, and grows until a page is 1 MiB', () => {
  const pages = pageSizesFor(100_000, 512);
  expect([pages.slice(0, 5), pages.at(-1)]).toEqual([[500, 500, 1000, 2000, 2048], 2048]);
});

test('the page size stays at 500 when the objects are large', () => {
  expect(new Set(pageSizesFor(100_000, 4096))).toEqual(new Set([500]));
});
