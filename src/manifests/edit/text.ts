import { isCollection, isPair, isScalar, type Pair, type ParsedNode } from 'yaml';

/** Positions in a manifest's text, and the replacement of parts of it. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export type MapEntry = Pair<ParsedNode, ParsedNode | null>;

export type Addition = [key: string, value: string | Addition[]];

/** How a map gains and loses entries, which differs between block and flow style. */
export interface MapStyle {
  resize: (removed: Set<MapEntry>, additions: Addition[]) => Splice[];
  /** Gives content to an entry that is `null` or `{}`. */
  fill: (entry: MapEntry, additions: Addition[]) => Splice[];
}

/** Insertions at one position keep their order. */
export function applySplices(text: string, splices: Splice[]): string {
  let result = '';
  let position = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(position, splice.start) + splice.text;
    position = Math.max(position, splice.end);
  }
  return result + text.slice(position);
}

export function shifted(splices: Splice[], distance: number): Splice[] {
  return splices.map(({ start, end, text }) => ({ start: start + distance, end: end + distance, text }));
}

export function insertion(position: number, text: string): Splice {
  return { start: position, end: position, text };
}

export function deletion(start: number, end: number): Splice {
  return { start, end, text: '' };
}

export function lineStart(text: string, position: number): number {
  return position === 0 ? 0 : text.lastIndexOf('\n', position - 1) + 1;
}

/** The start of the next line, or the end of the text. */
export function nextLine(text: string, position: number): number {
  return text.indexOf('\n', position) + 1 || text.length;
}

export function columnOf(text: string, position: number): number {
  return position - lineStart(text, position);
}

/** The white space before a position, if nothing else comes before it on its line. */
export function indentBefore(text: string, position: number): string | undefined {
  let start = position;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, position) : undefined;
}

export function lineBreakAt(text: string, position: number): string {
  const next = text.indexOf('\n', position);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** Adds whole lines after the one that `position` is on, which may be a last line with no line break. */
export function linesAfter(text: string, position: number, lines: string[]): Splice {
  const lineBreak = lineBreakAt(text, position);
  const at = nextLine(text, position);
  return insertion(at, text[at - 1] === '\n' ? lines.join(lineBreak) + lineBreak : lineBreak + lines.join(lineBreak));
}

export function keyOf({ key }: MapEntry): string {
  return isScalar(key) && typeof key.value !== 'symbol' ? String(key.value) : '<<';
}

export function isBlockScalar(node: unknown): boolean {
  return isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
}

/** Where an entry's or a node's own text ends. The ranges of block nodes run on over comments and blank lines. */
export function contentEnd(text: string, node: MapEntry | ParsedNode): number {
  if (isPair<ParsedNode, ParsedNode | null>(node)) {
    return node.value && node.value.range[0] < node.value.range[1]
      ? contentEnd(text, node.value)
      : colonEnd(text, node);
  }
  const lastItem =
    isCollection(node) && !node.flow ? (node.items.at(-1) as MapEntry | ParsedNode | undefined) : undefined;
  if (lastItem) return contentEnd(text, lastItem);

  const [start, end] = node.range;
  if (!isBlockScalar(node)) return end;
  const block = text.slice(start, end).replace(/\r?\n$/, '');
  if (keepsBlankLines(block)) return start + block.length;
  // A blank line is content only if it is deeper than the block.
  const depth = /\n( +)\S/.exec(block)?.[1]?.length ?? Number.POSITIVE_INFINITY;
  const lines = block.split(/(?=\r\n)|(?<!\r)(?=\n)/);
  const last = lines.findLastIndex((line) => line.trim() !== '' || line.replace(/^\r?\n/, '').length > depth);
  return start + lines.slice(0, last + 1).join('').length;
}

export function keepsBlankLines(block: string): boolean {
  return /^[|>]\d?\+/.test(block);
}

export function colonEnd(text: string, { key }: MapEntry): number {
  return key.range[1] + (matchAt(text, key.range[1], /\s*:/y)?.length ?? 0);
}

export function matchAt(text: string, position: number, sticky: RegExp): string | undefined {
  sticky.lastIndex = position;
  return sticky.exec(text)?.[0];
}
