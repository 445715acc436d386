import type { RuleKey } from '../flags.ts';
import { type FileLocation, UsageError } from '../util/errors.ts';

/** Which objects to select and how to edit them, as the user wrote it in flags or in a rules file. */
export interface Rule {
  name?: string;
  /** Where the rule is in its rules file. Absent for the rule that the command line's flags make. */
  location?: FileLocation;
  clauses: Clause[];
}

/** One flag with one value, or the same setting in a rules file. A boolean flag has the value `true` or `false`. */
export interface Clause {
  key: RuleKey | 'types';
  value: string;
  location?: FileLocation;
}

/** The name of a flag as the user wrote it: `--set` on the command line, and `set` in a file. */
export function flagAsWritten(key: string, location: FileLocation | undefined): string {
  if (location) return key;
  return key === 'selector' ? '-l' : `--${key}`;
}

/** Calls `action`, and adds the location to a usage error that it throws. */
export async function withErrorLocation<Value>(
  location: FileLocation | undefined,
  action: () => Value | Promise<Value>,
): Promise<Value> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof UsageError ? error.at(location) : error;
  }
}
