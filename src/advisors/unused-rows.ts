import { valuesSeenByRules } from '../model/decision.ts';
import { type Diagnostic, warning } from '../model/diagnostics/diagnostic.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { Advisor } from '../plan/advisor.ts';
import type { CompiledRule } from '../rules/compiled-rule.ts';

/** Warns of each row of a `--map` or `--table` file that was not used for any object. */
export function unusedRowsAdvisor(rules: CompiledRule[]): Advisor {
  return { checkPlan: (matches) => [...unusedMapRows(rules, matches), ...unusedTableRows(rules, matches)] };
}

function unusedMapRows(rules: CompiledRule[], matches: ObjectResult[]): Diagnostic[] {
  const maps = rules.flatMap(({ edits }) => edits.flatMap(({ key, map }) => (map ? { key, ...map } : [])));
  if (maps.length === 0) return [];
  const objects = matches.map(({ display, ruleResults }) => ({
    selectedAnnotations: display.selectedAnnotations,
    ruleResults,
  }));
  return maps.flatMap(({ key, file, rows }) => {
    const seenValues = valuesSeenByRules(objects, key);
    return [...rows]
      .filter(([oldValue]) => !seenValues.has(oldValue))
      .map(([oldValue, { line }]) => warning('unused-row', { file, oldValue }, { locations: [{ file, line }] }));
  });
}

function unusedTableRows(rules: CompiledRule[], matches: ObjectResult[]): Diagnostic[] {
  return rules.flatMap(({ table }, ruleIndex) => {
    if (!table) return [];
    const { file, lines } = table;
    const usedLines = new Set(
      matches.map(({ ruleResults }) => ruleResults.find(({ rule }) => rule === ruleIndex)?.row),
    );
    // One warning has all the rows, because a warning for each row of a large table takes as long as reading it.
    const locations = lines.filter((line) => !usedLines.has(line)).map((line) => ({ file, line }));
    return locations.length > 0 ? warning('unused-row', { file }, { locations }) : [];
  });
}
