import type { ValuePath } from '../value-path.ts';
import { isCondition } from './conditions.ts';
import { type Surroundings, surroundingsOf, surroundingsOfPointer } from './surroundings.ts';
import { isUnrelated } from './unrelated.ts';

/**
 * What a map that is called `annotations` is for.
 * - `annotations`: it holds Kubernetes annotations, or becomes them when it is built or applied.
 * - `condition`: a policy or a selector compares objects with it. An edit would change which objects it matches.
 * - `unrelated`: it only has the same name, as an alert's annotations and a schema's properties do.
 */
export type MapRole = 'annotations' | 'condition' | 'unrelated';

/** A Kyverno pattern may put the name in an anchor, as in `=(annotations)`. */
export function isAnnotationMapName(key: unknown): boolean {
  return (
    typeof key === 'string' && (key === 'annotations' || key.endsWith('Annotations') || key.endsWith('(annotations)'))
  );
}

/** The role of the map at `path` in a document or an object. */
export function roleOfMap(root: unknown, path: ValuePath): MapRole {
  const isOwnMap = path.length === 2 && path[0] === 'metadata' && path[1] === 'annotations';
  return isOwnMap ? 'annotations' : roleIn(surroundingsOf(root, path));
}

/** The role of the map that a JSON patch operation points to. `keys` are the parts of the pointer, up to that map. */
export function roleOfPatchedMap(keys: string[]): MapRole {
  return roleIn(surroundingsOfPointer(keys));
}

function roleIn(surroundings: Surroundings): MapRole {
  if (isUnrelated(surroundings)) return 'unrelated';
  return isCondition(surroundings) ? 'condition' : 'annotations';
}
