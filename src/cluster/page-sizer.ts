const FIRST_PAGE = 500;
const LARGEST_PAGE_BYTES = 2 ** 20;

/**
 * For each page, the server does work in proportion to the whole collection, so pages of one size take quadratic
 * time. These start at kubectl's size and double, up to a bound on memory.
 */
export class PageSizer {
  #items = 0;
  #bytes = 0;

  get next(): number {
    const affordable = (LARGEST_PAGE_BYTES * this.#items) / (this.#bytes || 1);
    return Math.max(FIRST_PAGE, Math.floor(Math.min(this.#items, affordable)));
  }

  note(items: number, bytes: number): void {
    this.#items += items;
    this.#bytes += bytes;
  }
}
