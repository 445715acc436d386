import path from 'node:path';
import { DELETION } from '../manifests/edit/scalars.ts';
import { embeddedDocuments } from '../manifests/nested/embedded.ts';
import { type AnnotationMap, annotationMapsIn } from '../manifests/nested/maps.ts';
import { describeRoute } from '../manifests/nested/route.ts';
import type { SourceDocument } from '../manifests/read/documents.ts';
import { valueAtPath, type YamlPath } from '../manifests/read/paths.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { getPath, type KubeObject } from '../model/object.ts';

/** A kustomize patch, as the object that a patch file would hold. */
export interface KustomizePatch {
  object: KubeObject;
  location: string;
  /** Whether only `--nested` edits it. */
  isNested: boolean;
}

/** Collects patches of every form. A file of JSON operations may be read before or after what gives it a target. */
export class PatchList {
  readonly #patches: KustomizePatch[] = [];
  readonly #operations: { file: string; map: AnnotationMap }[] = [];
  readonly #targets: { file: string; target: unknown }[] = [];

  see({ path: file, documents }: ParsedFile): void {
    for (const { source, manifests } of documents) {
      if (Array.isArray(source.value)) {
        const maps = annotationMapsIn(source).filter(({ route }) => isOwn(source.value, route[0] ?? []));
        for (const map of maps) this.#operations.push({ file, map });
      } else if (source.isPatch) {
        for (const { object } of manifests) this.#patches.push({ object, location: file, isNested: false });
      } else if (source.text.includes('patches')) this.#seeKustomization(source, file);
    }
  }

  all(): KustomizePatch[] {
    const ofOperations = this.#operations.flatMap(({ file, map }) =>
      this.#targets
        .filter((one) => one.file === path.resolve(file))
        .flatMap(({ target }) => patchOf(map, file, getPath(target, ['kind']), getPath(target, ['name']))),
    );
    return [...this.#patches, ...ofOperations];
  }

  #seeKustomization(source: SourceDocument, file: string): void {
    for (const entry of ['patches', 'patchesJson6902'].flatMap((key) => getPath(source.value, [key]) ?? [])) {
      const named = getPath(entry, ['path']);
      if (typeof named !== 'string') continue;
      this.#targets.push({ file: path.resolve(path.dirname(file), named), target: getPath(entry, ['target']) });
    }
    for (const map of annotationMapsIn(source)) {
      const [outer = [], [index, ...inner] = []] = map.route;
      if (index === undefined) continue;
      const body = embeddedDocuments(valueAtPath(source.value, outer) as string)[index as number]?.value;
      if (!isOwn(body, inner)) continue;
      const target = valueAtPath(source.value, [...outer.slice(0, -1), 'target']);
      const kind = getPath(target, ['kind']) ?? getPath(body, ['kind']);
      const name = getPath(target, ['name']) ?? getPath(body, ['metadata', 'name']);
      this.#patches.push(...patchOf(map, `${file} at ${describeRoute([outer])}`, kind, name));
    }
  }
}

/** Whether a map in a patch is its target's own annotations. */
function isOwn(body: unknown, steps: YamlPath): boolean {
  const pointer = valueAtPath(body, [...steps.slice(0, 1), 'path']);
  return steps.join() === 'metadata,annotations' || String(pointer).startsWith('/metadata/annotations');
}

function patchOf({ entries }: AnnotationMap, location: string, kind: unknown, name: unknown): KustomizePatch[] {
  if (typeof kind !== 'string' || typeof name !== 'string') return [];
  const stated = Object.entries(entries).map(([key, value]) => [key, value === DELETION ? null : value]);
  const object = { apiVersion: '', kind, metadata: { name, annotations: Object.fromEntries(stated) } };
  return [{ object, location, isNested: true }];
}
