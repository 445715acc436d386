import { dig, isRecord, type KubeObject, type Strings } from './object.ts';

/** The maps of strings that an edit can change. */
export const mapFields = ['annotations', 'labels', 'template.annotations', 'template.labels'] as const;
/** In `spec`, a key is the path to one string. */
export const fields = [...mapFields, 'spec'] as const;
export type Field = (typeof fields)[number];

const workloadKinds = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job']);

export function fieldPath(kind: string, field: Field): string[] {
  if (field === 'spec') return ['spec'];
  const map = isLabels(field) ? 'labels' : 'annotations';
  return isOfTemplate(field) ? [...templatePath(kind), 'metadata', map] : ['metadata', map];
}

export function isInMetadata(field: Field): field is 'annotations' | 'labels' {
  return field === 'annotations' || field === 'labels';
}

export function isOfTemplate(field: Field): boolean {
  return field === 'template.annotations' || field === 'template.labels';
}

export function isAnnotations(field: Field): boolean {
  return field === 'annotations' || field === 'template.annotations';
}

export function isLabels(field: Field): boolean {
  return field === 'labels' || field === 'template.labels';
}

export function annotationsBeside(field: Field): Field {
  return isOfTemplate(field) ? 'template.annotations' : 'annotations';
}

export function labelsBeside(field: Field): Field {
  return isOfTemplate(field) ? 'template.labels' : 'labels';
}

export function readField(object: KubeObject, field: Field): Strings {
  const strings = isInMetadata(field) ? object.metadata[field] : dig(object, fieldPath(object.kind, field));
  return isRecord(strings) ? (strings as Strings) : {};
}

/** A custom resource's `spec.template` may be a template of anything, so it counts only with containers. */
export function hasPodTemplate(object: KubeObject): boolean {
  const template = dig(object, templatePath(object.kind));
  if (!isRecord(template)) return false;
  return (
    workloadKinds.has(object.kind) || object.kind === 'CronJob' || dig(template, ['spec', 'containers']) !== undefined
  );
}

export function templatePath(kind: string): string[] {
  if (kind === 'CronJob') return ['spec', 'jobTemplate', 'spec', 'template'];
  return kind === 'PodTemplate' ? ['template'] : ['spec', 'template'];
}
