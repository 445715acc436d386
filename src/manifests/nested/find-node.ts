import { isAlias, isMap, isSeq, type ParsedNode, type YAMLMap } from 'yaml';
import { keyOfEntry, type YamlMapEntry } from '../edit/syntax-nodes.ts';
import type { SyntaxTree } from '../edit/syntax-tree.ts';
import type { YamlPath } from '../read/yaml-path.ts';

/** The node in which a value is written, after following aliases and `<<` merges. */
export interface ResolvedYamlNode {
  node: ParsedNode | null;
  /** The map entry that has the value. Absent if the value is an item of a list. */
  entry?: YamlMapEntry;
  parent?: ParsedNode;
}

export function findNodeAtPath(tree: SyntaxTree, path: YamlPath): ResolvedYamlNode | undefined {
  let found: ResolvedYamlNode | undefined = { node: tree.document.contents };
  for (const segment of path.slice(tree.rootPath.length)) {
    const parent: ParsedNode | null | undefined = found?.node;
    if (isSeq<ParsedNode>(parent)) found = { node: followAlias(tree, parent.items[segment as number]), parent };
    else found = isMap(parent) ? findNodeInMap(tree, parent as YAMLMap.Parsed, String(segment)) : undefined;
  }
  return found;
}

/** Looks for the key in the map itself first, and then in the maps that it merges with `<<`. */
export function findNodeInMap(tree: SyntaxTree, map: YAMLMap.Parsed, key: string): ResolvedYamlNode | undefined {
  const nodesToSearch = new Set<unknown>([map]);
  for (const parent of nodesToSearch) {
    if (isSeq(parent)) for (const item of parent.items) nodesToSearch.add(followAlias(tree, item));
    if (!isMap(parent)) continue;
    const entries = parent.items as YamlMapEntry[];
    const entry = entries.findLast((candidate) => keyOfEntry(candidate) === key);
    if (entry) return { node: followAlias(tree, entry.value), entry, parent: parent as YAMLMap.Parsed };
    for (const other of entries) if (keyOfEntry(other) === '<<') nodesToSearch.add(followAlias(tree, other.value));
  }
  return undefined;
}

function followAlias({ aliasTargets }: SyntaxTree, node: unknown): ParsedNode | null {
  return ((isAlias(node) ? aliasTargets.get(node) : node) ?? null) as ParsedNode | null;
}
