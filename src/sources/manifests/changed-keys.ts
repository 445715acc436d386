import type { KeyEdit } from '../../manifests/kustomize/affected-operations.ts';
import type { ObjectIdentity } from '../../manifests/kustomize/patch-target.ts';
import { manifestOfOwnMap } from '../../manifests/nested/enclosing-object.ts';
import { identityOf } from '../../manifests/nested/map-position.ts';
import { type Change, fieldKeyPath } from '../../model/change.ts';
import { podTemplatePath, readAnnotationsOrLabels } from '../../model/field.ts';
import { isRecord, type KubeObject } from '../../model/object.ts';
import { pathStartsWith, type ValuePath, valueAtPath } from '../../model/value-path.ts';
import { isCommonAnnotations, positionOfChangedMap } from './changed-maps.ts';
import type { ManifestTarget } from './manifest-target.ts';

export interface ChangedKey extends KeyEdit {
  change: Change;
  /** The other two only add to an object, which may get the same key from elsewhere. */
  writtenIn: 'object' | 'patch' | 'commonAnnotations';
}

const COMMON_ANNOTATION_PARENTS = [[], podTemplatePath('Deployment'), podTemplatePath('CronJob')];

/** What the changes of one match do to the objects that kustomize builds from it. */
export function keyChangesInBuiltObjects(target: ManifestTarget, changes: Change[]): ChangedKey[] {
  const located = changes.flatMap((change) => (change.deletion ? [] : { change, ...locate(target, change) }));
  const emptied = emptiedMapsOf(located);
  return located.flatMap(({ change, object, writtenIn, path }): ChangedKey | ChangedKey[] => {
    const isRemoval = change.to === null;
    const emptiedMaps = isRemoval ? emptied.filter((map) => pathStartsWith(path, map)) : [];
    if (writtenIn !== 'commonAnnotations') return { change, object, writtenIn, isRemoval, path, emptiedMaps };
    return COMMON_ANNOTATION_PARENTS.map((parent) => {
      const map = [...parent, 'metadata', 'annotations'];
      const isEmptied = emptiedMaps.length > 0;
      return { change, object, writtenIn, isRemoval, path: [...map, change.key], emptiedMaps: isEmptied ? [map] : [] };
    });
  });
}

interface KeyLocation extends Pick<ChangedKey, 'object' | 'writtenIn' | 'path'> {
  /** The value that `path` starts from. */
  root: unknown;
}

function locate(target: ManifestTarget, change: Change): KeyLocation {
  const { manifest, map } = target;
  const pathTo = (mapPath: ValuePath) => [...mapPath.map(String), change.key];
  if (manifest && map.nestedPath.length === 1 && !map.jsonPatchField) {
    const root = manifest.object;
    const path = manifestOfOwnMap(target)
      ? fieldKeyPath(root.kind, change).map(String)
      : pathTo(map.nestedPath.flat().slice(manifest.path.length));
    return manifest.isPatch
      ? { root, path, object: identityOf(root), writtenIn: 'patch' }
      : { root, path, object: identityOfObject(root), writtenIn: 'object' };
  }
  const position = positionOfChangedMap(target, change);
  const { apiVersion, kind, name, value: root } = position;
  const path = pathTo(position.path);
  return isCommonAnnotations(target, position)
    ? { root, path, object: {}, writtenIn: 'commonAnnotations' }
    : { root, path, object: { apiVersion, kind, name }, writtenIn: 'patch' };
}

function identityOfObject(object: KubeObject): ObjectIdentity {
  return {
    namespace: object.metadata.namespace || 'default',
    labels: readAnnotationsOrLabels(object, 'labels'),
    annotations: readAnnotationsOrLabels(object, 'annotations'),
    ...identityOf(object),
  };
}

/** The maps that lose all their keys and get no new one, and the maps that hold nothing but those. */
function emptiedMapsOf(located: (KeyLocation & { change: Change })[]): string[][] {
  // Most edits set or rename a key, which empties nothing.
  const writtenFields = located.filter(({ change }) => change.to !== null).map(({ change }) => change.field);
  if (located.every(({ change: { field } }) => field !== 'spec' && writtenFields.includes(field))) return [];

  const idOf = (path: string[]) => path.join('\n');
  const removals = located.filter(({ change }) => change.to === null);
  const written = new Set(located.flatMap(({ change, path }) => (change.to === null ? [] : idOf(path.slice(0, -1)))));
  const removed = new Set(removals.map(({ path }) => idOf(path)));
  const emptied: string[][] = [];
  for (const { root, path } of removals) {
    for (let map = path.slice(0, -1); map.length > 0; map = map.slice(0, -1)) {
      const value = valueAtPath(root, map);
      if (!isRecord(value) || written.has(idOf(map)) || removed.has(idOf(map))) break;
      if (!Object.keys(value).every((key) => removed.has(idOf([...map, key])))) break;
      removed.add(idOf(map));
      emptied.push(map);
    }
  }
  return emptied;
}
