import { type AnnotationMap, annotationMapsIn } from '../../manifests/nested/annotation-maps.ts';
import { findEnclosingManifest } from '../../manifests/nested/enclosing-object.ts';
import type { Manifest } from '../../manifests/read/manifest.ts';
import type { ParsedFile } from '../../manifests/read/reader.ts';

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
    return annotationMapsIn(source).map((map) => ({
      file,
      document,
      map,
      manifest: findEnclosingManifest(map, manifests),
    }));
  });
}
