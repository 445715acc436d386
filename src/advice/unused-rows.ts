import type { Options } from '../cli/options.ts';
import type { Notice } from '../errors.ts';
import type { Verdict } from '../model/change.ts';
import { valueAt } from '../model/object.ts';
import { counted, quoted, sampled } from '../wording.ts';

const MOST_ROWS = 200;

/** The rows of each `--map` that no matched object had the old value of. */
export function unusedRows(maps: Options['maps'], matches: Verdict[], listAll: boolean): Notice[] {
  return maps.flatMap(({ key, file, map }) => {
    const used = new Set(matches.map(({ annotations }) => valueAt(annotations, key)));
    const unused = [...map].filter(([old]) => !used.has(old)).map(([old, { line }]) => `${quoted(old)} (line ${line})`);
    if (unused.length === 0) return [];
    const shown = listAll ? unused.length : MOST_ROWS;
    return {
      message: `${file}: ${counted(unused.length, 'row')} matched nothing: ${sampled(unused, shown)}`,
      hints: unused.length > shown ? ['To list them all, add -v 1.'] : [],
    };
  });
}
