import { stringify } from 'lossless-json';
import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { changeAt, hasEntries, type ValueChange } from './edit-tree.ts';
import { findNodeInMap, followAlias } from './find-node.ts';
import { flowLayoutOf, formatFlowValue } from './flow-style.ts';
import type { NewMapEntry, NewValue } from './scalars.ts';
import type { SyntaxTree } from './syntax-tree.ts';

/** What to write for a value. A number or a boolean that is copied from `original` keeps its spelling, such as `1.10`. */
export function newValue(tree: SyntaxTree, original: ParsedNode | null | undefined, change: ValueChange): NewValue {
  const { after, edit } = change;
  if (typeof after === 'string') return after;
  const node = edit?.value === undefined ? followAlias(tree, original) : undefined;
  if (hasEntries(after)) return newEntries(tree, node, change, Object.keys(after));
  if (Array.isArray(after)) {
    const layout = flowLayoutOf('', undefined, 'PLAIN');
    const itemNodes = isSeq<ParsedNode>(node) ? node.items : [];
    const items = after.map((_, index) => newValue(tree, itemNodes[index], changeAt(change, index)));
    return { yaml: `[${items.map((item) => formatFlowValue(item, layout)).join(', ')}]`, json: stringify(after) };
  }
  const spelling = isScalar(node) && node.source;
  return { yaml: spelling || (typeof after === 'object' ? JSON.stringify(after) : String(after)) };
}

/** Entries that are copied from an anchor keep their order, also if they are renamed. */
export function newEntries(
  tree: SyntaxTree,
  map: ParsedNode | null | undefined,
  change: ValueChange,
  keys: string[],
): NewMapEntry[] {
  const places = new Map(Object.keys(change.before ?? {}).map((key, index) => [key, index]));
  const placeOf = (key: string) => places.get(change.edit?.children?.get(key)?.renamedFrom ?? key) ?? places.size;
  return keys
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .map((key) => {
      const inner = changeAt(change, key);
      return [key, newValue(tree, findNodeInMap(tree, map, inner.edit?.renamedFrom ?? key)?.node, inner)];
    });
}
