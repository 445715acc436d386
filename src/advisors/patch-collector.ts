import path from 'node:path';
import { type AnnotationMap, annotationMapsIn } from '../manifests/nested/annotation-maps.ts';
import { parseEmbeddedDocuments } from '../manifests/nested/embedded.ts';
import { describeNestedPath } from '../manifests/nested/nested-path.ts';
import type { SourceDocument } from '../manifests/read/documents.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { valueAtPath, type YamlPath } from '../manifests/read/yaml-path.ts';
import { getFieldByPath } from '../model/object.ts';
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

/**
 * Collects the kustomize patches in files. A JSON patch file may be read before or after the kustomization
 * that names its target, so the two are joined only in `all`.
 */
export class PatchCollector {
  readonly #patches: KustomizePatch[] = [];
  readonly #jsonPatchMaps: { file: string; map: AnnotationMap }[] = [];
  readonly #targets: { file: string; target: unknown }[] = [];

  addFile({ path: file, documents }: ParsedFile): void {
    for (const { source, manifests } of documents) {
      if (Array.isArray(source.value)) {
        const maps = annotationMapsIn(source).filter(({ nestedPath: route }) =>
          isMetadataAnnotations(source.value, route[0] ?? []),
        );
        for (const map of maps) this.#jsonPatchMaps.push({ file, map });
      } else if (source.isPatch) {
        for (const manifest of manifests)
          this.#patches.push({ ...contentOfManifest(manifest), file, needsNested: false });
      } else if (source.text.includes('patches')) this.#addKustomization(source, file);
    }
  }

  all(): KustomizePatch[] {
    const jsonPatches = this.#jsonPatchMaps.flatMap(({ file, map }) =>
      this.#targets
        .filter((entry) => entry.file === path.resolve(file))
        .flatMap(({ target }) =>
          patchFromMap(map, { file }, getFieldByPath(target, ['kind']), getFieldByPath(target, ['name'])),
        ),
    );
    return [...this.#patches, ...jsonPatches];
  }

  #addKustomization(source: SourceDocument, file: string): void {
    for (const entry of ['patches', 'patchesJson6902'].flatMap((key) => getFieldByPath(source.value, [key]) ?? [])) {
      const patchFile = getFieldByPath(entry, ['path']);
      if (typeof patchFile !== 'string') continue;
      this.#targets.push({
        file: path.resolve(path.dirname(file), patchFile),
        target: getFieldByPath(entry, ['target']),
      });
    }
    for (const map of annotationMapsIn(source)) {
      const [pathToString = [], [index, ...pathInPatch] = []] = map.nestedPath;
      if (index === undefined) continue;
      const body = parseEmbeddedDocuments(valueAtPath(source.value, pathToString) as string)[index as number]?.value;
      if (!isMetadataAnnotations(body, pathInPatch)) continue;
      const target = valueAtPath(source.value, [...pathToString.slice(0, -1), 'target']);
      const kind = getFieldByPath(target, ['kind']) ?? getFieldByPath(body, ['kind']);
      const name = getFieldByPath(target, ['name']) ?? getFieldByPath(body, ['metadata', 'name']);
      this.#patches.push(...patchFromMap(map, { file, path: describeNestedPath([pathToString]) }, kind, name));
    }
  }
}

/** Whether a map in a patch changes the target's `metadata.annotations`, and not, for example, its pod template. */
function isMetadataAnnotations(body: unknown, mapPath: YamlPath): boolean {
  const pointer = valueAtPath(body, [...mapPath.slice(0, 1), 'path']);
  return mapPath.join() === 'metadata,annotations' || String(pointer).startsWith('/metadata/annotations');
}

function patchFromMap(
  { entries, deletedKeys }: AnnotationMap,
  location: Pick<KustomizePatch, 'file' | 'path'>,
  kind: unknown,
  name: unknown,
): KustomizePatch[] {
  if (typeof kind !== 'string' || typeof name !== 'string') return [];
  const object = { apiVersion: '', kind, metadata: { name, annotations: entries } };
  const deletions = deletedKeys.map((key) => ({ field: 'annotations' as const, key }));
  const asWritten = { isPatch: true, deletedKeys: deletions, unquotedKeys: [] };
  return [{ object, asWritten, ...location, needsNested: true }];
}
