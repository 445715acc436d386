import { currentValue } from '../../model/change.ts';
import { type FieldKey, readAnnotationsOrLabels } from '../../model/field.ts';
import type { MemberPath } from '../../model/member-path.ts';
import { type KubeObject, type ObjectRef, valueOfKey } from '../../model/object.ts';
import { textOfValue } from '../../model/typed-value.ts';
import { textToCompare } from '../../select/compared-text.ts';
import { conditionHolds, type KeyCondition } from '../../select/match.ts';
import { compareText } from '../../text/wording.ts';
import { annotationMapName, canonicalFilePath } from './origin.ts';
import type { CellValue, TableRow } from './row.ts';

/** A selector with several `in` lists needs an index entry for each combination of values. This limits their number. */
const MAX_ENTRIES_PER_VALUE = 16;

/** What a `match` column reads. */
export interface MatchKey extends FieldKey {
  member?: MemberPath;
}

/** The rows that require exact values for the same columns and the same labels. */
interface RowGroup {
  /** The compared positions in the list of namespace, name, file, build, map and `match` values. */
  positions: number[];
  labelKeys: string[];
  firstLine: number;
  /** Each list of rows is in the order of the file. */
  rowsByValues: Map<string, TableRow[]>;
}

/** Finds the first row of a table that matches an object. It needs one lookup for each group of rows, not for each row. */
export class RowIndex {
  readonly #groups: RowGroup[];
  readonly #matchKeys: MatchKey[];
  readonly #hasPathColumn: boolean;
  readonly #isForPodTemplate: boolean;
  readonly #fileIdentities = new Map<string, string>();

  /** `matchKeys` has the key of each `match` column. */
  constructor(rows: TableRow[], matchKeys: MatchKey[], isForPodTemplate = false) {
    this.#matchKeys = matchKeys;
    this.#isForPodTemplate = isForPodTemplate;
    this.#hasPathColumn = rows.some(({ file, build }) => (file ?? build) !== undefined);
    const groups = new Map<string, RowGroup>();
    for (const row of rows) {
      const requiredValues = [
        row.namespace,
        row.name,
        this.#identityOf(row.file),
        this.#identityOf(row.build),
        row.map,
        ...row.matchValues,
      ];
      const positions = [...requiredValues.keys()].filter((position) => requiredValues[position] !== undefined);
      const labelConditions = conditionsToIndex(row.selector?.conditions ?? []);
      const labelKeys = labelConditions.map(({ pattern }) => pattern);
      const groupId = `${positions} ${labelKeys}`;
      const group = groups.get(groupId) ?? { positions, labelKeys, firstLine: row.line, rowsByValues: new Map() };
      groups.set(groupId, group);
      for (const labelValues of valueCombinations(labelConditions)) {
        const key = lookupKey(group, requiredValues, labelValues);
        const rowsWithSameValues = group.rowsByValues.get(key);
        if (rowsWithSameValues) rowsWithSameValues.push(row);
        else group.rowsByValues.set(key, [row]);
      }
    }
    this.#groups = [...groups.values()];
  }

  /** The index does not cover a row's kind and context. `isInRowScope` checks those. */
  find(object: KubeObject, ref: ObjectRef, isInRowScope: (row: TableRow) => boolean): TableRow | undefined {
    const values = [
      ref.namespace ?? null,
      ref.name,
      this.#identityOf(ref.file),
      this.#identityOf(ref.build),
      annotationMapName(ref, this.#isForPodTemplate),
      ...this.#matchKeys.map((matchKey) =>
        textToCompare(matchKey, textOfValue(currentValue(object, matchKey)), object),
      ),
    ];
    const labels = readAnnotationsOrLabels(object, 'labels');
    const matchesObject = (row: TableRow) =>
      isInRowScope(row) && (row.selector?.conditions.every((condition) => conditionHolds(condition, labels)) ?? true);
    let firstMatch: TableRow | undefined;
    for (const group of this.#groups) {
      if (firstMatch && firstMatch.line < group.firstLine) break;
      const labelValues = group.labelKeys.map((key) => valueOfKey(labels, key));
      const row = group.rowsByValues.get(lookupKey(group, values, labelValues))?.find(matchesObject);
      if (row && (!firstMatch || row.line < firstMatch.line)) firstMatch = row;
    }
    return firstMatch;
  }

  #identityOf(file: string | undefined): string | undefined {
    if (file === undefined || !this.#hasPathColumn) return undefined;
    if (!this.#fileIdentities.has(file)) this.#fileIdentities.set(file, canonicalFilePath(file));
    return this.#fileIdentities.get(file);
  }
}

/**
 * The `=` and `in` conditions of a selector, sorted by key. If they have too many combinations of values, the shortest
 * lists are not indexed. That is safe, because `find` checks the whole selector afterwards.
 */
function conditionsToIndex(conditions: KeyCondition[]): KeyCondition[] {
  const equalities = conditions.filter(({ negated, values }) => !negated && values.length > 0);
  const maxEntries = MAX_ENTRIES_PER_VALUE * equalities.reduce((sum, { values }) => sum + values.length, 0);
  const indexed: KeyCondition[] = [];
  let entryCount = 1;
  for (const condition of equalities.sort((a, b) => b.values.length - a.values.length)) {
    if (entryCount * condition.values.length > maxEntries) continue;
    entryCount *= condition.values.length;
    indexed.push(condition);
  }
  return indexed.sort((a, b) => compareText(a.pattern, b.pattern));
}

/** Every way to pick one value from each condition. */
function valueCombinations(conditions: KeyCondition[]): string[][] {
  return conditions.reduce<string[][]>(
    (combinations, { values }) => combinations.flatMap((picked) => values.map((value) => [...picked, value])),
    [[]],
  );
}

function lookupKey({ positions }: RowGroup, values: CellValue[], labelValues: CellValue[]): string {
  return JSON.stringify([...labelValues, ...positions.map((position) => values[position])]);
}
