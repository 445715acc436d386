import { isScalar, type Pair, type ParsedNode } from 'yaml';

/** A key and its value in a syntax tree. */
export type YamlMapEntry = Pair<ParsedNode, ParsedNode | null>;

export const MERGE_KEY = '<<';

/** The parser represents the merge key as a symbol. That key, and any key that is not a scalar, is returned as `<<`. */
export function keyOfEntry({ key }: YamlMapEntry): string {
  return isScalar(key) && typeof key.value !== 'symbol' ? String(key.value) : MERGE_KEY;
}
