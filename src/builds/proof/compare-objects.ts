import { isDeepStrictEqual } from 'node:util';
import { describeValuePath } from '../../model/annotation-maps/path.ts';
import { isAnnotationMapName } from '../../model/annotation-maps/role.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../../model/object.ts';
import type { ValuePath } from '../../model/value-path.ts';
import { groupBy } from '../../util/group-by.ts';

export interface Difference {
  /** The position of the expected object. It is absent for an object that was not expected at all. */
  index?: number;
  object: KubeObject;
  /** It is empty if the whole object is missing or new. */
  path: ValuePath;
  expected: unknown;
  actual: unknown;
}

/** What differs between two outputs of a build. The order of the objects does not count. */
export function compareObjects(expected: KubeObject[], actual: KubeObject[]): Difference[] {
  const unpaired = { expected: new Map(expected.entries()), actual: new Set(actual) };
  const differences: Difference[] = [];

  // An object whose name is random, or ends in a hash, is paired with the most similar one of its kind.
  for (const idOf of [fullId, ({ kind }: KubeObject) => kind]) {
    const actualById = groupBy([...unpaired.actual], idOf);
    const pairs = [...unpaired.expected].flatMap(([index, object]) =>
      (actualById.get(idOf(object)) ?? []).map((other) => ({
        index,
        object,
        other,
        paths: differingPaths(object, other, []),
      })),
    );
    for (const { index, object, other, paths } of pairs.sort((a, b) => a.paths.length - b.paths.length)) {
      if (!unpaired.expected.has(index) || !unpaired.actual.delete(other)) continue;
      unpaired.expected.delete(index);
      for (const path of paths)
        differences.push({
          index,
          object,
          path,
          expected: getFieldByPath(object, path),
          actual: getFieldByPath(other, path),
        });
    }
  }
  return [
    ...differences,
    ...[...unpaired.expected].map(([index, object]) => ({
      index,
      object,
      path: [],
      expected: object,
      actual: undefined,
    })),
    ...[...unpaired.actual].map((object) => ({ object, path: [], expected: undefined, actual: object })),
  ];
}

/** A string that identifies one value of one object in a build. */
export function valueId(index: number | undefined, path: ValuePath): string {
  return `${index} ${describeValuePath(path)}`;
}

function fullId({ apiVersion, kind, metadata }: KubeObject): string {
  return JSON.stringify([apiVersion, kind, metadata.namespace, metadata.name]);
}

function differingPaths(a: unknown, b: unknown, path: ValuePath): ValuePath[] {
  if (isDeepStrictEqual(a, b)) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.flatMap((item, index) => differingPaths(item, b[index], [...path, index]));
  const [mapA, mapB] = [a ?? {}, b ?? {}];
  if (!isRecord(mapA) || !isRecord(mapB)) return [path];
  const keys = [...new Set([...Object.keys(mapA), ...Object.keys(mapB)])];
  // For metadata, an empty map, `null` and no map mean the same. Elsewhere they may not, as with `emptyDir: {}`.
  const name = path.at(-1);
  if (keys.length === 0) return isAnnotationMapName(name) || name === 'labels' || name === 'metadata' ? [] : [path];
  return keys.flatMap((key) =>
    differingPaths(getFieldByPath(mapA, [key]), getFieldByPath(mapB, [key]), [...path, key]),
  );
}
