import type { Scalar, YAMLMap } from 'yaml';
import { formatScalar } from './scalars.ts';
import {
  type Addition,
  colonEnd,
  contentEnd,
  deletion,
  indentBefore,
  insertion,
  lineBreakAt,
  lineStart,
  type MapEntry,
  type MapStyle,
  matchAt,
  type Splice,
} from './text.ts';

/** Edits of a map in braces, as in JSON, on one line or on several. New entries are spaced like its first. */
export function flowStyle(text: string, map: YAMLMap.Parsed, quoting: Scalar.Type): MapStyle {
  const entries: MapEntry[] = map.items;
  const first = entries[0] as MapEntry;
  const indent = indentBefore(text, first.key.range[0]);
  // Looking for a line's ends would cost a one-line file its whole length for each map.
  const outerIndent = (indent !== undefined && matchAt(text, lineStart(text, map.range[0]), /[ \t]*/y)) || '';
  const step = indent?.slice(outerIndent.length) || '  ';
  const space = text[colonEnd(text, first)] === ' ' ? ' ' : '';
  const lineBreak = indent === undefined ? '' : lineBreakAt(text, map.range[0]);

  const lead = (depth: number) => (indent === undefined ? '' : lineBreak + indent + step.repeat(depth));
  const separator = (depth: number) => `,${lead(depth) || space}`;
  const formatEntry = ([key, value]: Addition, depth: number): string =>
    `${formatScalar(key, quoting, true)}:${quoting === 'PLAIN' ? ' ' : space}${typeof value === 'string' ? formatScalar(value, quoting, true) : formatMap(value, depth)}`;
  const formatMap = (additions: Addition[], depth: number) =>
    `{${lead(depth + 1)}${additions.map((addition) => formatEntry(addition, depth + 1)).join(separator(depth + 1))}${lead(depth)}}`;

  return {
    resize(removed, additions) {
      const added = additions.map((addition) => formatEntry(addition, 0)).join(separator(0));
      const survivor = entries.findLast((entry) => !removed.has(entry));
      // With no survivor, the additions take the place of the first entry.
      const last = survivor ?? first;
      const lastEnd = contentEnd(text, last);
      const splices = [...removed]
        .filter((entry) => entry !== last)
        .map((entry) => removal(text, entry, entry.key.range[0] > lastEnd));
      if (!survivor) splices.push({ start: first.key.range[0], end: lastEnd, text: added });

      const hadTrailingComma = commaEnd(text, entries.at(-1) as MapEntry) !== undefined;
      const comma = commaEnd(text, last);
      if (comma !== undefined && !hadTrailingComma) splices.push(deletion(comma - 1, comma));
      if (!survivor || !added) return splices;

      const comment = matchAt(text, lastEnd, /[ \t]*,?[ \t]+#[^\r\n]*/y);
      if (!comment || indent === undefined) return [...splices, insertion(lastEnd, separator(0) + added)];
      // A comment stays with its entry.
      const commas = hadTrailingComma ? [] : [insertion(lastEnd, ',')];
      return [
        ...splices,
        ...commas,
        insertion(lastEnd + comment.length, `${lead(0)}${added}${hadTrailingComma ? ',' : ''}`),
      ];
    },
    fill(entry, additions) {
      return [{ start: colonEnd(text, entry), end: contentEnd(text, entry), text: space + formatMap(additions, 0) }];
    },
  };
}

function commaEnd(text: string, entry: MapEntry): number | undefined {
  const end = contentEnd(text, entry);
  const gap = matchAt(text, end, /(?:\s|#[^\n]*\n)*,/y);
  return gap === undefined ? undefined : end + gap.length;
}

/** An entry goes with its comma, and with its lines if it has them to itself. */
function removal(text: string, entry: MapEntry, isInTail: boolean): Splice {
  const start = entry.key.range[0];
  const end = commaEnd(text, entry) ?? contentEnd(text, entry);
  const restOfLine = matchAt(text, end, /[ \t]*(?:#[^\n]*)?\r?\n/y);
  if (restOfLine && indentBefore(text, start) !== undefined) {
    return deletion(lineStart(text, start), end + restOfLine.length);
  }
  if (isInTail) return deletion(text[start - 1] === ' ' ? start - 1 : start, end);
  return deletion(start, end + (matchAt(text, end, / */y)?.length ?? 0));
}
