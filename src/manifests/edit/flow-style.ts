import { isMap, isPair, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { formatScalar, type NewMapEntry, type NewValue } from './scalars.ts';
import { deleteText, insertText, type TextEdit } from './text-edits.ts';
import {
  type CollectionItem,
  endOfContent,
  indentBefore,
  lineBreakAt,
  matchAtPosition,
  positionAfterColon,
  startOfContent,
  startOfLine,
} from './text-positions.ts';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** How the items of a map in braces, or of a list in brackets, are spaced. New text is spaced like the first item. */
export interface FlowLayout {
  quoting: Scalar.Type;
  /** What follows a colon or a comma on the same line. */
  space: string;
  /** The line break and indentation before an item. Empty if the items are on one line. */
  newLine: string;
  indentUnit: string;
}

export function flowLayoutOf(text: string, collection: Collection | undefined, quoting: Scalar.Type): FlowLayout {
  const first = collection?.flow ? collection.items[0] : undefined;
  const entry = isMap(first) ? first.items[0] : first;
  const space =
    isPair<ParsedNode, ParsedNode | null>(entry) && text[positionAfterColon(text, entry)] !== ' ' ? '' : ' ';
  const indent = first && indentBefore(text, startOfContent(text, first));
  // A one-line map does not search for the ends of its line. In minified JSON, each search would scan the whole file.
  if (!collection || indent === undefined) return { quoting, space, newLine: '', indentUnit: '' };
  const [start] = collection.range;
  const outerIndent = matchAtPosition(text, startOfLine(text, start), /[ \t]*/y) ?? '';
  return {
    quoting,
    space,
    newLine: lineBreakAt(text, start) + indent,
    indentUnit: indent.slice(outerIndent.length) || '  ',
  };
}

export function formatFlowEntry([key, value]: NewMapEntry, layout: FlowLayout): string {
  const { quoting, space } = layout;
  return `${formatScalar(key, quoting, true)}:${quoting === 'PLAIN' ? ' ' : space}${formatFlowValue(value, layout)}`;
}

export function formatFlowValue(value: NewValue, layout: FlowLayout): string {
  if (!Array.isArray(value)) return formatScalar(value, layout.quoting, true);
  const inner = { ...layout, newLine: layout.newLine + layout.indentUnit };
  const entries = value.map((entry) => formatFlowEntry(entry, inner));
  return `{${inner.newLine}${entries.join(separator(inner))}${layout.newLine}}`;
}

/**
 * Removes items, and adds the text of new ones. `added` has them by the item that they follow.
 * If every item is removed, those that follow `undefined` take the place of the first one.
 */
export function editFlowItems(
  text: string,
  collection: Collection,
  layout: FlowLayout,
  removed: Set<CollectionItem>,
  added: Map<CollectionItem | undefined, string[]>,
): TextEdit[] {
  const items: CollectionItem[] = collection.items;
  const [start, end] = collection.range;
  const lastKept = items.findLast((item) => !removed.has(item));
  if (!lastKept && added.size === 0) {
    const edits = items.map((item) => removeItem(text, item, false));
    const hasCommentLine = /\n\s*#|^.\s*#/.test(text.slice(start, end));
    return hasCommentLine ? edits : [deleteText(start + 1, end - 1)];
  }

  const last = lastKept ?? (items[0] as CollectionItem);
  const lastEnd = endOfContent(text, last);
  const edits = [...removed].flatMap((item) =>
    item === last ? [] : removeItem(text, item, startOfContent(text, item) > lastEnd),
  );
  const hasTrailingComma = positionAfterComma(text, items.at(-1) as CollectionItem) !== undefined;
  const afterComma = positionAfterComma(text, last);
  if (afterComma !== undefined && !hasTrailingComma) edits.push(deleteText(afterComma - 1, afterComma));

  for (const [previous, newItems] of added) {
    const newText = newItems.join(separator(layout));
    const position = endOfContent(text, previous ?? last);
    const comment = layout.newLine && matchAtPosition(text, position, /[ \t]*,?[ \t]+#[^\r\n]*/y);
    if (!previous) edits.push({ start: startOfContent(text, last), end: lastEnd, text: newText });
    else if (!comment) edits.push(insertText(position, separator(layout) + newText));
    else {
      // The new items go after the comment, so that the comment stays on the line of the item that it describes.
      const hasComma = /^[ \t]*,/.test(comment) && (hasTrailingComma || previous !== last);
      if (!hasComma) edits.push(insertText(position, ','));
      edits.push(insertText(position + comment.length, `${layout.newLine}${newText}${hasComma ? ',' : ''}`));
    }
  }
  return edits;
}

function separator({ newLine, space }: FlowLayout): string {
  return `,${newLine || space}`;
}

function positionAfterComma(text: string, item: CollectionItem): number | undefined {
  const end = endOfContent(text, item);
  const throughComma = matchAtPosition(text, end, /(?:\s|#[^\n]*\n)*,/y);
  return throughComma === undefined ? undefined : end + throughComma.length;
}

/** Removes an item and its comma. If no other item is on the same lines, the whole lines are removed. */
function removeItem(text: string, item: CollectionItem, isAfterLastKept: boolean): TextEdit {
  const start = startOfContent(text, item);
  const end = positionAfterComma(text, item) ?? endOfContent(text, item);
  const restOfLine = matchAtPosition(text, end, /[ \t]*(?:#[^\n]*)?\r?\n/y);
  if (restOfLine && indentBefore(text, start) !== undefined) {
    return deleteText(startOfLine(text, start), end + restOfLine.length);
  }
  if (isAfterLastKept)
    return deleteText(text[start - 1] === ' ' && indentBefore(text, start) === undefined ? start - 1 : start, end);
  return deleteText(start, end + (matchAtPosition(text, end, / *(?![ #])/y)?.length ?? 0));
}
