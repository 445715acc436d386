import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { valueAtPath } from '../read/yaml-path.ts';
import { hasEntries, type ValueChange } from './edit-tree.ts';
import { findNodeInMap, followAlias } from './find-node.ts';
import { flowLayoutOf, formatFlowValue } from './flow-style.ts';
import type { NewMapEntry, NewValue } from './scalars.ts';
import type { SyntaxTree } from './syntax-tree.ts';

/** What to write for a value. A number or a boolean that is taken over from `original` keeps its spelling, such as `1.10`. */
export function newValue(tree: SyntaxTree, original: ParsedNode | null | undefined, change: ValueChange): NewValue {
  const { after, edit } = change;
  if (typeof after === 'string') return after;
  if (hasEntries(after)) return newEntries(tree, original, change, Object.keys(after));
  const node = followAlias(tree, original);
  if (Array.isArray(after)) {
    const layout = flowLayoutOf('', undefined, 'PLAIN');
    const items = after.map((item, index) => {
      const itemEdit = edit?.children?.get(index);
      return newValue(tree, isSeq<ParsedNode>(node) ? node.items[index] : null, {
        before: item,
        after: item,
        edit: itemEdit,
      });
    });
    return { yaml: `[${items.map((item) => formatFlowValue(item, layout)).join(', ')}]` };
  }
  const spelling = edit?.value === undefined && isScalar(node) && node.source;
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
      const edit = change.edit?.children?.get(key);
      const original = findNodeInMap(tree, map, edit?.renamedFrom ?? key)?.node;
      return [
        key,
        newValue(tree, original, {
          before: valueAtPath(change.before, [key]),
          after: valueAtPath(change.after, [key]),
          edit,
        }),
      ];
    });
}
