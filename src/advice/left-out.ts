import { computeWrites } from '../edit/changes.ts';
import type { Edit } from '../edit/edit.ts';
import type { Notice } from '../errors.ts';
import { readField } from '../model/field.ts';
import { isPrefix } from '../model/keys.ts';
import { type KubeObject, refOf, valueAt } from '../model/object.ts';
import { compileSelection, type Selection } from '../select/selection.ts';
import { Tally } from './tally.ts';

/** Notices where one edit flag keeps another from an object or a key that it would have edited alone. */
export class LeftOut {
  readonly #selection: Selection;
  readonly #edits: Edit[];
  readonly #tally = new Tally();
  readonly #mixesExactAndPrefix: boolean;
  readonly #tables: { key: string; values: Set<string> }[] = [];
  readonly #withoutTables?: Selection;

  constructor(selection: Selection, edits: Edit[]) {
    this.#selection = selection;
    this.#edits = edits;
    this.#mixesExactAndPrefix = new Set(edits.map(({ key }) => isPrefix(key))).size > 1;
    if (selection.spec.mapped.length > 1) {
      this.#tables = selection.spec.mapped.map(({ key, values }) => ({ key, values: new Set(values) }));
      this.#withoutTables = compileSelection({ ...selection.spec, mapped: [] });
    }
  }

  seeMatch(object: KubeObject): void {
    if (!this.#mixesExactAndPrefix) return;
    for (const { edit, by, key, dropped } of computeWrites(object, this.#edits, this.#selection.field).exceptions) {
      const message = dropped
        ? `${by.flag} takes the place of a value that ${edit.flag} would move, so that value is dropped`
        : `${by.flag} keeps a key out of ${edit.flag}, so that key is not ${edit.action === 'copy' ? 'copied' : 'moved'}`;
      const hints = ['To apply one edit to the result of the other, give each a run of its own.'];
      this.#tally.add(refOf(object), { message, hints }, `, key ${key}`);
    }
  }

  seeMiss(object: KubeObject): void {
    if (!this.#withoutTables) return;
    const annotations = readField(object, this.#selection.field);
    const unknown = this.#tables.filter(({ key, values }) => !values.has(valueAt(annotations, key) ?? ''));
    if (unknown.length === this.#tables.length || !this.#withoutTables.matches(object)) return;
    const message = 'left out, as one --map knows its value and another does not';
    const hints = ['Every --map selects. To apply each wherever it can, give each a run of its own.'];
    this.#tally.add(refOf(object), { message, hints }, `, key ${unknown[0]?.key}`);
  }

  notices(): Notice[] {
    return this.#tally.notices();
  }
}
