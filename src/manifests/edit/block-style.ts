import { isCollection, isPair, type ParsedNode, type Scalar } from 'yaml';
import { escapeForTerminal } from '../../text/printable.ts';
import { formatScalar, keepsTrailingBlankLines, type NewMapEntry, type NewScalar } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';
import { deleteText, insertText, type TextEdit } from './text-edits.ts';
import {
  type CollectionItem,
  columnInLine,
  endOfContent,
  indentBefore,
  lineBreakAt,
  matchAtPosition,
  positionAfterColon,
  startOfContent,
  startOfLine,
  startOfNextLine,
} from './text-positions.ts';

/** The lines of new entries whose keys are at `column`. An inner map is indented by `indentWidth` more spaces. */
export function formatBlockEntries(entries: NewMapEntry[], column: number, indentWidth: number): string[] {
  return entries.flatMap(([key, value]) => {
    const keyText = `${' '.repeat(column)}${formatScalar(key, 'PLAIN', false)}:`;
    return Array.isArray(value)
      ? [keyText, ...formatBlockEntries(value, column + indentWidth, indentWidth)]
      : `${keyText} ${formatScalar(value, 'PLAIN', false)}`;
  });
}

/** Adds entries to an indented map: after the entry `previous`, or before the entry `first` if there is no such entry. */
export function addBlockEntries(
  text: string,
  first: YamlMapEntry,
  previous: YamlMapEntry | undefined,
  added: NewMapEntry[],
  indentWidth: number,
): TextEdit {
  const start = startOfContent(text, first);
  const column = columnInLine(text, start);
  const lines = formatBlockEntries(added, column, indentWidth);
  if (previous) return insertLinesAfter(text, endOfContent(text, previous), lines);
  const newText = lines.map((line) => line + lineBreakAt(text, start)).join('');
  // In a list, the first entry may be on the line of its dash.
  return indentBefore(text, start) === undefined
    ? insertText(start, newText.slice(column) + ' '.repeat(column))
    : insertText(start - column, newText);
}

/** Replaces the `null`, `{}` or alias of an entry with an indented map. */
export function fillBlockEntry(
  text: string,
  entry: YamlMapEntry,
  added: NewMapEntry[],
  indentWidth: number,
): TextEdit[] {
  const start = positionAfterColon(text, entry);
  const end = endOfContent(text, entry);
  const lines = formatBlockEntries(added, columnInLine(text, startOfContent(text, entry)) + indentWidth, indentWidth);
  const valueStart = entry.value?.range[0] ?? end;
  // If the value is on a line below its key, only that line is removed, so that the comments above it are kept.
  return text.slice(start, valueStart).includes('\n') && start < end
    ? [deleteText(startOfLine(text, valueStart), startOfNextLine(text, end)), insertLinesAfter(text, start, lines)]
    : [deleteText(start, end), insertLinesAfter(text, end, lines)];
}

/** Removes the lines of an entry or an item. Lines that hold only a comment are kept, even inside a map that is removed. */
export function removeBlockItem(text: string, item: CollectionItem): TextEdit {
  const isEntry = isPair<ParsedNode, ParsedNode | null>(item);
  const start = isEntry ? startOfContent(text, item) : positionOfDash(text, item);
  const end = startOfNextLine(text, endOfContent(text, item));
  const commentLines = [...text.slice(start, end).matchAll(/(?<=\n)[ \t]*#.*\r?\n/g)]
    .filter(({ index }) => !isInScalar(isEntry ? item.value : item, start + index))
    .join('');
  // In a list, the first entry of a map may be on the line of its dash.
  return indentBefore(text, start) === undefined
    ? { start: start - 1, end, text: lineBreakAt(text, start) + commentLines }
    : { start: startOfLine(text, start), end, text: commentLines };
}

function isInScalar(node: unknown, position: number): boolean {
  if (isPair(node)) return isInScalar(node.value, position);
  if (isCollection(node)) return node.items.some((item) => isInScalar(item, position));
  const [start = 0, end = 0] = (node as ParsedNode | null)?.range ?? [];
  return start <= position && position < end;
}

/** Where the dash of an item of an indented list is. */
export function positionOfDash(text: string, item: ParsedNode): number {
  const start = startOfContent(text, item);
  for (let line = startOfLine(text, start); ; line = startOfLine(text, line - 1)) {
    const throughDash = matchAtPosition(text, line, /[ -]*-(?=\s)/y);
    if (throughDash || line === 0) return line + (throughDash?.length ?? 1) - 1;
  }
}

/** Adds lines after the line that contains `position`. That line may be the last in the file and have no line break. */
export function insertLinesAfter(text: string, position: number, lines: string[]): TextEdit {
  const lineBreak = lineBreakAt(text, position);
  const start = startOfNextLine(text, position);
  const joined = lines.join(lineBreak);
  return insertText(start, start === 0 || text[start - 1] === '\n' ? joined + lineBreak : lineBreak + joined);
}

/**
 * Gives a `|` or `>` block a new value, as a block if possible. The comment on its first line is always kept.
 * In a block, the lines that do not change stay identical, including the spaces on blank lines.
 */
export function replaceBlockScalar(text: string, node: Scalar.Parsed, before: string, value: NewScalar): TextEdit {
  const start = node.range[0];
  const end = endOfContent(text, node);
  const [firstLine = '', ...fileLines] = text.slice(start, end).split(/\r?\n/);
  const [, indicators = '', comment = ''] = /^.([-+\d]*)(.*)/.exec(firstLine) ?? [];
  const spacesBefore = (lines: string[]) => lines.find((line) => line.trim() !== '')?.search(/[^ ]/) ?? Number.NaN;
  const oldLines = before.split('\n');
  const indentWidth = spacesBefore(fileLines) - spacesBefore(oldLines);
  const indentIndicator = /\d/.exec(indicators)?.[0] ?? '';
  const keepsBlankLines = keepsTrailingBlankLines(firstLine);

  const content = typeof value === 'string' ? value.replace(/\n$/, '') : '';
  const knownLines = new Set(oldLines);
  const isPrintable = (line: string) => escapeForTerminal(line.replaceAll('\t', '')) === line.replaceAll('\t', '');
  const fitsInBlock =
    indentWidth > 0 &&
    (indentIndicator ? /\S/ : /^\n*\S/).test(content) &&
    (keepsBlankLines || !content.endsWith('\n')) &&
    content.split('\n').every((line) => knownLines.has(line) || isPrintable(line));
  if (!fitsInBlock) return { start, end, text: formatScalar(value, undefined, false) + comment };

  // In a `>` block, two lines without extra indentation would be joined.
  const staysFolded = node.type === 'BLOCK_FOLDED' && !/^\S.*\n+\S/m.test(content);
  const keepIndicator = keepsBlankLines ? '+' : '';
  const chomping = value === content ? '-' : keepIndicator;
  const keepsIndicators = indicators.replace(/\d/, '') === chomping;
  const header = `${staysFolded ? '>' : '|'}${keepsIndicators ? indicators : indentIndicator + chomping}${comment}`;
  const blankLines = fileLines.filter((line) => line.length <= indentWidth).values();
  const lines = content
    .split('\n')
    .map((line) => (line ? ' '.repeat(indentWidth) + line : (blankLines.next().value ?? '')));
  return { start, end, text: [header, ...lines].join(lineBreakAt(text, start)) };
}
