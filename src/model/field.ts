import { parseValuePath } from './annotation-maps/path.ts';
import { getFieldByPath, isRecord, type KubeObject, type StringMap } from './object.ts';
import type { ValuePath } from './value-path.ts';

/** The maps that an edit can change: the annotations and labels of an object, and those of its pod template. */
export const mapFields = ['annotations', 'labels', 'template.annotations', 'template.labels'] as const;
/** An edit can also change one field below `spec`. Its key is then the path from `spec` to that field. */
export const editableFields = [...mapFields, 'spec'] as const;
/** Any other annotation map of a whole object is named by its path, as in `.spec.infrastructure.annotations`. */
export type NestedField = `.${string}` | `[${string}`;
export type Field = (typeof editableFields)[number] | NestedField;

/** One annotation, one label, or one field below `spec`. */
export interface FieldKey {
  field: Field;
  key: string;
}

const workloadKinds = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job']);

export function isNestedField(field: string): field is NestedField {
  return field[0] === '.' || field[0] === '[';
}

export function fieldPath(kind: string, field: Field): ValuePath {
  if (isNestedField(field)) return parseValuePath(field);
  if (field === 'spec') return ['spec'];
  const map = isLabels(field) ? 'labels' : 'annotations';
  return isPodTemplateField(field) ? [...podTemplatePath(kind), 'metadata', map] : ['metadata', map];
}

export function isInMetadata(field: Field): field is 'annotations' | 'labels' {
  return field === 'annotations' || field === 'labels';
}

export function isPodTemplateField(field: Field): boolean {
  return field === 'template.annotations' || field === 'template.labels';
}

export function isAnnotations(field: Field): boolean {
  return field === 'annotations' || field === 'template.annotations' || isNestedField(field);
}

export function isLabels(field: Field): boolean {
  return field === 'labels' || field === 'template.labels';
}

/** The annotations that are in the same metadata as `field`: the object's or the pod template's. */
export function annotationsFieldFor(field: Field): Field {
  if (isNestedField(field)) return field;
  return isPodTemplateField(field) ? 'template.annotations' : 'annotations';
}

/** The labels that are in the same metadata as `field`: the object's or the pod template's. */
export function labelsFieldFor(field: Field): Field {
  return isPodTemplateField(field) ? 'template.labels' : 'labels';
}

/** The annotations or labels in `field`. Returns an empty map if the object has none. */
export function readAnnotationsOrLabels(object: KubeObject, field: Field): StringMap {
  const strings = isInMetadata(field) ? object.metadata[field] : getFieldByPath(object, fieldPath(object.kind, field));
  if (!isRecord(strings)) return {};
  return isNestedField(field) ? scalarsAsText(strings) : (strings as StringMap);
}

/** In a custom resource, a nested map may hold any type. A number or a boolean becomes an annotation as its text. */
function scalarsAsText(map: Record<string, unknown>): StringMap {
  return Object.fromEntries(
    Object.entries(map).flatMap(([key, value]) => (typeof value === 'object' ? [] : [[key, String(value)]])),
  );
}

/** In a custom resource, `spec.template` may describe anything. It counts as a pod template only if it has containers. */
export function hasPodTemplate(object: KubeObject): boolean {
  const template = getFieldByPath(object, podTemplatePath(object.kind));
  if (!isRecord(template)) return false;
  return (
    workloadKinds.has(object.kind) ||
    object.kind === 'CronJob' ||
    getFieldByPath(template, ['spec', 'containers']) !== undefined
  );
}

export function podTemplatePath(kind: string): string[] {
  if (kind === 'CronJob') return ['spec', 'jobTemplate', 'spec', 'template'];
  return kind === 'PodTemplate' ? ['template'] : ['spec', 'template'];
}
