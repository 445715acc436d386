import { isAlias, isMap, isSeq, type ParsedNode, type Scalar } from 'yaml';
import { RunError } from '../../util/errors.ts';
import type { SyntaxTree } from './syntax-tree.ts';
import { keyOf, type MapEntry } from './text.ts';

/** Throws for a node whose edit YAML would carry to another place. */
export function refuseSharing({ shared }: SyntaxTree, node: unknown, name: string): void {
  if (isAlias(node)) {
    throw new RunError(`${name} is an alias of *${node.source}, so the edit would change that too; write it out first`);
  }
  if (shared.has(node as ParsedNode)) {
    throw new RunError(
      `${name} has the anchor &${(node as Scalar).anchor}, so the edit would change its aliases too; write them out first`,
    );
  }
}

/** For what is to be removed. An alias can go, but not an anchor that is in use. */
export function refuseSharingWithin(tree: SyntaxTree, node: ParsedNode | null, name: string): void {
  if (!isAlias(node)) refuseSharing(tree, node, name);
  if (isMap(node)) for (const entry of node.items) refuseSharingWithin(tree, entry.value, keyOf(entry));
}

/** The keys that `<<` brings into a map. Each node is visited once, however many aliases lead to it. */
export function mergedKeys({ targets }: SyntaxTree, merges: MapEntry[]): Set<string> {
  const keys = new Set<string>();
  const sources = new Set<unknown>(merges.map(({ value }) => value));
  for (const node of sources) {
    if (isAlias(node)) sources.add(targets.get(node));
    if (isSeq(node)) for (const item of node.items) sources.add(item);
    for (const entry of isMap(node) ? (node.items as MapEntry[]) : []) {
      if (keyOf(entry) === '<<') sources.add(entry.value);
      else keys.add(keyOf(entry));
    }
  }
  return keys;
}
