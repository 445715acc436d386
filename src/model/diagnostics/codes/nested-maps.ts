/** The nested maps of live objects: each code, with the details that its message needs. */
export type NestedMapsCodes = {};
