import { isDeepStrictEqual } from 'node:util';
import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { isRecord } from '../../model/object.ts';
import { valueAtPath } from '../../model/value-path.ts';
import { changeAt, EditTree, hasEntries, type ValueChange, valueAfterEdits } from './edit-tree.ts';
import type { Refuse } from './file-edit.ts';
import { findNodeInMap, mergedNodes } from './find-node.ts';
import { newEntries, newValue } from './new-values.ts';
import { renamesInPlace } from './renames.ts';
import type { NewValue } from './scalars.ts';
import { keyOfEntry, MERGE_KEY, type YamlMapEntry } from './syntax-nodes.ts';
import type { SyntaxTree } from './syntax-tree.ts';
import type { TextEdit } from './text-edits.ts';
import { columnInLine, startOfContent } from './text-positions.ts';
import { type NodeInText, removeAndAddEntries, removeAndDuplicateListItems, replaceNode } from './write-nodes.ts';

interface Context {
  tree: SyntaxTree;
  refuse: Refuse;
  /** What happens to each node with an anchor. An alias always comes after its anchor, so the walk has been there. */
  anchors: Map<unknown, ValueChange>;
}

const DEFAULT_INDENT_WIDTH = 2;
const REMOVED: ValueChange = { before: undefined, after: undefined };

/**
 * The smallest text edits that give a syntax tree its new value. With `isEntry`, the tree is a map around that value.
 *
 * An anchor's node is edited where it is written. An alias or a `<<` merge stays if it then has the right value.
 * If it does not, it gets a value of its own, but only if it is edited itself or if its anchor is removed.
 */
export function textEditsForTree(
  tree: SyntaxTree,
  change: ValueChange,
  { refuse, blockEnd, isEntry }: { refuse: Refuse; blockEnd: number; isEntry: boolean },
): TextEdit[] {
  const node = tree.document.contents;
  const firstMap = isSeq(node) ? node.items[0] : node;
  const firstKey = isMap(firstMap) && firstMap.flow && firstMap.items[0]?.key;
  const quoting = isScalar(firstKey) && firstKey.type === 'QUOTE_DOUBLE' ? 'QUOTE_DOUBLE' : 'PLAIN';
  const top: NodeInText = {
    text: tree.text,
    node,
    parent: undefined,
    entry: undefined,
    indentWidth: DEFAULT_INDENT_WIDTH,
    quoting,
    blockEnd,
  };
  const place = isEntry ? placeOfValue(top, (node as YAMLMap.Parsed).items[0] as YamlMapEntry) : top;
  return editNode({ tree, refuse, anchors: new Map() }, place, change);
}

function editNode(context: Context, place: NodeInText, change: ValueChange): TextEdit[] {
  const { node } = place;
  const { before, after, edit } = change;
  if (!edit && context.tree.aliasTargets.size === 0) return [];
  if (isAlias(node)) return editAlias(context, place, node, change);
  const isReplaced = edit?.value !== undefined;
  const isEditedInside = !isReplaced && (isSeq(node) || (isMap(node) && node.items.length > 0));
  if (!isEditedInside) forgetAnchors(context, node);
  if (node?.anchor) context.anchors.set(node, change);
  if (isEditedInside) return isSeq(node) ? editList(context, place, change) : editMap(context, place, change);
  return isDeepStrictEqual(before, after) ? [] : replaceNode(place, before, newValue(context.tree, node, change));
}

function editAlias(context: Context, place: NodeInText, alias: Alias, change: ValueChange): TextEdit[] {
  const target = changeOfTarget(context, alias, change.before);
  if ((!change.edit && !target.edit && target !== REMOVED) || isDeepStrictEqual(target.after, change.after)) return [];
  if (!change.edit && target !== REMOVED) return refuseSharedEdit(context, target.edit, alias);

  // The alias becomes a merge if the map only gains or changes keys, so that its other keys stay shared.
  const merged = isRecord(target.after) ? target.after : {};
  const ownKeys = hasEntries(change.after) ? keysNotIn(merged, change.after) : [];
  const canMerge = hasOnlyKeysOf(merged, change.after) && ownKeys.length < Object.keys(change.after ?? {}).length;
  const value: NewValue =
    canMerge && isRecord(change.after)
      ? [[{ yaml: MERGE_KEY }, { yaml: `*${alias.source}` }], ...newEntries(context.tree, place.node, change, ownKeys)]
      : newValue(context.tree, place.node, change);
  return replaceNode(place, change.before, value);
}

function editList(context: Context, place: NodeInText, { before, edit }: ValueChange): TextEdit[] {
  const list = place.node as YAMLSeq.Parsed;
  const removed = new Set<ParsedNode>();
  const copies = new Map<ParsedNode, TextEdit[][]>();
  const edits = list.items.flatMap((node, index) => {
    const item = valueAtPath(before, [index]);
    const editItem = (itemEdit: EditTree | undefined) =>
      editNode(
        context,
        { ...place, node, parent: list, entry: undefined },
        { before: item, after: valueAfterEdits(item, itemEdit), edit: itemEdit },
      );
    const itemEdit = edit?.children?.get(index);
    if (itemEdit?.copies) copies.set(node, itemEdit.copies.map(editItem));
    if (!itemEdit?.isRemoved) return editItem(itemEdit);
    removed.add(node);
    forgetAnchors(context, node);
    return [];
  });
  return removed.size + copies.size > 0 ? [...edits, ...removeAndDuplicateListItems(place, removed, copies)] : edits;
}

function editMap(context: Context, outer: NodeInText, change: ValueChange): TextEdit[] {
  const map = outer.node as YAMLMap.Parsed;
  const place = { ...outer, indentWidth: indentWidthOf(outer) };
  const { edit } = change;
  const after = change.after as Record<string, unknown>;
  // A manifest may have the same key twice in one map. kubectl then uses the last entry.
  const entries = new Map(map.items.map((entry) => [keyOfEntry(entry), entry]));
  const newKeys = renamesInPlace(place.text, entries, edit);
  const keysOfRenames = new Set(newKeys.values());
  const edits: TextEdit[][] = [];
  const removed = new Set<YamlMapEntry>();
  /** For each entry of the map: its key after the edit, and its key before. The two differ only for a rename. */
  const oldKeys = new Map<string, string>();
  const merges: Merge[] = [];

  for (const entry of map.items) {
    const oldKey = keyOfEntry(entry);
    const key = newKeys.get(oldKey) ?? oldKey;
    const isLast = entries.get(oldKey) === entry;
    if (oldKey === MERGE_KEY) {
      for (const node of isScalar(entry.key) ? mergedNodes(entry) : []) {
        const merged = isAlias(node) ? changeOfTarget(context, node, {}) : partOfChange(context, node, change);
        if (!isAlias(node)) edits.push(editNode(context, { ...placeOfValue(place, entry), node }, merged));
        merges.push({ ...merged, entry, node, isRemoved: merged === REMOVED, earlierKeys: [...oldKeys] });
      }
    } else if (key === oldKey ? keysOfRenames.has(key) || isRemovedKey(change, key) : !isLast) {
      removed.add(entry);
      forgetAnchors(context, entry.value);
    } else if (isLast) {
      oldKeys.set(key, oldKey);
      if (key !== oldKey)
        edits.push(replaceNode({ ...place, node: entry.key, parent: map, entry: undefined }, oldKey, key));
      edits.push(editNode(context, placeOfValue(place, entry), changeAt(change, key, oldKey)));
    }
  }

  const usesChangedAnchor = merges.some((merge) => merge.edit || merge.isRemoved);
  if (!edit && !usesChangedAnchor) return edits.flat();
  const merged = merges.length > 0 ? keysFromMerges(context, merges, change) : {};
  if (!merged) for (const { entry } of merges) removed.add(entry);
  // Without merges, only the edited keys can be new. An existing key may be spelled differently from its parsed form.
  const addedKeys = keysNotIn(merged ?? {}, after).filter(
    (key) => !oldKeys.has(key) && (merges.length > 0 || edit?.children?.has(key)),
  );
  if (removed.size + addedKeys.length === 0) return edits.flat();
  if (!edit && !merges.some(({ isRemoved }) => isRemoved)) {
    for (const merge of merges) refuseSharedEdit(context, merge.edit, merge.node as Alias);
  }
  return [...edits.flat(), ...removeAndAddEntries(place, removed, newEntries(context.tree, map, change, addedKeys))];
}

/** One map that a `<<` entry merges. `earlierKeys` are the entries above the `<<`, each with its key before the edit. */
interface Merge extends ValueChange {
  entry: YamlMapEntry;
  node: ParsedNode | null;
  isRemoved: boolean;
  earlierKeys: [key: string, oldKey: string][];
}

/** What a map gets from its merges after the edit, or `undefined` if they must go: a merged key cannot be removed. */
function keysFromMerges(context: Context, merges: Merge[], { before, after, edit }: ValueChange) {
  const merged: Record<string, unknown> = Object.assign({}, ...merges.map((merge) => merge.after).reverse());
  const staysMerged = hasOnlyKeysOf(merged, after) && !merges.some(({ isRemoved }) => isRemoved);
  // If a key is above the `<<` that also has it, kubectl takes the merged value, and kustomize takes the map's own.
  const disagree = (own: unknown, other: unknown) => other !== undefined && !isDeepStrictEqual(own, other);
  for (const merge of merges) {
    for (const [key, oldKey] of merge.earlierKeys) {
      const [oldValue, value] = [valueAtPath(before, [oldKey]), valueAtPath(after, [key])];
      const wasAmbiguous = disagree(oldValue, valueAtPath(merge.before, [oldKey]));
      const isAmbiguous = staysMerged && disagree(value, valueAtPath(merge.after, [key]));
      if (isDeepStrictEqual(oldValue, value) ? isAmbiguous !== wasAmbiguous : isAmbiguous) {
        refuseEdit(context, edit ?? merge.edit, reason('yaml-value-shared', { through: 'merge', name: key }));
      }
    }
  }
  return staysMerged ? merged : undefined;
}

/** The part of a map's change that concerns a map which is written directly after its `<<`. */
function partOfChange({ tree }: Context, node: ParsedNode | null, change: ValueChange): ValueChange {
  const hasKey = (key: string | number) => findNodeInMap(tree, node, String(key)) !== undefined;
  const before = Object.fromEntries(Object.entries(change.before as object).filter(([key]) => hasKey(key)));
  const children = [...(change.edit?.children ?? [])].filter(([key, child]) =>
    hasKey(child.renamedFrom ?? child.copiedFrom ?? key),
  );
  const edit = children.length > 0 ? new EditTree({ children: new Map(children) }) : undefined;
  return { before, after: valueAfterEdits(before, edit), edit };
}

function isRemovedKey({ after, edit }: ValueChange, key: string): boolean {
  return edit?.children?.has(key) === true && valueAtPath(after, [key]) === undefined;
}

/** `before` is used if the walk has not seen the anchor, as in an entry that a repeated key hides. */
function changeOfTarget({ tree, anchors }: Context, alias: Alias, before: unknown): ValueChange {
  return anchors.get(tree.aliasTargets.get(alias)) ?? { before, after: before };
}

function forgetAnchors({ tree, anchors }: Context, node: ParsedNode | null): void {
  if (tree.aliasTargets.size > 0) visit(node, { Value: (_, inner) => void anchors.set(inner, REMOVED) });
}

function refuseSharedEdit(context: Context, editOfAnchor: EditTree | undefined, alias: Alias): [] {
  refuseEdit(context, editOfAnchor, reason('yaml-value-shared', { through: 'anchor', anchor: alias.source }));
  return [];
}

function refuseEdit({ refuse }: Context, edit: EditTree | undefined, why: Reason): void {
  refuse(edit?.owners() ?? [], why);
}

function placeOfValue(map: NodeInText, entry: YamlMapEntry): NodeInText {
  return { ...map, node: entry.value, parent: map.node as YAMLMap.Parsed, entry };
}

/** New inner maps are indented as much as the map itself is indented from its key. */
function indentWidthOf({ text, node, entry, indentWidth }: NodeInText): number {
  const map = node as YAMLMap.Parsed;
  const columnOf = (item: YamlMapEntry) => columnInLine(text, startOfContent(text, item));
  return entry && !map.flow ? columnOf(map.items[0] as YamlMapEntry) - columnOf(entry) : indentWidth;
}

function keysNotIn(merged: Record<string, unknown>, map: Record<string, unknown>): string[] {
  return Object.keys(map).filter((key) => !isDeepStrictEqual(valueAtPath(merged, [key]), map[key]));
}

function hasOnlyKeysOf(merged: Record<string, unknown>, map: unknown): boolean {
  return Object.keys(merged).every((key) => valueAtPath(map, [key]) !== undefined);
}
