import type { Code } from '../model/diagnostics/diagnostic.ts';
import { messages } from '../report/messages/catalog.ts';
import { didYouMean, quoted } from '../text/wording.ts';
import { UsageError } from '../util/errors.ts';

/**
 * Combines the values of `--warnings-as-errors`, in the order in which they were typed. `true` stands for every
 * warning, a list adds its codes, and `false` cancels the values before it.
 */
export function parseWarningsAsErrors(values: string[] = []): 'all' | Set<Code> | undefined {
  const parsedValues = values.map((value) => (value === 'true' || value === 'false' ? value : parseCodes(value)));
  const activeValues = parsedValues.slice(parsedValues.lastIndexOf('false') + 1);
  if (activeValues.length === 0) return undefined;
  return activeValues.includes('true') ? 'all' : new Set(activeValues.filter(Array.isArray).flat());
}

export function isListOfCodes(text: string): boolean {
  return text.split(',').every(isCode);
}

/** Leaves out the codes that are always errors, because `--warnings-as-errors` changes nothing for them. */
export function warningCodes(): string[] {
  return Object.entries(messages).flatMap(([code, { severity }]) => (severity === 'error' ? [] : code));
}

function parseCodes(list: string): Code[] {
  return list.split(',').map((item) => checkCode(item.trim()));
}

function checkCode(word: string): Code {
  if (isCode(word)) return word;
  if (word === '') {
    throw new UsageError(
      '--warnings-as-errors has an empty code in its list',
      'Write the codes with one comma between them. Is a shell variable unset?',
    );
  }
  throw new UsageError(
    `--warnings-as-errors has the unknown code ${quoted(word)}`,
    didYouMean(word, Object.keys(messages)),
    'Each warning is printed with its code, and the manual lists all the codes.',
  );
}

function isCode(word: string): word is Code {
  return Object.hasOwn(messages, word);
}
