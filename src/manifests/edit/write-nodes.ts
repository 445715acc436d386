import { isCollection, isMap, isScalar, type ParsedNode, type Scalar } from 'yaml';
import {
  addBlockEntries,
  fillBlockEntry,
  formatBlockEntries,
  insertLinesAfter,
  positionOfDash,
  removeBlockItem,
  replaceBlockScalar,
} from './block-style.ts';
import { type Collection, editFlowItems, flowLayoutOf, formatFlowEntry, formatFlowValue } from './flow-style.ts';
import { formatScalar, isBlockScalar, type NewMapEntry, type NewValue } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import { applyTextEdits, insertText, shiftTextEdits, type TextEdit } from './text-edits.ts';
import {
  type CollectionItem,
  endOfContent,
  lineBreakAt,
  positionAfterColon,
  startOfContent,
  startOfLine,
} from './text-positions.ts';

/** A node, and what its new text depends on. The top node of a document has no `parent`, and an item of a list no `entry`. */
export interface NodeInText {
  text: string;
  node: ParsedNode | null;
  parent?: Collection;
  entry?: YamlMapEntry;
  /** By how many spaces a new inner map is indented. */
  indentWidth: number;
  /** How new keys and values are quoted. A JSON document needs double quotes to stay valid JSON. */
  quoting: Scalar.Type;
  /** The result of `openBlockEnd`. No line may be added after that position. */
  blockEnd: number;
}

/** Replaces a value or a key. A scalar keeps its style where that is safe. */
export function replaceNode(place: NodeInText, before: unknown, value: NewValue): TextEdit[] {
  const { text, node, parent, entry, indentWidth, quoting } = place;
  const isInFlow = parent?.flow ?? false;
  const isWritten = node !== null && node.range[0] < node.range[1];
  if (Array.isArray(value)) {
    if (entry && !isInFlow) return fillBlockEntry(text, entry, value, indentWidth);
    if (!parent && !isWritten) return [insertLinesAfter(text, text.length, formatBlockEntries(value, 0, indentWidth))];
  } else if (isBlockScalar(node)) return [replaceBlockScalar(text, node as Scalar.Parsed, String(before), value)];

  const layout = flowLayoutOf(text, parent, quoting);
  const style = isScalar(node) && node.type !== 'PLAIN' ? node.type : quoting;
  const newText = Array.isArray(value) ? formatFlowValue(value, layout) : formatScalar(value, style, isInFlow);
  if (!entry || (isWritten && !(isCollection(node) && !node.flow))) {
    const [start = 0, end = 0] = node?.range ?? [];
    return [{ start, end, text: newText }];
  }
  return [{ start: positionAfterColon(text, entry), end: endOfContent(text, entry), text: ` ${newText}` }];
}

/** Removes entries from a map that is not empty, and adds new ones at its end. */
export function removeAndAddEntries(place: NodeInText, removed: Set<YamlMapEntry>, added: NewMapEntry[]): TextEdit[] {
  const { text, indentWidth, quoting, blockEnd } = place;
  const map = place.node as Collection;
  const entries = map.items as YamlMapEntry[];
  const previous = entries.findLast((entry) => !removed.has(entry) && endOfContent(text, entry) < blockEnd);
  if (map.flow) {
    const layout = flowLayoutOf(text, map, quoting);
    const newItems = added.map((entry) => formatFlowEntry(entry, layout));
    return editFlowItems(text, map, layout, removed, new Map(added.length > 0 ? [[previous, newItems]] : []));
  }
  if (added.length === 0) return removeBlockItems(place, removed);
  const addition = addBlockEntries(text, entries[0] as YamlMapEntry, previous, added, indentWidth);
  return [addition, ...[...removed].map((entry) => removeBlockItem(text, entry))];
}

/** Removes items from a list, and inserts copies of items after them. Each copy is given by its edits of the item's text. */
export function removeAndDuplicateListItems(
  place: NodeInText,
  removed: Set<ParsedNode>,
  copies: Map<ParsedNode, TextEdit[][]>,
): TextEdit[] {
  const { text, quoting, blockEnd } = place;
  const list = place.node as Collection;
  const textOfCopies = (item: ParsedNode, start: number, end: number) =>
    copies.get(item)?.map((edits) => applyTextEdits(text.slice(start, end), shiftTextEdits(edits, -start))) ?? [];
  if (list.flow) {
    const added = [...copies.keys()].map(
      (item) => [item, textOfCopies(item, startOfContent(text, item), item.range[1])] as const,
    );
    return editFlowItems(text, list, flowLayoutOf(text, list, quoting), removed, new Map(added));
  }
  const insertions = [...copies.keys()].map((item) => {
    const start = startOfLine(text, positionOfDash(text, item));
    const end = endOfContent(text, item);
    const lines = textOfCopies(item, start, end).map((copy) => copy.replace(/\r?\n$/, ''));
    if (end < blockEnd) return insertLinesAfter(text, end, lines);
    return insertText(start, lines.map((line) => line + lineBreakAt(text, start)).join(''));
  });
  return [...insertions, ...removeBlockItems(place, removed)];
}

/** An indented map or list without items would be `null`, so it becomes `{}` or `[]`. */
function removeBlockItems({ text, node, entry }: NodeInText, removed: Set<CollectionItem>): TextEdit[] {
  const removals = [...removed].map((item) => removeBlockItem(text, item));
  const [firstRemoval] = removals;
  if (!firstRemoval || removed.size < (node as Collection).items.length) return removals;
  const empty = isMap(node) ? '{}' : '[]';
  if (entry) return [insertText(positionAfterColon(text, entry), ` ${empty}`), ...removals];
  const indent = text.slice(firstRemoval.start, firstRemoval.end).match(/^ */)?.[0];
  const lineBreak = text.slice(firstRemoval.start, firstRemoval.end).match(/\r?\n$/)?.[0] ?? '';
  return removals.with(0, { ...firstRemoval, text: firstRemoval.text + indent + empty + lineBreak });
}
