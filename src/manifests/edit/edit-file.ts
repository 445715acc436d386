import { type Change, fieldKeyPath } from '../../model/change.ts';
import { type Reason, reason } from '../../model/diagnostics/diagnostic.ts';
import { fieldPath } from '../../model/field.ts';
import { getFieldByPath, isRecord, type KubeObject } from '../../model/object.ts';
import type { Manifest } from '../read/manifest.ts';
import type { ParsedFile } from '../read/reader.ts';
import { breaksSopsSignature, sopsMetadataOf } from '../read/sops.ts';
import { type EditedManifestText, editObjectsInDocument } from './edit-document.ts';
import { applyTextEdits, type TextEdit } from './text-edits.ts';

/**
 * Edits the objects in one file. If `needsText` is false, the text is returned unedited, and only the checks that
 * need no text edit are made.
 */
export function editObjectsInFile(
  { text, documents }: ParsedFile,
  edits: Map<Manifest, Change[]>,
  needsText: boolean,
): EditedManifestText {
  const failures = new Map<Manifest, Reason>();
  const sopsMetadata = sopsMetadataOf(documents.map(({ source }) => source));
  for (const [manifest, changes] of edits) {
    const pathOf = (change: Change) => [...manifest.path, ...fieldKeyPath(manifest.object.kind, change)];
    const failure =
      sopsMetadata && breaksSopsSignature(sopsMetadata, changes, pathOf)
        ? reason('sops-seal-broken', {})
        : checkParentsAreMaps(manifest.object, changes);
    if (failure) failures.set(manifest, failure);
  }
  if (!needsText) return { text, failures };

  const documentEdits = documents.flatMap(({ source, manifests }): TextEdit | [] => {
    const editable = manifests.filter((manifest) => edits.has(manifest) && !failures.has(manifest));
    if (editable.length === 0) return [];
    const changesByManifest = new Map(editable.map((manifest) => [manifest, edits.get(manifest) as Change[]]));
    const edited = editObjectsInDocument(source, manifests, changesByManifest);
    for (const [manifest, failure] of edited.failures) failures.set(manifest, failure);
    return { start: source.offset, end: source.offset + source.text.length, text: edited.text };
  });
  return { text: applyTextEdits(text, documentEdits), failures };
}

/** Returns a reason to fail if a change needs a map where the manifest has a list or a string, which it would destroy. */
function checkParentsAreMaps(object: KubeObject, changes: Change[]): Reason | undefined {
  for (const field of new Set(changes.map((change) => change.field))) {
    const path = fieldPath(object.kind, field);
    const name = path.find((_, depth) => !isRecord(getFieldByPath(object, path.slice(0, depth + 1)) ?? {}));
    if (name) return reason('yaml-not-a-map', { name: String(name) });
  }
  return undefined;
}
