import { isCollection, isPair, type ParsedNode } from 'yaml';
import { isBlockScalar, keepsTrailingBlankLines } from './scalars.ts';
import type { YamlMapEntry } from './syntax-nodes.ts';

export function startOfLine(text: string, position: number): number {
  return position === 0 ? 0 : text.lastIndexOf('\n', position - 1) + 1;
}

/** On the last line, this is the end of the text. */
export function startOfNextLine(text: string, position: number): number {
  return text.indexOf('\n', position) + 1 || text.length;
}

export function columnInLine(text: string, position: number): number {
  return position - startOfLine(text, position);
}

/** The white space before a position, or `undefined` if other text comes before the position on its line. */
export function indentBefore(text: string, position: number): string | undefined {
  let start = position;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, position) : undefined;
}

/** The line ending, `\n` or `\r\n`, that the text uses at this position. */
export function lineBreakAt(text: string, position: number): string {
  const next = text.indexOf('\n', position);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** An entry of a map, or an item of a list. */
export type CollectionItem = YamlMapEntry | ParsedNode;

/** Where an entry or an item begins. An anchor or a tag before it belongs to it. */
export function startOfContent(text: string, item: CollectionItem): number {
  const node = isPair<ParsedNode, ParsedNode | null>(item) ? item.key : item;
  const { anchor, tag } = node as { anchor?: string; tag?: string };
  const [start] = node.range;
  return Math.min(
    anchor ? text.lastIndexOf(`&${anchor}`, start) : start,
    tag ? text.lastIndexOf(' !', start) + 1 : start,
  );
}

/**
 * Where the content of a map entry or a node ends. The parser's own range for a block node also includes the comments
 * and blank lines that follow the node.
 */
export function endOfContent(text: string, node: CollectionItem): number {
  if (isPair<ParsedNode, ParsedNode | null>(node)) {
    const { value } = node;
    return value && value.range[0] < value.range[1] ? endOfContent(text, value) : positionAfterColon(text, node);
  }
  const lastItem = isCollection(node) && !node.flow ? (node.items.at(-1) as CollectionItem | undefined) : undefined;
  if (lastItem) return endOfContent(text, lastItem);

  const [start, end] = node.range;
  return isBlockScalar(node) ? start + blockScalarLength(text.slice(start, end)) : end;
}

function blockScalarLength(blockWithBlankLines: string): number {
  const block = blockWithBlankLines.replace(/\r?\n$/, '');
  if (keepsTrailingBlankLines(block)) return block.length;
  // A line of only spaces is part of the value if it has more spaces than the block's indentation.
  const indentWidth = /\n( +)\S/.exec(block)?.[1]?.length ?? Number.POSITIVE_INFINITY;
  const lines = block.split(/(?=\r\n)|(?<!\r)(?=\n)/);
  const last = lines.findLastIndex((line) => line.trim() !== '' || line.replace(/^\r?\n/, '').length > indentWidth);
  return lines.slice(0, last + 1).join('').length;
}

/** The position after the colon of an entry, and after an anchor or a tag that follows it on the same line. */
export function positionAfterColon(text: string, { key }: YamlMapEntry): number {
  return key.range[1] + (matchAtPosition(text, key.range[1], /\s*:(?:[ \t]+[&!][^\s,\]}]*)*/y)?.length ?? 0);
}

/** The text that the pattern matches at exactly this position. The pattern must have the sticky flag, `y`. */
export function matchAtPosition(text: string, position: number, pattern: RegExp): string | undefined {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0];
}
