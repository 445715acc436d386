import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import type { SyntaxTree } from '../edit/syntax-tree.ts';
import { keyOf, type MapEntry } from '../edit/text.ts';
import type { YamlPath } from '../read/paths.ts';

/** Where a value is really written, which may be behind an alias or a `<<` merge. */
export interface Spot {
  node: ParsedNode | null;
  /** Unless it is an item of a list. */
  entry?: MapEntry;
  parent?: ParsedNode;
}

export function spotAt(tree: SyntaxTree, path: YamlPath): Spot | undefined {
  let spot: Spot | undefined = { node: tree.document.contents };
  for (const step of path.slice(tree.root.length)) {
    const parent: ParsedNode | null | undefined = spot?.node;
    if (isSeq<ParsedNode>(parent)) spot = { node: resolved(tree, parent.items[step as number]), parent };
    else spot = isMap(parent) ? spotIn(tree, parent as YAMLMap.Parsed, String(step)) : undefined;
  }
  return spot;
}

export function spotIn(tree: SyntaxTree, map: YAMLMap.Parsed, key: string): Spot | undefined {
  const maps = new Set<unknown>([map]);
  for (const parent of maps) {
    if (isSeq(parent)) for (const item of parent.items) maps.add(resolved(tree, item));
    if (!isMap(parent)) continue;
    const entries = parent.items as MapEntry[];
    const entry = entries.findLast((one) => keyOf(one) === key);
    if (entry) return { node: resolved(tree, entry.value), entry, parent: parent as YAMLMap.Parsed };
    for (const merge of entries) if (keyOf(merge) === '<<') maps.add(resolved(tree, merge.value));
  }
  return undefined;
}

export function isLiteralBlock(node: unknown): boolean {
  return isScalar(node) && node.type === 'BLOCK_LITERAL';
}

function resolved({ targets }: SyntaxTree, node: unknown): ParsedNode | null {
  return ((isAlias(node) ? targets.get(node) : node) ?? null) as ParsedNode | null;
}
