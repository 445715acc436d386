/** Edits of list items and JSON members. A `member` is written as `KEY:PATH`, and a `type` is JSON's name for it. */
export interface ValuePartsCodes {
  'last-item': { key: string };
  'item-unusable': { path: string; why: 'empty' | 'comma' | 'several lists' };
  'no-items-found': { path: string };
  'value-not-json': { key: string };
  'duplicate-member': { member: string };
  'member-type-changes': { member: string; type: string };
  /** Without `parent`, the path has an index that does not exist. */
  'member-not-creatable': { member: string; parent?: { member: string; type: string } };
  'part-of-secret-data': { key: string };
  'patch-lacks-value': { key: string };
  'json-broken': { key: string };
}
