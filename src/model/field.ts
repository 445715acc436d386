import { getPath, isRecord, type KubeObject, type StringMap } from './object.ts';

/** The maps of strings that an edit can change. */
export const mapFields = ['annotations', 'labels', 'template.annotations', 'template.labels'] as const;
/** In `spec`, a key is the path to one string. */
export const editableFields = [...mapFields, 'spec'] as const;
export type Field = (typeof editableFields)[number];

const workloadKinds = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job']);

export function fieldPath(kind: string, field: Field): string[] {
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
  return field === 'annotations' || field === 'template.annotations';
}

export function isLabels(field: Field): boolean {
  return field === 'labels' || field === 'template.labels';
}

export function annotationsFieldFor(field: Field): Field {
  return isPodTemplateField(field) ? 'template.annotations' : 'annotations';
}

export function labelsFieldFor(field: Field): Field {
  return isPodTemplateField(field) ? 'template.labels' : 'labels';
}

export function readField(object: KubeObject, field: Field): StringMap {
  const strings = isInMetadata(field) ? object.metadata[field] : getPath(object, fieldPath(object.kind, field));
  return isRecord(strings) ? (strings as StringMap) : {};
}

/** A custom resource's `spec.template` may be a template of anything, so it counts only with containers. */
export function hasPodTemplate(object: KubeObject): boolean {
  const template = getPath(object, podTemplatePath(object.kind));
  if (!isRecord(template)) return false;
  return (
    workloadKinds.has(object.kind) ||
    object.kind === 'CronJob' ||
    getPath(template, ['spec', 'containers']) !== undefined
  );
}

export function podTemplatePath(kind: string): string[] {
  if (kind === 'CronJob') return ['spec', 'jobTemplate', 'spec', 'template'];
  return kind === 'PodTemplate' ? ['template'] : ['spec', 'template'];
}
