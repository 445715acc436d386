/** Edits of files that break a later build or apply: each code, with the details that its message needs. */
export type BreakageCodes = {};
