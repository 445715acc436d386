import { isMap, type Scalar, type YAMLMap } from 'yaml';
import { printable } from '../../text/printable.ts';
import { formatScalar, suitsBlock } from './scalars.ts';
import {
  type Addition,
  colonEnd,
  columnOf,
  contentEnd,
  deletion,
  insertion,
  keepsBlankLines,
  lineBreakAt,
  lineStart,
  linesAfter,
  type MapEntry,
  type MapStyle,
  nextLine,
  type Splice,
} from './text.ts';

/** Edits of an indented map, which add and remove whole lines. `step` is the document's indentation. */
export function blockStyle(text: string, map: YAMLMap.Parsed, step: number): MapStyle {
  const firstKey = (map.items[0] as MapEntry).key.range[0];
  const column = columnOf(text, firstKey);
  const linesFor = (additions: Addition[], indent: number): string[] =>
    additions.flatMap(([key, value]) => {
      const head = `${' '.repeat(indent)}${formatScalar(key, 'PLAIN', false)}:`;
      return typeof value === 'string'
        ? `${head} ${formatScalar(value, 'PLAIN', false)}`
        : [head, ...linesFor(value, indent + step)];
    });

  return {
    resize(removed, additions) {
      const splices = [...removed].flatMap((entry) => removal(text, entry));
      if (additions.length === 0) return splices;
      const lines = linesFor(additions, column);
      const last = map.items.findLast((entry) => !removed.has(entry));
      if (last) return [...splices, linesAfter(text, contentEnd(text, last), lines)];
      return [
        ...splices,
        insertion(lineStart(text, firstKey), lines.map((line) => line + lineBreakAt(text, firstKey)).join('')),
      ];
    },
    fill(entry, additions) {
      const end = contentEnd(text, entry);
      const start = colonEnd(text, entry);
      // On a later line, the `{}` goes with that line, and comments before it stay.
      const vacancy = text.slice(start, end).includes('\n')
        ? deletion(lineStart(text, entry.value?.range[0] ?? end), nextLine(text, end))
        : deletion(start, end);
      return [vacancy, linesAfter(text, start, linesFor(additions, column + step))];
    },
  };
}

/** Comments on lines of their own stay, also inside a map that goes. */
function removal(text: string, entry: MapEntry): Splice[] {
  const start = lineStart(text, entry.key.range[0]);
  const { value } = entry;
  if (!isMap(value) || value.flow) return [deletion(start, nextLine(text, contentEnd(text, entry)))];
  return [deletion(start, nextLine(text, start)), ...value.items.flatMap((inner) => removal(text, inner))];
}

/** A new value for a `|` or `>` block: a block again if it can be, and with the header's comment either way. */
export function replaceBlockScalar(text: string, node: Scalar.Parsed, value: string): Splice {
  const start = node.range[0];
  const end = contentEnd(text, node);
  const [, comment = '', indent] = /^[|>][-+\d]*([^\r\n]*)(?:\s*\n( +))?/.exec(text.slice(start, end)) ?? [];
  const keeps = keepsBlankLines(text.slice(start, end));
  if (indent === undefined || !suitsBlock(value, keeps)) {
    return { start, end, text: formatScalar(value, undefined, false) + comment };
  }

  const content = value.replace(/\n$/, '');
  const stillFolds = node.type === 'BLOCK_FOLDED' && printable(content) === content;
  const finalBreak = keeps ? '+' : '';
  const header = `${stillFolds ? '>' : '|'}${content === value ? '-' : finalBreak}${comment}`;
  const lines = content.split('\n').map((line) => line && indent + line);
  return { start, end, text: [header, ...lines].join(lineBreakAt(text, start)) };
}
