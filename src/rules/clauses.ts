import path from 'node:path';
import { at, type Clause, type FileLocation, flagAsWritten } from './rule.ts';

/** What a clause was parsed to, with how to speak of that clause. */
export interface ParsedClause<Value> {
  value: Value;
  name: string;
  location?: FileLocation;
}

/** A rule's clauses by key. */
export class Clauses {
  readonly #clauses: Clause[];

  constructor(clauses: Clause[]) {
    this.#clauses = clauses;
  }

  texts(key: Clause['key']): string[] {
    return this.#of(key).map(({ value }) => value);
  }

  /** The last setting of a switch, if it has one. */
  switch(key: Clause['key']): boolean | undefined {
    const value = this.texts(key).at(-1);
    return value === undefined ? undefined : value === 'true';
  }

  /** A refusal names the place of the clause at fault. */
  async parse<Value>(
    key: Clause['key'],
    parser: (text: string, name: string, pathOf: (file: string) => string) => Value | Promise<Value>,
  ): Promise<ParsedClause<Value>[]> {
    const parsed: ParsedClause<Value>[] = [];
    for (const { value: text, location } of this.#of(key)) {
      const name = flagAsWritten(key, location);
      const pathOf = (file: string) =>
        location && !path.isAbsolute(file) ? path.join(location.file, '..', file) : file;
      parsed.push({ value: await at(location, () => parser(text, name, pathOf)), name, location });
    }
    return parsed;
  }

  #of(key: Clause['key']): Clause[] {
    return this.#clauses.filter((clause) => clause.key === key);
  }
}

export function valuesOf<Value>(written: ParsedClause<Value>[]): Value[] {
  return written.map(({ value }) => value);
}
