import { isDeepStrictEqual } from 'node:util';
import { findOpenBlock, parseAsTextIfValid } from '../nested/open-block.ts';
import { applyTextEdits, type TextEdit } from './text-edits.ts';

const FINAL_LINE_BREAKS = /(?:\r?\n)*$/;
const COMMENT_AFTER_BLOCK = '# This line keeps the line break at the end of the block above.';

/** Where the open block of a text ends, or `Infinity` if it has none. No line may be added after that position. */
export function openBlockEnd(text: string, isTrimmed: boolean): number {
  return findOpenBlock(text, isTrimmed) ? text.trimEnd().length : Number.POSITIVE_INFINITY;
}

/**
 * Joins the edits of the last document of a text into one edit, which keeps the line breaks at the end as they are.
 * So the header of a string around it, such as `|-`, can stay. The exception is a block that would lose its final line
 * break. The text then keeps a line break after it, or gets a comment if that would be trimmed.
 */
export function keepEndOfText(text: string, edits: TextEdit[], isTrimmed: boolean): TextEdit {
  const edited = applyTextEdits(text, edits);
  const lineBreaks = FINAL_LINE_BREAKS.exec(text)?.[0] ?? '';
  const withSameEnd = edited.replace(FINAL_LINE_BREAKS, lineBreaks);
  const oldEnd = openBlockEnd(text, isTrimmed);
  const keepsOpenBlock =
    Number.isFinite(oldEnd) && !edits.some((edit) => edit.end >= oldEnd && /^\s*(#|$)/.test(edit.text));
  const changesBlock =
    (!keepsOpenBlock && findOpenBlock(withSameEnd, isTrimmed)) ||
    (withSameEnd !== edited && !isDeepStrictEqual(parseAsTextIfValid(withSameEnd), parseAsTextIfValid(edited)));
  const withLineBreak = edited.endsWith('\n') ? edited : `${edited}\n`;
  const withSafeEnd = withLineBreak + (isTrimmed ? COMMENT_AFTER_BLOCK + lineBreaks : '');
  return { start: 0, end: text.length, text: changesBlock ? withSafeEnd : withSameEnd };
}
