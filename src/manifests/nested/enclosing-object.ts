import type { Manifest } from '../read/manifest.ts';
import { pathStartsWith } from '../read/yaml-path.ts';
import type { AnnotationMap } from './annotation-maps.ts';

/** The Kubernetes object that contains the annotation map. A map in a Helm values file, for example, has none. */
export function findEnclosingManifest(
  map: Pick<AnnotationMap, 'nestedPath'>,
  manifests: Manifest[],
): Manifest | undefined {
  const [path = []] = map.nestedPath;
  // In a List, the item's index is usually also its index in `manifests`. Trying that first avoids a slow search.
  const atSameIndex = typeof path[1] === 'number' ? manifests[path[1]] : undefined;
  if (atSameIndex && pathStartsWith(path, atSameIndex.path)) return atSameIndex;
  return manifests.find((manifest) => pathStartsWith(path, manifest.path));
}

/** Whether the map is the object's own `metadata.annotations`. */
export function isObjectAnnotationMap(map: AnnotationMap, manifest: Manifest | undefined): boolean {
  if (!manifest || map.nestedPath.length !== 1) return false;
  return map.nestedPath[0]?.slice(manifest.path.length).join() === 'metadata,annotations';
}

/** Whether the map is in a JSON patch operation, a kustomize patch file or an inline patch. Helm values are not a patch. */
export function isMapInPatch(map: AnnotationMap, manifest: Manifest | undefined): boolean {
  return (
    !!(map.jsonPatchField || manifest?.isPatch) || map.nestedPath.slice(0, -1).some((path) => path.at(-1) !== 'values')
  );
}
