import { isRecord } from '../object.ts';
import type { ValuePath } from '../value-path.ts';

/** What is around a map. Its paths have `[]` in place of each list index, as in `/spec/rules/[]/match`. */
export interface Surroundings {
  path: string;
  /** Empty if the map is not at hand, as when a JSON patch points to one of its keys. */
  map: Record<string, unknown>;
  /** The map that has this one as a field. Empty if it is not at hand. */
  parent: Record<string, unknown>;
  /** All the maps above this one, outermost first. */
  ancestors: Record<string, unknown>[];
  /** The Kubernetes objects above this map, each with its own path to the map. A JSON patch does not tell the group. */
  objects: { group?: string; path: string }[];
}

/** The surroundings of the map at `path` in a document or an object. */
export function surroundingsOf(root: unknown, path: ValuePath): Surroundings {
  const ancestors: Record<string, unknown>[] = [];
  const objectStarts: { group?: string; offset: number }[] = [];
  let pathText = '';
  let value = root;
  let parent: Record<string, unknown> = {};
  for (const key of path) {
    parent = isRecord(value) ? value : {};
    if (key === 'value' && typeof parent.op === 'string' && typeof parent.path === 'string') {
      // The value of a JSON patch operation is evaluated at the place where the operation puts it.
      objectStarts.push({ offset: pathText.length });
      pathText += pointerAsPath(parent.path.split('/').slice(1));
      value = parent.value;
      parent = {};
      continue;
    }
    if (typeof parent.apiVersion === 'string' && typeof parent.kind === 'string')
      objectStarts.push({ group: parent.apiVersion.replace(/\/?[^/]*$/, ''), offset: pathText.length });
    if (isRecord(value)) ancestors.push(value);
    pathText += typeof key === 'number' ? '/[]' : `/${key}`;
    value = Array.isArray(value) ? value[Number(key)] : parent[key];
  }
  const objects = objectStarts.map(({ group, offset }) => ({ group, path: pathText.slice(offset) }));
  return { path: pathText, map: isRecord(value) ? value : {}, parent, ancestors, objects };
}

/** The little that the keys of a JSON pointer tell about the map to which they lead. */
export function surroundingsOfPointer(keys: string[]): Surroundings {
  const path = pointerAsPath(keys);
  return { path, map: {}, parent: {}, ancestors: [], objects: [{ path }] };
}

function pointerAsPath(keys: string[]): string {
  return keys.map((key) => (/^(\d+|-)$/.test(key) ? '/[]' : `/${key}`)).join('');
}
