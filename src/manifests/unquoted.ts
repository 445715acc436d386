import { computeWrites } from '../edit/changes.ts';
import type { Edit } from '../edit/edit.ts';
import type { Notice } from '../errors.ts';
import type { Change, Verdict } from '../model/change.ts';
import type { Field } from '../model/field.ts';
import type { Manifest } from './manifest.ts';

const notAString = {
  message: 'an annotation or label is not a string, which kubectl will reject',
  hints: ['Quote its value.'],
};
const nullCopied = {
  message: 'an annotation that is null is carried over as an empty string',
  hints: ['If the file is a patch that deletes the key, make the new key null by hand.'],
};

/** A bare `true` is matched as "true", but is not yet that string, so an edit that asks for it has a change to make. */
export function withQuoting(verdict: Verdict, { object, unquoted }: Manifest, edits: Edit[], field: Field): Verdict {
  if (unquoted.length === 0 || !['planned', 'unchanged'].includes(verdict.result)) return verdict;
  const bare = new Set(unquoted.map(idOf));
  const quotings = computeWrites(object, edits, field).writes.flatMap(({ change, edit }) =>
    change.from === change.to && edit.action !== 'rewrite' && bare.has(idOf(change)) ? change : [],
  );
  return quotings.length > 0 ? { ...verdict, result: 'planned', changes: [...verdict.changes, ...quotings] } : verdict;
}

/** What to say of the values that are not strings, given the changes, with a key for an example. */
export function unquotedWarnings({ unquoted }: Manifest, changes: Change[]): { cause: Notice; key: string }[] {
  if (unquoted.length === 0) return [];
  const changed = new Set(changes.map(idOf));
  const sources = new Set(changes.map(({ source }) => source));
  const rejected = unquoted.find((entry) => entry.value !== null && !changed.has(idOf(entry)));
  const copied = unquoted.find(({ field, key, value }) => field !== 'labels' && value === null && sources.has(key));
  return [
    ...(rejected ? [{ cause: notAString, key: rejected.key }] : []),
    ...(copied ? [{ cause: nullCopied, key: copied.key }] : []),
  ];
}

export function idOf({ field, key }: Pick<Change, 'field' | 'key'>): string {
  return `${field} ${key}`;
}
