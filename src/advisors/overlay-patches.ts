import type { PatchIndex } from '../manifests/kustomize/patch-index.ts';
import { type AnnotationMap, annotationMapsIn } from '../manifests/nested/annotation-maps.ts';
import { identityOf, type MapOwner, ownerOfMap } from '../manifests/nested/map-owner.ts';
import { describeNestedPath } from '../manifests/nested/nested-path.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import type { Candidate } from '../rules/evaluator.ts';
import { contentOfManifest } from '../sources/manifests/manifest-target.ts';

/** A kustomize patch of any form, converted to the object that a strategic merge patch would have. */
export interface KustomizePatch extends Pick<Candidate, 'object' | 'asWritten'> {
  file: string;
  /** For an inline patch: where it is in its kustomization, such as `.patches[0].patch`. */
  path?: string;
  /** True for an inline patch or a JSON patch, which are edited only with `--nested`. */
  needsNested: boolean;
}

/** The patches in a file. Of an inline patch or a JSON patch, only what it does to `metadata.annotations` counts. */
export function overlayPatchesIn({ path: file, documents }: ParsedFile, index: PatchIndex): KustomizePatch[] {
  return documents.flatMap(({ source, manifests }) => {
    const isJsonPatch = Array.isArray(source.value);
    if (source.isPatch && !isJsonPatch) {
      return manifests.map((manifest) => ({ file, needsNested: false, ...contentOfManifest(manifest) }));
    }
    if (!isJsonPatch && !source.text.includes('patches')) return [];
    return annotationMapsIn(source).flatMap((map) => {
      const owner = ownerOfMap(source, map.nestedPath, map.jsonPatchField);
      if (owner.path.join() !== 'metadata,annotations') return [];
      if (isJsonPatch) return index.targetsOf(file).flatMap((target) => patchFromMap(map, target, file));
      if (map.nestedPath.length === 1) return [];
      const body = identityOf(owner.value);
      const target = { kind: owner.kind ?? body.kind, name: owner.name ?? body.name };
      return patchFromMap(map, target, file, describeNestedPath(map.nestedPath.slice(0, 1)));
    });
  });
}

function patchFromMap(
  { entries, deletedKeys }: AnnotationMap,
  { kind, name }: Pick<MapOwner, 'kind' | 'name'>,
  file: string,
  path?: string,
): KustomizePatch[] {
  if (!kind || !name) return [];
  const object = { apiVersion: '', kind, metadata: { name, annotations: entries } };
  const deletions = deletedKeys.map((key) => ({ field: 'annotations' as const, key }));
  const asWritten = { isPatch: true, deletedKeys: deletions, unquotedKeys: [] };
  return [{ object, asWritten, file, path, needsNested: true }];
}
