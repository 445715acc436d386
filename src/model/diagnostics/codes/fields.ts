/** Typed fields below `spec`: each code, with the details that its message needs. */
export interface FieldsCodes {
  'fields-overlap': { path: string };
  'field-holds-secret-data': { path: string };
  'field-holds-null': { path: string };
  'removed-field-not-found': { path: string; similarName: string };
  'string-expected': { path: string };
}
