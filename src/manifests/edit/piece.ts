import { parseYaml } from '../../formats/yaml.ts';
import { isRecord } from '../../model/object.ts';
import { groupBy } from '../../util/group-by.ts';
import type { SourceDocument } from '../read/documents.ts';
import type { Span } from '../read/outline.ts';
import { Revision, valueAtPath, type YamlPath } from '../read/paths.ts';
import { applySplices, indentBefore, lineBreakAt, lineStart, matchAt, nextLine, type Splice, shifted } from './text.ts';

/** One entry of a map, as text that can be parsed without the rest of its document. Or else the whole document. */
export interface Piece {
  /** To the entry's value. Empty for the whole document. */
  path: YamlPath;
  start: number;
  end: number;
  /** What has to stand before and after it, so that it is a map of one entry with the same indentation. */
  head: string;
  tail: string;
}

/** Splices whose positions are in the document, and which lie within the piece. */
export interface PieceEdit {
  piece: Piece;
  splices: Splice[];
}

const BRACE = /(?:\s|#.*\r?\n)*\{/y;
const JSON_START = /(?:\s|#.*\r?\n|---)*\{(?:\s|#.*\r?\n)*"/y;

/** The smallest piece whose value is a map and holds whatever is at the path. An edit must leave its key in place. */
export function pieceAround(source: SourceDocument, path: YamlPath): Piece {
  const { text, value, outline } = source;
  for (let depth = outline.isSeparable && isRecord(value) ? path.length : 0; depth > 0; depth--) {
    const parent = outline.spans.get(valueAtPath(value, path.slice(0, depth - 1)));
    const span = outline.spans.get(valueAtPath(value, path.slice(0, depth)));
    if (!parent || !span || typeof path[depth - 1] !== 'string') continue;
    const cut = matchAt(text, parent.start, BRACE) ? flowEntry(text, span) : blockEntry(text, span);
    if (cut) return { path: path.slice(0, depth), ...cut };
  }
  return { path: [], start: 0, end: text.length, head: '', tail: '' };
}

export function textOf({ text }: SourceDocument, { start, end, head, tail }: Piece): string {
  return head + text.slice(start, end) + tail;
}

/**
 * The value of the edited document, for which only the edited pieces are parsed.
 * None if one of them is no longer the same single entry, and so might not fit into its place.
 */
export function valueAfter(source: SourceDocument, edits: PieceEdit[]): unknown {
  const revision = new Revision(source.value);
  for (const { piece, splices } of outermost(edits)) {
    const { path, start, end, head, tail } = piece;
    const edited = applySplices(source.text.slice(start, end), shifted(splices, -start));
    if (path.length === 0) return parseYaml(edited);

    const staysInside = splices.every((splice) => splice.start > start && splice.end <= end);
    const endsAlike = tail !== '' || end === source.text.length || edited.endsWith('\n');
    const key = String(path.at(-1));
    const entry = staysInside && endsAlike && parseYaml(head + edited + tail);
    if (!isRecord(entry) || Object.keys(entry).length !== 1 || !Object.hasOwn(entry, key)) return undefined;
    revision.open(path.slice(0, -1))[key] = entry[key];
  }
  return revision.finish();
}

/** A piece takes over the splices of those within it. */
function outermost(edits: PieceEdit[]): PieceEdit[] {
  let outer: Piece | undefined;
  const groups = groupBy(
    edits.toSorted((a, b) => a.piece.start - b.piece.start || b.piece.end - a.piece.end),
    ({ piece }) => {
      if (!outer || piece.start >= outer.end) outer = piece;
      return outer;
    },
  );
  return [...groups].map(([piece, own]) => ({ piece, splices: own.flatMap(({ splices }) => splices) }));
}

/** It has its lines to itself, but for the dashes of lists that it begins. */
function blockEntry(text: string, { key, start, end }: Span): Omit<Piece, 'path'> | undefined {
  const before = text.slice(lineStart(text, key), key);
  if (!/^[ -]*$/.test(before) || !/^[^?\r\n]*:$/.test(text.slice(key, start))) return undefined;
  const isAtNextEntry = end < text.length && indentBefore(text, end) !== undefined;
  return {
    start: key,
    end: isAtNextEntry ? lineStart(text, end) : nextLine(text, end),
    head: lineBreakAt(text, key) + ' '.repeat(before.length),
    tail: '',
  };
}

function flowEntry(text: string, { key, end }: Span): Omit<Piece, 'path'> | undefined {
  // A first key sets the quoting of new text, so the piece's has to be like the document's.
  if ((text[key] === '"') !== (matchAt(text, 0, JSON_START) !== undefined)) return undefined;
  // Looking for a line's start would cost a one-line file its whole length for each piece.
  const indent = text.slice(key, end).includes('\n') ? matchAt(text, lineStart(text, key), /[ \t]*/y) : '';
  return { start: key, end, head: `{\n${indent}`, tail: '}' };
}
