import type { DocumentOptions, ParseOptions, Scalar, ScalarTag, SchemaOptions } from 'yaml';
import { doubleQuoted, printable } from '../printable.ts';

const TRUE = /^(?:[yY]|[yY]es|YES|[tT]rue|TRUE|[oO]n|ON)$/;
const FALSE = /^(?:[nN]|[nN]o|NO|[fF]alse|FALSE|[oO]ff|OFF)$/;
const NULL = /^(?:~|[nN]ull|NULL)?$/;
/** Go drops underscores anywhere in a number. */
const NUMBER =
  /^(?:[-+]_*)?(?:0_*[xX]_*[\da-fA-F][\da-fA-F_]*|0_*[oO]_*[0-7][0-7_]*|0_*[bB]_*[01][01_]*|(?:\._*\d[\d_]*|\d[\d_]*(?:\.[\d_]*)?)(?:[eE]_*[-+]?_*\d[\d_]*)?)$/;
/** Not a string to some YAML 1.1 reader: infinities, dates, base-60 numbers, and the merge and value keys. */
const RISKY = /^(?:[-+]?\.(?:inf|nan)$|\d{4}-\d\d?-\d\d?(?:$|[t\s])|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$|<<$|=$)/i;

/** How kubectl types a plain scalar: YAML 1.1, except that dates and base-60 numbers stay strings. */
export const kubectlSchema: DocumentOptions & ParseOptions & SchemaOptions = {
  schema: 'failsafe',
  merge: true,
  customTags: [
    scalarTag(
      'null',
      NULL,
      () => null,
      (value) => value === null,
    ),
    scalarTag(
      'bool',
      TRUE,
      () => true,
      (value) => value === true,
    ),
    scalarTag(
      'bool',
      FALSE,
      () => false,
      (value) => value === false,
    ),
    scalarTag('float', NUMBER, toNumber, (value) => typeof value === 'number' || typeof value === 'bigint'),
  ],
};

/** Whether the text, with no quotes, is read back as that very string. */
export function isSafeUnquoted(text: string, inFlow = false): boolean {
  const isTyped = [TRUE, FALSE, NULL, NUMBER, RISKY].some((pattern) => pattern.test(text));
  const hasSyntax =
    /^(?:[-?:,[\]{}#&*!|>'"%@`\s]|\.\.\.)|:\s|\s#|[:\s]$/.test(text) || (inFlow && /[,[\]{}:?]/.test(text));
  return !isTyped && !hasSyntax && printable(text) === text;
}

/** A string on one line, in the preferred style where that is safe, else in double quotes. */
export function formatScalar(text: string, preferred: Scalar.Type | undefined, inFlow: boolean): string {
  if (preferred === 'PLAIN' && isSafeUnquoted(text, inFlow)) return text;
  if (preferred === 'QUOTE_SINGLE' && printable(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return doubleQuoted(text);
}

/** Whether a `|` block holds the text exactly, with no indentation or keep indicator. */
export function suitsBlock(text: string): boolean {
  const joined = text.replaceAll('\n', '');
  return /^\S/.test(text) && /\S\n?$/.test(text) && printable(joined) === joined;
}

function scalarTag(
  name: string,
  test: RegExp,
  resolve: (text: string) => unknown,
  identify: (value: unknown) => boolean,
): ScalarTag {
  return {
    tag: `tag:yaml.org,2002:${name}`,
    default: true,
    test,
    resolve,
    identify,
    stringify: ({ value }) => String(value),
  };
}

function toNumber(text: string): number | bigint {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  const magnitude = Number(digits);
  const value = /^\d+$/.test(digits) && !Number.isSafeInteger(magnitude) ? BigInt(digits) : magnitude;
  return text.startsWith('-') ? -value : value;
}
