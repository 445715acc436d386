import type { Outcome } from '../model/decision.ts';
import { isPrefixPattern, patternMatchesKey } from '../model/keys.ts';
import { getPath } from '../model/object.ts';
import { doubleQuoted, printable } from '../text/printable.ts';
import { compareText } from '../text/wording.ts';

export const NONE = '<none>';

/** A value as it is, or in quotes where it could be misread. */
export function formatValue(value: string | null): string {
  if (value === null) return NONE;
  const isPlain = /^[^\s"](.*\S)?$/.test(value) && value !== NONE && printable(value) === value;
  return isPlain ? value : doubleQuoted(value);
}

export function isPathColumn(name: string): boolean {
  return name.startsWith('.');
}

/** One column for each key and path, and for each key that a prefix covers on any of the objects. */
export function columnNames(outcomes: Outcome[], patterns: string[]): string[] {
  const isOpen = (pattern: string) => isPrefixPattern(pattern) && !isPathColumn(pattern);
  const keys = patterns.some(isOpen)
    ? outcomes.flatMap(({ annotations, shown }) => Object.keys({ ...annotations, ...shown }))
    : [];
  const found = [...new Set(keys)].sort(compareText);
  return [
    ...new Set(patterns.flatMap((one) => (isOpen(one) ? found.filter((key) => patternMatchesKey(one, key)) : one))),
  ];
}

/** As it was found. Several values have commas between, as in kubectl's custom columns. */
export function foundValue({ annotations, shown }: Outcome, name: string): string | null {
  const value = getPath(shown, [name]) ?? getPath(annotations, [name]) ?? null;
  return value === null ? null : [value].flat().map(textOf).join(',');
}

function textOf(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
