import type { ValuePath } from '../../model/value-path.ts';
import { layerOfMap } from './map-marks.ts';
import { type Mark, newMarkId, rewriteAt } from './markers.ts';
import { isInInnerPart, pathBelow, type SourcePart } from './source-documents.ts';

/** Each scalar in a map that is typed as `text` gets its ID as a suffix, which shows where the build copies it to. */
export function marksOfScalars(part: SourcePart, text: string): Mark[] {
  const marks: Mark[] = [];
  function walk(value: unknown, path: ValuePath): void {
    if (typeof value === 'object') {
      const children = Array.isArray(value) ? value.entries() : Object.entries(value ?? {});
      for (const [key, child] of children) walk(child, [...path, key]);
      return;
    }
    const key = path.at(-1);
    if (typeof key !== 'string' || part.textAt(path) !== text || isInInnerPart(part, path)) return;
    const id = newMarkId();
    const layer = { ...layerOfMap(part, path.slice(0, -1), [key]), kind: 'scalar' as const };
    const rewrite = rewriteAt({ ...layer, nestedPath: pathBelow(part.place, path) }, () => text + id);
    marks.push({ id, file: layer.file, layer, rewrite });
  }
  walk(part.value, []);
  return marks;
}
