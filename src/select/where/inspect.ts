import { type Field, fieldPath } from '../../model/field.ts';
import { type FieldPath, type Filter, isPath } from './syntax.ts';

/** The keys of `field` that the filter names. */
export function annotationKeys(filter: Filter, field: Field): string[] {
  const parents = ['Deployment', 'CronJob', 'PodTemplate'].map((kind) => fieldPath(kind, field).join('.'));
  return pathsOf(filter).flatMap((path) => {
    const keys = path.map((step) => (step.type === 'key' ? step.key : undefined));
    const key = keys.pop();
    return key !== undefined && parents.includes(keys.join('.')) ? [key] : [];
  });
}

/** Whether one of the filter's paths is exactly these keys. */
export function namesPath(filter: Filter, keys: string[]): boolean {
  return pathsOf(filter).some(
    (path) =>
      path.length === keys.length && path.every((step, depth) => step.type === 'key' && step.key === keys[depth]),
  );
}

/** The first two keys of each path, as far as they are plain keys. */
export function pathStems(filter: Filter): string[][] {
  return pathsOf(filter).map(([first, second]) => {
    if (first?.type !== 'key' || first.key.includes('.')) return [];
    return second?.type === 'key' ? [first.key, second.key] : [first.key];
  });
}

export function readsOnlyMetadata(filter: Filter): boolean {
  return pathsOf(filter).every(
    ([first]) => first?.type === 'key' && ['metadata', 'kind', 'apiVersion'].includes(first.key),
  );
}

/** Whether it has a `!~`, at any depth. */
export function hasNegatedRegex(filter: Filter): boolean {
  if ('operands' in filter) return filter.operands.some(hasNegatedRegex);
  if (filter.type === 'not') return hasNegatedRegex(filter.operand);
  if (filter.type === 'regex' && filter.negated) return true;
  return pathsOf(filter).some((path) => path.some((step) => step.type === 'filter' && hasNegatedRegex(step.filter)));
}

/** The paths that start at the object. Those of a nested filter start below one of these. */
function pathsOf(filter: Filter): FieldPath[] {
  switch (filter.type) {
    case 'and':
    case 'or':
      return filter.operands.flatMap(pathsOf);
    case 'not':
      return pathsOf(filter.operand);
    case 'compare':
      return [filter.left, filter.right].filter(isPath);
    default:
      return [filter.path];
  }
}
