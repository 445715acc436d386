import path from 'node:path';
import { KUSTOMIZATION_NAMES } from '../../manifests/kustomize/file-names.ts';
import { manifestOfOwnMap } from '../../manifests/nested/enclosing-object.ts';
import { identityOf, type MapPosition, positionOfMap } from '../../manifests/nested/map-position.ts';
import { type Change, fieldKeyPath } from '../../model/change.ts';
import type { ManifestTarget } from './manifest-target.ts';

/** Where the map is that a change edits. The changes of one object can be in several maps. */
export function positionOfChangedMap(target: ManifestTarget, change: Change): MapPosition {
  const { document, map } = target;
  const manifest = manifestOfOwnMap(target);
  if (!manifest) return positionOfMap(document.source, map.nestedPath, map.jsonPatchField);
  const { object, isPatch = false } = manifest;
  return { value: object, path: fieldKeyPath(object.kind, change).slice(0, -1), isPatch, ...identityOf(object) };
}

export function isKustomization({ file }: ManifestTarget, { apiVersion }: MapPosition): boolean {
  return apiVersion
    ? apiVersion.startsWith('kustomize.config.k8s.io/')
    : KUSTOMIZATION_NAMES.includes(path.basename(file.path));
}

/** Whether the map is the `commonAnnotations` of kustomize. Many Helm charts have a value of the same name. */
export function isCommonAnnotations(target: ManifestTarget, position: MapPosition): boolean {
  if (position.path.at(-1) !== 'commonAnnotations') return false;
  if (position.path.length === 1) return isKustomization(target, position);
  return position.path.at(-2) === 'kustomize' && position.apiVersion?.startsWith('argoproj.io/') === true;
}
