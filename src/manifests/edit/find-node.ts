import { isAlias, isMap, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import type { ValuePath } from '../../model/value-path.ts';
import { groupBy } from '../../util/group-by.ts';
import { keyOfEntry, MERGE_KEY, type YamlMapEntry } from './syntax-nodes.ts';
import type { SyntaxTree } from './syntax-tree.ts';

/** The node in which a value is written, after following aliases and `<<` merges. */
export interface ResolvedYamlNode {
  node: ParsedNode | null;
  /** Absent if the value is an item of a list. */
  key?: ParsedNode;
}

const entriesByKeyOfMaps = new WeakMap<YAMLMap, Map<string, YamlMapEntry[]>>();

export function findNodeAtPath(tree: SyntaxTree, path: ValuePath): ResolvedYamlNode | undefined {
  let found: ResolvedYamlNode | undefined = { node: tree.document.contents };
  for (const segment of path.slice(tree.rootPath.length)) {
    const parent: ParsedNode | null | undefined = found?.node;
    found = isSeq(parent)
      ? { node: followAlias(tree, parent.items[segment as number]) }
      : findNodeInMap(tree, parent, String(segment));
  }
  return found;
}

/** Looks for the key in the map itself first, and then in the maps that it merges with `<<`. */
export function findNodeInMap(tree: SyntaxTree, map: unknown, key: string): ResolvedYamlNode | undefined {
  const nodesToSearch = new Set([followAlias(tree, map)]);
  for (const node of nodesToSearch) {
    if (!isMap(node)) continue;
    const entriesByKey = entriesByKeyOfMaps.get(node) ?? groupBy(node.items, keyOfEntry);
    entriesByKeyOfMaps.set(node, entriesByKey);
    const entry = entriesByKey.get(key)?.at(-1);
    if (entry) return { node: followAlias(tree, entry.value), key: entry.key };
    for (const merged of entriesByKey.get(MERGE_KEY)?.flatMap(mergedNodes) ?? [])
      nodesToSearch.add(followAlias(tree, merged));
  }
  return undefined;
}

/** The aliases and maps that a `<<` entry merges. */
export function mergedNodes({ value }: YamlMapEntry): (ParsedNode | null)[] {
  return isSeq<ParsedNode>(value) ? value.items : [value];
}

export function followAlias({ aliasTargets }: SyntaxTree, node: unknown): ParsedNode | null {
  return ((isAlias(node) ? aliasTargets.get(node) : node) ?? null) as ParsedNode | null;
}
