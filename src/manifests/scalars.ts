import type { Scalar } from 'yaml';
import { doubleQuoted, printable } from '../printable.ts';
import { isSafeUnquoted } from '../yaml.ts';

/** A string on one line, in the preferred style where that is safe, else in double quotes. */
export function formatScalar(text: string, preferred: Scalar.Type | undefined, inFlow: boolean): string {
  if (preferred === 'PLAIN' && isSafeUnquoted(text, inFlow)) return text;
  if (preferred === 'QUOTE_SINGLE' && printable(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return doubleQuoted(text);
}

/** Whether a `|` block holds the text exactly, with no indentation indicator. */
export function suitsBlock(text: string, keepsBlankLines: boolean): boolean {
  const joined = text.replace(/[\n\t]/g, '');
  return /^\n*\S/.test(text) && (keepsBlankLines || !text.endsWith('\n\n')) && printable(joined) === joined;
}
