import { isMap, type Scalar, type YAMLMap } from 'yaml';
import { escapeForTerminal } from '../../text/printable.ts';
import type { NewMapEntry, YamlMapEditor } from './map-editor.ts';
import { canWriteAsBlockScalar, formatScalar, keepsTrailingBlankLines } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import { deleteText, insertText, type TextEdit } from './text-edits.ts';
import {
  columnInLine,
  endOfContent,
  lineBreakAt,
  positionAfterColon,
  startOfLine,
  startOfNextLine,
} from './text-positions.ts';

/** Edits an indented map by adding and removing whole lines. A new inner map is indented by `indentWidth` spaces. */
export function blockMapEditor(text: string, map: YAMLMap.Parsed, indentWidth: number): YamlMapEditor {
  const firstKeyStart = (map.items[0] as YamlMapEntry).key.range[0];
  const keyColumn = columnInLine(text, firstKeyStart);
  const formatLines = (entries: NewMapEntry[], column: number): string[] =>
    entries.flatMap(([key, value]) => {
      const keyText = `${' '.repeat(column)}${formatScalar(key, 'PLAIN', false)}:`;
      return !Array.isArray(value)
        ? `${keyText} ${formatScalar(value, 'PLAIN', false)}`
        : [keyText, ...formatLines(value, column + indentWidth)];
    });

  return {
    removeAndAdd(removed, added) {
      const removals = [...removed].flatMap((entry) => removeEntry(text, entry));
      if (added.length === 0) return removals;
      const lines = formatLines(added, keyColumn);
      const lastKept = map.items.findLast((entry) => !removed.has(entry));
      if (lastKept) return [...removals, insertLinesAfter(text, endOfContent(text, lastKept), lines)];
      const newText = lines.map((line) => line + lineBreakAt(text, firstKeyStart)).join('');
      return [...removals, insertText(startOfLine(text, firstKeyStart), newText)];
    },
    fillEmptyEntry(entry, added) {
      const start = positionAfterColon(text, entry);
      const end = endOfContent(text, entry);
      // If the `{}` is on a line below its key, only that line is removed, so that the comments above it are kept.
      const removal = text.slice(start, end).includes('\n')
        ? deleteText(startOfLine(text, entry.value?.range[0] ?? end), startOfNextLine(text, end))
        : deleteText(start, end);
      return [removal, insertLinesAfter(text, start, formatLines(added, keyColumn + indentWidth))];
    },
  };
}

/** Lines that hold only a comment are kept, even when they are inside a map that is removed. */
function removeEntry(text: string, entry: YamlMapEntry): TextEdit[] {
  const start = startOfLine(text, entry.key.range[0]);
  const { value } = entry;
  if (!isMap(value) || value.flow) return [deleteText(start, startOfNextLine(text, endOfContent(text, entry)))];
  const keyLineRemoval = deleteText(start, startOfNextLine(text, start));
  return [keyLineRemoval, ...value.items.flatMap((innerEntry) => removeEntry(text, innerEntry))];
}

/** Adds lines after the line that contains `position`. That line may be the last in the file and have no line break. */
function insertLinesAfter(text: string, position: number, lines: string[]): TextEdit {
  const lineBreak = lineBreakAt(text, position);
  const start = startOfNextLine(text, position);
  const joined = lines.join(lineBreak);
  return insertText(start, text[start - 1] === '\n' ? joined + lineBreak : lineBreak + joined);
}

/** Gives a `|` or `>` block a new value, as a block if possible. A comment on the block's first line is always kept. */
export function replaceBlockScalar(text: string, node: Scalar.Parsed, value: string): TextEdit {
  const start = node.range[0];
  const end = endOfContent(text, node);
  const block = text.slice(start, end);
  const [, comment = '', indent] = /^[|>][-+\d]*([^\r\n]*)(?:\s*\n( +))?/.exec(block) ?? [];
  const keepsBlankLines = keepsTrailingBlankLines(block);
  if (indent === undefined || !canWriteAsBlockScalar(value, keepsBlankLines)) {
    return { start, end, text: formatScalar(value, undefined, false) + comment };
  }

  const content = value.replace(/\n$/, '');
  const staysFolded = node.type === 'BLOCK_FOLDED' && escapeForTerminal(content) === content;
  const keepIndicator = keepsBlankLines ? '+' : '';
  const header = `${staysFolded ? '>' : '|'}${value.endsWith('\n') ? keepIndicator : '-'}${comment}`;
  const lines = content.split('\n').map((line) => line && indent + line);
  return { start, end, text: [header, ...lines].join(lineBreakAt(text, start)) };
}
