import path from 'node:path';
import type { SourceDocument } from '../manifests/documents.ts';
import { embeddedDocuments } from '../manifests/nested/embedded.ts';
import { type AnnotationMap, annotationMapsIn } from '../manifests/nested/maps.ts';
import { describeRoute } from '../manifests/nested/route.ts';
import { type Path, valueAtPath } from '../manifests/paths.ts';
import type { ParsedFile } from '../manifests/reader.ts';
import { DELETION } from '../manifests/scalars.ts';
import { dig, type KubeObject } from '../model/object.ts';

/** A kustomize patch, as the object that a patch file would hold. */
export interface Patch {
  object: KubeObject;
  place: string;
  /** Whether only `--nested` edits it. */
  isNested: boolean;
}

/** Collects patches of every form. A file of JSON operations may be read before or after what gives it a target. */
export class PatchList {
  readonly #patches: Patch[] = [];
  readonly #operations: { file: string; map: AnnotationMap }[] = [];
  readonly #targets: { file: string; target: unknown }[] = [];

  see({ path: file, documents }: ParsedFile): void {
    for (const { source, manifests } of documents) {
      if (Array.isArray(source.value)) {
        const maps = annotationMapsIn(source).filter(({ route }) => isOwn(source.value, route[0] ?? []));
        for (const map of maps) this.#operations.push({ file, map });
      } else if (source.isPatch) {
        for (const { object } of manifests) this.#patches.push({ object, place: file, isNested: false });
      } else if (source.text.includes('patches')) this.#seeKustomization(source, file);
    }
  }

  all(): Patch[] {
    const ofOperations = this.#operations.flatMap(({ file, map }) =>
      this.#targets
        .filter((one) => one.file === path.resolve(file))
        .flatMap(({ target }) => patchOf(map, file, dig(target, ['kind']), dig(target, ['name']))),
    );
    return [...this.#patches, ...ofOperations];
  }

  #seeKustomization(source: SourceDocument, file: string): void {
    for (const entry of ['patches', 'patchesJson6902'].flatMap((key) => dig(source.value, [key]) ?? [])) {
      const named = dig(entry, ['path']);
      if (typeof named !== 'string') continue;
      this.#targets.push({ file: path.resolve(path.dirname(file), named), target: dig(entry, ['target']) });
    }
    for (const map of annotationMapsIn(source)) {
      const [outer = [], [index, ...inner] = []] = map.route;
      if (index === undefined) continue;
      const body = embeddedDocuments(valueAtPath(source.value, outer) as string)[index as number]?.value;
      if (!isOwn(body, inner)) continue;
      const target = valueAtPath(source.value, [...outer.slice(0, -1), 'target']);
      const kind = dig(target, ['kind']) ?? dig(body, ['kind']);
      const name = dig(target, ['name']) ?? dig(body, ['metadata', 'name']);
      this.#patches.push(...patchOf(map, `${file} at ${describeRoute([outer])}`, kind, name));
    }
  }
}

/** Whether a map in a patch is its target's own annotations. */
function isOwn(body: unknown, steps: Path): boolean {
  const pointer = valueAtPath(body, [...steps.slice(0, 1), 'path']);
  return steps.join() === 'metadata,annotations' || String(pointer).startsWith('/metadata/annotations');
}

function patchOf({ entries }: AnnotationMap, place: string, kind: unknown, name: unknown): Patch[] {
  if (typeof kind !== 'string' || typeof name !== 'string') return [];
  const stated = Object.entries(entries).map(([key, value]) => [key, value === DELETION ? null : value]);
  const object = { apiVersion: '', kind, metadata: { name, annotations: Object.fromEntries(stated) } };
  return [{ object, place, isNested: true }];
}
