import { currentValue, type Slot } from '../../model/change.ts';
import { readField } from '../../model/field.ts';
import type { KubeObject, ObjectRef } from '../../model/object.ts';
import { holds } from '../../select/match.ts';
import type { Row, Wish } from './row.ts';

/** The rows that compare the same things exactly, by the values that they want. Each list is in the sheet's order. */
interface Shape {
  /** Which of the namespace, the name and the `match` columns. */
  positions: number[];
  label?: string;
  firstLine: number;
  rows: Map<string, Row[]>;
}

/** Finds the first row that fits, with one look-up for each shape of row, however many rows there are. */
export class RowIndex {
  readonly #shapes: Shape[];
  readonly #slots: Slot[];

  /** `slots` are what the `match` columns read. */
  constructor(rows: Row[], slots: Slot[]) {
    const shapes = new Map<string, Shape>();
    for (const row of rows) {
      const wishes = [row.namespace, row.name, ...row.matches];
      const positions = [...wishes.keys()].filter((position) => wishes[position] !== undefined);
      const equality = row.selector?.conditions.find(({ negated, values }) => !negated && values.length > 0);
      const id = `${positions} ${equality?.pattern ?? ''}`;
      const shape = shapes.get(id) ?? { positions, label: equality?.pattern, firstLine: row.line, rows: new Map() };
      shapes.set(id, shape);
      for (const label of equality?.values ?? [null]) {
        const key = keyOf(shape, wishes, label);
        const alike = shape.rows.get(key);
        if (alike) alike.push(row);
        else shape.rows.set(key, [row]);
      }
    }
    this.#shapes = [...shapes.values()];
    this.#slots = slots;
  }

  /** `isWithin` answers for a row's kind and context. */
  find(object: KubeObject, ref: ObjectRef, isWithin: (row: Row) => boolean): Row | undefined {
    const values = [ref.namespace ?? null, ref.name, ...this.#slots.map((slot) => currentValue(object, slot))];
    const labels = readField(object, 'labels');
    const fits = (row: Row) => isWithin(row) && (row.selector?.conditions.every((one) => holds(one, labels)) ?? true);
    let first: Row | undefined;
    for (const shape of this.#shapes) {
      if (first && first.line < shape.firstLine) break;
      const label = shape.label === undefined ? null : currentValue(object, { field: 'labels', key: shape.label });
      const row = shape.rows.get(keyOf(shape, values, label))?.find(fits);
      if (row && (!first || row.line < first.line)) first = row;
    }
    return first;
  }
}

function keyOf({ positions }: Shape, values: Wish[], label: string | null): string {
  return JSON.stringify([label, ...positions.map((position) => values[position])]);
}
