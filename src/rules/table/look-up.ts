import { currentValue, type FieldKey } from '../../model/change.ts';
import { readField } from '../../model/field.ts';
import { type KubeObject, type ObjectRef, valueOfKey } from '../../model/object.ts';
import { conditionHolds, type KeyCondition } from '../../select/match.ts';
import { compareText } from '../../text/wording.ts';
import { fileIdentity, mapName } from './origin.ts';
import type { CellValue, TableRow } from './row.ts';

/** Limits a row's entries in the index, since several `in` lists multiply. */
const MAX_ENTRIES_PER_VALUE = 16;

/** The rows that compare the same things exactly, by the values that they want. Each list is in the sheet's order. */
interface Shape {
  /** Which of the namespace, the name, the file, the map and the `match` columns. */
  positions: number[];
  labels: string[];
  firstLine: number;
  rows: Map<string, TableRow[]>;
}

/** Finds the first row that fits, with one look-up for each shape of row, however many rows there are. */
export class RowIndex {
  readonly #shapes: Shape[];
  readonly #slots: FieldKey[];
  readonly #hasFiles: boolean;
  readonly #podTemplate: boolean;
  readonly #fileIdentities = new Map<string, string>();

  /** `slots` are what the `match` columns read. */
  constructor(rows: TableRow[], slots: FieldKey[], podTemplate = false) {
    this.#podTemplate = podTemplate;
    const shapes = new Map<string, Shape>();
    this.#hasFiles = rows.some(({ file }) => file !== undefined);
    for (const row of rows) {
      const wishes = [row.namespace, row.name, this.#identify(row.file), row.map, ...row.matches];
      const positions = [...wishes.keys()].filter((position) => wishes[position] !== undefined);
      const equalities = indexedConditions(row.selector?.conditions ?? []);
      const labels = equalities.map(({ pattern }) => pattern);
      const id = `${positions} ${labels}`;
      const shape = shapes.get(id) ?? { positions, labels, firstLine: row.line, rows: new Map() };
      shapes.set(id, shape);
      for (const labelValues of combinationsOf(equalities)) {
        const key = keyOf(shape, wishes, labelValues);
        const alike = shape.rows.get(key);
        if (alike) alike.push(row);
        else shape.rows.set(key, [row]);
      }
    }
    this.#shapes = [...shapes.values()];
    this.#slots = slots;
  }

  /** `isWithin` answers for a row's kind and context. */
  find(object: KubeObject, ref: ObjectRef, isInRuleScope: (row: TableRow) => boolean): TableRow | undefined {
    const values = [
      ref.namespace ?? null,
      ref.name,
      this.#identify(ref.file),
      mapName(ref, this.#podTemplate),
      ...this.#slots.map((slot) => currentValue(object, slot)),
    ];
    const labels = readField(object, 'labels');
    const fits = (row: TableRow) =>
      isInRuleScope(row) && (row.selector?.conditions.every((one) => conditionHolds(one, labels)) ?? true);
    let first: TableRow | undefined;
    for (const shape of this.#shapes) {
      if (first && first.line < shape.firstLine) break;
      const labelValues = shape.labels.map((key) => valueOfKey(labels, key));
      const row = shape.rows.get(keyOf(shape, values, labelValues))?.find(fits);
      if (row && (!first || row.line < first.line)) first = row;
    }
    return first;
  }

  #identify(file: string | undefined): string | undefined {
    if (file === undefined || !this.#hasFiles) return undefined;
    if (!this.#fileIdentities.has(file)) this.#fileIdentities.set(file, fileIdentity(file));
    return this.#fileIdentities.get(file);
  }
}

/** A selector's `=` and `in` conditions, by key. Past the limit, the shortest lists are left to the final check. */
function indexedConditions(conditions: KeyCondition[]): KeyCondition[] {
  const equalities = conditions.filter(({ negated, values }) => !negated && values.length > 0);
  const limit = MAX_ENTRIES_PER_VALUE * equalities.reduce((sum, { values }) => sum + values.length, 0);
  const indexed: KeyCondition[] = [];
  let entries = 1;
  for (const condition of equalities.sort((a, b) => b.values.length - a.values.length)) {
    if (entries * condition.values.length > limit) continue;
    entries *= condition.values.length;
    indexed.push(condition);
  }
  return indexed.sort((a, b) => compareText(a.pattern, b.pattern));
}

function combinationsOf(conditions: KeyCondition[]): string[][] {
  return conditions.reduce<string[][]>(
    (combinations, { values }) => combinations.flatMap((earlier) => values.map((value) => [...earlier, value])),
    [[]],
  );
}

function keyOf({ positions }: Shape, values: CellValue[], labelValues: CellValue[]): string {
  return JSON.stringify([...labelValues, ...positions.map((position) => values[position])]);
}
