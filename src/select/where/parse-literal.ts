import type { Scanner } from './scanner.ts';
import type { Literal } from './syntax.ts';

const escapes: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export function parseLiteral(scanner: Scanner): Literal {
  const text = parseString(scanner);
  if (text !== undefined) return text;

  const start = scanner.position;
  const word = scanner.take(/[\w.$+-][\w.$@/:+-]*/y)?.[0];
  if (word === undefined) return scanner.unexpected('a path such as @.metadata.name, or a literal');
  if (word === 'true' || word === 'false') return word === 'true';
  if (/^[-+]?\d+(\.\d+)?$/.test(word)) return Number(word);

  if (scanner.rest.startsWith('(')) {
    scanner.fail('a filter cannot call functions', 'Use a comparison or =~ /…/.', start);
  }
  if (word === 'null')
    scanner.fail('a filter has no null', 'A bare path tests that a field exists, and !PATH that it does not.', start);
  const fix = /^(\$?\.|metadata\.|spec\.|status\.)/.test(word)
    ? `A path begins with @, as in @.${word.replace(/^\$?\./, '')}.`
    : `Quote a string, as in '${word}', inside the shell's own quotes. A path begins with @.`;
  return scanner.fail('this word is not quoted', fix, start);
}

/** A string in either kind of quotes, with Go's escapes, as kubectl reads it. In a key, `\.` is a dot. */
export function parseString(scanner: Scanner, isKey = false): string | undefined {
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

function parseEscape(scanner: Scanner, isKey: boolean): string {
  const code = scanner.take(/u([\da-fA-F]{4})|x([0-7][\da-fA-F])/y);
  if (code) return String.fromCharCode(Number.parseInt(code[1] ?? (code[2] as string), 16));
  const char = scanner.take(isKey ? /[./\\'"]/y : /[abfnrtv\\'"]/y)?.[0];
  if (char === undefined) scanner.fail('unknown escape', String.raw`Write a backslash as \\.`, scanner.position - 1);
  return escapes[char] ?? char;
}
