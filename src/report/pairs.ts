import { type Change, renameSource } from '../model/change.ts';
import type { Outcome } from '../model/decision.ts';
import type { Field } from '../model/field.ts';
import { printable } from '../text/printable.ts';
import { visibleChanges } from './changes.ts';

/** A change as a reader thinks of it: a rename is one, which goes from the value of `old`. */
export type Pair = Pick<Change, 'field' | 'key' | 'from' | 'to'> & { old?: string };

const fieldLabels: Record<Field, string> = {
  annotations: '',
  labels: 'label ',
  'template.annotations': 'pod template ',
  'template.labels': 'pod template label ',
  spec: '.spec.',
};

export function pairsOf(outcome: Outcome): Pair[] {
  const visible = visibleChanges(outcome);
  const removals = new Set(visible.filter(({ to }) => to === null));
  const renamed = new Set<Change>();
  const pairs = visible.map((change, index): Pair => {
    const old = change.from === null ? renameSource(outcome.changes[index] as Change, [...removals]) : undefined;
    if (!old) return change;
    removals.delete(old);
    renamed.add(old);
    return { ...change, old: old.key, from: old.from };
  });
  return pairs.filter((_, index) => !renamed.has(visible[index] as Change));
}

/** `pod template old.io/x → new.io/x` */
export function describeKey({ field, key, old }: Pair): string {
  return printable(`${fieldLabels[field]}${old === undefined ? '' : `${old} → `}${key}`);
}
