import type { Notice } from '../errors.ts';
import { type Verdict, valuesMet } from '../model/verdict.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import { counted, quoted, sampled } from '../wording.ts';

const MOST_ROWS = 200;

/** The rows of each `--map` that no matched object had the old value of. */
export function unusedRows(rules: CompiledRule[], matches: Verdict[], listAll: boolean): Notice[] {
  const maps = rules.flatMap(({ edits }) => edits.flatMap(({ key, map }) => (map ? { key, ...map } : [])));
  return maps.flatMap(({ key, file, rows }) => {
    const used = valuesMet(matches, key);
    const unused = [...rows]
      .filter(([old]) => !used.has(old))
      .map(([old, { line }]) => `${quoted(old)} (line ${line})`);
    if (unused.length === 0) return [];
    const shown = listAll ? unused.length : MOST_ROWS;
    return {
      message: `${file}: ${counted(unused.length, 'row')} matched nothing: ${sampled(unused, shown)}`,
      hints: unused.length > shown ? ['To list them all, add -v 1.'] : [],
    };
  });
}
