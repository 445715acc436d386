import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { SourceDocument } from './documents.ts';

/** Returns a function that gives the line of a position in the text. Lines count from 1. */
export function lineFinder(text: string): (position: number) => number {
  // Callers mostly ask for positions in order, so each search starts from the line of the previous answer.
  let line = 1;
  let start = 0;
  let end: number | undefined;
  return (position) => {
    end ??= text.indexOf('\n');
    for (; position < start; line--) {
      end = start - 1;
      start = end === 0 ? 0 : text.lastIndexOf('\n', end - 1) + 1;
    }
    for (; end >= 0 && position > end; line++) {
      start = end + 1;
      end = text.indexOf('\n', start);
    }
    return line;
  };
}

/** The position of a path's last key in the document. It is `undefined` if only a syntax tree could find the key. */
export function keyPosition({ text, value, outline }: SourceDocument, path: ValuePath): number | undefined {
  const key = path.at(-1);
  const parent = outline.spans.get(valueAtPath(value, path.slice(0, -1)));
  if (typeof key !== 'string' || !parent) return undefined;
  const span = outline.hasAnchors ? undefined : outline.spans.get(valueAtPath(value, path));
  if (span) return span.key;

  // Each key of the parent map starts a line, and has the same indentation as the map's first key.
  const mapText = text.slice(parent.start, parent.end);
  const [beforeFirstKey = '', indent] = /^[ \t]*\{?(?:[ \t]*(?:#.*)?\r?\n)+([ \t]*)/.exec(mapText) ?? [];
  if (!beforeFirstKey) return undefined;
  const found = Math.max(
    ...['', '"', "'"].map((quote) => lastIndexOfEntry(mapText, `\n${indent}${quote}${key}${quote}:`)),
  );
  return found < 0 ? undefined : parent.start + found + 1;
}

function lastIndexOfEntry(mapText: string, start: string): number {
  const index = mapText.lastIndexOf(start);
  return /\s/.test(mapText.charAt(index + start.length)) ? index : -1;
}
