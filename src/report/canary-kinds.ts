import { typeName } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import { listFirstFew } from '../text/wording.ts';
import { isBeyondLimit } from './listed-results.ts';

const MAX_MISSED_KINDS = 5;

/** `--limit` takes objects in order, so in a run with several kinds it may try only kinds that prove little. */
export function describeCanaryKinds(results: ObjectResult[]): string[] {
  const deferred = typesOf(results.filter(isBeyondLimit));
  if (deferred.length === 0) return [];
  const covered = typesOf(results.filter(({ result }) => result === 'planned' || result === 'changed'));
  const missed = deferred.filter((type) => !covered.includes(type));
  if (covered.length === 0 || covered.length + missed.length === 1) return [];
  const notCovered = missed.length > 0 ? ` It does not try ${listFirstFew(missed, MAX_MISSED_KINDS)}.` : '';
  return [
    `Note: this canary covers ${covered.join(', ')}.${notCovered}`,
    `  For a canary of one kind, name only its resource type in the command, such as ${missed[0] ?? deferred[0]}.`,
  ];
}

function typesOf(results: ObjectResult[]): string[] {
  return [...new Set(results.map(({ ref }) => typeName(ref)))];
}
