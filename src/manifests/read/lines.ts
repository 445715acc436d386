import type { SourceDocument } from './documents.ts';
import { valueAtPath, type YamlPath } from './paths.ts';

/** Gives the line, counted from 1, of each position in the text. */
export function lineFinder(text: string): (position: number) => number {
  // Positions mostly come in order, so each is counted from the last.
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

/** Where the last key of the path stands in the document, if that can be seen with no syntax tree. */
export function keyPosition({ text, value, outline }: SourceDocument, path: YamlPath): number | undefined {
  const key = path.at(-1);
  const parent = outline.spans.get(valueAtPath(value, path.slice(0, -1)));
  if (typeof key !== 'string' || !parent) return undefined;
  const span = outline.hasAnchors ? undefined : outline.spans.get(valueAtPath(value, path));
  if (span) return span.key;

  // The map's own keys begin their lines, as deep as the first does.
  const body = text.slice(parent.start, parent.end);
  const [lead = '', indent] = /^[ \t]*\{?(?:[ \t]*(?:#.*)?\r?\n)+([ \t]*)/.exec(body) ?? [];
  if (!lead) return undefined;
  const found = Math.max(...['', '"', "'"].map((quote) => lastEntry(body, `\n${indent}${quote}${key}${quote}:`)));
  return found < 0 ? undefined : parent.start + found + 1;
}

function lastEntry(body: string, start: string): number {
  const index = body.lastIndexOf(start);
  return /\s/.test(body.charAt(index + start.length)) ? index : -1;
}
