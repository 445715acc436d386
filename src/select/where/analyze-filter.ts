import { type Field, fieldPath } from '../../model/field.ts';
import { type FieldPath, isFieldPath, type WhereFilter } from './syntax.ts';

/** The annotation keys that the filter's paths name. `field` chooses between the object's and the pod template's. */
export function annotationKeysInFilter(filter: WhereFilter, field: Field): string[] {
  const annotationMapPaths = ['Deployment', 'CronJob', 'PodTemplate'].map((kind) => fieldPath(kind, field).join('.'));
  return rootPathsInFilter(filter).flatMap((path) => {
    const keys = path.map((step) => (step.type === 'key' ? step.key : undefined));
    const key = keys.pop();
    return key !== undefined && annotationMapPaths.includes(keys.join('.')) ? [key] : [];
  });
}

/** Whether one of the filter's paths is exactly these keys. */
export function filterReadsExactPath(filter: WhereFilter, keys: string[]): boolean {
  return rootPathsInFilter(filter).some(
    (path) =>
      path.length === keys.length && path.every((step, depth) => step.type === 'key' && step.key === keys[depth]),
  );
}

/**
 * The first two keys of each path. The result is shorter for a path that has a wildcard, an index or a filter there.
 */
export function leadingKeysOfPaths(filter: WhereFilter): string[][] {
  return rootPathsInFilter(filter).map(([first, second]) => {
    if (first?.type !== 'key' || first.key.includes('.')) return [];
    return second?.type === 'key' ? [first.key, second.key] : [first.key];
  });
}

export function filterReadsOnlyMetadata(filter: WhereFilter): boolean {
  return rootPathsInFilter(filter).every(
    ([first]) => first?.type === 'key' && ['metadata', 'kind', 'apiVersion'].includes(first.key),
  );
}

/** Whether the filter, or any filter inside it, uses the `!~` operator. */
export function hasNegatedRegex(filter: WhereFilter): boolean {
  if ('operands' in filter) return filter.operands.some(hasNegatedRegex);
  if (filter.type === 'not') return hasNegatedRegex(filter.operand);
  if (filter.type === 'regex' && filter.negated) return true;
  return rootPathsInFilter(filter).some((path) =>
    path.some((step) => step.type === 'filter' && hasNegatedRegex(step.filter)),
  );
}

/**
 * The filter's paths from the root of the object. Paths inside a `[?(…)]` are left out, because they start at an item.
 */
function rootPathsInFilter(filter: WhereFilter): FieldPath[] {
  switch (filter.type) {
    case 'and':
    case 'or':
      return filter.operands.flatMap(rootPathsInFilter);
    case 'not':
      return rootPathsInFilter(filter.operand);
    case 'compare':
      return [filter.left, filter.right].filter(isFieldPath);
    default:
      return [filter.path];
  }
}
