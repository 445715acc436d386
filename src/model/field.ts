import { dig, isRecord, type KubeObject, type Strings } from './object.ts';

/** The maps of an object that an edit can change. */
export const fields = ['annotations', 'labels', 'template.annotations'] as const;
export type Field = (typeof fields)[number];

const workloadKinds = new Set(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job']);

export function fieldPath(kind: string, field: Field): string[] {
  return field === 'template.annotations' ? [...templatePath(kind), 'metadata', 'annotations'] : ['metadata', field];
}

export function isInMetadata(field: Field): boolean {
  return field === 'annotations' || field === 'labels';
}

export function readField(object: KubeObject, field: Field): Strings {
  const strings =
    field === 'template.annotations' ? dig(object, fieldPath(object.kind, field)) : object.metadata[field];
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

function templatePath(kind: string): string[] {
  if (kind === 'CronJob') return ['spec', 'jobTemplate', 'spec', 'template'];
  return kind === 'PodTemplate' ? ['template'] : ['spec', 'template'];
}
