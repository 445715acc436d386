import { type Field, fieldPath, hasPodTemplate, type NestedField, readAnnotationsOrLabels } from '../field.ts';
import { isRecord, type KubeObject } from '../object.ts';
import { controllerUid } from '../owner.ts';
import type { ValuePath } from '../value-path.ts';
import { describeValuePath } from './path.ts';
import { placeholderForMap } from './placeholder.ts';
import { isAnnotationMapName, type MapRole, roleOfMap } from './role.ts';
import { walkValues } from './walk.ts';

/** A map that is named like annotations, in a whole object. */
export interface ObjectMap {
  /** How a change names the map. The object's own map and its pod template's keep their usual names. */
  field: Field;
  path: ValuePath;
  /** A `copy` would be `annotations`, but it is part of a template that a controller copied from the object's owner. */
  role: MapRole | 'copy';
}

/** When one of these has a controller, all but its metadata is a copy of the owner's template. */
const KINDS_MADE_FROM_TEMPLATE = new Set(['ReplicaSet', 'ReplicationController', 'Job', 'Pod', 'ControllerRevision']);

/** The evaluator and several advisors ask for the maps of the same object. */
const mapsByObject = new WeakMap<KubeObject, ObjectMap[]>();

export function mapsOfObject(object: KubeObject): ObjectMap[] {
  const known = mapsByObject.get(object);
  if (known) return known;
  const maps: ObjectMap[] = [];
  walkValues(withoutServerFields(object), (value, path) => {
    if (!isRecord(value) || !isAnnotationMapName(path.at(-1))) return;
    const field = fieldOfMap(object, path);
    const role = field === 'annotations' ? 'annotations' : roleOfMap(object, path);
    const isCopy = role === 'annotations' && field !== 'annotations' && isCopyOfOwnersTemplate(object);
    maps.push({ field, path: [...path], role: isCopy ? 'copy' : role });
  });
  mapsByObject.set(object, maps);
  // The server prints the fields of a custom resource in alphabetical order, so its metadata may not come first.
  return maps.sort((a, b) => Number(b.field === 'annotations') - Number(a.field === 'annotations'));
}

/** The object without `status` and `managedFields`, which only report what others have written. */
export function withoutServerFields({ status: _, metadata, ...object }: KubeObject): object {
  return { ...object, metadata: { ...metadata, managedFields: undefined } };
}

/** What the rules see when they evaluate one map of the object. */
export function mapAsObject(object: KubeObject, field: Field): KubeObject {
  if (field === 'annotations') return object;
  return placeholderForMap(readAnnotationsOrLabels(object, describeMapPath(object.kind, field)), object);
}

/**
 * A Deployment finds its ReplicaSets by comparing templates, and keeps the old ones for a rollback. So such a copy
 * must change only through its owner.
 */
export function isCopyOfOwnersTemplate(object: KubeObject): boolean {
  return KINDS_MADE_FROM_TEMPLATE.has(object.kind) && controllerUid(object) !== undefined;
}

/** The `path` of the map's record. */
export function describeMapPath(kind: string, field: Field): NestedField {
  return describeValuePath(fieldPath(kind, field)) as NestedField;
}

function fieldOfMap(object: KubeObject, path: ValuePath): Field {
  const text = describeValuePath(path);
  if (text === '.metadata.annotations') return 'annotations';
  const isPodTemplate = text === describeMapPath(object.kind, 'template.annotations') && hasPodTemplate(object);
  return isPodTemplate ? 'template.annotations' : (text as NestedField);
}
