import { isAlias, isMap, isSeq, type ParsedNode, type Scalar } from 'yaml';
import { reason } from '../../model/diagnostics/diagnostic.ts';
import { EditRefusedError } from './edit-refused.ts';
import { keyOfEntry, type YamlMapEntry } from './syntax-nodes.ts';
import type { SyntaxTree } from './syntax-tree.ts';

/**
 * Throws if the node is an alias or has aliases, because editing the node would then change other parts of the document.
 * `name` is the node's key, for the message. The top node of an object has no key.
 */
export function assertNotShared({ aliasedNodes }: SyntaxTree, node: unknown, name?: string): void {
  if (isAlias(node)) {
    throw new EditRefusedError(reason('yaml-value-shared', { through: 'alias', name, anchor: node.source }));
  }
  if (aliasedNodes.has(node as ParsedNode)) {
    const anchor = (node as Scalar).anchor as string;
    throw new EditRefusedError(reason('yaml-value-shared', { through: 'anchor', name, anchor }));
  }
}

/** Throws if removing the node would remove an anchor that an alias uses. Removing an alias is safe. */
export function assertNoAnchorInUse(tree: SyntaxTree, node: ParsedNode | null, name: string): void {
  if (!isAlias(node)) assertNotShared(tree, node, name);
  if (isMap(node)) for (const entry of node.items) assertNoAnchorInUse(tree, entry.value, keyOfEntry(entry));
}

/** The keys that a map gets from its `<<` merges. Each node is visited only once, even if many aliases refer to it. */
export function keysFromMerges({ aliasTargets }: SyntaxTree, mergeEntries: YamlMapEntry[]): Set<string> {
  const keys = new Set<string>();
  const nodesToVisit = new Set<unknown>(mergeEntries.map(({ value }) => value));
  for (const node of nodesToVisit) {
    if (isAlias(node)) nodesToVisit.add(aliasTargets.get(node));
    if (isSeq(node)) for (const item of node.items) nodesToVisit.add(item);
    for (const entry of isMap(node) ? (node.items as YamlMapEntry[]) : []) {
      if (keyOfEntry(entry) === '<<') nodesToVisit.add(entry.value);
      else keys.add(keyOfEntry(entry));
    }
  }
  return keys;
}
