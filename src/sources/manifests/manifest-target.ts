import { type AnnotationMap, annotationMapsIn } from '../../manifests/nested/annotation-maps.ts';
import { findEnclosingManifest, isMapInPatch, isObjectAnnotationMap } from '../../manifests/nested/enclosing-object.ts';
import type { Manifest } from '../../manifests/read/manifest.ts';
import type { ParsedFile } from '../../manifests/read/reader.ts';
import { placeholderForMap } from '../../model/annotation-maps/placeholder.ts';
import { objectAfterChanges } from '../../model/change.ts';
import { type FieldKey, mapFields, readAnnotationsOrLabels } from '../../model/field.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Candidate } from '../../rules/evaluator.ts';

interface InDocument {
  file: ParsedFile;
  document: ParsedFile['documents'][number];
}

/** The write target of a run without `--nested`: one object in a file. */
export interface ObjectTarget extends InDocument {
  manifest: Manifest;
  map?: undefined;
}

/** The write target of a run with `--nested`: one annotation map, and the object around it if there is one. */
export interface AnnotationMapTarget extends InDocument {
  manifest?: Manifest;
  map: AnnotationMap;
}

export type ManifestTarget = ObjectTarget | AnnotationMapTarget;

export function writeTargetsIn(file: ParsedFile, nested: boolean): ManifestTarget[] {
  return file.documents.flatMap((document): ManifestTarget[] => {
    const { source, manifests } = document;
    if (!nested) return manifests.map((manifest) => ({ file, document, manifest }));
    return annotationMapsIn(source)
      .filter(({ role }) => role === 'annotations')
      .map((map) => ({
        file,
        document,
        map,
        manifest: findEnclosingManifest(map, manifests),
      }));
  });
}

/** What the rules see of a target. An ordinary object needs no `asWritten`. */
export function contentOfTarget({ manifest, map }: ManifestTarget): Pick<Candidate, 'object' | 'asWritten'> {
  if (map && !isObjectAnnotationMap(map, manifest)) {
    const deletedKeys = map.deletedKeys.map((key): FieldKey => ({ field: 'annotations', key }));
    return {
      object: placeholderForMap(map.entries, manifest && contentOfManifest(manifest).object),
      asWritten: { isPatch: isMapInPatch(map, manifest), deletedKeys, unquotedKeys: [] },
    };
  }
  return contentOfManifest(manifest as Manifest);
}

export function contentOfManifest({
  object,
  isPatch = false,
  nonStringEntries: unquotedKeys,
}: Pick<Manifest, 'object' | 'isPatch' | 'nonStringEntries'>): Pick<Candidate, 'object' | 'asWritten'> {
  if (!isPatch && unquotedKeys.length === 0) return { object };
  const deletedKeys = keysWithNull(object);
  const removals = deletedKeys.map((fieldKey) => ({ ...fieldKey, from: null, to: null }));
  return { object: objectAfterChanges(object, removals), asWritten: { isPatch, deletedKeys, unquotedKeys } };
}

function keysWithNull(object: KubeObject): FieldKey[] {
  return mapFields.flatMap((field) =>
    Object.entries<unknown>(readAnnotationsOrLabels(object, field)).flatMap(([key, value]) =>
      value === null ? { field, key } : [],
    ),
  );
}
