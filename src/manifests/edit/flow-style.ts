import type { Scalar, YAMLMap } from 'yaml';
import type { NewMapEntry, YamlMapEditor } from './map-editor.ts';
import { formatScalar } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import { deleteText, insertText, type TextEdit } from './text-edits.ts';
import {
  endOfContent,
  indentBefore,
  lineBreakAt,
  matchAtPosition,
  positionAfterColon,
  startOfLine,
} from './text-positions.ts';

/** Edits a map in braces, as in JSON, on one line or on several. New entries get the same spacing as the first entry. */
export function flowMapEditor(text: string, map: YAMLMap.Parsed, quoting: Scalar.Type): YamlMapEditor {
  const entries: YamlMapEntry[] = map.items;
  const first = entries[0] as YamlMapEntry;
  const entryIndent = indentBefore(text, first.key.range[0]);
  const isMultiline = entryIndent !== undefined;
  // A one-line map does not search for the ends of its line. In minified JSON, each search would scan the whole file.
  const braceIndent = (isMultiline && matchAtPosition(text, startOfLine(text, map.range[0]), /[ \t]*/y)) || '';
  const lineBreak = isMultiline ? lineBreakAt(text, map.range[0]) : '';
  const indentUnit = entryIndent?.slice(braceIndent.length) || '  ';
  const space = text[positionAfterColon(text, first)] === ' ' ? ' ' : '';

  const newLine = (depth: number) => (isMultiline ? lineBreak + entryIndent + indentUnit.repeat(depth) : '');
  const separator = (depth: number) => `,${newLine(depth) || space}`;

  function formatEntries(added: NewMapEntry[], depth: number): string {
    const formatted = added.map(([key, value]) => {
      const valueText = !Array.isArray(value) ? formatScalar(value, quoting, true) : formatMap(value, depth);
      return `${formatScalar(key, quoting, true)}:${quoting === 'PLAIN' ? ' ' : space}${valueText}`;
    });
    return formatted.join(separator(depth));
  }

  function formatMap(added: NewMapEntry[], depth: number): string {
    return `{${newLine(depth + 1)}${formatEntries(added, depth + 1)}${newLine(depth)}}`;
  }

  return {
    removeAndAdd(removed, added) {
      const addedText = formatEntries(added, 0);
      const lastKept = entries.findLast((entry) => !removed.has(entry));
      // If every entry is removed, the new entries replace the text of the first one.
      const last = lastKept ?? first;
      const lastEnd = endOfContent(text, last);
      const edits = [...removed]
        .filter((entry) => entry !== last)
        .map((entry) => removeEntry(text, entry, entry.key.range[0] > lastEnd));
      if (!lastKept) edits.push({ start: first.key.range[0], end: lastEnd, text: addedText });

      const hadTrailingComma = positionAfterComma(text, entries.at(-1) as YamlMapEntry) !== undefined;
      const afterComma = positionAfterComma(text, last);
      if (afterComma !== undefined && !hadTrailingComma) edits.push(deleteText(afterComma - 1, afterComma));
      if (!lastKept || !addedText) return edits;

      const comment = matchAtPosition(text, lastEnd, /[ \t]*,?[ \t]+#[^\r\n]*/y);
      if (!comment || !isMultiline) return [...edits, insertText(lastEnd, separator(0) + addedText)];
      // The new entries go after the comment, so that the comment stays on the line of the entry that it describes.
      const commas = hadTrailingComma ? [] : [insertText(lastEnd, ',')];
      const newLines = `${newLine(0)}${addedText}${hadTrailingComma ? ',' : ''}`;
      return [...edits, ...commas, insertText(lastEnd + comment.length, newLines)];
    },
    fillEmptyEntry(entry, added) {
      const [start, end] = [positionAfterColon(text, entry), endOfContent(text, entry)];
      return [{ start, end, text: space + formatMap(added, 0) }];
    },
  };
}

function positionAfterComma(text: string, entry: YamlMapEntry): number | undefined {
  const end = endOfContent(text, entry);
  const throughComma = matchAtPosition(text, end, /(?:\s|#[^\n]*\n)*,/y);
  return throughComma === undefined ? undefined : end + throughComma.length;
}

/** Removes an entry and its comma. If no other entry is on the same lines, the whole lines are removed. */
function removeEntry(text: string, entry: YamlMapEntry, isAfterLastKept: boolean): TextEdit {
  const start = entry.key.range[0];
  const end = positionAfterComma(text, entry) ?? endOfContent(text, entry);
  const restOfLine = matchAtPosition(text, end, /[ \t]*(?:#[^\n]*)?\r?\n/y);
  if (restOfLine && indentBefore(text, start) !== undefined) {
    return deleteText(startOfLine(text, start), end + restOfLine.length);
  }
  if (isAfterLastKept) return deleteText(text[start - 1] === ' ' ? start - 1 : start, end);
  return deleteText(start, end + (matchAtPosition(text, end, / */y)?.length ?? 0));
}
