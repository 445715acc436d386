import { mapEditForAnnotations, mapEditsForObject } from '../manifests/edit/changes-as-edit.ts';
import { editFile } from '../manifests/edit/edit-file.ts';
import type { FileEdit } from '../manifests/edit/file-edit.ts';
import { YamlLocator } from '../manifests/edit/yaml-locator.ts';
import type { AnnotationMap } from '../manifests/nested/annotation-maps.ts';
import { manifestOfOwnMap } from '../manifests/nested/enclosing-object.ts';
import type { Manifest } from '../manifests/read/manifest.ts';
import type { ParsedFile } from '../manifests/read/reader.ts';
import type { FieldKey } from '../model/field.ts';
import type { KubeObject } from '../model/object.ts';
import type { ObjectResult } from '../model/object-result.ts';
import type { ManifestTarget } from '../sources/manifests/manifest-target.ts';
import { lineOfTarget } from '../sources/manifests/target-lines.ts';

/** An object or an annotation map that a rule selected in a file. */
export interface MatchInFile {
  target: ManifestTarget;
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

/** Makes the planned changes in a copy of the file. */
export function renderEdits(file: ParsedFile, matches: MatchInFile[], options: RenderOptions): RenderedFile {
  const locator = new YamlLocator(file.text);
  const edits = matches.map((match) => (match.preview.result === 'planned' ? fileEditFor(match) : undefined));
  const plannedEdits = edits.filter((edit) => edit !== undefined);
  const { text, failures, editedValue } = editFile(file, plannedEdits, { onlyValues: !options.needsText, locator });

  const objects = new Map<Manifest | undefined, KubeObject>();
  for (const { source, manifests } of options.needsObjects ? file.documents : []) {
    for (const manifest of manifests)
      objects.set(manifest, editedValue(source, manifest.path, manifest.object) as KubeObject);
  }
  const previews = matches.map((match, index): ObjectResult => {
    const { manifest, map } = match.target;
    const preview = withLines(
      match,
      match.preview.ref.path ? mainKeyOfMap(map, match.preview) : mainKeyOfObject(match.preview),
      locator,
    );
    // All the maps of one object are shown in one copy of it, which has all their changes.
    if (options.needsObjects) preview.display = { ...preview.display, object: objects.get(manifest) };
    const failure = failures.get(edits[index] as FileEdit);
    return failure ? { ...preview, result: 'failed', reason: failure } : preview;
  });
  return { text, objects: [...objects.values()], previews };
}

function fileEditFor({ target, preview: { changes } }: MatchInFile): FileEdit {
  const { document, map } = target;
  const manifest = manifestOfOwnMap(target);
  const maps = manifest ? mapEditsForObject(manifest, changes) : [mapEditForAnnotations(map, changes)];
  return { source: document.source, maps };
}

/** The key whose line is shown for an object. An existing key that changes is preferred, because it has a line. */
function mainKeyOfObject({ changes, display }: ObjectResult): FieldKey | undefined {
  const change = changes.find(({ from, deletion }) => from !== null || deletion === 'removed') ?? changes[0];
  return change ?? annotationKey(Object.keys(display.selectedAnnotations)[0]);
}

/** The key whose line is shown for a map: its first changed key or, with no changes, the first that a condition names. */
function mainKeyOfMap(map: AnnotationMap, { changes, display }: ObjectResult): FieldKey | undefined {
  const keys = new Set(
    changes.length > 0
      ? changes.map(({ key }) => key)
      : [...Object.keys(display.selectedAnnotations), ...(display.selectedDeletions ?? [])],
  );
  return annotationKey(map.keys.find((key) => keys.has(key)));
}

function annotationKey(key: string | undefined): FieldKey | undefined {
  return key === undefined ? undefined : { field: 'annotations', key };
}

/** With `{ ...value, line }`, V8 would make a hidden class for each copy, and the plan would keep them all in memory. */
function withLine<Value extends object>(value: Value, line: number): Value {
  return Object.assign({}, value, { line });
}

function withLines(
  { target, preview }: MatchInFile,
  mainKey: FieldKey | undefined,
  locator: YamlLocator,
): ObjectResult {
  const mainLine = lineOfTarget(target, mainKey, locator);
  const changes = preview.changes.map((change) => {
    const isMainKey = change.key === mainKey?.key && change.field === mainKey.field;
    return withLine(change, isMainKey ? mainLine : lineOfTarget(target, change, locator));
  });
  return { ...preview, ref: withLine(preview.ref, mainLine), changes };
}
