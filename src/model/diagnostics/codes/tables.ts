/** Tables, value maps, list files and rules files: each code, with the details that its message needs. */
export interface TablesCodes {
  /** `oldValue` is the first cell of a row of a `--map` file. A row of a table has none. */
  'unused-row': { file: string; oldValue?: string };
  /** `name` is the name of the row's object, or the path of an annotation map that belongs to no object. */
  'edited-row-not-found': { file: string; name: string };
  'emptied-cell': { file: string; key: string };
  'heading-like-notes': { key: string };
  'rounded-number': { file: string; cell: string };
  'respelled-value': { changes: { key: string; from: string; to: string }[] };
  /** `cell` is the one cell of the row that is filled. */
  'incomplete-map-row': { file: string; cell: string };
  'reversed-map-columns': { firstHeading: string; secondHeading: string };
}
