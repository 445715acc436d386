import { type Evaluation, valuesSeenByRules } from '../model/decision.ts';
import type { CompiledRule } from '../rules/compiled.ts';
import { countWithNoun, listFirstFew, quoted } from '../text/wording.ts';
import type { Notice } from '../util/errors.ts';

const MOST_OF_A_MAP = 200;
const MOST_OF_A_TABLE = 20;

/** The rows of each `--map` that no matched object had the old value of, and those of each table that none got. */
export function unusedRows(rules: CompiledRule[], matches: Evaluation[], listAll: boolean): Notice[] {
  const notice = (file: string, unused: string[], most: number): Notice | [] => {
    if (unused.length === 0) return [];
    const shown = listAll ? unused.length : most;
    return {
      message: `${file}: ${countWithNoun(unused.length, 'row')} matched nothing: ${listFirstFew(unused, shown)}`,
      hints: unused.length > shown ? ['To list them all, add -v 1.'] : [],
    };
  };

  const maps = rules.flatMap(({ edits }) => edits.flatMap(({ key, map }) => (map ? { key, ...map } : [])));
  const ofMaps = maps.flatMap(({ key, file, rows }) => {
    const used = valuesSeenByRules(matches, key);
    const unused = [...rows]
      .filter(([old]) => !used.has(old))
      .map(([old, { line }]) => `${quoted(old)} (line ${line})`);
    return notice(file, unused, MOST_OF_A_MAP);
  });
  const ofTables = rules.flatMap(({ table }, index) => {
    if (!table) return [];
    const used = new Set(matches.map(({ steps }) => steps.find(({ rule }) => rule === index)?.row));
    const unused = table.lines.filter((line) => !used.has(line)).map((line) => `line ${line}`);
    return notice(table.file, unused, MOST_OF_A_TABLE);
  });
  return [...ofMaps, ...ofTables];
}
