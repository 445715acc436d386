import { parseJsonPointer } from '../../manifests/nested/json-pointer.ts';
import { isAnnotationMapName } from '../../model/annotation-maps/role.ts';
import { walkValues } from '../../model/annotation-maps/walk.ts';
import { fieldPath, hasPodTemplate, isInMetadata, mapFields, podTemplatePath } from '../../model/field.ts';
import { isRecord, type KubeObject } from '../../model/object.ts';
import { specPath } from '../../model/spec.ts';
import { pathStartsWith, type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { Layer, LayerKind, SourcePlace } from './layer.ts';
import { addEntries, addOperations, type Mark, markerEntries, newMarkId, rewriteAt } from './markers.ts';
import { isInInnerPart, pathBelow, type SourcePart } from './source-documents.ts';

type Operation = Record<string, unknown>;

const GENERATOR_LISTS = ['configMapGenerator', 'secretGenerator'];
const KINDS_IN_KUSTOMIZATION: Record<string, LayerKind> = {
  generatorOptions: 'generator options',
  helmCharts: 'values',
};

/** The marks for a document itself, and for each of its maps of annotations or labels. */
export function marksOfMaps(part: SourcePart): Mark[] {
  const { place, value } = part;
  const isDocument = ['manifest', 'strategic patch', 'json patch'].includes(place.kind);
  const document = isDocument ? place : undefined;
  const generators = generatorsIn(part);

  function markMap(path: ValuePath): Mark {
    const generator = generators.find((found) => pathStartsWith(path, found.path));
    const kindInKustomization = place.kind === 'common' ? KINDS_IN_KUSTOMIZATION[String(path[0])] : undefined;
    const layer = { ...layerOfMap(part, path), kind: generator?.place.kind ?? kindInKustomization ?? place.kind };
    const id = newMarkId();
    const rewrite = rewriteAt(layer, addEntries(markerEntries(id, keysOf(layer))));
    return { id, file: place.file, layer, document: generator?.place ?? document, rewrite };
  }

  const absentMaps = [
    ...(place.kind === 'manifest' || place.kind === 'strategic patch' ? pathsOfObjectMaps(part) : []),
    ...generators.flatMap(({ path }) => ['annotations', 'labels'].map((name) => [...path, 'options', name])),
  ].filter((path) => isAbsent(part, path));
  const marks = [...pathsOfMaps(part).filter((path) => !isInInnerPart(part, path)), ...absentMaps].map(markMap);
  if (document) marks.push(markTop(part, []));
  if (place.kind === 'json patch') marks.push(...(value as Operation[]).flatMap((_, at) => marksOfOperation(part, at)));
  return marks;
}

/** The marks for the places in a manifest or a patch that set or delete a field below `spec`. */
export function marksOfSpecField(part: SourcePart, specKey: string): Mark[] {
  const { place, value } = part;
  const path = specPath(specKey);
  const name = path.at(-1) as string;
  const layerAt = (fieldAt: ValuePath) =>
    valueAtPath(value, fieldAt) === undefined ? [] : [layerOfMap(part, fieldAt.slice(0, -1), [name])];

  let layers: Layer[] = [];
  if (place.kind === 'manifest' || place.kind === 'strategic patch') layers = layerAt(path);
  if (place.kind === 'json patch') {
    layers = (value as Operation[]).flatMap((operation, index) => {
      const keys = parseJsonPointer(operation.path).slice(1);
      if (operation.op === 'test' || !pathStartsWith(path, keys)) return [];
      if (keys.length === path.length) return layerOfOperation(part, index, 'path');
      return layerAt([index, 'value', ...path.slice(keys.length)]);
    });
  }
  return layers.map((layer) => ({ ...markTop(part, [specKey]), layer, specKey }));
}

export function keysOf({ entries, deletedKeys }: Layer): string[] {
  return [...Object.keys(entries), ...deletedKeys];
}

export function layerOfMap(part: SourcePart, path: ValuePath, onlyKeys?: string[]): Layer {
  const map = valueAtPath(part.value, path);
  const place = { ...part.place, nestedPath: pathBelow(part.place, path) };
  if (!isRecord(map)) return { ...place, entries: {}, deletedKeys: [], isAbsent: true };
  const keys = onlyKeys ?? Object.keys(map).filter((key) => key !== '$patch');
  const entries = keys.filter((key) => map[key] !== null).map((key) => [key, part.textAt([...path, key])]);
  return { ...place, entries: Object.fromEntries(entries), deletedKeys: keys.filter((key) => map[key] === null) };
}

function markTop({ place }: SourcePart, keys: string[]): Mark {
  const id = newMarkId();
  const entries = markerEntries(id, keys);
  const change = place.kind === 'json patch' ? addOperations('', entries) : addEntries(entries);
  return { id, file: place.file, document: place, rewrite: rewriteAt(place, change) };
}

/** A marker in a selector would never reach a map of an object, and a marker in a `test` would make it fail. */
function isMapName(name: unknown): boolean {
  return name !== 'matchLabels' && (isAnnotationMapName(name) || name === 'labels' || String(name).endsWith('Labels'));
}

function pathsOfMaps({ place: { kind }, value }: SourcePart): ValuePath[] {
  const paths: ValuePath[] = [];
  walkValues(value, (map, path) => {
    // In a chart's values, `annotations:` with nothing after it is a common way to write an empty default.
    if (!isRecord(map) && !(map === null && kind === 'values' && path.length > 0)) return;
    const operation = kind === 'json patch' ? (value as Operation[])[path[0] as number] : undefined;
    const name = operation && path.length === 2 ? parseJsonPointer(operation.path).at(-1) : path.at(-1);
    const isPairs = kind === 'common' && path[0] === 'labels' && name === 'pairs';
    if ((isMapName(name) || isPairs) && operation?.op !== 'test') paths.push([...path]);
  });
  return paths;
}

function pathsOfObjectMaps({ place, value }: SourcePart): ValuePath[] {
  const object = value as KubeObject;
  // A patch has no containers if it does not change them.
  const hasTemplate =
    place.kind === 'manifest' ? hasPodTemplate(object) : isRecord(valueAtPath(value, podTemplatePath(object.kind)));
  return mapFields.filter((field) => hasTemplate || isInMetadata(field)).map((field) => fieldPath(object.kind, field));
}

/** In a patch, `null` deletes the map of the base. A marker in its place would keep that map. */
function isAbsent({ place, value }: SourcePart, path: ValuePath): boolean {
  const values = path.map((_, depth) => valueAtPath(value, path.slice(0, depth + 1)));
  if (place.kind === 'strategic patch' && values.includes(null)) return false;
  return (values.at(-1) ?? null) === null && values.every((found) => typeof (found ?? {}) === 'object');
}

function generatorsIn({ place, value }: SourcePart): { path: ValuePath; place: SourcePlace }[] {
  const isConfiguration = /^(ConfigMap|Secret)Generator$/.test(String(valueAtPath(value, ['kind'])));
  const listed = GENERATOR_LISTS.flatMap((name) => {
    const list = valueAtPath(value, [name]);
    return place.kind === 'common' && Array.isArray(list) ? list.map((_, index) => [name, index]) : [];
  });
  return (place.kind === 'transformer' && isConfiguration ? [[]] : listed).map((path) => ({
    path,
    place: { ...place, kind: 'generator', nestedPath: pathBelow(place, path) },
  }));
}

/** An operation on one key has no map to put a marker in. So more operations after it add the markers. */
function marksOfOperation(part: SourcePart, index: number): Mark[] {
  const operation = (part.value as Operation[])[index] as Operation;
  const fields = operation.op === 'move' ? (['from', 'path'] as const) : (['path'] as const);
  return fields.flatMap((field) => {
    const pointer = String(operation[field]);
    if (operation.op === 'test' || !isMapName(parseJsonPointer(pointer).at(-2))) return [];
    const layer = layerOfOperation(part, index, field);
    const id = newMarkId();
    const change = addOperations(pointer.slice(0, pointer.lastIndexOf('/')), markerEntries(id, keysOf(layer)));
    return { id, file: layer.file, layer, document: part.place, rewrite: rewriteAt(layer, change) };
  });
}

/** As in `AnnotationMap`, the key of an operation that has no value counts as deleted. */
function layerOfOperation(part: SourcePart, index: number, jsonPatchField: 'path' | 'from'): Layer {
  const operation = (part.value as Operation[])[index] as Operation;
  const key = parseJsonPointer(operation[jsonPatchField]).at(-1) as string;
  const hasValue = (operation.op === 'add' || operation.op === 'replace') && (operation.value ?? null) !== null;
  return {
    ...part.place,
    nestedPath: pathBelow(part.place, [index]),
    jsonPatchField,
    entries: hasValue ? { [key]: part.textAt([index, 'value']) } : {},
    deletedKeys: hasValue ? [] : [key],
  };
}
