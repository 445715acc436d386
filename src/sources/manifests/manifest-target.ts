import { type AnnotationMap, annotationMapsIn } from '../../manifests/nested/annotation-maps.ts';
import {
  findEnclosingManifest,
  isMapInPatch,
  manifestOfOwnMap,
  ownMapOf,
} from '../../manifests/nested/enclosing-object.ts';
import type { Manifest } from '../../manifests/read/manifest.ts';
import type { ParsedFile } from '../../manifests/read/reader.ts';
import { placeholderForMap } from '../../model/annotation-maps/placeholder.ts';
import { objectAfterChanges } from '../../model/change.ts';
import { type FieldKey, mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import type { KubeObject } from '../../model/object.ts';
import type { CompiledRule } from '../../rules/compiled-rule.ts';
import type { Candidate } from '../../rules/evaluator.ts';

/** One annotation map in a file. An object's own map also stands for the object's labels and fields. */
export interface ManifestTarget {
  file: ParsedFile;
  document: ParsedFile['documents'][number];
  map: AnnotationMap;
  /** The object around the map, if there is one. */
  manifest?: Manifest;
}

/** An ordinary rule needs the own map of every object, even if it is absent. A nested rule needs every map that is written. */
export function writeTargetsIn(file: ParsedFile, rules: Pick<CompiledRule, 'nested'>[]): ManifestTarget[] {
  const hasNestedRule = rules.some(({ nested }) => nested);
  const hasOrdinaryRule = rules.some(({ nested }) => !nested);
  return file.documents.flatMap((document) => {
    const { source, manifests } = document;
    const ownMaps = hasOrdinaryRule
      ? manifests.map((manifest) => ({ file, document, manifest, map: ownMapOf(manifest) }))
      : [];
    if (!hasNestedRule) return ownMaps;
    const writtenMaps = annotationMapsIn(source)
      .filter(({ role }) => role === 'annotations')
      .map((map) => ({ file, document, manifest: findEnclosingManifest(map, manifests), map }));
    return hasOrdinaryRule ? [...ownMaps, ...writtenMaps.filter((target) => !manifestOfOwnMap(target))] : writtenMaps;
  });
}

/** What the rules see of a target. An ordinary object needs no `writtenForm`. */
export function contentOfTarget(target: ManifestTarget): Pick<Candidate, 'object' | 'writtenForm'> {
  const { manifest, map } = target;
  if (manifest && manifestOfOwnMap(target)) return contentOfManifest(manifest);
  const deletedKeys = map.deletedKeys.map((key): FieldKey => ({ field: 'annotations', key }));
  return {
    object: placeholderForMap(map.entries, manifest && contentOfManifest(manifest).object),
    writtenForm: { isPatch: isMapInPatch(map, manifest), deletedKeys, unquotedKeys: [] },
  };
}

export function contentOfManifest({
  object,
  isPatch = false,
  nonStringEntries: unquotedKeys,
}: Manifest): Pick<Candidate, 'object' | 'writtenForm'> {
  if (!isPatch && unquotedKeys.length === 0) return { object };
  const deletedKeys = keysWithNull(object);
  const removals = deletedKeys.map((fieldKey) => ({ ...fieldKey, from: null, to: null }));
  return { object: objectAfterChanges(object, removals), writtenForm: { isPatch, deletedKeys, unquotedKeys } };
}

function keysWithNull(object: KubeObject): FieldKey[] {
  return mapFields.flatMap((field) =>
    Object.entries<unknown>(readAnnotationsOrLabels(object, field)).flatMap(([key, value]) =>
      value === null ? { field, key } : [],
    ),
  );
}
