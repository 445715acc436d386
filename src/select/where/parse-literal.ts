import type { Hint } from '../../util/errors.ts';
import type { TextScanner } from './scanner.ts';
import type { FilterLiteral } from './syntax.ts';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export function parseLiteral(scanner: TextScanner): FilterLiteral {
  const text = parseQuotedString(scanner);
  if (text !== undefined) return text;

  const start = scanner.position;
  const word = scanner.take(/[\w.$+-][\w.$@/:+-]*/y)?.[0];
  if (word === undefined) return scanner.unexpected('a path such as @.metadata.name, or a literal');
  if (word === 'true' || word === 'false') return word === 'true';
  if (/^[-+]?\d+(\.\d+)?$/.test(word)) return Number(word);

  if (scanner.rest.startsWith('(')) {
    scanner.fail('a filter cannot call functions', 'Use a comparison or =~ /…/.', start);
  }
  if (word === 'null') {
    scanner.fail(
      'a filter cannot compare with null',
      'To test that a field exists, write the path alone. To test that it does not, write !PATH.',
      start,
    );
  }
  return scanner.fail('this word is not quoted', hintForUnquotedWord(word), start);
}

function hintForUnquotedWord(word: string): Hint {
  const looksLikePath = /^(\$?\.|metadata\.|spec\.|status\.)/.test(word);
  if (looksLikePath) return `A path begins with @, as in @.${word.replace(/^\$?\./, '')}.`;
  return {
    commandLine: `Quote a string, as in '${word}', inside the shell's own quotes. A path begins with @.`,
    rulesFile: `Quote a string, as in '${word}'. A path begins with @.`,
  };
}

/** Parses a string in single or double quotes, with Go's escapes, as kubectl does. In a key, `\.` means a dot. */
export function parseQuotedString(scanner: TextScanner, isKey = false): string | undefined {
  const quote = scanner.token(/['"]/y);
  if (!quote) return undefined;

  let text = '';
  while (!scanner.take(quote[0] === "'" ? /'/y : /"/y)) {
    const char = scanner.take(/./sy)?.[0];
    if (char === undefined) {
      scanner.fail('this string is not closed', `End it with a straight ${quote[0]}.`, quote.index);
    }
    text += char === '\\' ? parseEscape(scanner, isKey) : char;
  }
  return text;
}

function parseEscape(scanner: TextScanner, isKey: boolean): string {
  const code = scanner.take(/u([\da-fA-F]{4})|x([0-7][\da-fA-F])/y);
  if (code) return String.fromCharCode(Number.parseInt(code[1] ?? (code[2] as string), 16));
  const char = scanner.take(isKey ? /[./\\'"]/y : /[abfnrtv\\'"]/y)?.[0];
  if (char === undefined) scanner.fail('unknown escape', String.raw`Write a backslash as \\.`, scanner.position - 1);
  return ESCAPES[char] ?? char;
}
