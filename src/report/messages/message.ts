import type { Hint } from '../../util/errors.ts';

/** The words for one code. */
export interface Message<Details> {
  /** For the manual: whether the code is a warning, an error, or either one, depending on the command. */
  severity: 'warning' | 'error' | 'warning or error';
  /** For the manual: what the code means. */
  meaning: string;
  /** For the manual: what the user can do about it. */
  action: string;

  /**
   * What happened, starting in lower case and with no full stop. Diagnostics with the same text and hints are printed
   * once. The report adds the contexts, the location, and a count and an example of the objects.
   */
  text: (details: Details, count: number) => string;
  /** What to do next, in whole sentences. */
  hints?: (details: Details) => (Hint | undefined)[];
  /** What differs from one object or location to the next. It is printed after the name, as in `key owner`. */
  detail?: (details: Details) => string | undefined;
  /** Lists the objects or locations, one on each line, in place of one example. `text` then gives the `count` itself. */
  listsAll?: true;
}

export type Messages<Codes> = { [Code in keyof Codes]: Message<Codes[Code]> };
