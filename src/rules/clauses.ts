import path from 'node:path';
import type { FileLocation } from '../util/errors.ts';
import { type Clause, flagAsWritten, withErrorLocation } from './rule.ts';

/** The parsed value of a clause, with what a message needs to refer to that clause. */
export interface ParsedClause<Value> {
  value: Value;
  /** The name of the flag as the user wrote it. */
  flag: string;
  location?: FileLocation;
}

/** `resolvePath` makes a file name relative to the rules file that the clause is in. */
type ClauseParser<Value> = (
  text: string,
  flag: string,
  resolvePath: (file: string) => string,
) => Value | Promise<Value>;

/** Looks up and parses the clauses of one rule by their key. */
export class Clauses {
  readonly #clauses: Clause[];

  constructor(clauses: Clause[]) {
    this.#clauses = clauses;
  }

  rawValues(key: Clause['key']): string[] {
    return this.#clausesWithKey(key).map(({ value }) => value);
  }

  /** The value of a boolean flag. If the flag is given several times, the last value counts. */
  booleanValue(key: Clause['key']): boolean | undefined {
    const value = this.rawValues(key).at(-1);
    return value === undefined ? undefined : value === 'true';
  }

  /** Parses every clause with this key. A usage error from the parser gets the location of its clause. */
  async parse<Value>(key: Clause['key'], parser: ClauseParser<Value>): Promise<ParsedClause<Value>[]> {
    const parsed: ParsedClause<Value>[] = [];
    for (const { value: text, location } of this.#clausesWithKey(key)) {
      const flag = flagAsWritten(key, location);
      const resolvePath = (file: string) =>
        location && !path.isAbsolute(file) ? path.join(location.file, '..', file) : file;
      const value = await withErrorLocation(location, () => parser(text, flag, resolvePath));
      parsed.push({ value, flag, location });
    }
    return parsed;
  }

  #clausesWithKey(key: Clause['key']): Clause[] {
    return this.#clauses.filter((clause) => clause.key === key);
  }
}

export function parsedValues<Value>(clauses: ParsedClause<Value>[]): Value[] {
  return clauses.map(({ value }) => value);
}
