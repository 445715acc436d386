import { editObjectsInFile } from '../manifests/edit/edit-file.ts';
import type { AnnotationMap } from '../manifests/nested/annotation-maps.ts';
import { type AnnotationMapEdit, editAnnotationMaps } from '../manifests/nested/edit-maps.ts';
import { isObjectAnnotationMap } from '../manifests/nested/enclosing-object.ts';
import { YamlLocator } from '../manifests/nested/yaml-locator.ts';
import { parseDocuments } from '../manifests/read/documents.ts';
import { type Manifest, manifestsIn } from '../manifests/read/manifest.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import { breaksSopsSignature, sopsMetadataOf } from '../manifests/read/sops.ts';
import { manifestAfterChanges } from '../model/change.ts';
import { type Reason, reason } from '../model/diagnostics/diagnostic.ts';
import type { FieldKey } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { AnnotationMapTarget, ManifestTarget, ObjectTarget } from '../sources/manifests/manifest-target.ts';
import { lineOfTarget } from '../sources/manifests/target-lines.ts';

/** An object or an annotation map that a rule selected in a file. */
export interface MatchInFile<Target extends ManifestTarget = ManifestTarget> {
  target: Target;
  preview: ObjectResult;
}

/** Which forms of an edited file the run prints or writes. The other forms are not computed. */
export interface RenderOptions {
  /** If the text is not needed, it is not edited. Then an edit cannot fail because of a YAML anchor. */
  needsText: boolean;
  needsObjects: boolean;
}

/** A file after all the edits that can be made to it. */
interface RenderedFile {
  text: string;
  /** With `needsObjects`: every object of the file after the edits, whether it matched or not. */
  objects: KubeObject[];
  /** One for each match, with its lines. It is `failed` if the edit cannot be made in the text. */
  previews: ObjectResult[];
}

/** Makes the planned changes in a copy of the file. The matches of one run are all objects, or all annotation maps. */
export function renderEdits(file: ParsedFile, matches: MatchInFile[], options: RenderOptions): RenderedFile {
  return matches[0]?.target.map
    ? renderMapEdits(file, matches as MatchInFile<AnnotationMapTarget>[], options)
    : renderObjectEdits(file, matches as MatchInFile<ObjectTarget>[], options);
}

function renderObjectEdits(
  file: ParsedFile,
  matches: MatchInFile<ObjectTarget>[],
  { needsText, needsObjects }: RenderOptions,
): RenderedFile {
  const edits = new Map(matches.filter(isPlanned).map(({ target, preview }) => [target.manifest, preview.changes]));
  const { text, failures } = editObjectsInFile(file, edits, needsText);
  const editedObject = (manifest: Manifest) =>
    manifestAfterChanges(manifest.object, (!failures.has(manifest) && edits.get(manifest)) || []);
  const locator = new YamlLocator(file.text);
  return {
    text,
    objects: needsObjects ? manifestsOf(file).map(editedObject) : [],
    previews: matches.map((match) =>
      withFailure(withLines(match, mainKeyOfObject(match), locator), failures.get(match.target.manifest)),
    ),
  };
}

function renderMapEdits(
  file: ParsedFile,
  matches: MatchInFile<AnnotationMapTarget>[],
  { needsObjects }: RenderOptions,
): RenderedFile {
  const locator = new YamlLocator(file.text);
  const failures = new Map<AnnotationMap, Reason>();
  const seal = sopsMetadataOf(file.documents.map(({ source }) => source));
  const edits = matches.filter(isPlanned).flatMap(({ target, preview: { changes } }): AnnotationMapEdit | [] => {
    const { document, manifest, map } = target;
    if (seal && breaksSopsSignature(seal, changes, ({ key }) => [...(map.nestedPath[0] ?? []), key])) {
      failures.set(map, reason('sops-seal-broken', {}));
      return [];
    }
    return {
      source: document.source,
      map,
      nestedPath: map.nestedPath,
      changes,
      isObjectAnnotations: isObjectAnnotationMap(map, manifest),
    };
  });
  const text = editAnnotationMaps(file.text, locator, edits, failures);

  const editedManifests = needsObjects ? parseDocuments(text, file.path).flatMap(manifestsIn) : [];
  const objects = editedManifests.map(({ object }) => object);
  const editedObjectOf = new Map(manifestsOf(file).map((manifest, index) => [manifest, objects[index]]));
  const previews = matches.map((match) => {
    const { manifest, map } = match.target;
    const preview = withLines(match, mainKeyOfMap(match), locator);
    const display = { ...preview.display, object: manifest && editedObjectOf.get(manifest) };
    return withFailure({ ...preview, display }, failures.get(map));
  });
  return { text, objects, previews };
}

/** The key whose line is shown for an object. An existing key that changes is preferred, because it has a line. */
function mainKeyOfObject({ preview: { changes, display } }: MatchInFile): FieldKey | undefined {
  const change = changes.find(({ from, deletion }) => from !== null || deletion === 'removed') ?? changes[0];
  return change ?? annotationKey(Object.keys(display.selectedAnnotations)[0]);
}

/** The key whose line is shown for a map: its first changed key or, with no changes, the first that a condition names. */
function mainKeyOfMap({ target, preview: { changes, display } }: MatchInFile<AnnotationMapTarget>) {
  const keys = new Set(
    changes.length > 0
      ? changes.map(({ key }) => key)
      : [...Object.keys(display.selectedAnnotations), ...(display.selectedDeletions ?? [])],
  );
  return annotationKey(target.map.keys.find((key) => keys.has(key)));
}

function annotationKey(key: string | undefined): FieldKey | undefined {
  return key === undefined ? undefined : { field: 'annotations', key };
}

function withLines(
  { target, preview }: MatchInFile,
  mainKey: FieldKey | undefined,
  locator: YamlLocator,
): ObjectResult {
  const mainLine = lineOfTarget(target, mainKey, locator);
  const changes = preview.changes.map((change) => {
    const isMainKey = change.key === mainKey?.key && change.field === mainKey.field;
    return { ...change, line: isMainKey ? mainLine : lineOfTarget(target, change, locator) };
  });
  return { ...preview, ref: { ...preview.ref, line: mainLine }, changes };
}

function withFailure(preview: ObjectResult, failure: Reason | undefined): ObjectResult {
  return failure ? { ...preview, result: 'failed', reason: failure } : preview;
}

function isPlanned({ preview }: MatchInFile): boolean {
  return preview.result === 'planned';
}

function manifestsOf({ documents }: ParsedFile): Manifest[] {
  return documents.flatMap(({ manifests }) => manifests);
}
