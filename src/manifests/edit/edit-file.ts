import { type Change, fieldKeyPath } from '../../model/change.ts';
import { fieldPath } from '../../model/field.ts';
import { getPath, isRecord, type KubeObject } from '../../model/object.ts';
import type { Manifest } from '../read/manifest.ts';
import type { ParsedFile } from '../read/reader.ts';
import { BREAKS_SEAL, breaksSeal, sealOf } from '../read/sops.ts';
import { editDocument } from './edit-document.ts';
import { applySplices, type Splice } from './text.ts';

/** A file's text with its objects edited, and why any of them cannot be. Without `keepsText` it only checks them. */
export function editFile(
  { text, documents }: ParsedFile,
  edits: Map<Manifest, Change[]>,
  keepsText: boolean,
): { text: string; failures: Map<Manifest, string> } {
  const failures = new Map<Manifest, string>();
  const seal = sealOf(documents.map(({ source }) => source));
  for (const [manifest, changes] of edits) {
    const pathOf = (change: Change) => [...manifest.path, ...fieldKeyPath(manifest.object.kind, change)];
    const reason = seal && breaksSeal(seal, changes, pathOf) ? BREAKS_SEAL : misshapen(manifest.object, changes);
    if (reason) failures.set(manifest, reason);
  }
  if (!keepsText) return { text, failures };

  const splices = documents.flatMap(({ source, manifests }): Splice | [] => {
    const possible = manifests.filter((manifest) => edits.has(manifest) && !failures.has(manifest));
    if (possible.length === 0) return [];
    const edited = editDocument(source, manifests, new Map(possible.map((one) => [one, edits.get(one) as Change[]])));
    for (const [manifest, reason] of edited.failures) failures.set(manifest, reason);
    return { start: source.offset, end: source.offset + source.text.length, text: edited.text };
  });
  return { text: applySplices(text, splices), failures };
}

/** What stands where the changes need a map would be lost. */
function misshapen(object: KubeObject, changes: Change[]): string | undefined {
  for (const field of new Set(changes.map((change) => change.field))) {
    const path = fieldPath(object.kind, field);
    const name = path.find((_, depth) => !isRecord(getPath(object, path.slice(0, depth + 1)) ?? {}));
    if (name) return `${name} is not a map`;
  }
  return undefined;
}
