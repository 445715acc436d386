import type { Scalar } from 'yaml';
import { isSafeUnquoted } from '../../formats/yaml.ts';
import { doubleQuoted, printable } from '../../text/printable.ts';

/** Stands for the `null` by which a patch or a values file deletes a key, where values have to be strings. */
export const DELETION = '\0deletion';

/** A string on one line, in the preferred style where that is safe, else in double quotes. */
export function formatScalar(text: string, preferred: Scalar.Type | undefined, inFlow: boolean): string {
  if (text === DELETION) return 'null';
  if (preferred === 'PLAIN' && isSafeUnquoted(text, inFlow)) return text;
  if (preferred === 'QUOTE_SINGLE' && printable(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return doubleQuoted(text);
}

/** Whether a `|` block holds the text exactly, with no indentation indicator. */
export function suitsBlock(text: string, keepsBlankLines: boolean): boolean {
  const joined = text.replace(/[\n\t]/g, '');
  return /^\n*\S/.test(text) && (keepsBlankLines || !text.endsWith('\n\n')) && printable(joined) === joined;
}
