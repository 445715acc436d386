import { parseYaml } from '../../formats/yaml.ts';
import { isRecord, type StringMap } from '../../model/object.ts';
import { DELETION } from '../edit/scalars.ts';
import type { SourceDocument } from '../read/documents.ts';
import { isUnrendered, spelling } from '../read/manifest.ts';
import { valueAtPath, type YamlPath } from '../read/paths.ts';
import { embeddedIn } from './embedded.ts';
import { parsePointer } from './pointer.ts';
import type { Route } from './route.ts';

/** Annotations, wherever they are written. */
export interface AnnotationMap {
  route: Route;
  /** As typed. A key that is being deleted, or only referred to, has `DELETION`. */
  entries: StringMap;
  /** For the one key of a JSON patch operation, which `route` then leads to: the field that names the key. */
  pointer?: 'path' | 'from';
}

const DATA = new Set(['data', 'stringData', 'binaryData']);
const PATCH_KEYS = new Set<unknown>(['patch', 'patches', 'jsonOp']);

export function namesAnnotations(key: unknown): boolean {
  return typeof key === 'string' && (key === 'annotations' || key.endsWith('Annotations'));
}

/** Every annotation map of a document, in order. A map that aliases share comes once for each use. */
export function annotationMapsIn(source: Pick<SourceDocument, 'text' | 'value'>): AnnotationMap[] {
  return mapsIn(source, [], []);
}

function mapsIn(source: Pick<SourceDocument, 'text' | 'value'>, outer: Route, start: YamlPath): AnnotationMap[] {
  if (!source.text.includes('nnotations') || isUnrendered(source)) return [];
  const maps: AnnotationMap[] = [];
  const path: YamlPath = [];
  const isSchema = isRecord(source.value) && String(source.value.$schema).includes('json-schema.org');
  const here = (...more: YamlPath): Route => [...outer, [...start, ...path, ...more]];
  let asText: unknown;

  /** `1.10` is not `1.1`. */
  function typed(value: unknown, ...more: YamlPath): string {
    if (typeof value === 'string' || value === null) return value ?? DELETION;
    asText ??= parseYaml(source.text, { asText: true });
    return spelling(valueAtPath(asText, [...path, ...more]) ?? value);
  }

  function addMap(map: Record<string, unknown>, ...more: YamlPath): void {
    const entries = Object.entries(map).map(([key, value]) => [key, typed(value, ...more, key)]);
    maps.push({ route: here(...more), entries: Object.fromEntries(entries) });
  }

  function addOperation(operation: Record<string, unknown>): void {
    for (const pointer of ['path', 'from'] as const) {
      const steps = parsePointer(operation[pointer]);
      const value = pointer === 'path' ? (operation.value ?? null) : null;
      if (namesAnnotations(steps.at(-1)) && isRecord(value)) addMap(value, 'value');
      else if (namesAnnotations(steps.at(-2))) {
        maps.push({ route: here(), entries: { [steps.at(-1) as string]: typed(value, 'value') }, pointer });
      }
    }
  }

  function visit(value: unknown): void {
    if (typeof value === 'string' && holdsYaml(path)) {
      const { documents, unmask } = embeddedIn(value);
      for (const map of documents.flatMap((inner, index) => mapsIn(inner, here(), [index]))) {
        const entries = Object.entries(map.entries).map(([key, held]) => [unmask(key), unmask(held)]);
        maps.push({ ...map, entries: Object.fromEntries(entries) });
      }
    }
    if (typeof value !== 'object' || value === null) return;
    if (isRecord(value) && namesAnnotations(path.at(-1))) addMap(value);
    if (isRecord(value) && typeof path.at(-1) === 'number' && typeof value.op === 'string') addOperation(value);

    const holdsData = isRecord(value) && (value.kind === 'ConfigMap' || value.kind === 'Secret');
    for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (key === 'openAPIV3Schema' || (holdsData && DATA.has(key as string))) continue;
      path.push(key);
      visit(child);
      path.pop();
    }
  }

  if (!isSchema) visit(source.value);
  return maps;
}

/** An inline patch of kustomize, Flux or Argo CD, or the Helm values of an Argo CD Application. */
export function holdsYaml(path: YamlPath): boolean {
  const [parent, key] = [path.at(-2), path.at(-1)];
  return PATCH_KEYS.has(key) || parent === 'patchesStrategicMerge' || (parent === 'helm' && key === 'values');
}
