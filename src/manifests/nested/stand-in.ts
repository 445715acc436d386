import { ENCLOSING_OBJECT, type KubeObject } from '../../model/object.ts';
import type { Manifest } from '../read/manifest.ts';
import { startsWith } from '../read/paths.ts';
import type { AnnotationMap } from './maps.ts';

export function enclosingOf({ route: [path = []] }: AnnotationMap, manifests: Manifest[]): Manifest | undefined {
  // In a List, the item is usually at its own index.
  const likely = typeof path[1] === 'number' ? manifests[path[1]] : undefined;
  return likely && startsWith(path, likely.path) ? likely : manifests.find((one) => startsWith(path, one.path));
}

export function isOwnMap({ route }: AnnotationMap, manifest: Manifest | undefined): boolean {
  return route.length === 1 && route[0]?.slice(manifest?.path.length).join() === 'metadata,annotations' && !!manifest;
}

export function isInPatch({ route, pointer }: AnnotationMap, manifest: Manifest | undefined): boolean {
  return !!(pointer || manifest?.isPatch) || route.slice(0, -1).some((path) => path.at(-1) !== 'values');
}

/** An object that has the map for its annotations, so that rules can be put to it. */
export function standInFor(map: AnnotationMap, manifest: Manifest | undefined): KubeObject {
  const object = manifest?.object ?? { apiVersion: '', kind: '', metadata: { name: '' } };
  const standIn = { ...object, metadata: { ...object.metadata, annotations: map.entries } };
  return isOwnMap(map, manifest) ? standIn : { ...standIn, [ENCLOSING_OBJECT]: manifest?.object ?? null };
}
