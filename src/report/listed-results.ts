import type { ObjectResult } from '../model/object-result.ts';
import { countResults } from './summary.ts';

/** In a run with more matches, the lines of unchanged and skipped objects would hide the changes. */
const MAX_MATCHES_IN_SMALL_RUN = 30;

/** Decides which objects get a line in text output. The summary counts them all. */
export class ListedResults {
  readonly #isShortened: boolean;
  readonly #notListed: ObjectResult[] = [];

  constructor(matchCount: number, { listsEverything }: { listsEverything: boolean }) {
    this.#isShortened = matchCount > MAX_MATCHES_IN_SMALL_RUN && !listsEverything;
  }

  includes(object: ObjectResult): boolean {
    const { result, ruleResults } = object;
    // A line for each of these would hide the canary, even in a small run. They have their own warning.
    if (isBeyondLimit(object)) return false;
    if (!this.#isShortened || (result !== 'unchanged' && result !== 'skipped')) return true;
    if (ruleResults.some(({ isFinding }) => isFinding)) return true;
    this.#notListed.push(object);
    return false;
  }

  /** The line that says what was left out, if anything was. */
  describeNotListed(): string[] {
    return this.#notListed.length > 0 ? [`Not listed: ${countResults(this.#notListed)}. To list them, add -v 1.`] : [];
  }
}

export function isBeyondLimit({ reason }: ObjectResult): boolean {
  return reason?.code === 'beyond-limit';
}
