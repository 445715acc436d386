/** This is kubectl's default `--chunk-size`. */
const MIN_PAGE_SIZE = 500;
const MAX_PAGE_BYTES = 2 ** 20;

/**
 * Chooses the page sizes of a list. For each page, the server's work grows with the size of the whole collection, so
 * a list with a fixed page size takes quadratic time. The page size therefore doubles, until a page is about 1 MiB.
 */
export class PageSizer {
  #totalObjects = 0;
  #totalBytes = 0;

  get nextPageSize(): number {
    const objectsThatFitInPage = (MAX_PAGE_BYTES * this.#totalObjects) / (this.#totalBytes || 1);
    return Math.max(MIN_PAGE_SIZE, Math.floor(Math.min(this.#totalObjects, objectsThatFitInPage)));
  }

  recordPage(objectCount: number, bytes: number): void {
    this.#totalObjects += objectCount;
    this.#totalBytes += bytes;
  }
}
