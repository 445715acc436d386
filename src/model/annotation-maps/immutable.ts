import type { ValuePath } from '../value-path.ts';

/** The templates that the API server does not let anyone change in an object that exists. A CronJob's can be changed. */
const IMMUTABLE_TEMPLATES = [
  { group: 'apps', kind: 'StatefulSet', field: 'volumeClaimTemplates' },
  { group: 'batch', kind: 'Job', field: 'template' },
];

/**
 * The immutable field that `path` lies in, such as `spec.volumeClaimTemplates`, or undefined if the path can be changed.
 * Other API groups have kinds of the same names, with their own rules. Only a patch's target may have no `apiVersion`.
 */
export function immutableFieldAt(apiVersion: string | undefined, kind: string, path: ValuePath): string | undefined {
  if (path[0] !== 'spec') return undefined;
  const template = IMMUTABLE_TEMPLATES.find((candidate) => candidate.kind === kind && candidate.field === path[1]);
  if (!template || (apiVersion !== undefined && !apiVersion.startsWith(`${template.group}/`))) return undefined;
  return `spec.${template.field}`;
}
