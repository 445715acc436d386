import type { JsonType } from './rules.ts';

/** The nested maps of live objects: each code, with the details that its message needs. */
export interface NestedMapsCodes {
  'key-in-nested-map': { key: string; path: string };
  'key-in-copied-template': { key: string };
  'key-in-live-condition': { key: string };
  'key-in-live-patch': { key: string };
  'nested-map-immutable': { kind: string; immutableField: string };
  'nested-value-not-string': { key: string; type: JsonType };
  'list-has-null': { path: string };
  'other-map-failed': { path: string };
  'map-not-found': { path: string };
  'was-selects-some-maps': { path: string };
}
