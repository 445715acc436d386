import { getFieldByPath, isRecord } from '../../model/object.ts';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { SourceDocument } from '../read/documents.ts';
import { parseEmbeddedDocuments } from './embedded.ts';
import { parseJsonPointer } from './json-pointer.ts';
import type { NestedPath } from './nested-path.ts';

/**
 * Where a map is: the innermost object that contains it, or that a patch puts it in, and the path to the map in that
 * object. For a map outside any object, the document takes the place of the object.
 */
export interface MapPosition {
  apiVersion?: string;
  kind?: string;
  name?: string;
  /** The object, the document or the body of the patch. Absent for a JSON patch. */
  value?: unknown;
  /** The path from the object to the map. It goes on through a string that holds YAML. */
  path: ValuePath;
  isPatch: boolean;
}

/** Follows a nested path. If it ends at a JSON patch operation, `pointerField` says which of its pointers names the key. */
export function positionOfMap(source: SourceDocument, nestedPath: NestedPath, pointerField?: string): MapPosition {
  let value = source.value;
  let position: MapPosition = { value, path: [], isPatch: source.isPatch === true };
  let target: unknown;

  for (const [depth, path] of nestedPath.entries()) {
    if (depth > 0) {
      value = embeddedDocumentsOf(source, value as string)[path[0] as number]?.value;
      if (position.path.at(-1) !== 'values')
        position = { value, path: [], isPatch: true, ...identityOf(value, target) };
    }
    for (const segment of depth > 0 ? path.slice(1) : path) {
      if (isObject(value) && !(position.isPatch && position.kind)) {
        position = { value, path: [], isPatch: position.isPatch, ...identityOf(value) };
      }
      target = getFieldByPath(value, ['target']);
      if (isOperation(value) && segment === 'value') position = positionOfPointer(position, value.path);
      else position.path.push(segment);
      value = valueAtPath(value, [segment]);
    }
  }
  if (!pointerField) return position;
  const keyPosition = positionOfPointer(position, getFieldByPath(value, [pointerField]));
  return { ...keyPosition, path: keyPosition.path.slice(0, -1) };
}

function isObject(value: unknown): boolean {
  return isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string';
}

function isOperation(value: unknown): value is { path: string } {
  return isRecord(value) && typeof value.op === 'string' && typeof value.path === 'string';
}

function positionOfPointer(patch: MapPosition, pointer: unknown): MapPosition {
  const keys = parseJsonPointer(pointer).slice(1);
  const path = keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return { ...patch, value: undefined, path, isPatch: true };
}

/** If a patch has a target, kustomize ignores the kind and the name in the body of the patch. */
export function identityOf(body: unknown, target?: unknown): Pick<MapPosition, 'apiVersion' | 'kind' | 'name'> {
  const textAt = (root: unknown, ...path: string[]) => {
    const text = getFieldByPath(root, path);
    return typeof text === 'string' && text !== '' ? text : undefined;
  };
  if (!isRecord(target)) {
    return {
      apiVersion: textAt(body, 'apiVersion'),
      kind: textAt(body, 'kind'),
      name: textAt(body, 'metadata', 'name'),
    };
  }
  const apiVersion = target.group ? `${target.group}/${target.version ?? 'v1'}` : undefined;
  return { apiVersion, kind: textAt(target, 'kind'), name: textAt(target, 'name') };
}

/** One string can hold thousands of maps, so it is parsed only once. */
const embeddedBySource = new WeakMap<SourceDocument, Map<string, SourceDocument[]>>();

function embeddedDocumentsOf(source: SourceDocument, text: string): SourceDocument[] {
  const byText = embeddedBySource.get(source) ?? new Map<string, SourceDocument[]>();
  const documents = byText.get(text) ?? parseEmbeddedDocuments(text);
  embeddedBySource.set(source, byText.set(text, documents));
  return documents;
}
