import { type Change, idOf } from '../model/change.ts';
import type { Field } from '../model/field.ts';
import type { Outcome } from '../model/verdict.ts';
import { printable } from '../printable.ts';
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
  const removals = new Map(visible.filter(({ to }) => to === null).map((change) => [idOf(change), change]));
  const renamed = new Set<Change>();
  const pairs = visible.map((change, index): Pair => {
    const old = change.from === null ? originOf(outcome.changes[index] as Change, removals) : undefined;
    if (!old) return change;
    removals.delete(idOf(old));
    renamed.add(old);
    return { ...change, old: old.key, from: old.from };
  });
  return pairs.filter((_, index) => !renamed.has(visible[index] as Change));
}

/** `pod template old.io/x → new.io/x` */
export function describeKey({ field, key, old }: Pair): string {
  return printable(`${fieldLabels[field]}${old === undefined ? '' : `${old} → `}${key}`);
}

/** A stored plan does not say what was a rename, so there the values tell, and then the names. */
function originOf({ field, key, to, source, renamed }: Change, removals: Map<string, Change>): Change | undefined {
  if (source !== undefined && renamed !== false) return removals.get(idOf({ field, key: source }));
  if (renamed === false) return undefined;
  const alike = [...removals.values()].filter((removal) => removal.field === field && removal.from === to);
  return alike.find((removal) => removal.key.split('/').at(-1) === key.split('/').at(-1)) ?? alike[0];
}
