import { isDeepStrictEqual } from 'node:util';
import { isAlias, isMap, isSeq, type Node, type ParsedNode } from 'yaml';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { groupBy } from '../../util/group-by.ts';
import type { EditTree } from './edit-tree.ts';
import { mergedNodes } from './find-node.ts';
import { keyOfEntry, MERGE_KEY, type YamlMapEntry } from './syntax-nodes.ts';
import type { SyntaxTree } from './syntax-tree.ts';

/** By convention, a top-level key such as `x-common` or `.defaults` exists only to define a YAML anchor. */
const ANCHOR_DEFINITION_KEY = /^(x-|[._])/;

interface AnchorUse {
  target: Node | undefined;
  /** The path of the alias, or of the map that merges it. */
  path: ValuePath;
  isMerge: boolean;
}

/** If a map only defines an anchor, and every use of it gets the same edit of a key, this gives the map that edit too. */
export function editAnchorDefinitions(tree: SyntaxTree, document: unknown, root: EditTree): void {
  const top = tree.document.contents;
  const definitions = (isMap(top) ? (top.items as YamlMapEntry[]) : []).filter(
    (entry) => ANCHOR_DEFINITION_KEY.test(keyOfEntry(entry)) && isMap(entry.value) && entry.value.anchor,
  );
  if (definitions.length === 0) return;
  const usesByTarget = groupBy(usesIn(tree, top, [], false), ({ target }) => target);

  // A definition can use only earlier ones, so the later ones must get their edits first.
  for (const entry of definitions.reverse()) {
    const name = keyOfEntry(entry);
    const uses = usesByTarget.get(entry.value as Node) ?? [];
    const editsOfUses = uses.map(({ path }) => root.find(path));
    const isMerged = uses.some(({ isMerge }) => isMerge);
    for (const [key, first] of editsOfUses[0]?.children ?? []) {
      const edits = editsOfUses.map((use) => use?.find([key]));
      const source = sourceOf(first) ?? key;
      const definedValue = valueAtPath(document, [name, source]);
      // A map that merges the definition has keys of its own, and their edits stay there.
      if ((isMerged && definedValue === undefined) || root.find([name, key])) continue;
      // The uses of one rename or copy may get different values, as one may override the key or need a string.
      const fromSource = source !== key && edits.every((edit) => sourceOf(edit) === source) ? edits : [];
      const shared =
        fromSource.find((edit) => edit?.value === undefined) ??
        fromSource.find((edit) => edit?.value === String(definedValue)) ??
        (edits.every((edit) => isDeepStrictEqual(edit, first)) ? first : undefined);
      if (shared) root.at([name]).set(key, shared);
    }
  }
}

function sourceOf(edit: EditTree | undefined): string | undefined {
  return edit?.renamedFrom ?? edit?.copiedFrom;
}

function usesIn(tree: SyntaxTree, node: ParsedNode | null, path: ValuePath, isMerge: boolean): AnchorUse[] {
  if (isAlias(node)) return [{ target: tree.aliasTargets.get(node), path, isMerge }];
  if (isSeq<ParsedNode>(node)) return node.items.flatMap((item, index) => usesIn(tree, item, [...path, index], false));
  return (isMap(node) ? (node.items as YamlMapEntry[]) : []).flatMap((entry) =>
    keyOfEntry(entry) === MERGE_KEY
      ? mergedNodes(entry).flatMap((merged) => usesIn(tree, merged, path, true))
      : usesIn(tree, entry.value, [...path, keyOfEntry(entry)], false),
  );
}
