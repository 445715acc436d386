import { type RuleKey, ruleKeys } from '../flags.ts';
import { UsageError } from '../util/errors.ts';

/** Which objects to select and how to edit them, as it was written: in flags, in a rules file or in a table's row. */
export interface Rule {
  name?: string;
  location?: FileLocation;
  clauses: Clause[];
}

/** One flag with one value, or its like in a file. A switch is `true` or `false`. */
export interface Clause {
  key: RuleKey | 'types';
  value: string;
  location?: FileLocation;
}

/** Where something was written, unless that was the command line. */
export interface FileLocation {
  file: string;
  line: number;
}

/** A key as its writer knows it: `--set` on the command line, and `set` in a file. */
export function flagAsWritten(key: string, location: FileLocation | undefined): string {
  if (location) return key;
  return key === 'selector' ? '-l' : `--${key}`;
}

export function placed(location: FileLocation | undefined, message: string): string {
  return location ? `${location.file}, line ${location.line}: ${message}` : message;
}

/** Runs a check, and puts the place into its refusal. */
export async function at<Value>(
  location: FileLocation | undefined,
  check: () => Value | Promise<Value>,
): Promise<Value> {
  try {
    return await check();
  } catch (error) {
    if (!location || !(error instanceof UsageError)) throw error;
    throw new UsageError(placed(location, error.message), ...error.hints.map(forFile));
  }
}

/** The parsers word their hints for a command line, but a file has no shell and no dashes, and repeats no key. */
function forFile(hint: string): string {
  return hint
    .replace(/ Is a shell variable unset\?|, inside the shell's own quotes/, '')
    .replace(/(?<=\b(?:[Uu]se|or) )--([a-z-]+)/g, (flag, key) => (ruleKeys.includes(key) ? key : flag))
    .replace(/(?<=^Give each \w+ its own )[a-z-]+\.$/, 'item in a list.');
}
